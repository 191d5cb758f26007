// Keeps the call-back list still under the pointer, so that a click lands on the caller it was aimed at.
"use strict";

// `tidy` is called when rows that were only holding their place may go.
function keepRowsInPlace(list, tidy) {
  const RESTING_MS = 60000; // a pointer that has not moved for this long is aiming at nothing
  const AWAY_MS = 1500;
  const REACTION_MS = 600; // a click this soon after a row moved was aimed at what stood there before
  const NUDGE_PX = 8;

  let pointer = null; // where it last was over the list
  let timer = 0;
  let above = 0; // room added where scrolling could not make up for a change
  let below = 0;

  const top = (row) => row.getBoundingClientRect().top;
  const inView = (row) => row.getBoundingClientRect().bottom > 0 && top(row) < innerHeight;

  function pad(newAbove, newBelow) {
    [above, below] = [newAbove, newBelow];
    list.style.paddingTop = `${above}px`;
    document.body.style.paddingBottom = `${below}px`;
  }

  // The row under the pointer, else the one being typed in, else the first on the screen.
  function anchor() {
    const rows = [...list.children];
    const pointed = pointer && rows.find((row) => row.getBoundingClientRect().bottom > pointer.y);
    return pointed || rows.find((row) => row.contains(document.activeElement) && inView(row)) || (top(list) < 0 && rows.find(inView));
  }

  function hold(row, at) {
    const drift = () => top(row) - at;
    if (drift() > 0 && above > 0) pad(Math.max(above - drift(), 0), below);
    scrollBy({ top: drift(), behavior: "instant" });
    if (!pointer || Math.abs(drift()) < 1) return;
    if (drift() < 0) return pad(above - drift(), below);
    pad(above, below + drift() + Math.max(innerHeight - document.body.getBoundingClientRect().bottom, 0));
    scrollBy({ top: drift(), behavior: "instant" });
  }

  // Every change to the page goes through here.
  function change(work) {
    const held = anchor();
    const before = new Map([...list.children].map((row) => [row, top(row)]));
    const bottom = list.getBoundingClientRect().bottom;
    work();
    if (held?.isConnected) hold(held, before.get(held));
    for (const row of list.children) {
      const moved = before.has(row) ? Math.abs(top(row) - before.get(row)) > NUDGE_PX : top(row) < bottom - NUDGE_PX;
      if (!moved || !inView(row)) continue;
      row.dataset.moved = "";
      clearTimeout(row.settling);
      row.settling = setTimeout(() => delete row.dataset.moved, REACTION_MS);
    }
  }

  function release(after) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      pointer = null;
      change(() => (pad(0, 0), tidy()));
    }, after);
  }

  for (const type of ["pointermove", "pointerdown"]) {
    list.addEventListener(type, (event) => {
      pointer = { y: event.clientY };
      release(RESTING_MS);
    });
  }
  list.addEventListener("pointerleave", () => release(AWAY_MS));

  return {
    change,
    // Whether taking a row away now could move another under the pointer.
    holds: (row) => pointer !== null && inView(row),
    justMoved: (row) => "moved" in row.dataset,
  };
}
