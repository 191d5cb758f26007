// Conveniences for the set-up pages, all of which work without them: parts that
// keep themselves current, and the browser's own time zones.
"use strict";

(() => {
  const REFRESH_MS = 1500;
  const PATIENCE_MS = 8000;

  async function keepCurrent(part) {
    if (!document.hidden) {
      try {
        // A redirect would be to the sign-in page.
        const reply = await fetch(part.dataset.refresh, { cache: "no-store", redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
        if (!reply.ok) throw new Error(reply.statusText);
        const fresh = document.createElement("template");
        fresh.innerHTML = await reply.text();
        // Only a change is swapped in, so the focus stays and a screen reader speaks once.
        if (!fresh.content.firstElementChild.isEqualNode(part.firstElementChild)) part.replaceChildren(fresh.content);
        delete part.dataset.lost;
      } catch {
        part.dataset.lost = "";
      }
    }
    setTimeout(keepCurrent, REFRESH_MS, part);
  }
  for (const part of document.querySelectorAll("[data-refresh]")) setTimeout(keepCurrent, REFRESH_MS, part);

  const zone = document.querySelector('[list="zones"]');
  if (zone) {
    zone.list.replaceChildren(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name.replaceAll("_", " "), name)));
    zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
})();
