// Link the plots: a selection marks the same rows everywhere, and a click chooses a row.
(() => {
  const graphs = () => [...document.querySelectorAll(".chart .js-plotly-plot")];
  const rowsOf = (event) =>
    (event?.points ?? []).filter((p) => p.data.meta === "rows").map((p) => p.customdata[0]);

  function marks(trace) {
    const selected = new Set(mahaviz.plots.selected);
    if (!selected.size || trace.meta !== "rows") return null;
    return trace.customdata.flatMap(([row], k) => (selected.has(row) ? [k] : []));
  }

  function select(rows) {
    if (!rows.length && !mahaviz.plots.selected.length) return;
    mahaviz.plots.selected = rows;
    for (const graph of graphs().filter((g) => g.data?.some((trace) => trace.meta === "rows"))) {
      Plotly.update(graph, { selectedpoints: graph.data.map(marks) }, { selections: [] });
    }
    mahaviz.set({ page: null });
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
    graph.on("plotly_selected", (event) => (event?.range || event?.lassoPoints) && select(rowsOf(event)));
    graph.on("plotly_doubleclick", () => select([]));
    graph.on("plotly_deselect", () => select([]));
    graph.on("plotly_relayout", (change) => follow(graph, change));
    graph.on("plotly_click", (event) => {
      const [row] = rowsOf(event);
      if (row) mahaviz.set({ row, page: null });
    });
  });

  mahaviz.plots = {
    selected: [], // row numbers

    // A figure from the server, with the selection marked. A finger scrolls, and does not select.
    marked(figure) {
      for (const trace of figure.data) if (trace.meta === "rows") trace.selectedpoints = marks(trace);
      if (matchMedia("(pointer: coarse)").matches) figure.layout.dragmode = false;
      return figure;
    },
  };
  mahaviz.actions["clear-selection"] = () => select([]);
})();
