// Asks for new lists whenever an option changes.
(() => {
  const start = JSON.parse(document.getElementById("start").textContent);
  const [form, query, found, likedBox, lists] = ["options", "query", "found", "liked", "lists"].map((id) => document.getElementById(id));
  const liked = new Map(start.liked.map(({ id, title }) => [id, title]));

  // Only the newest request of each kind is shown.
  function latest(show) {
    let running;
    return async (url) => {
      running?.abort();
      running = new AbortController();
      try {
        await show(await fetch(url, { signal: running.signal }));
      } catch (error) {
        if (error.name !== "AbortError") lists.textContent = "The explorer has stopped. Start it again, and reload.";
      }
    };
  }
  function button(title, onClick) {
    return Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent: title, onclick: onClick });
  }
  const showLists = latest(async (response) => (lists.innerHTML = await response.text()));
  const showFound = latest(async (response) => {
    const add = (id, title) => {
      liked.set(id, title);
      found.replaceChildren();
      query.value = "";
      changeLiked();
    };
    found.replaceChildren(...(await response.json()).found.map(({ id, title }) => button(`+ ${title}`, () => add(id, title))));
  });

  function update() {
    const { method, metric, alpha } = form.elements;
    const [names, wanted] = [start.metrics[method.value], metric.value || start.metric];
    if (names.join() !== [...metric.options].map((option) => option.value).join()) {
      metric.replaceChildren(...names.map((name) => new Option(name, name, false, name === wanted)));
    }
    for (const slider of form.querySelectorAll(".slider")) slider.querySelector("b").textContent = slider.control.value;
    for (const field of form.querySelectorAll("[data-method]")) field.hidden = field.control.disabled = field.dataset.method !== method.value;
    alpha.parentElement.hidden = alpha.disabled = method.value === "swap"; // Its slider is the loss.
    const options = new URLSearchParams(new FormData(form));
    for (const id of liked.keys()) options.append("liked", id);
    showLists(`lists?${options}`);
  }
  function changeLiked() {
    likedBox.replaceChildren(...[...liked].map(([id, title]) => button(title, () => liked.delete(id) && changeLiked())));
    query.focus();
    update();
  }

  form.addEventListener("input", ({ target }) => (target === query ? showFound(`search?${new URLSearchParams({ query: query.value })}`) : update()));
  query.addEventListener("keydown", ({ key }) => key === "Enter" && found.firstChild?.click());
  lists.addEventListener("click", async ({ target }) => {
    if (!target.matches(".calls button")) return;
    getSelection().selectAllChildren(target.previousElementSibling);
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
  });
  changeLiked();
})();
