// Follows a link by itself, and takes from its page the one part that this page was sent without.
// If that fails, or without this script, the link is still there to click.
"use strict";

for (const link of document.querySelectorAll("a[data-fills]")) {
  const label = link.textContent;
  link.textContent = "Counting…";
  fetch(link.href)
    .then((reply) => reply.text())
    .then((text) => {
      const part = new DOMParser().parseFromString(text, "text/html").getElementById(link.dataset.fills);
      document.getElementById(link.dataset.fills).replaceChildren(...part.childNodes);
    })
    .catch(() => {
      link.textContent = label;
    });
}
