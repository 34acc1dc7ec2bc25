// Tells a person that their changes came too late, and that their earlier answers stand.
(() => {
  const KEY = "unconfirmed";
  const form = document.getElementById("page");
  const notice = document.getElementById("earlier-stands");

  addEventListener("earlier-stands", () => {
    dispatchEvent(new Event("page-answered"));
    notice.addEventListener("close", () => location.replace(location.pathname));
    notice.showModal();
  });

  // If a save succeeded but its reply was lost, the participant may change an answer and reload the page. Keep the
  // form, so that the next page can ask the server whether it differs from what was stored.
  let button = null;
  addEventListener("page-sent", ({ detail }) => (button = detail));
  addEventListener("page-answered", () => (button = null));
  addEventListener("pagehide", () => {
    try {
      if (button) sessionStorage.setItem(KEY, new URLSearchParams(new FormData(form, button)));
    } catch {}
  });

  async function askAboutUnconfirmed() {
    const body = new URLSearchParams(sessionStorage.getItem(KEY) ?? "");
    sessionStorage.removeItem(KEY);
    if (!body.has("page") || body.get("page") === form?.elements.page.value) return;
    // The server stores nothing for a page that is past. It only compares.
    const response = await fetch(location.pathname, { method: "POST", body, redirect: "manual" });
    if (response.status === 409) notice.showModal();
  }
  askAboutUnconfirmed().catch(() => {});
})();
