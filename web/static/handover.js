// Copies the secret that a page shows once. Without this script, a click on it selects it.
"use strict";

(() => {
  const secret = document.getElementById("handover");
  const button = document.getElementById("handover-copy");
  // Browsers offer the clipboard only over https and on localhost.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(secret);
    await navigator.clipboard.writeText(secret.textContent);
    button.textContent = "Copied";
  });
})();
