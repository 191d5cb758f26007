// Keeps the call-back list current and sends its forms without leaving the page.
// Rows are changed where they stand, so a note that is being typed is never touched.
"use strict";

(() => {
  const REPLY_MS = 20000;
  const NOTICE_MS = 4000; // it may lie over a form
  const UNDO_MS = 20000;
  const CLOSE_SIGNED_OUT = 4401;
  const CLOSE_ACCESS_CHANGED = 4409;

  const byId = (id) => document.getElementById(id);
  const card = byId("callbacks");
  const list = byId("callback-rows");

  // Not a reload, which would send again the form that this page may be the reply to.
  const loadAgain = () => location.replace(location.pathname + location.search);
  const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const drafted = (row) => row.querySelector("textarea").value !== "" || row.querySelector(":checked") !== null;

  function replace(old, fresh) {
    const focused = old.contains(document.activeElement) ? document.activeElement : null;
    old.replaceWith(fresh);
    if (focused) (byId(focused.id) ?? fresh.querySelector(".callback-claim > :last-child:is(a, button)") ?? card).focus({ preventScroll: true });
  }

  function remove(row) {
    const next = row.contains(document.activeElement) ? (row.nextElementSibling?.querySelector("a, button") ?? card) : null;
    row.remove();
    next?.focus({ preventScroll: true });
  }

  // A row that someone is working on stays when it leaves the list: their own call may have cleared it.
  function arrange(order) {
    const slots = [...order.children];
    for (const row of [...list.children]) {
      const call = row.id.replace("callback-", "");
      // A late event may put an earlier call first, which renames the row.
      const slot = slots.find((s) => s.dataset.calls.includes(call));
      if (slot && (slot.id === row.id || !byId(slot.id))) {
        row.id = slot.id;
        row.classList.remove("left");
      } else if (drafted(row) || (row.matches(".mine") && row.querySelector("details").open)) {
        row.classList.add("left");
      } else {
        remove(row);
      }
    }
    let following = null;
    for (const slot of slots.reverse()) following = byId(slot.id) ?? list.insertBefore(slot, following);
  }

  function update(row, fresh) {
    if (!row.firstElementChild) return row.replaceWith(fresh);
    if (row.matches(".mine") !== fresh.matches(".mine")) row.querySelector("details").open = fresh.matches(".mine") || drafted(row);
    row.className = fresh.className;
    replace(row.firstElementChild, fresh.firstElementChild);
  }

  function receive(html) {
    for (const fresh of [...parse(html).children]) {
      const old = byId(fresh.id);
      if (fresh.id === "heartbeat") showConnection(true);
      else if (old === list) arrange(fresh);
      else if (old?.parentElement === list) update(old, fresh);
      else if (old) replace(old, fresh);
    }
    document.title = byId("callback-summary").dataset.title;
  }

  function showConnection(live) {
    document.body.dataset.connection = live ? "live" : "lost";
    const lines = byId("trust-banner").querySelector(".banner-lines");
    if (live) {
      line.beat();
      byId("connection-lost")?.remove();
    } else if (!byId("connection-lost")) {
      const textContent = "This list has stopped updating, so someone else may have rung these callers. Reconnecting…";
      lines.append(Object.assign(document.createElement("p"), { id: "connection-lost", textContent }));
    }
    byId("trust-banner").hidden = !lines.firstElementChild;
  }

  const line = keepLine(card.dataset.socket, {
    receive,
    loadAgain,
    // Signed out, locked or given other sites: the server decides what to show instead.
    reloadOn: [CLOSE_SIGNED_OUT, CLOSE_ACCESS_CHANGED],
    lost: () => showConnection(false),
  });

  let noticeTimer = 0;

  function announce(notice) {
    replace(byId("callback-notice"), notice);
    clearTimeout(noticeTimer);
    const life = notice.querySelector("form") ? UNDO_MS : NOTICE_MS;
    noticeTimer = setTimeout(() => (notice.hidden ||= !notice.matches(":hover, :focus-within, .bad")), life);
  }

  // The reply is the whole page, of which only the notice is used. The rows come over the socket.
  async function send(form, button) {
    const body = new URLSearchParams(new FormData(form, button));
    let page = null;
    let saved = false;
    try {
      const reply = await fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout(REPLY_MS) });
      page = parse(await reply.text());
      saved = reply.ok;
    } catch {
      // The notice below says so.
    }
    const notice = page?.getElementById("callback-notice");
    if (!notice) {
      const textContent = `That may not have been saved. ${page?.querySelector(".empty p")?.textContent ?? "Check the connection and try again."}`;
      return announce(Object.assign(document.createElement("div"), { id: "callback-notice", className: "notice bad", textContent }));
    }
    announce(notice);
    const row = form.closest(".callback");
    if (!saved || button.value !== "record") return;
    const details = row.querySelector("details");
    if (details.contains(document.activeElement)) details.firstElementChild.focus({ preventScroll: true });
    form.elements.note.value = "";
    for (const outcome of form.elements.outcome) outcome.checked = false;
    details.open = false;
    if (row.matches(".left")) remove(row);
  }

  document.addEventListener("submit", (event) => {
    if (!event.target.elements.call) return;
    event.preventDefault();
    send(event.target, event.submitter);
  });
  list.addEventListener("click", (event) => {
    const row = event.target.closest(".callback");
    if (event.target.matches("[data-dismiss]")) remove(row);
    // Dialling takes the row, or renews the claim on it.
    const claim = event.target.matches('[href^="tel:"]') && row.querySelector('[value="claim"]');
    if (claim && !row.matches(".left")) send(claim.form, claim);
  });
  document.addEventListener("visibilitychange", line.check);
  setInterval(line.check, 500);
})();
