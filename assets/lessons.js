// Learn: turn the page by arrow keys, drag the probes, and play the MCD search.
(() => {
  const STAGE_MS = 1100;
  const { editing, actions } = mahaviz;
  let timer = null;
  let table = ""; // the query of the last page that was no lesson

  document.addEventListener("keydown", (event) => {
    const id = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!id || modified || event.target.closest("input, select, textarea, [data-moves], .scroller")) return;
    document.querySelector(`#turn #${id}:not([hidden])`)?.click();
  });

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

  const slider = () => document.getElementById("set-stage");
  const stage = () => Number(new URLSearchParams(location.search).get("stage"));
  const atEnd = () => stage() >= Number(slider().max);
  const advance = () => mahaviz.set({ stage: atEnd() ? 0 : stage() + 1 });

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
