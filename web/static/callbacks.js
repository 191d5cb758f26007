// Keeps the call-back list current and sends its forms without leaving the page.
// Rows are changed where they stand, so a note that is being typed is never touched.
"use strict";

(() => {
  const REPLY_MS = 20000;
  const NOTICE_MS = 4000; // it may lie over a form
  const REFUSAL_MS = 10000;
  const UNDO_MS = 20000;
  const KEPT_MOST = 100; // the server's limit
  const CLOSE_ACCESS_CHANGED = 4409;

  const byId = (id) => document.getElementById(id);
  const card = byId("callbacks");
  const list = byId("callback-rows");
  const drafts = keepDrafts(card.dataset.viewer);
  const rowsInPlace = keepRowsInPlace(list, () => list.querySelectorAll(".gone").forEach(remove));

  // Not a reload, which would send again the form that this page may be the reply to.
  const loadAgain = () => loadUnlessReplied(location.pathname + location.search);
  const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const callOf = (row) => row.querySelector(".callback-form").elements.call.value;
  const isBeingEdited = (row) => drafts.begun(row) || (row.matches(".mine, .left") && row.querySelector("details").open);

  // The calls whose rows are in hand and may be on no page of ours. The server sends those too, and says how they stand.
  const kept = new Set(drafts.calls());
  const sending = new Set(); // the forms that await a reply
  let order = null; // the server's latest

  function socketPath() {
    const address = new URL(card.dataset.socket, location.origin);
    for (const call of [...kept].slice(0, KEPT_MOST)) address.searchParams.append("keep", call);
    return address.pathname + address.search;
  }

  // The focus never moves to another control by itself, where a second Enter would claim or dial.
  function replace(old, fresh) {
    const focused = old.contains(document.activeElement) ? document.activeElement : null;
    old.replaceWith(fresh);
    if (focused) (byId(focused.id) ?? fresh.closest(".callback") ?? card).focus({ preventScroll: true });
  }

  function remove(row) {
    const next = row.contains(document.activeElement) ? (row.nextElementSibling ?? card) : null;
    row.remove();
    next?.focus({ preventScroll: true });
  }

  function retire(row) {
    if (!rowsInPlace.holds(row)) return remove(row);
    if (row.contains(document.activeElement)) row.focus({ preventScroll: true });
    row.querySelectorAll('[href^="tel:"]').forEach((link) => link.removeAttribute("href"));
    row.classList.add("gone");
  }

  function arrange() {
    const slots = [...order.children];
    for (const row of [...list.children].filter((row) => row.firstElementChild)) {
      const call = callOf(row);
      // A late event may put an earlier call first, which renames the row.
      const slot = slots.find((s) => s.dataset.calls.includes(call));
      const worked = !row.matches(".gone") && isBeingEdited(row);
      if (!worked) row.dataset.calls.split(" ").forEach((id) => kept.delete(id));
      if (slot && (slot.id === row.id || !byId(slot.id))) {
        row.id = slot.id;
        row.dataset.calls = slot.dataset.calls;
        // An attempt that arrives while the form is open is not one that its try was a reply to.
        if (!row.querySelector("details").open) row.querySelector('[name="attempts"]').value = slot.dataset.calls.split(" ").length;
        if (!worked && row.matches(".left")) retire(row);
      } else if (slot || !worked) {
        retire(row); // If it has become part of another row, its draft goes there.
      } else if (!sending.has(row.querySelector(".callback-form"))) {
        kept.add(call);
      }
    }
    if (socketPath() !== openedPath) socket.reconnectTo((openedPath = socketPath()));
  }

  function addSlots() {
    let following = null;
    for (const slot of [...order.children].reverse()) following = byId(slot.id) ?? list.insertBefore(slot.cloneNode(), following);
  }

  // Colleagues come and go, and a row that is handed to another site has other ones.
  function renewRecipients(select, fresh) {
    if (select.innerHTML === fresh.innerHTML) return;
    const chosen = select.value;
    select.replaceChildren(...fresh.children);
    select.value = [...select.options].some((option) => option.value === chosen) ? chosen : "";
  }

  function update(row, fresh) {
    if (!row.firstElementChild) {
      row.replaceWith(fresh);
      return drafts.restore(fresh);
    }
    if (row.matches(".gone") && fresh.matches(".left")) return;
    if (row.matches(".mine") !== fresh.matches(".mine") && !fresh.matches(".left")) {
      row.querySelector("details").open = fresh.matches(".mine") || drafts.begun(row);
    }
    row.className = fresh.className;
    renewRecipients(row.querySelector('[name="to"]'), fresh.querySelector('[name="to"]'));
    replace(row.firstElementChild, fresh.firstElementChild);
    drafts.restore(row);
  }

  function receive(html) {
    rowsInPlace.change(() => {
      for (const fresh of [...parse(html).children]) {
        const old = byId(fresh.id);
        if (fresh.id === "heartbeat") showConnection(true);
        else if (old === list) (order = fresh), arrange(), addSlots();
        else if (old?.parentElement === list) update(old, fresh);
        else if (old) replace(old, fresh);
      }
      list.querySelectorAll(":scope > :empty").forEach((slot) => slot.remove());
    });
    document.title = byId("callback-summary").dataset.title;
  }

  function showConnection(live) {
    document.body.dataset.connection = live ? "live" : "lost";
    const lines = byId("trust-banner").querySelector(".banner-lines");
    if (live) {
      socket.beat();
      byId("connection-lost")?.remove();
    } else if (!byId("connection-lost")) {
      const textContent = "This list has stopped updating, so someone else may have rung these callers. Reconnecting…";
      lines.append(Object.assign(document.createElement("p"), { id: "connection-lost", textContent }));
    }
    byId("trust-banner").hidden = !lines.firstElementChild;
  }

  let openedPath = socketPath();
  const socket = keepSocketOpen(openedPath, {
    receive,
    loadAgain,
    // Given other sites: the server decides what to show instead.
    reloadOn: [CLOSE_ACCESS_CHANGED],
    lost: () => rowsInPlace.change(() => showConnection(false)),
  });

  let noticeTimer = 0;

  function fadeNotice(life) {
    const notice = byId("callback-notice");
    clearTimeout(noticeTimer);
    if (life === Infinity) return;
    life ??= notice.querySelector("form") ? UNDO_MS : notice.matches(".bad") ? REFUSAL_MS : NOTICE_MS;
    noticeTimer = setTimeout(() => (notice.querySelector(":is(:hover, :focus):is(button)") ? fadeNotice(NOTICE_MS) : (notice.hidden = true)), life);
  }

  function announce(notice, life) {
    replace(byId("callback-notice"), notice);
    fadeNotice(life);
  }

  function warn(textContent, life) {
    announce(Object.assign(document.createElement("div"), { id: "callback-notice", className: "notice bad", textContent }), life);
  }

  function finish(row) {
    const details = row.querySelector("details");
    if (details.contains(document.activeElement)) row.focus({ preventScroll: true });
    drafts.clear(row);
    details.open = false;
  }

  // The reply is only a notice. The rows come over the socket.
  async function send(form, button) {
    if (sending.has(form)) return;
    sending.add(form);
    const row = form.closest(".callback");
    const recording = button.value === "record";
    const body = new URLSearchParams(new FormData(form, button));
    const since = performance.now();
    let reply = null;
    let notice = null;
    try {
      reply = await fetch(form.action, { method: "POST", body, headers: { "Callvault-Notice-Only": "1" }, signal: AbortSignal.timeout(REPLY_MS) });
      notice = parse(await reply.text()).getElementById("callback-notice");
    } catch {
      // The warning below says so.
    }
    sending.delete(form);
    if (notice) {
      announce(notice);
    } else if (reply?.redirected && !(await window.staysInUse?.(since))) {
      return loadAgain(); // Locked or signed out. The draft waits for its writer.
    } else {
      const cause = reply?.status === 503 ? "Callvault cannot reach its database" : "Callvault did not answer as it should";
      if (recording) warn(`${cause}, so this may not have been saved. Your note is kept here. Press Save again in a moment.`, Infinity);
      else warn(`${cause}, so that may not have been done. Try again in a moment.`);
    }
    rowsInPlace.change(() => {
      // What was typed after Save is not in what was saved.
      if (recording && notice && reply.ok && form.elements.note.value.replaceAll("\r", "") === body.get("note").replaceAll("\r", "")) finish(row);
      if (order) arrange();
    });
  }

  document.addEventListener("submit", (event) => {
    if (!event.target.elements.call) return;
    event.preventDefault();
    send(event.target, event.submitter);
  });
  // A click is refused when it cannot have been meant for what it landed on. One by the keyboard has no detail.
  function clickedMovedRow(event) {
    const control = event.target.closest('[href^="tel:"], .callback-claim button, [value="reopen"]');
    if (!control || event.detail === 0) return false;
    if (event.detail > 1) return true;
    const row = control.closest(".callback");
    if (!row || !rowsInPlace.justMoved(row)) return false;
    warn("The list moved just as you clicked, so nothing was done. Check the number and click again.");
    return true;
  }

  document.addEventListener("click", (event) => {
    if (clickedMovedRow(event)) return event.preventDefault();
    const row = event.target.closest(".callback");
    if (!row) return;
    if (event.target.matches("[data-dismiss]")) rowsInPlace.change(() => (finish(row), order ? arrange() : retire(row)));
    // Dialling takes the row, or renews the claim on it.
    const claim = event.target.matches('[href^="tel:"]') && row.querySelector('[value="claim"]');
    if (claim) send(claim.form, claim);
  });
  list.addEventListener("input", (event) => drafts.save(event.target.closest(".callback")));
  document.addEventListener("visibilitychange", socket.check);
  setInterval(socket.check, 500);
  for (const row of list.children) drafts.restore(row);
  fadeNotice();
})();
