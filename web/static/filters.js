// Back can bring a page back as it was left, with filters that were changed for the
// next page above the list that the old ones gave. This puts the old ones back.
"use strict";

addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  for (const form of document.querySelectorAll("form[data-filters]")) {
    form.reset();
    for (const list of form.querySelectorAll(".field > details")) list.open = false;
  }
});
