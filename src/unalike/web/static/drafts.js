// Keeps a page's unsaved answers and its viewing time in browser storage, so they survive a reload or a closed tab.
(() => {
  const PREFIX = "draft ";
  const form = document.getElementById("page");
  const key = form && PREFIX + form.elements.page.value;
  function inStorage(name, use) {
    try {
      return use(window[name]);
    } catch {} // Storage may be full or switched off, and then there is no draft.
  }
  function removeAllBut(kept) {
    for (const name of ["sessionStorage", "localStorage"]) {
      inStorage(name, (storage) => Object.keys(storage).forEach((each) => each.startsWith(PREFIX) && each !== kept && storage.removeItem(each)));
    }
  }

  // Any other draft belongs to a page that has been answered, or to an earlier participant.
  removeAllBut(key);
  if (!form) return;

  const fields = () => [...form.elements].filter((field) => field.name && field.tagName !== "BUTTON" && !["page", "csrfmiddlewaretoken"].includes(field.name));
  const isTickable = (field) => ["checkbox", "radio"].includes(field.type);
  const isTyped = (field) => ["text", "textarea"].includes(field.type);
  const addedParts = [...form.querySelectorAll("[data-drafted]")];
  const read = (name) => inStorage(name, (storage) => JSON.parse(storage.getItem(key)));
  const draft = read("sessionStorage") ?? read("localStorage") ?? { values: [], parts: [], seconds: 0 };

  let seconds = draft.seconds;
  let visibleSince = null;
  function countTime() {
    if (visibleSince !== null) seconds += (performance.now() - visibleSince) / 1000;
    visibleSince = document.hidden ? null : performance.now();
    return seconds;
  }
  countTime();
  form.dataset.secondsBefore = seconds;
  form.addEventListener("formdata", ({ formData }) => formData.set("active_seconds", countTime().toFixed(3)));

  draft.parts.forEach((html, index) => (addedParts[index].innerHTML = html));
  for (const [name, value] of draft.values) {
    for (const field of fields().filter((field) => field.name === name)) {
      if (isTickable(field)) field.checked ||= field.value === value;
      else field.value = value;
    }
  }
  form.dispatchEvent(new Event("change"));

  let isSaved = false;
  function keep(name, kept) {
    if (isSaved) return;
    const values = kept.filter((field) => !isTickable(field) || field.checked).map((field) => [field.name, field.value]);
    const parts = addedParts.map((part) => part.innerHTML);
    inStorage(name, (storage) => storage.setItem(key, JSON.stringify({ values, parts, seconds: countTime() })));
  }
  const keepInTab = () => keep("sessionStorage", fields());
  form.addEventListener("change", () => {
    keepInTab();
    if ("sharedComputer" in form.dataset) return;
    // Typed text may identify the participant, so it stays out of localStorage and ends with the tab.
    keep("localStorage", fields().filter((field) => !isTyped(field)));
  });
  document.addEventListener("visibilitychange", keepInTab);
  addEventListener("pagehide", keepInTab);
  addEventListener("page-answered", () => {
    isSaved = true;
    removeAllBut(null);
  });
})();
