// Adjusts the behaviour of a page's standard controls.
(() => {
  const form = document.getElementById("page");

  // Enter must not submit the page. On a checkbox or radio button it ticks it, and in any other input it does nothing.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    if (["checkbox", "radio"].includes(event.target.type)) event.target.click();
  });

  // An optional answer can be taken back by choosing it again.
  for (const group of form.querySelectorAll(".clearable")) {
    let chosen = group.querySelector("[type=radio]:checked");
    group.addEventListener("click", ({ target }) => {
      if (target.type !== "radio") return;
      target.checked = target !== chosen;
      chosen = target.checked ? target : null;
      if (!chosen) target.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }

  document.getElementById("open-instructions")?.addEventListener("click", () => document.getElementById("instructions").showModal());

  const pause = document.querySelector("[data-pause]");
  if (pause) setTimeout(() => pause.remove(), 1000 * (pause.dataset.pause - form.dataset.secondsBefore));
})();
