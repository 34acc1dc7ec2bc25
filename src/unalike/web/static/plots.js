// On a touch screen, where nothing hovers, a button on each item opens its title, genres and plot.
(() => {
  const sheet = document.getElementById("plot");
  document.addEventListener("click", ({ target }) => {
    if (target === sheet) sheet.close(); // A tap beside it.
    if (!target.matches(".about")) return;
    const details = target.parentElement.querySelector(".card-details");
    sheet.querySelector(".card-details").replaceChildren(...details.cloneNode(true).childNodes);
    sheet.showModal();
  });
})();
