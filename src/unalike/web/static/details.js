// Shows an item's title, genres and plot beside it, on hover and on keyboard focus.
(() => {
  const details = document.getElementById("details");
  const HOLDER = ".pick, .tiles li";
  let shownFor = null;
  let timer;

  function hide() {
    clearTimeout(timer);
    shownFor?.removeAttribute("aria-describedby");
    shownFor = null;
    details.hidden = true;
  }
  function show(holder) {
    hide();
    shownFor = holder.querySelector("input") ?? holder;
    shownFor.setAttribute("aria-describedby", details.id);
    details.replaceChildren(...holder.querySelector(".card-details").cloneNode(true).childNodes);
    details.hidden = false;
    const beside = holder.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = details;
    const fitsRight = beside.right + width + 16 < document.documentElement.clientWidth;
    details.style.left = `${fitsRight ? beside.right + 8 : Math.max(8, beside.left - width - 8)}px`;
    details.style.top = `${Math.max(8, Math.min(beside.top, innerHeight - height - 8))}px`;
  }

  document.addEventListener("pointerover", ({ target, pointerType }) => {
    const holder = target.closest(HOLDER);
    if (holder?.contains(shownFor)) return;
    hide();
    // On a touch screen the tooltip would hide covers, and the next tap would tick one by mistake.
    if (holder && pointerType !== "touch") timer = setTimeout(show, 150, holder);
  });
  document.addEventListener("focusin", ({ target }) => {
    const holder = target.closest(HOLDER);
    if (!holder || target.matches(".about")) hide();
    else if (target.matches(":focus-visible, li:not(:has(.about))")) show(holder);
  });
  addEventListener("scroll", () => shownFor && show(shownFor.closest(HOLDER)));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
})();
