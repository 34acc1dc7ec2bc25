// Keeps the dashboard's figures live.
setInterval(async () => {
  if (document.hidden) return;
  const url = new URL(location);
  url.searchParams.set("figures", "");
  const response = await fetch(url).catch(() => null);
  if (response?.redirected) return location.reload();
  document.getElementById("stale").hidden = Boolean(response?.ok);
  if (response?.ok) document.getElementById("figures").innerHTML = await response.text();
}, 5000);
