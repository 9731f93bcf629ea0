// Link the plots: a box or lasso selects the rows inside it, and a click chooses a row.
(() => {
  const MOST_CORNERS = 30; // of a lasso, so that the link stays short
  const graphs = () => [...document.querySelectorAll(".chart .js-plotly-plot")];

  // Each value with enough digits for a ten-thousandth of their range.
  function rounded(values) {
    const span = Math.max(...values) - Math.min(...values) || 1;
    const digits = (value) => Math.ceil(Math.log10(Math.abs(value) / span + 1)) + 4;
    return values.map((value) => Number(value.toPrecision(Math.min(digits(value), 17))));
  }

  // The format is that of mahaviz/figures/regions.py.
  function select(graph, event) {
    const corners = event?.range ?? event?.lassoPoints;
    const axes = graph.layout.meta?.axes;
    if (!corners || !axes) return;
    const step = Math.ceil(corners.x.length / MOST_CORNERS);
    const [x, y] = [corners.x, corners.y].map((values) => rounded(values.filter((_, k) => k % step === 0)));
    mahaviz.set({ region: [...axes, ...x.flatMap((each, k) => [each, y[k]])].join("_"), page: null });
  }

  function clear() {
    if (new URLSearchParams(location.search).has("region")) mahaviz.set({ region: null, page: null });
  }

  // The two contour plots zoom and pan together.
  function follow(graph, change) {
    const ranges = Object.entries(change).filter(([key]) => /^[xy]axis\.(auto)?range/.test(key));
    if (graph.following || !ranges.length || !graph.closest("#contours")) return;
    for (const twin of graphs().filter((g) => g !== graph && g.closest("#contours"))) {
      twin.following = true;
      Plotly.relayout(twin, Object.fromEntries(ranges)).finally(() => (twin.following = false));
    }
  }

  // Dash makes the graphs when it likes, so each is linked when a pointer first comes near.
  document.addEventListener("pointerover", ({ target }) => {
    const graph = target.closest(".chart .js-plotly-plot");
    if (!graph?.on || graph.linked) return;
    graph.linked = true;
    graph.on("plotly_selected", (event) => select(graph, event));
    graph.on("plotly_doubleclick", clear);
    graph.on("plotly_relayout", (change) => follow(graph, change));
    graph.on("plotly_click", ({ points }) => {
      const point = points.find(({ data }) => data.meta === "rows");
      if (point) mahaviz.set({ row: point.customdata[0], page: null });
    });
  });

  // The error curves do not depend on the contamination, so a drag moves only their marker, and
  // takes the title of the nearest level.
  let markerFrame;
  document.addEventListener("mahaviz-drag", ({ detail: { contamination: at } }) => {
    if (at === undefined) return;
    cancelAnimationFrame(markerFrame);
    markerFrame = requestAnimationFrame(() => {
      for (const graph of graphs().filter(({ layout }) => layout?.meta?.titles)) {
        const [, title] = graph.layout.meta.titles.reduce((a, b) => (Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a));
        graph.closest(".chart").querySelector("h3").firstChild.nodeValue = title;
        const xanchor = at < 0.75 * graph.layout.xaxis.range[1] ? "left" : "right";
        const label = { "annotations[1].x": at, "annotations[1].xanchor": xanchor, "annotations[1].text": ` now ${Math.round(100 * at)}% ` };
        Plotly.relayout(graph, { "shapes[1].x0": at, "shapes[1].x1": at, ...label });
      }
    });
  });

  mahaviz.plots = {
    // A figure from the server, fitted to the device: a finger scrolls and does not select, and a
    // phone has no room for the larger type of Present.
    marked(figure) {
      if (matchMedia("(pointer: coarse)").matches) figure.layout.dragmode = false;
      if (matchMedia("(max-width: 760px)").matches) delete figure.layout.font;
      return figure;
    },
  };
})();
