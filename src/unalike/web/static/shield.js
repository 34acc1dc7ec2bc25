// Catches a click that was meant for the previous page, such as the second of a double click.
// For a moment it covers the spot where the button was. The rest of the page works at once.
(() => {
  const KEY = "pressed";
  const MILLISECONDS = 700;
  const MARGIN = 24;
  const shield = Object.assign(document.createElement("div"), { id: "shield" });
  let spot = null;
  let timer;

  const lift = () => shield.remove();
  function cover() {
    if (!spot) return;
    for (const [side, pixels] of Object.entries(spot)) shield.style[side] = `${pixels}px`;
    if (!shield.isConnected) document.documentElement.append(shield);
    clearTimeout(timer);
    if (document.readyState !== "loading") timer = setTimeout(lift, MILLISECONDS);
  }

  // This script blocks the page, so that the shield is there before anything can be clicked.
  try {
    spot = JSON.parse(sessionStorage.getItem(KEY));
    sessionStorage.removeItem(KEY);
  } catch {}
  cover();
  addEventListener("DOMContentLoaded", () => shield.isConnected && cover());

  addEventListener("submit", ({ submitter }) => {
    if (!submitter || submitter.form.method === "dialog") return;
    const { left, top, width, height } = submitter.getBoundingClientRect();
    spot = { left: left - MARGIN, top: top - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN };
    try {
      sessionStorage.setItem(KEY, JSON.stringify(spot));
    } catch {}
  }, true);
  addEventListener("scrolled-to-problem", cover);

  // Input elsewhere shows that the participant has seen this page. Another click on the shield renews it.
  addEventListener("pointerdown", ({ target }) => (target === shield ? cover() : lift()), true);
  addEventListener("input", lift, true);
})();
