// Keeps the worst sites first without moving tiles under a reader's eyes. They
// are sorted again only when a site in trouble stands behind one that is not,
// and then only once the board has been still and left alone for a while.
"use strict";

(() => {
  const STILL_MS = 10000;
  const IN_TROUBLE = 1; // and below; see TileView.Rank
  const WALL_FITS = 25;

  const byId = (id) => document.getElementById(id);
  const tiles = () => [...byId("tiles").querySelectorAll(".tile")];
  const rank = (tile) => Number(tile.dataset.rank);
  const since = (tile) => Number(tile.querySelector(".longest [data-since]")?.dataset.since ?? Number.MAX_SAFE_INTEGER);
  const name = (tile) => tile.querySelector("h2").textContent.trim().toLowerCase();
  const byName = (a, b) => name(a).localeCompare(name(b));
  const worstFirst = (a, b) => rank(a) - rank(b) || since(a) - since(b) || byName(a, b);
  const onWall = document.querySelector(".wall") !== null;
  const sortButton = byId("sort-tiles");

  let places = new Map();
  let lastActivityAt = performance.now();

  function arrange(compare) {
    const before = tiles();
    const after = [...before].sort(compare);
    places = new Map(after.map((tile, i) => [tile.id, i]));
    if (after.every((tile, i) => tile === before[i])) return;
    const focused = document.activeElement;
    byId("tiles").append(...after);
    focused?.focus({ preventScroll: true });
  }

  function sort() {
    lastActivityAt = performance.now();
    // A wall that shows every site keeps each where the room has learnt to look.
    arrange(onWall && tiles().length <= WALL_FITS ? byName : worstFirst);
    review();
  }

  // Counts the sites in trouble that stand behind one that is not.
  function countOutOfOrder() {
    const troubled = tiles().map((tile) => rank(tile) <= IN_TROUBLE);
    return troubled.includes(false) ? troubled.slice(troubled.indexOf(false)).filter(Boolean).length : 0;
  }

  function review() {
    const wanted = byId("find-site")?.value.trim().toLowerCase() ?? "";
    for (const tile of tiles()) tile.hidden = !name(tile).includes(wanted) && !tile.dataset.site.includes(wanted);
    if (!sortButton) return;
    byId("no-such-site").hidden = wanted === "" || tiles().some((tile) => !tile.hidden);
    const count = countOutOfOrder();
    const label = count === 0 ? "Sort worst first" : `Bring ${count} to the top`;
    if (sortButton.textContent !== label) sortButton.textContent = label;
  }

  function sortIfUnwatched() {
    const reading = scrollY > 0 || performance.now() - lastActivityAt < STILL_MS || byId("tiles").querySelector(":focus-visible");
    if (document.hidden || (!reading && countOutOfOrder() > 0)) sort();
    else review();
  }

  // The server lays tiles out by name, and sends that again with each connection.
  let grid = byId("tiles");
  document.addEventListener("board:updated", () => {
    if (grid !== byId("tiles")) {
      grid = byId("tiles");
      const place = (tile) => places.get(tile.id) ?? places.size;
      if (onWall) sort();
      else arrange((a, b) => place(a) - place(b));
    }
    if (byId("find-site")?.value) review();
  });
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => (lastActivityAt = performance.now()), { passive: true });
  }
  if (sortButton) {
    sortButton.onclick = sort;
    byId("find-site").oninput = review;
    byId("board-tools").hidden = false;
  }
  setInterval(sortIfUnwatched, 1000);
  sort();
})();
