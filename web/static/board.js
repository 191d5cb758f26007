// Keeps the board current, or makes it say that it is not. The server draws
// everything; this swaps its fragments in by id and moves the timers on.
"use strict";

(() => {
  const SILENCE_MS = 10000; // without a heartbeat, the page no longer counts as live
  const RETRY_MIN_MS = 500;
  const RETRY_MAX_MS = 5000;
  const CLOSE_SIGNED_OUT = 4401;

  const byId = (id) => document.getElementById(id);
  const all = (selector, root = document) => root.querySelectorAll(selector);

  // Either clock may pause or be set back, so an age is the larger of the two.
  const moment = () => ({ wall: Date.now(), steady: performance.now() });
  const age = (then) => Math.max(Date.now() - then.wall, performance.now() - then.steady);

  const { socket: socketPath = "/ws", address } = document.currentScript.dataset;
  // The server knows what comes next: the page again, the lock screen or the sign-in form.
  const loadAgain = () => location.replace(address || location.pathname + location.search);

  const assets = byId("tiles").dataset.assets;
  let serverAhead = Number(byId("heartbeat").dataset.now) - performance.now();
  let heard = moment(); // the last heartbeat
  let dialled = moment(); // when the current socket was opened
  let lost = false;
  let socket = null;
  let retryMs = RETRY_MIN_MS;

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
    heard = moment();
    retryMs = RETRY_MIN_MS;
    document.body.dataset.connection = "live";
    if (!lost) return;
    lost = false;
    byId("connection-lost")?.remove();
    byId("trust-banner").hidden = !byId("trust-banner").querySelector("p");
    for (const tile of all("[data-trust-was]")) {
      tile.dataset.trust = tile.dataset.trustWas;
      delete tile.dataset.trustWas;
    }
  }

  function warn() {
    document.body.dataset.connection = "lost";
    if (!byId("connection-lost")) {
      const since = new Date(heard.wall).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
      const line = document.createElement("p");
      line.id = "connection-lost";
      line.textContent = `This screen has had no updates since ${since}. Phones may still be ringing. Reconnecting…`;
      byId("trust-banner").querySelector(".banner-lines").append(line);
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
      if (timer.textContent !== text) timer.textContent = text;
    }
  }

  function connect() {
    socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${socketPath}`);
    dialled = moment();
    let opened = false;
    socket.onopen = () => (opened = true);
    socket.onmessage = (event) => {
      // Checked first: after sleep, an old heartbeat may be waiting in the socket.
      if (!overdue()) receive(event.data);
    };
    socket.onclose = (event) => {
      if (event.code === CLOSE_SIGNED_OUT) return loadAgain();
      if (!opened) askWhyRefused();
      reconnect();
    };
  }

  // A script cannot see the status of a refused handshake, so it asks again plainly.
  function askWhyRefused() {
    fetch(socketPath, { redirect: "manual", cache: "no-store", signal: AbortSignal.timeout(SILENCE_MS) })
      .then((reply) => {
        // A proxy may answer 404 while the server is away, and its page would never come back.
        const ours = reply.headers.get("Content-Type") === "application/json";
        if (reply.status === 401 || (ours && [403, 404].includes(reply.status)) || reply.type === "opaqueredirect") loadAgain();
      })
      .catch(() => {}); // The server is away, which the banner already says.
  }

  function reconnect() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    lost = true;
    draw();
    // Jitter keeps every screen in the practice from returning at the same instant.
    setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(retryMs * 2, RETRY_MAX_MS);
  }

  // A dead socket can go on reporting that it is open, so silence is what counts.
  function overdue() {
    if (age(heard) < SILENCE_MS) return false;
    lost = true;
    if (!socket || age(dialled) < SILENCE_MS) return false;
    reconnect();
    return true;
  }

  function tick() {
    overdue();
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
  connect();
})();
