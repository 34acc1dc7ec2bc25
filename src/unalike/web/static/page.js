// Sends a page's answers, and keeps them on screen and through a reload until they are saved.
(() => {
  const form = document.getElementById("page");
  const problem = document.getElementById("problem");
  const token = form.elements.page.value;
  const fields = () => [...form.elements].filter((field) => field.name && field.tagName !== "BUTTON" && !["page", "csrfmiddlewaretoken"].includes(field.name));
  const isTicked = (field) => ["checkbox", "radio"].includes(field.type);

  // The draft. Storage may be switched off, and then there is none.
  let draft = { values: [], seconds: 0, found: "" };
  try {
    draft = JSON.parse(sessionStorage.getItem(token)) ?? draft;
  } catch {}
  let visibleSince = document.hidden ? null : performance.now();
  function countTime() {
    if (visibleSince !== null) draft.seconds += (performance.now() - visibleSince) / 1000;
    visibleSince = document.hidden ? null : performance.now();
    return draft.seconds;
  }
  function keepDraft() {
    countTime();
    draft.values = fields().filter((field) => !isTicked(field) || field.checked).map((field) => [field.name, field.value]);
    draft.found = document.getElementById("found")?.innerHTML ?? "";
    try {
      sessionStorage.setItem(token, JSON.stringify(draft));
    } catch {}
  }
  if (draft.found) document.getElementById("found").innerHTML = draft.found;
  for (const [name, value] of draft.values) {
    for (const field of fields().filter((field) => field.name === name)) {
      if (isTicked(field)) field.checked ||= field.value === value;
      else field.value = value;
    }
  }
  form.dispatchEvent(new Event("change"));
  form.addEventListener("change", keepDraft);
  document.addEventListener("visibilitychange", keepDraft);
  addEventListener("pagehide", keepDraft);
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  // Sending.
  function showProblems(problems) {
    const groups = [...form.querySelectorAll("[data-field]")];
    for (const group of groups) group.querySelector(".problem").textContent = problems[group.dataset.field] ?? "";
    const first = groups.find((group) => problems[group.dataset.field]);
    problem.textContent = problems[""] ?? (first ? form.dataset.answersMissing : Object.values(problems)[0]);
    first?.querySelector("input, textarea").focus();
    first?.scrollIntoView({ block: "center" });
  }
  form.addEventListener("change", (event) => {
    event.target.closest("[data-field]")?.querySelector(".problem").replaceChildren();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    problem.textContent = "";
    const body = new URLSearchParams(new FormData(form, event.submitter));
    body.set("active_seconds", countTime().toFixed(3));
    if (body.has("window_width")) {
      body.set("window_width", innerWidth);
      body.set("window_height", innerHeight);
    }
    try {
      const response = await fetch(location.pathname, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(60000) });
      if (response.type === "opaqueredirect") return location.replace(location.pathname);
      if (response.status !== 422) throw new Error(response.statusText);
      showProblems((await response.json()).problems);
    } catch {
      problem.textContent = form.dataset.notSaved;
    }
    form.ariaBusy = "false";
  });

  // Enter on a tick box ticks it, and in any other field does nothing: it must not end the page.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    if (isTicked(event.target)) event.target.click();
  });

  // An optional answer can be taken back by choosing it again.
  for (const group of form.querySelectorAll(".clearable")) {
    let chosen = group.querySelector("[type=radio]:checked");
    group.addEventListener("click", ({ target }) => {
      if (target.type !== "radio") return;
      target.checked = target !== chosen;
      chosen = target.checked ? target : null;
    });
  }
  for (const list of form.querySelectorAll(".choosable")) {
    list.addEventListener("click", (event) => event.target.closest("label") || list.querySelector("input").click());
  }

  document.getElementById("open-instructions")?.addEventListener("click", () => document.getElementById("instructions").showModal());

  const pause = document.querySelector("[data-pause]");
  if (pause) setTimeout(() => pause.remove(), 1000 * (pause.dataset.pause - draft.seconds));

  const notice = document.getElementById("window");
  function checkWindow() {
    notice.querySelector(".size").textContent = `${innerWidth} × ${innerHeight}`;
    if (innerWidth >= notice.dataset.width && innerHeight >= notice.dataset.height) notice.close();
    else if (!notice.open) notice.showModal();
  }
  if (notice) {
    checkWindow();
    addEventListener("resize", checkWindow);
    notice.addEventListener("close", checkWindow);
  }
})();
