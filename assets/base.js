// What the other scripts share. Dash loads this folder in alphabetical order.
window.mahaviz = {
  root: document.documentElement.dataset.root,
  actions: {}, // by the data-action of a button or link

  // Show a message at the foot of the window, or clear it. `offer` is [label, function].
  say(text, { error = false, progress, offer, seconds } = {}) {
    const box = document.getElementById("status");
    const make = (tag, props) => Object.assign(document.createElement(tag), props);
    const button = (label, act) =>
      make("button", { textContent: label, onclick: () => (mahaviz.say(), act?.()) });
    clearTimeout(box.timer);
    box.className = error ? "error" : "";
    box.replaceChildren();
    if (!text) return;
    box.append(make("p", { textContent: text }));
    if (progress !== undefined) {
      const known = progress === null ? {} : { value: progress };
      box.appendChild(make("progress", known)).setAttribute("aria-label", text);
    }
    if (offer) box.append(button(...offer));
    if (error) box.append(button("Close"));
    if (seconds) box.timer = setTimeout(mahaviz.say, 1000 * seconds);
  },

  setProps: (id, props) => window.dash_clientside.set_props(id, props),
};

// A menu closes at a click anywhere but on its own button, and at Escape.
for (const type of ["click", "keydown"]) {
  document.addEventListener(type, ({ target, key = "Escape" }) => {
    const menu = document.querySelector(".menu[open]");
    if (!menu || key !== "Escape" || (type === "click" && menu.firstChild.contains(target))) return;
    if (menu.contains(document.activeElement)) menu.firstChild.focus();
    menu.open = false;
  });
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("[data-action]");
  if (!element) return;
  event.preventDefault();
  mahaviz.actions[element.dataset.action](element, event);
});
