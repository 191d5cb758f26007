// Buttons that copy the element they name. Without this script, a click on that element selects it.
"use strict";

for (const button of document.querySelectorAll("[data-copy]")) {
  // Browsers offer the clipboard only over https and on localhost.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    const text = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(text);
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  });
}
