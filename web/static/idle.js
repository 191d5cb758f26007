// Tells the server of real key and pointer use, and leaves the page when the
// server says that the session has locked. All of a browser's tabs share one
// session, so use in any of them keeps them all open.
"use strict";

(() => {
  const ASK_EVERY_MS = 30000;
  const RETRY_MS = 3000;

  const { limit, left } = document.currentScript.dataset;
  const limitMs = Number(limit);
  const reportEveryMs = Math.min(limitMs / 10, 15000);
  const tabs = new BroadcastChannel("callvault-session");

  // By the wall clock, which goes on counting while a laptop sleeps.
  let locksAt = Date.now() + Number(left);
  let usedAt = locksAt - limitMs;
  let askedAt = Date.now();
  let unreported = false;
  let asking = false;

  function leave() {
    document.body.dataset.covered = "";
    location.replace(`/locked?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }

  async function ask() {
    if (asking) return;
    const method = unreported ? "POST" : "GET";
    asking = true;
    unreported = false;
    try {
      const reply = await fetch("/idle", { method, cache: "no-store", signal: AbortSignal.timeout(RETRY_MS) });
      if (reply.status === 401) return leave();
      if (!reply.ok) throw new Error(reply.statusText);
      locksAt = Date.now() + (await reply.json()).locks_in_ms;
      delete document.body.dataset.covered;
    } catch {
      unreported ||= method === "POST";
    }
    askedAt = Date.now();
    asking = false;
  }

  function tick() {
    const now = Date.now();
    // A server that is away cannot lock the screen, so the screen covers itself.
    if (now > Math.max(locksAt, usedAt + limitMs) + RETRY_MS) document.body.dataset.covered = "";
    const due = unreported ? reportEveryMs : ASK_EVERY_MS;
    const closing = now >= locksAt - (unreported ? RETRY_MS : 0);
    if (now - askedAt >= due || (closing && (askedAt < locksAt || now - askedAt >= RETRY_MS))) ask();
  }

  let pointerAt = "";
  function used(event) {
    // Browsers send a move of their own when the page changes under a resting pointer.
    if (event.type === "pointermove") {
      const was = pointerAt;
      pointerAt = `${event.screenX},${event.screenY}`;
      if (was === "" || was === pointerAt) return;
    }
    if (!event.isTrusted || "covered" in document.body.dataset) return;
    usedAt = Date.now();
    unreported = true;
  }

  for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    addEventListener(type, used, { capture: true, passive: true });
  }
  addEventListener("pageshow", (event) => event.persisted && ask());
  document.addEventListener("visibilitychange", () => (tick(), ask()));
  addEventListener("pagehide", () => tabs.postMessage("changed"));
  tabs.onmessage = ask;
  setInterval(tick, 500);
})();
