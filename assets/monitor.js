// The Monitor page: upload a reference, drag one out on a plot, and choose an alarm.
(() => {
  const { root, actions } = mahaviz;
  const LEAST_DRAGGED_ROWS = 5;

  function useReference(file) {
    const then = (reference) => mahaviz.set({ reference, alarm: null });
    mahaviz.upload(file, { search: "?page=/monitor&role=reference", then });
  }

  actions["upload-reference"] = () => {
    const chooser = Object.assign(document.createElement("input"), { type: "file" });
    chooser.onchange = () => chooser.files.length && useReference(chooser.files[0]);
    chooser.click();
  };

  actions["delete-reference"] = async () => {
    if (!confirm("Delete the reference from the server? Links to it will stop working.")) return;
    const id = encodeURIComponent(new URLSearchParams(location.search).get("reference"));
    const response = await fetch(`${root}uploads/${id}`, { method: "DELETE" }).catch(() => null);
    if (response?.ok) mahaviz.set({ reference: null, alarm: null });
    else mahaviz.say("The reference could not be deleted. Try again.", { error: true });
  };

  // Plotly gives a date as "2026-01-05 08:00:00.5", or cut shorter.
  function onAxis(value) {
    if (typeof value === "number") return value;
    const [year, month = 1, day = 1, ...clock] = value.split(/[-T :]/).map(Number);
    const [hours = 0, minutes = 0, seconds = 0] = clock;
    return new Date(0).setUTCFullYear(year, month - 1, day) + 1000 * (3600 * hours + 60 * minutes + seconds);
  }

  function chooseStretch(graph, range) {
    const [from, to] = range.map(onAxis).sort((a, b) => a - b);
    const { x, customdata } = graph.data.find((trace) => trace.meta === "timeline");
    const places = customdata.filter((_, k) => from <= onAxis(x[k]) && onAxis(x[k]) <= to);
    const [first, last] = [places[0], places.at(-1)];
    Plotly.update(graph, { selectedpoints: null }, { selections: [] });
    if (!(last - first + 1 >= LEAST_DRAGGED_ROWS)) return;
    const untyped = { reference_start: null, reference_end: null };
    mahaviz.set({ reference: null, reference_from: first, reference_to: last, ...untyped, alarm: null });
  }

  // Dash makes the graphs when it likes, so each is linked when a pointer first comes near.
  document.addEventListener("pointerover", ({ target }) => {
    const graph = target.closest(".over-time .js-plotly-plot");
    if (!graph?.on || graph.monitored) return;
    graph.monitored = true;
    graph.on("plotly_selected", (event) => event?.range && chooseStretch(graph, event.range.x));
    graph.on("plotly_clickannotation", ({ annotation }) => mahaviz.set({ alarm: annotation.name }));
  });

  // A long list scrolls, and the chosen alarm must show in it.
  document.addEventListener("mahaviz-frame", () =>
    setTimeout(() => {
      const row = document.querySelector("#alarm-list tr:has([aria-pressed=true])");
      const box = row?.closest(".scroller");
      const hidden = row && Math.abs(row.offsetTop - box.scrollTop - box.clientHeight / 2) > box.clientHeight / 2 - 30;
      if (hidden) box.scrollTop = row.offsetTop - box.clientHeight / 2;
    }, 150),
  );
})();
