// Conveniences for the set-up pages, all of which work without them: parts that
// keep themselves current, and the browser's own time zones.
"use strict";

(() => {
  const REFRESH_MS = 1500;
  const PATIENCE_MS = 8000;

  // The field that tells a double click is new in every reply, and is no change.
  function differs(...parts) {
    const [a, b] = parts.map((part) => part?.cloneNode(true));
    for (const copy of [a, b]) copy?.querySelectorAll('[name="once"]').forEach((field) => field.remove());
    return !a.isEqualNode(b);
  }

  async function keepCurrent(part) {
    if (!document.hidden) {
      try {
        // A redirect would be to the sign-in page.
        const reply = await fetch(part.dataset.refresh, { cache: "no-store", redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
        if (!reply.ok) throw new Error(reply.statusText);
        const fresh = document.createElement("template");
        fresh.innerHTML = await reply.text();
        // Only a change is swapped in, so the focus stays and a screen reader speaks once.
        const [own, ...elsewhere] = fresh.content.children;
        if (differs(own, part.firstElementChild)) part.replaceChildren(own);
        for (const other of elsewhere) {
          const shown = document.getElementById(other.id);
          if (shown && differs(other, shown)) shown.replaceWith(other);
        }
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
