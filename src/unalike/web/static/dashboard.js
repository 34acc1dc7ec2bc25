// Keeps the dashboard live.
async function refresh() {
  if (document.hidden) return;
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  document.getElementById("stale").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const id of ["figures", "without-id", "recruitment"]) {
    const [shown, latest] = [document, fresh].map((page) => page.getElementById(id));
    // Replace the controls only if their state has changed, so that a target that is being typed is not lost.
    if (shown && !(shown.dataset.state && shown.dataset.state === latest.dataset.state)) shown.replaceWith(latest);
  }
}
setInterval(refresh, 5000);
document.addEventListener("visibilitychange", refresh);
