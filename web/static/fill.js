// Fetches each part that a page was sent without, in place of the link that leads to it.
// If that fails, or without this script, the link is still there to click.
"use strict";

{
  const fill = async (link) => {
    const label = link.textContent;
    link.textContent = "Counting…";
    try {
      const text = await (await fetch(link.dataset.from)).text();
      const part = new DOMParser().parseFromString(text, "text/html").getElementById(link.dataset.fills);
      document.getElementById(link.dataset.fills).replaceChildren(...part.childNodes);
    } catch {
      link.textContent = label;
    }
  };
  // Print waits, so that the paper has every figure.
  const printers = document.querySelectorAll("[data-print]");
  for (const button of printers) button.disabled = true;
  Promise.all([...document.querySelectorAll("a[data-fills]")].map(fill)).then(() => {
    for (const button of printers) button.disabled = false;
  });
}
