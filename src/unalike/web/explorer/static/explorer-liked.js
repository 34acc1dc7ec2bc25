// The explorer's liked titles, and the search that adds to them. Each title is a hidden field of
// the form, and every change is announced by a change event.
(() => {
  const [search, finder, found, box] = ["search", "finder", "found", "liked"].map((id) => document.getElementById(id));
  if (!search) return;
  const start = JSON.parse(document.getElementById("start").textContent);
  const liked = new Map(start.liked.map(({ id, title }) => [id, title]));
  let running;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const hidden = (name, value) => element("input", { type: "hidden", name, value });

  function drawLiked() {
    box.replaceChildren();
    for (const [id, title] of liked) {
      const remove = () => {
        liked.delete(id);
        announce();
      };
      box.append(element("button", { type: "button", textContent: title, onclick: remove }), hidden("liked", id));
    }
    if (!liked.size) box.append(hidden("nothing_liked", "1"));
  }
  function announce() {
    drawLiked();
    search.focus();
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
  function close() {
    running?.abort();
    found.replaceChildren();
  }
  function add({ id, title }) {
    liked.set(id, title);
    search.value = "";
    close();
    announce();
  }

  // Shows the matches for the text in the box, and returns them. A newer search cancels an older one.
  async function suggest() {
    running?.abort();
    running = new AbortController();
    const text = search.value.trim();
    const say = (textContent) => element("p", { className: "help", textContent });
    let matches;
    try {
      const response = await fetch(`search?${new URLSearchParams({ text })}`, { signal: running.signal });
      matches = (await response.json()).found.filter(({ id }) => text || !liked.has(id));
    } catch (error) {
      if (error.name !== "AbortError") found.replaceChildren(say("The search failed. Is the explorer still running?"));
      return [];
    }
    const button = (match) => element("button", { type: "button", tabIndex: -1, textContent: match.title, onclick: () => add(match) });
    found.replaceChildren(...matches.map(button));
    if (!text) found.prepend(say("Popular titles"));
    else if (!matches.length) found.append(say(`No title matches “${text}”.`));
    return text ? matches : [];
  }

  search.addEventListener("click", suggest);
  search.addEventListener("input", suggest);
  finder.addEventListener("keydown", async (event) => {
    const stops = [search, ...found.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (stops.length === 1) suggest();
      else stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    } else if (event.key === "Escape") {
      search.focus();
      close();
    } else if (event.key === "Enter" && event.target === search) {
      // The matches on show may be those of an earlier text, so Enter searches again.
      const [first] = await suggest();
      if (first) add(first);
    }
  });
  // Safari does not focus a clicked button, so the matches would close before the click.
  found.addEventListener("mousedown", (event) => event.preventDefault());
  finder.addEventListener("focusout", ({ relatedTarget }) => finder.contains(relatedTarget) || close());
  for (const type of ["input", "change"]) search.addEventListener(type, (event) => event.stopPropagation());
  drawLiked();
})();
