// Keeps a page's websocket open, and tells the page when it can no longer be believed.
"use strict";

// `page` has receive(html), lost(since), loadAgain() and maybe `reloadOn`, the close codes that call for that
// besides the end of the session. The page calls beat() on the result at each heartbeat, check() on a timer, and
// reconnectTo(path) when it wants something else.
function keepSocketOpen(path, page) {
  const SILENCE_MS = 10000; // without a heartbeat, the page no longer counts as live
  const RETRY_MIN_MS = 500;
  const RETRY_MAX_MS = 5000;
  const CLOSE_SIGNED_OUT = 4401;

  // Either clock may pause or be set back, so an age is the larger of the two.
  const moment = () => ({ wall: Date.now(), monotonic: performance.now() });
  const age = (then) => Math.max(Date.now() - then.wall, performance.now() - then.monotonic);

  let lastBeat = moment(); // the last heartbeat
  let openedAt = moment(); // when the current socket was opened
  let socket = null;
  let retryMs = RETRY_MIN_MS;

  // After an outage a session may only seem idle. idle.js knows, on the pages that have it.
  const inUse = (asked) => window.staysInUse?.(asked.monotonic);

  function connect() {
    socket = new WebSocket(location.origin.replace("http", "ws") + path);
    const asked = (openedAt = moment());
    let opened = false;
    socket.onopen = () => (opened = true);
    socket.onmessage = (event) => {
      // Checked first: after sleep, an old heartbeat may be waiting in the socket.
      if (!overdue()) page.receive(event.data);
    };
    socket.onclose = async (event) => {
      if (page.reloadOn?.includes(event.code) || (event.code === CLOSE_SIGNED_OUT && !(await inUse(asked)))) return page.loadAgain();
      if (event.target !== socket) return;
      if (!opened) askWhyRefused();
      reconnect();
    };
  }

  // A script cannot see the status of a refused handshake, so it asks again plainly.
  function askWhyRefused() {
    const asked = moment();
    fetch(path, { redirect: "manual", cache: "no-store", signal: AbortSignal.timeout(SILENCE_MS) })
      .then(async (reply) => {
        if (reply.status === 401 && (await inUse(asked))) return;
        // A proxy may answer 404 while the server is away, and its page would never come back.
        const ours = reply.headers.get("Content-Type") === "application/json";
        if (reply.status === 401 || (ours && [403, 404].includes(reply.status)) || reply.type === "opaqueredirect") page.loadAgain();
      })
      .catch(() => {}); // The server is away, which the banner already says.
  }

  function reconnect() {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = null;
    page.lost(new Date(lastBeat.wall));
    // Jitter keeps every screen in the practice from returning at the same instant.
    setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(retryMs * 2, RETRY_MAX_MS);
  }

  // A dead socket can go on reporting that it is open, so silence is what counts.
  function overdue() {
    if (age(lastBeat) < SILENCE_MS) return false;
    page.lost(new Date(lastBeat.wall));
    if (!socket || age(openedAt) < SILENCE_MS) return false;
    reconnect();
    return true;
  }

  function beat() {
    lastBeat = moment();
    retryMs = RETRY_MIN_MS;
  }

  function reconnectTo(newPath) {
    path = newPath;
    if (!socket) return; // The retry that is due will use it.
    socket.onmessage = socket.onclose = null;
    socket.close();
    connect();
  }

  connect();
  return { beat, check: overdue, reconnectTo };
}
