// Counts the picked items, and fetches more of them by search or by the batch.
(() => {
  const form = document.getElementById("page");
  const boxes = (root = form) => [...root.querySelectorAll(".pick input")];
  const picked = () => new Set(boxes().filter((box) => box.checked).map((box) => box.value));
  if (!boxes().length) return;

  form.addEventListener("change", ({ target }) => {
    // An item may stand both among the search results and on the shelf.
    for (const box of target.matches(".pick input") ? boxes() : []) if (box.value === target.value) box.checked = target.checked;
    const count = document.getElementById("count");
    count.textContent = count.dataset.text.replace("{count}", picked().size);
  });

  async function fetchItems(action, fields) {
    const body = new URLSearchParams({ page: form.elements.page.value, csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value, ...fields });
    const response = await fetch(`act/${action}`, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (response?.type === "opaqueredirect") location.replace(location.pathname);
    document.getElementById("problem").textContent = response?.ok ? "" : form.dataset.notLoaded;
    if (!response?.ok) return null;
    const template = document.createElement("template");
    template.innerHTML = await response.text();
    const already = picked();
    for (const box of boxes(template.content)) box.checked = already.has(box.value);
    return [...template.content.children];
  }

  const more = document.getElementById("more");
  const batches = document.getElementById("batches");
  more?.addEventListener("click", async () => {
    const batch = batches.dataset.batches;
    const items = await fetchItems("more", { batch });
    if (!items || batch !== batches.dataset.batches) return;
    batches.dataset.batches = Number(batch) + 1;
    batches.append(...items);
    more.hidden = !items.length;
    items[0]?.querySelector("input").focus({ preventScroll: true });
    items[0]?.scrollIntoView({ block: "start" });
  });

  const query = document.getElementById("query");
  const found = document.getElementById("found");
  const noResults = document.getElementById("no-results");
  let timer;
  async function search(text) {
    const items = text ? await fetchItems("search", { query: text }) : [];
    if (!items || text !== query.value.trim()) return;
    // What was picked from earlier results stays, after the new ones.
    const fresh = new Set(items.map((item) => item.querySelector("input").value));
    const kept = boxes(found).filter((box) => box.checked && !fresh.has(box.value));
    found.replaceChildren(...items, ...kept.map((box) => box.parentElement));
    noResults.textContent = text && !items.length ? noResults.dataset.text : "";
  }
  query?.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 200, query.value.trim());
  });
})();
