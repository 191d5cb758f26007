// Notes when each caller's last four digits come onto the board and leave it.
// The time is taken after the frame that shows the change has been drawn.
window.shownTimes = { came: {}, left: {} };
{
  let shown = new Set();
  const note = (when, digits) => requestAnimationFrame(() => setTimeout(() => (when[digits] ??= Date.now())));
  new MutationObserver(() => {
    const now = new Set([...document.querySelectorAll(".digits")].map((element) => element.textContent));
    for (const digits of now) if (!shown.has(digits)) note(shownTimes.came, digits);
    for (const digits of shown) if (!now.has(digits)) note(shownTimes.left, digits);
    shown = now;
  }).observe(document.body, { childList: true, subtree: true });
}
