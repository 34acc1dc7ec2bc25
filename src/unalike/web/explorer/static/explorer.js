// Keeps the explorer's form, its address and its results in step.
(() => {
  const TYPING_PAUSE = 500;
  const PATIENCE = 800;
  const start = JSON.parse(document.getElementById("start").textContent);
  const [form, results, working, switcher] = ["options", "results", "working", "by"].map((id) => document.getElementById(id));
  const { method, metric, alpha, max_loss: maxLoss, by, pinned, user, query } = form.elements;
  let chosenMetric = start.metric; // It is remembered while a method that cannot use it is selected.
  let wanted; // The query string whose results should be on show.
  let loading = null;
  let typingTimer = null;
  let editedField = null;

  // Shows the fields that the method has, and brings the sliders and counts up to date.
  function arrangeForm() {
    const names = start.metrics[method.value];
    if (names.join("\n") !== [...metric.options].map((option) => option.value).join("\n")) {
      metric.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosenMetric)));
    }
    const offer = (control, isOffered) => (control.closest(".field").hidden = control.disabled = !isOffered);
    for (const field of form.querySelectorAll("[data-method]")) offer(field.querySelector("[name]"), field.dataset.method === method.value);
    switcher.hidden = maxLoss.disabled;
    offer(maxLoss, !switcher.hidden && by.value === "max_loss");
    offer(alpha, maxLoss.disabled);
    for (const slider of form.querySelectorAll("[type=range]")) {
      const box = slider.nextElementSibling;
      slider.value = box.value || box.placeholder;
    }
    for (const fold of form.querySelectorAll(".fold")) {
      const inUse = [...readForm().keys()].filter((name) => fold.contains(document.getElementById(name)));
      fold.querySelector(".count").textContent = inUse.length || "";
    }
  }

  function readForm() {
    const entries = [...new FormData(form)].filter(([name, value]) => name !== "by" && value.trim());
    const state = new URLSearchParams(entries);
    if (!alpha.disabled && !state.has("alpha")) state.set("alpha", alpha.placeholder);
    return state;
  }

  // Only one request runs at a time. So answers cannot arrive out of order, and dragging a slider
  // while a method compiles does not fill the server's queue.
  function load(search) {
    wanted = search;
    results.ariaBusy = true;
    loading ??= loadUntilCurrent();
  }
  async function loadUntilCurrent() {
    const timer = setTimeout(() => (working.textContent = "Working… The first use of a method, metric or rule compiles it, which can take 30 seconds."), PATIENCE);
    let shown;
    while (shown !== wanted) {
      shown = wanted;
      await show(shown);
    }
    clearTimeout(timer);
    working.textContent = "";
    results.ariaBusy = typingTimer !== null;
    loading = null;
    showPlace();
    echoProblem();
  }
  async function show(search) {
    let problem = "The explorer failed on this setting. The terminal in which it runs shows the error.";
    try {
      const response = await fetch(`lists?${search}`);
      if (response.ok) return void (results.innerHTML = await response.text());
    } catch {
      problem = "The explorer has stopped. Start it again, and reload this page.";
    }
    results.replaceChildren(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: problem }));
  }

  // On a narrow screen the results are far below the fields, so a problem is repeated at its field.
  function echoProblem() {
    document.getElementById("echo")?.remove();
    const problem = results.querySelector(".problem");
    if (!problem || !editedField) return;
    editedField.append(Object.assign(document.createElement("p"), { id: "echo", className: "problem", ariaHidden: true, textContent: problem.textContent }));
  }

  // Each finished change gets an entry in the browser's history.
  function commit() {
    clearTimeout(typingTimer);
    typingTimer = null;
    arrangeForm();
    const search = readForm().toString();
    if (`?${search}` !== location.search) history.pushState(null, "", `?${search}`);
    if (search !== wanted) load(search);
    else results.ariaBusy = loading !== null;
  }

  // Which of a file's lists is on show. After an unknown user id, the last known place still holds.
  let place;
  function showPlace() {
    const template = document.getElementById("place");
    if (user) document.getElementById("position").textContent = template?.content.textContent ?? "";
    if (!template) return;
    place = template.dataset;
    if (!user.value && document.activeElement !== user) [user.value, query.value] = [place.user, place.query];
  }
  async function step(direction) {
    while (loading) await loading; // The neighbours come with the results.
    [user.value, query.value] = [place?.[`${direction}User`] ?? "", place?.[`${direction}Query`] ?? ""];
    commit();
  }

  function togglePin(id) {
    const lines = pinned.value.split("\n").map((line) => line.trim()).filter(Boolean);
    const others = lines.filter((line) => line !== id && line.replace(/=\d+$/, "") !== id);
    pinned.value = (others.length < lines.length ? others : [...lines, id]).join("\n");
    pinned.closest("details").open = true;
    pinned.focus({ preventScroll: true }); // The button is about to be replaced.
    commit();
  }
  async function copy(button) {
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // Browsers offer the clipboard only on localhost or over HTTPS.
    }
  }

  form.addEventListener("input", ({ target }) => {
    editedField = target.closest(".fold .field");
    if (target.type === "range") {
      target.nextElementSibling.value = target.value;
      load(readForm().toString());
    } else if (target.type === "text" || target.type === "textarea") {
      if (target === user) query.value = "";
      results.ariaBusy = true;
      clearTimeout(typingTimer);
      typingTimer = setTimeout(commit, TYPING_PAUSE);
    }
  });
  form.addEventListener("change", ({ target }) => {
    if (target === metric) chosenMetric = metric.value;
    commit();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", ({ target }) => {
    if ("step" in target.dataset) step(target.dataset.step);
    if ("pin" in target.dataset) togglePin(target.dataset.pin);
    if ("copy" in target.dataset) copy(target);
  });
  addEventListener("popstate", () => location.reload()); // The server fills in the form from the address.

  arrangeForm();
  for (const count of form.querySelectorAll(".count:not(:empty)")) count.closest("details").open = true;
  load(location.search.slice(1)); // The address itself is sent, so that a mistake in it is reported.
})();
