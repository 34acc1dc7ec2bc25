// Lets a participant choose one list. It uses checkboxes, because Tab reaches only one radio button of a group.
(() => {
  const boxes = [...document.querySelectorAll(".choosable input")];
  const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

  for (const [index, box] of boxes.entries()) {
    box.addEventListener("click", () => boxes.forEach((each) => (each.checked = each === box)));
    box.addEventListener("keydown", (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      const next = boxes.at((index + STEPS[event.key]) % boxes.length);
      next.focus();
      next.click();
    });
    box.closest(".choosable").addEventListener("click", ({ target }) => target.closest("label, button") || box.click());
  }
})();
