// Keeps the board current, or makes it say that it is not. The server draws
// everything; this swaps its fragments in by id and moves the timers on.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const all = (selector, root = document) => root.querySelectorAll(selector);

  const { socket: socketPath = "/ws", address } = document.currentScript.dataset;
  // The server knows what comes next: the page again, the lock screen or the sign-in form.
  const loadAgain = () => loadUnlessReplied(address || location.pathname + location.search);

  const assets = byId("tiles").dataset.assets;
  let serverAhead = Number(byId("heartbeat").dataset.now) - performance.now();
  let lost = null; // the time of the last heartbeat, while there are none

  function swap(fresh) {
    const old = byId(fresh.id);
    if (!old) return;
    const focused = old.contains(document.activeElement) ? document.activeElement : null;
    // A slot holds the place of a fragment that is sent on its own.
    for (const slot of all("[data-slot]", fresh)) {
      const kept = byId(slot.id);
      if (kept) slot.replaceWith(kept);
    }
    old.replaceWith(fresh);
    if (focused) (focused.isConnected ? focused : byId(focused.id))?.focus({ preventScroll: true });
  }

  function receive(html) {
    const parsed = document.createElement("template");
    parsed.innerHTML = html;
    for (const fresh of [...parsed.content.children]) {
      if (fresh.id === "heartbeat") beat(Number(fresh.dataset.now));
      else swap(fresh);
    }
    // A wall screen is never reloaded by hand, and new markup needs its new styles.
    if (byId("tiles").dataset.assets !== assets) loadAgain();
    draw();
    document.dispatchEvent(new Event("board:updated"));
  }

  function beat(serverNow) {
    // Small corrections are network jitter, and would make the timers stutter.
    const ahead = serverNow - performance.now();
    if (Math.abs(ahead - serverAhead) > 250) serverAhead = ahead;
    socket.beat();
    document.body.dataset.connection = "live";
    if (!lost) return;
    lost = null;
    byId("connection-lost")?.remove();
    byId("trust-banner").hidden = !byId("trust-banner").querySelector("p");
    for (const tile of all("[data-trust-was]")) {
      tile.dataset.trust = tile.dataset.trustWas;
      delete tile.dataset.trustWas;
    }
  }

  // As every other time on the page is. It names the zone where the sites do not share one.
  function onSiteClock(time) {
    const zones = [...new Set([...all(".tile[data-zone]")].map((tile) => tile.dataset.zone))].sort();
    const spell = (timeZone, named) =>
      time.toLocaleTimeString("en-US", { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone, timeZoneName: named ? "short" : undefined });
    try {
      return spell(zones[0], zones.length !== 1);
    } catch {
      return spell("UTC", true); // This browser does not know the site's zone.
    }
  }

  function warn() {
    document.body.dataset.connection = "lost";
    if (!byId("connection-lost")) {
      const textContent = `This screen has had no updates since ${onSiteClock(lost)}. Phones may still be ringing. Reconnecting…`;
      byId("trust-banner").querySelector(".banner-lines").append(Object.assign(document.createElement("p"), { id: "connection-lost", textContent }));
      byId("trust-banner").hidden = false;
    }
    for (const tile of all("[data-trust]:not([data-trust-was])")) {
      tile.dataset.trustWas = tile.dataset.trust;
      tile.dataset.trust = "stale";
    }
  }

  function clock(ms) {
    const s = Math.max(0, Math.floor(ms / 1000));
    const two = (n) => String(n).padStart(2, "0");
    const minutes = s < 3600 ? Math.floor(s / 60) : `${Math.floor(s / 3600)}:${two(Math.floor(s / 60) % 60)}`;
    return `${minutes}:${two(s % 60)}`;
  }

  function draw() {
    const title = lost ? byId("summary").dataset.staleTitle : byId("summary").dataset.title;
    if (document.title !== title) document.title = title;
    if (lost) return warn();
    const now = performance.now() + serverAhead;
    for (const timer of all("[data-since]")) {
      const text = clock(now - Number(timer.dataset.since));
      if (timer.textContent === text) continue;
      timer.textContent = text;
      timer.dataset.length = text.length;
    }
  }

  const socket = keepSocketOpen(socketPath, {
    receive,
    loadAgain,
    lost(since) {
      lost = since;
      draw();
    },
  });

  function tick() {
    socket.check();
    draw();
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.hasAttribute("data-in-place") || lost) return;
    event.preventDefault();
    // The result comes back over the socket. On any trouble, let the browser show it.
    fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)), redirect: "manual" })
      .then((reply) => reply.type === "opaqueredirect" || form.submit())
      .catch(() => form.submit());
  });
  document.addEventListener("visibilitychange", tick);
  setInterval(tick, 250);
})();
