// Keeps the status page current. It asks for the page again and changes only what differs, so the focus,
// the scroll, open details and choices stay. The server does not count a script's request as use, so the
// screen still locks.
"use strict";

(() => {
  const EVERY_MS = 5000;
  const PATIENCE_MS = 10000;
  const REST_FACTOR = 10; // A server that is struggling is asked less often.

  const main = document.getElementById("main");
  const pause = document.getElementById("status-pause");
  const news = document.getElementById("status-news");
  const headline = () => main.querySelector(".verdict h2").textContent;
  let paused = false;
  let asking = false;
  let timer = 0;

  // A form or a question that appears in another row must not inherit what was opened or chosen in this one.
  function identity(node) {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
    const form = node.matches("form") ? node : node.matches("details") && node.querySelector("form");
    return [node.nodeName, node.getAttribute("id"), form && form.getAttribute("action"), form && form.ariaLabel].join(" ");
  }

  function patch(shown, fresh) {
    if (shown.nodeType !== Node.ELEMENT_NODE) {
      if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
      return;
    }
    if ("keep" in shown.dataset || shown.matches("select") || shown.isEqualNode(fresh)) return;
    for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (name === "open" || shown.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name));
      else shown.removeAttribute(name);
    }
    patchChildren(shown, fresh);
  }

  // Nodes that stay are never moved, since a move would lose the focus.
  function patchChildren(shown, fresh) {
    const wanted = [...fresh.childNodes];
    const identities = wanted.map(identity);
    let next = 0;
    for (const node of [...shown.childNodes]) {
      // Space between elements is all alike, so it may only match in its own place.
      const isText = node.nodeType !== Node.ELEMENT_NODE;
      const at = identities.indexOf(identity(node), next);
      if (at < 0 || (isText && at > next)) {
        node.remove();
        continue;
      }
      node.before(...wanted.slice(next, at));
      patch(node, wanted[at]);
      next = at + 1;
    }
    shown.append(...wanted.slice(next));
  }

  function tell(text, className) {
    if (news.textContent === text) return;
    news.replaceChildren(...(text ? [Object.assign(document.createElement("p"), { textContent: text, className })] : []));
  }

  async function update() {
    // A redirect would be to the lock or the sign-in page, and idle.js sees to those.
    const reply = await fetch(location.href, { cache: "no-store", redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!reply.ok) throw new Error(reply.statusText);
    // A template is inert: nothing in it is loaded or run.
    const page = Object.assign(document.createElement("template"), { innerHTML: await reply.text() }).content;
    if (!page.getElementById("verdict")) throw new Error("another page answered");
    if (paused) return;
    const before = headline();
    patch(document.getElementById("trust-banner"), page.getElementById("trust-banner"));
    patchChildren(main, page.getElementById("main"));
    main.classList.remove("status-lost");
    tell(headline() === before ? "" : headline(), "");
  }

  async function turn() {
    if (asking) return;
    clearTimeout(timer);
    const began = performance.now();
    let rest = EVERY_MS;
    if (!paused && !document.hidden && !("covered" in document.body.dataset)) {
      asking = true;
      try {
        await update();
        rest = Math.min(Math.max(rest, REST_FACTOR * (performance.now() - began)), 6 * EVERY_MS);
      } catch {
        main.classList.add("status-lost");
        tell("Not current: Callvault is not answering this page. It is still trying.", "notice bad");
      }
      asking = false;
    }
    timer = setTimeout(turn, rest);
  }

  pause.hidden = false;
  pause.addEventListener("click", () => {
    paused = !paused;
    pause.textContent = paused ? "Resume updates" : "Pause updates";
    tell(paused ? "Updates are paused, so this page may be out of date." : "", "notice warn");
    turn();
  });
  document.addEventListener("visibilitychange", turn);
  timer = setTimeout(turn, EVERY_MS);
})();
