// Shows what is wrong with the answers, until it is put right.
(() => {
  const form = document.getElementById("page");
  const summary = document.getElementById("problem");
  const groups = () => [...form.querySelectorAll("[data-field]")];
  const noteOf = (group) => group.querySelector(".problem");
  const isOpen = (note) => note.textContent && !note.classList.contains("solved") && note.offsetParent;
  let isAboutAnswers = false;

  function show(note, text) {
    note.textContent = text;
    note.classList.remove("solved");
  }
  // A solved note keeps its space, so that the page does not move under the next click.
  const solve = (note) => note.classList.add("solved");

  addEventListener("page-refused", ({ detail: problems }) => {
    for (const group of groups()) show(noteOf(group), problems[group.dataset.field] ?? "");
    const first = groups().find((group) => problems[group.dataset.field]);
    show(summary, problems[""] ?? (first ? form.dataset.answersMissing : Object.values(problems)[0]));
    isAboutAnswers = true;
    if (!first) return;
    first.querySelector("input, textarea").focus();
    first.scrollIntoView({ block: "center" });
    dispatchEvent(new Event("scrolled-to-problem"));
  });
  addEventListener("page-unsaved", () => {
    show(summary, form.dataset.notSaved);
    isAboutAnswers = false;
  });
  addEventListener("page-sent", () => solve(summary));
  addEventListener("items-fetched", ({ detail: succeeded }) => {
    if (!succeeded) show(summary, form.dataset.notLoaded);
    else if (summary.textContent === form.dataset.notLoaded) solve(summary);
  });

  function review({ target }) {
    if (!target.name) return;
    const group = target.closest("[data-field]");
    if (group) solve(noteOf(group));
    if (isAboutAnswers && !groups().map(noteOf).some(isOpen)) solve(summary);
  }
  document.addEventListener("input", review);
  document.addEventListener("change", review);
})();
