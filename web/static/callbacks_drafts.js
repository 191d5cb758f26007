// Keeps each unsaved note in this tab's own storage, so that a lock, a reload or an outage
// does not lose it. A draft names its row by a call's id, and is given back only to its writer.
"use strict";

function keepDrafts(viewer) {
  const LIFE_MS = 24 * 60 * 60 * 1000;
  const KEY = "callback-drafts";
  const DETAILS = ["pause", "clock", "to"]; // the fields that only some outcomes need

  let all = [];
  try {
    all = (JSON.parse(sessionStorage.getItem(KEY)) ?? []).filter((draft) => Date.now() - draft.at < LIFE_MS);
  } catch {
    // Where storage is refused, drafts last as long as the page.
  }

  function store() {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(all));
    } catch {
      // As above.
    }
  }

  const own = () => all.filter((draft) => draft.viewer === viewer);
  const fields = (row) => row.querySelector(".callback-form").elements;
  const about = (row) => own().filter((draft) => row.dataset.calls.includes(draft.call));

  // Whether anything has been chosen or typed.
  const begun = (row) => fields(row).note.value !== "" || fields(row).outcome.value !== "";

  function save(row) {
    const replaced = about(row);
    const { call, note, outcome } = fields(row);
    all = all.filter((draft) => !replaced.includes(draft));
    const details = Object.fromEntries(DETAILS.map((name) => [name, fields(row)[name].value]));
    if (begun(row)) all.push({ viewer, call: call.value, note: note.value, outcome: outcome.value, details, at: Date.now() });
    store();
  }

  // Two rows that have become one may have a draft each.
  function restore(row) {
    const drafts = about(row);
    const { call, note, outcome } = fields(row);
    if (drafts.length === 0 || (begun(row) && drafts.every((draft) => draft.call === call.value))) return;
    note.value = drafts.map((draft) => draft.note).filter(Boolean).join("\n");
    const chosen = drafts.findLast((draft) => draft.outcome);
    outcome.value = chosen?.outcome ?? "";
    for (const [name, value] of Object.entries(chosen?.details ?? {})) fields(row)[name].value = value;
    row.querySelector("details").open = true;
    save(row);
  }

  function clear(row) {
    row.querySelector(".callback-form").reset();
    // After a refusal without scripts, the form's defaults are what was typed.
    fields(row).note.value = "";
    for (const outcome of fields(row).outcome) outcome.checked = false;
    save(row);
  }

  store();
  return { begun, save, restore, clear, calls: () => own().map((draft) => draft.call) };
}
