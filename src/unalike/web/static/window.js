// Asks for a larger window while this one is too small, and records its size at consent.
(() => {
  document.getElementById("page").addEventListener("formdata", ({ formData }) => {
    if (!formData.has("window_width")) return;
    formData.set("window_width", innerWidth);
    formData.set("window_height", innerHeight);
  });

  const notice = document.getElementById("window");
  if (!notice) return;
  function check() {
    notice.querySelector(".size").textContent = `${innerWidth} × ${innerHeight}`;
    const fits = innerWidth >= notice.dataset.width && innerHeight >= notice.dataset.height;
    if (fits || notice.returnValue === "preview") notice.close();
    else if (!notice.open) notice.showModal();
  }
  check();
  addEventListener("resize", check);
  notice.addEventListener("close", check);
  // The notice covers the page's error message, so it repeats that message.
  for (const failure of ["page-unsaved", "page-refused"]) {
    addEventListener(failure, () => (notice.querySelector(".problem").textContent = document.getElementById("problem").textContent));
  }

  const link = document.getElementById("own-link");
  if (!link) return;
  link.value = new URL(link.value, location);
  document.getElementById("copy-link").addEventListener("click", async ({ target }) => {
    link.select();
    // The clipboard's interface exists only over HTTPS and on loopback.
    const copied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
    if (copied || document.execCommand("copy")) target.textContent = target.dataset.done;
  });
})();
