// Tells the other scripts whether the page awaits the reply to a form. A script that loads another
// page meanwhile cuts that reply off, and with it a new session's cookie or something shown only once.
// It is easily done, since a form that unlocks or replaces the session is itself what ends the old one.
"use strict";

// How much longer a reply is worth waiting for, or 0 if none is on its way.
const replyDueInMs = (() => {
  // Some replies are downloads, which leave the page where it is without a sign.
  const WAIT_MS = 30000;

  let sentAt = -Infinity;
  const sent = (event) => event.defaultPrevented || (sentAt = performance.now());
  addEventListener("submit", (event) => event.target.getAttribute("method") === "post" && sent(event));
  addEventListener("click", (event) => event.target.closest("a[data-signs-in]") && sent(event));
  addEventListener("pagehide", () => (sentAt = -Infinity));

  return () => Math.max(0, sentAt + WAIT_MS - performance.now());
})();

// Loads that address in place of this page, unless the reply to a form does so first.
function loadUnlessReplied(address) {
  if (replyDueInMs() > 0) setTimeout(loadUnlessReplied, replyDueInMs(), address);
  else location.replace(address);
}
