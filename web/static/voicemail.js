// Opens a voicemail or its transcript in the page's panel, in place of the page that its link leads to.
"use strict";

(() => {
  const REPLY_MS = 25000;
  const panel = document.getElementById("voicemail-panel");
  const status = document.getElementById("voicemail-status");
  const shown = () => panel.querySelector(".voicemail");
  const element = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });

  let asking = null; // the link that awaits its reply
  let openerID = "";

  function say(words, className) {
    const only = element("div", "voicemail");
    only.append(element("p", className, words));
    shown().replaceWith(only);
  }

  async function open(link) {
    if (asking?.href === link.href) return;
    asking = link;
    const part = `[data-part="${link.dataset.voicemail}"]`;
    // Asking for the transcript of what is playing must not stop it.
    const place = link.pathname.includes(shown().dataset.call) ? shown().querySelector(part) : null;
    if (!panel.contains(link)) openerID = link.id;
    status.textContent = "Fetching it from the phone company…";
    if (place) place.replaceChildren(element("p", "hint", status.textContent));
    else say(status.textContent, "hint");
    panel.hidden = false;
    panel.focus({ preventScroll: true });

    let reply = null;
    let page = null;
    try {
      reply = await fetch(link.href, { signal: AbortSignal.timeout(REPLY_MS) });
      page = Object.assign(document.createElement("template"), { innerHTML: await reply.text() }).content;
    } catch {
      // The notice below says so.
    }
    // The other part of the same message may have been asked for meanwhile.
    if (asking !== link && !place?.isConnected) return;
    if (asking === link) asking = null;
    if (reply?.redirected) return location.assign(link.href); // Locked or signed out.
    const fresh = page?.querySelector(".voicemail");
    const failure = page?.querySelector("main h1 ~ p")?.textContent ?? "Callvault did not answer. Try again in a moment.";
    if (place) place.replaceChildren(...(fresh?.querySelector(part).children ?? [element("p", "notice warn", failure)]));
    else if (fresh) shown().replaceWith(fresh);
    else say(failure, "notice warn");
    const answer = shown().querySelector(part) ?? shown();
    status.textContent = answer.textContent;
    if (document.activeElement === panel) answer.querySelector("audio")?.focus({ preventScroll: true });
  }

  function close() {
    asking = null;
    say("", "");
    status.textContent = "";
    panel.hidden = true;
    document.getElementById(openerID)?.focus({ preventScroll: true });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-voicemail]");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(link);
  });
  panel.querySelector("button").addEventListener("click", close);
  panel.addEventListener("keydown", (event) => event.key === "Escape" && close());
  // A player's errors do not bubble.
  panel.addEventListener("error", (event) => event.target.replaceWith(element("p", "notice warn", "This voicemail could not be played. Choose Play voicemail again, or listen to it in the phone system.")), true);
  // The stylesheet keeps the focus and the list's notices clear of the panel.
  new ResizeObserver(() => document.documentElement.style.setProperty("--voicemail-height", `${panel.offsetHeight}px`)).observe(panel);
})();
