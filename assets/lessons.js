// Learn: turn the page by arrow keys, drag the probes and the cut-off, and play the MCD search.
(() => {
  const STAGE_MS = 1100;
  const GRIPS = 60; // places along the cut-off line at which a pointer takes hold of it
  const { editing, actions } = mahaviz;
  const edited = new Map(); // path of a step -> the query that holds its edited points
  let timer = null;
  let shownPath = null;
  let table = ""; // the query of the last page that was no lesson
  let pressedPlot = false; // whether the last press of a pointer was in a lesson's plot

  const linked = (key) => new URLSearchParams(location.search).get(key);
  document.addEventListener("pointerdown", ({ target }) => (pressedPlot = Boolean(target.closest("#lesson-plots"))));

  // After a click that added a point, the arrows move it.
  const keyPad = () => pressedPlot && /\*a[^*]*$/.test(linked("edits")) && document.querySelector(".lesson [data-moves=point]");

  // A new step takes the keyboard to its title, one Tab before its control. Next keeps the focus.
  document.addEventListener("mahaviz-frame", () => {
    if (shownPath === location.pathname) return;
    shownPath = location.pathname;
    if (!document.activeElement.closest("#turn")) document.querySelector(".lesson h1")?.focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape" && target.closest(".lesson .touch")) {
      pressedPlot = false;
      target.blur(); // the arrows turn the page again
    }
    if (!key?.startsWith("Arrow") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target.closest("input, select, textarea, [data-moves], .scroller")) return;
    const pad = keyPad();
    if (pad) {
      event.preventDefault();
      pad.focus({ preventScroll: true });
      pad.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: event.shiftKey, bubbles: true }));
    } else if (!event.shiftKey) {
      const id = { ArrowLeft: "previous", ArrowRight: "next" }[key];
      if (id) document.querySelector(`#turn #${id}:not([hidden])`)?.click();
    }
  });

  // A step's edited points are still there when one turns back to it.
  document.addEventListener(
    "click",
    ({ target }) => {
      const link = target.closest("#turn a, #lessons a");
      if (!link) return;
      pressedPlot = false;
      if (linked("edits") || edited.has(location.pathname)) edited.set(location.pathname, location.search);
      if (edited.has(link.pathname)) link.search = edited.get(link.pathname);
    },
    true,
  );

  // Lessons have tables of their own. The user's is still there on the way out.
  document.addEventListener("mahaviz-frame", () => {
    if (!location.pathname.startsWith(`${mahaviz.root}learn`)) table = location.search;
  });
  document.addEventListener(
    "click",
    ({ target }) => {
      const link = document.querySelector(".lesson") && target.closest("#pages a:not([aria-current=page])");
      if (link) link.search = table;
    },
    true,
  );

  // Both probes stay on one circle around the mean.
  editing.tools.probes = {
    reach: 30,
    items(graph) {
      const { x, y } = graph.data.find((trace) => trace.meta === "probes");
      return ["a", "b"].map((id, k) => ({ id, x: x[k], y: y[k] }));
    },
    named: (name) => name,
    move(id, { x, y }) {
      const { origin, radii } = editing.settings();
      const [across, up] = [x - origin[0], y - origin[1]];
      const radius = Math.min(Math.max(Math.hypot(across, up), radii[0]), radii[1]);
      return { radius: radius.toFixed(1), [`angle_${id}`]: ((180 * Math.atan2(up, across)) / Math.PI).toFixed(1) };
    },
  };

  // The cut-off line goes to the nearest stop of the step's slider.
  editing.tools.cutoff = {
    reach: 28,
    items(graph) {
      const [low, high] = graph._fullLayout.yaxis.range;
      const x = editing.settings().cutoff;
      return Array.from({ length: GRIPS + 1 }, (_, k) => ({ id: "line", x, y: low + ((high - low) * k) / GRIPS }));
    },
    move(id, { x }) {
      const nearer = (best, stop) => (Math.abs(stop[0] - x) < Math.abs(best[0] - x) ? stop : best);
      return { alpha: editing.settings().stops.reduce(nearer)[1] };
    },
  };

  const slider = () => document.getElementById("set-stage");
  const stage = () => Number(linked("stage"));
  const atEnd = () => stage() >= Number(slider().max);
  // Stages replace each other in the history, so that Back leaves the step at once.
  const advance = () => mahaviz.set({ stage: atEnd() ? 0 : stage() + 1 }, { replace: true });

  function stop() {
    if (timer && slider()) mahaviz.setProps("play", { children: "Play" });
    timer = void clearInterval(timer);
  }

  actions["one-step"] = () => (stop(), advance());
  actions.play = () => {
    if (timer) return stop();
    const { pathname } = location;
    mahaviz.setProps("play", { children: "Pause" });
    advance();
    timer = setInterval(() => {
      if (location.pathname === pathname) advance();
      if (location.pathname !== pathname || atEnd()) stop();
    }, STAGE_MS);
  };
  document.addEventListener("input", stop);
  addEventListener("popstate", stop);
})();
