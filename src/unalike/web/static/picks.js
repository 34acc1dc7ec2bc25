// Counts the picked items, and notes which of them were picked from a search.
(() => {
  const form = document.getElementById("page");
  const boxes = () => [...form.querySelectorAll(".pick input")];
  const searched = document.getElementById("searched");
  if (!boxes().length) return;

  function noteOrigin(box) {
    [...searched.children].find((mark) => mark.value === box.value)?.remove();
    if (!box.checked || !box.closest("#found")) return;
    searched.append(Object.assign(document.createElement("input"), { type: "checkbox", name: "searched", value: box.value, defaultChecked: true }));
  }

  form.addEventListener("change", ({ target }) => {
    if (target.matches(".pick input")) {
      // An item may stand both among the search results and on the shelf.
      for (const twin of boxes().filter((box) => box.value === target.value)) twin.checked = target.checked;
      if (searched) noteOrigin(target);
    }
    const picked = new Set(boxes().filter((box) => box.checked).map((box) => box.value));
    const count = document.getElementById("count");
    count.textContent = count.dataset.text.replace("{count}", picked.size);
  });
})();
