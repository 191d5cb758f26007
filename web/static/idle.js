// Tells the server of real key and pointer use, and leaves the page when the
// server says that the session has locked or ended, or that its user has lost a
// site or a role. All of a browser's tabs share one session, so use in any of
// them keeps them all open.
"use strict";

(() => {
  const ASK_EVERY_MS = 4000;
  const RETRY_MS = 3000;

  const { limit, left, access } = document.currentScript.dataset;
  const limitMs = Number(limit); // 0 if the session never locks
  const locks = limitMs > 0;
  const reportEveryMs = Math.min(limitMs / 10, 15000);
  const tabs = new BroadcastChannel("callvault-session");

  // By the wall clock, which goes on counting while a laptop sleeps.
  let locksAt = Date.now() + Number(left);
  let usedAt = locksAt - limitMs;
  let askedAt = Date.now();
  let reportedAt = askedAt;
  let unreported = false;
  let asking = false;

  // Shows the server that this page was in use while it could not be told. Nobody who
  // finds the screen unattended may have it, so it is forgotten as soon as the page is idle.
  let proof = document.currentScript.dataset.proof;
  delete document.currentScript.dataset.proof;
  let useWasLost = false;
  let resumedAt = -Infinity; // by performance.now()
  let resuming = null;

  // A server that is away cannot lock the screen, so the screen covers itself.
  function coverIfIdle() {
    if (!locks || Date.now() <= Math.max(locksAt, usedAt + limitMs) + RETRY_MS) return;
    proof = "";
    cover("idle");
  }

  async function sendProof() {
    try {
      const body = new URLSearchParams({ proof });
      const reply = await fetch("/idle/resume", { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(RETRY_MS) });
      if (reply.ok) [resumedAt, useWasLost] = [performance.now(), false];
      else if (reply.status < 500) proof = "";
    } catch {
      // The outage is not over.
    }
    resuming = null;
  }

  // Whether a page that is told its session has locked may stay, because it was in use all along.
  // What was asked, at `since`, before the session was resumed is out of date however late its answer comes.
  window.staysInUse = async (since) => {
    coverIfIdle();
    if (proof && useWasLost) await (resuming ??= sendProof());
    return Boolean(proof) && (useWasLost || since <= resumedAt);
  };

  const here = () => location.pathname + location.search;
  const cover = (why) => (document.body.dataset.covered = why);

  // Covered first, since the next page may be slow to come.
  function leave(address) {
    clearInterval(timer);
    cover("checking");
    location.replace(address);
  }

  // `soon` reports any use now, and not only when a report is due.
  async function ask(soon = true) {
    if (asking) return;
    const reporting = unreported && (soon || Date.now() - reportedAt >= reportEveryMs);
    const since = performance.now();
    asking = true;
    if (reporting) unreported = false;
    try {
      const reply = await fetch(`/idle?${new URLSearchParams({ shown: access })}`, {
        method: reporting ? "POST" : "GET",
        cache: "no-store",
        signal: AbortSignal.timeout(RETRY_MS),
      });
      if (reply.status === 401 && !(await staysInUse(since)) && !replyDueInMs()) return leave(`/locked?${new URLSearchParams({ next: here() })}`);
      if (!reply.ok) throw new Error(reply.statusText);
      const answer = await reply.json();
      if (answer.access_lost && !replyDueInMs()) return leave(here());
      locksAt = Date.now() + answer.locks_in_ms;
      if (reporting) [reportedAt, useWasLost] = [Date.now(), false];
      delete document.body.dataset.covered;
    } catch {
      unreported ||= reporting;
      useWasLost ||= unreported && since > resumedAt;
    }
    askedAt = Date.now();
    asking = false;
  }

  function tick() {
    const now = Date.now();
    coverIfIdle();
    const closing = locks && now >= locksAt - (unreported ? RETRY_MS : 0);
    if (closing && (askedAt < locksAt || now - askedAt >= RETRY_MS)) ask();
    // In either direction, since the clock may have been set back.
    else if (Math.abs(now - askedAt) >= Math.min(ASK_EVERY_MS, unreported ? reportEveryMs : Infinity)) ask(false);
  }

  let pointerAt = "";
  function used(event) {
    // Browsers send a move of their own when the page changes under a resting pointer.
    if (event.type === "pointermove") {
      const was = pointerAt;
      pointerAt = `${event.screenX},${event.screenY}`;
      if (was === "" || was === pointerAt) return;
    }
    coverIfIdle(); // The first key after a sleep may come before any tick.
    if (!locks || !event.isTrusted || "covered" in document.body.dataset) return;
    usedAt = Date.now();
    unreported = true;
  }

  for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    addEventListener(type, used, { capture: true, passive: true });
  }
  addEventListener("pageshow", (event) => event.persisted && ask());
  document.addEventListener("visibilitychange", () => (tick(), ask()));
  addEventListener("pagehide", (event) => {
    // The Back button would show the page as it was left, before any script has run.
    if (event.persisted) cover("checking");
    proof = "";
    tabs.postMessage("changed");
  });
  tabs.onmessage = () => ask();
  const timer = setInterval(tick, 500);
})();
