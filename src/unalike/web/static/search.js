// Fetches more items to pick from, by search or by the batch.
(() => {
  const form = document.getElementById("page");
  const ticked = (root) => [...root.querySelectorAll(".pick input:checked")];

  async function fetchItems(action, fields) {
    const body = new URLSearchParams({ page: form.elements.page.value, csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value, ...fields });
    const response = await fetch(`act/${action}`, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(20000) }).catch(() => null);
    if (response?.type === "opaqueredirect") {
      // The page has been answered, by another tab or by this one just now.
      if (form.ariaBusy !== "true") dispatchEvent(new Event("earlier-stands"));
      return null;
    }
    const html = response?.ok ? await response.text().catch(() => null) : null;
    dispatchEvent(new CustomEvent("items-fetched", { detail: html !== null }));
    if (html === null) return null;
    const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
    const already = new Set(ticked(form).map((box) => box.value));
    for (const box of content.querySelectorAll("input")) box.checked = already.has(box.value);
    return [...content.children];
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
    const kept = ticked(found).filter((box) => !fresh.has(box.value));
    found.replaceChildren(...items, ...kept.map((box) => box.closest(".pick")));
    noResults.textContent = text && !items.length ? noResults.dataset.text : "";
  }
  query?.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 200, query.value.trim());
  });
})();
