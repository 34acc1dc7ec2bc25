// Submits a page's answers, and shows the progress of saving.
(() => {
  const SLOW = 5000;
  const TOO_SLOW = 20000;
  const form = document.getElementById("page");
  const saving = document.getElementById("saving");
  const announce = (name, detail) => dispatchEvent(new CustomEvent(name, { detail }));
  let slowTimer;

  function setBusy(isBusy) {
    form.ariaBusy = String(isBusy);
    // Lock the form, because a change made now would not be among the answers being sent.
    for (const part of form.querySelectorAll(":scope > :not(.actions)")) part.inert = isBusy;
    saving.textContent = isBusy ? saving.dataset.text : "";
    clearTimeout(slowTimer);
    if (isBusy) slowTimer = setTimeout(() => (saving.textContent = saving.dataset.slow), SLOW);
  }

  async function send(body) {
    const request = new AbortController();
    setTimeout(() => request.abort(), TOO_SLOW);
    try {
      const response = await fetch(location.pathname, { method: "POST", body, redirect: "manual", signal: request.signal });
      if (response.type === "opaqueredirect") return { saved: true };
      return await response.json();
    } catch {
      return {};
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    setBusy(true);
    announce("page-sent", event.submitter);
    const { saved, earlier_stands: earlierStands, problems } = await send(body);
    if (saved) {
      announce("page-answered");
      return location.replace(location.pathname);
    }
    setBusy(false);
    if (earlierStands) announce("earlier-stands");
    else if (problems) announce("page-refused", problems);
    else announce("page-unsaved");
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
