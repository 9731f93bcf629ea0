// The Threshold page: a drag that needs no server, and the keys and messages of its controls.
// mahaviz/web/threshold/stops.py sends, ahead of a drag, what each element shows at each stop of the slider.
(() => {
  const PAUSE_MS = 120;
  const ZERO = "0".charCodeAt(0);
  const client = Math.random().toString(36).slice(2);
  let stops = { key: null, elements: {} };
  let fetching = false;
  let drag = null; // { ids, at, painted }; `ids` is null for a drag that the server answers
  let scrollTimer;
  const byId = (id) => document.getElementById(id);
  const settings = () => JSON.parse(byId("dial-settings")?.dataset.tool ?? "null");

  function onScreen(id) {
    const box = byId(id)?.getBoundingClientRect();
    return Boolean(box?.width) && box.bottom > 0 && box.top < innerHeight;
  }

  function missing({ key, ids }) {
    return ids.filter((id) => onScreen(id) && !(key === stops.key && id in stops.elements));
  }

  // A failure costs nothing but speed: a drag then asks the server at each step.
  async function fetchStops() {
    const page = settings();
    const only = page?.key && !fetching && !drag ? missing(page) : [];
    if (!only.length) return;
    const marker = byId("dial-settings");
    marker.toggleAttribute("data-working", (fetching = true));
    const body = JSON.stringify({ query: location.search, client, only });
    const reply = await fetch(`${mahaviz.root}_stops`, { method: "POST", headers: { "Content-Type": "application/json" }, body })
      .then((response) => response.json())
      .catch(() => ({}));
    if (reply.busy) await new Promise((resume) => setTimeout(resume, 1000 * reply.busy));
    if (reply.key) stops = { ...reply, elements: { ...(reply.key === stops.key && stops.elements), ...reply.elements } };
    marker.toggleAttribute("data-working", (fetching = false));
    // The page may have scrolled or changed in the meantime.
    const answered = reply.key === page.key && only.every((id) => id in reply.elements);
    if (reply.busy || answered || settings()?.key !== page.key) fetchStops();
  }

  function write(id, text) {
    const node = byId(id)?.firstChild;
    if (node && node.nodeValue !== text) node.nodeValue = text;
  }

  // `members` has a digit for each point: the place of its trace among those of rows.
  function traces({ pool, x, y }, { data, members }) {
    const found = data.map((k) => (pool[k].meta === "rows" ? { ...pool[k], x: [], y: [] } : pool[k]));
    const marks = found.filter(({ meta }) => meta === "rows");
    for (let k = 0; k < x.length; k++) {
      const trace = marks[members.charCodeAt(k) - ZERO]; // Dash's own parseInt is slow
      trace?.x.push(x[k]);
      trace?.y.push(y[k]);
    }
    return found;
  }

  // An update from before the drag may still arrive, so a plot that was drawn over is painted again.
  function paintChart(id, chart) {
    const [stop, last] = [chart.stops[drag.at], drag.painted[id]];
    const graph = last?.graph ?? byId(id).querySelector(".js-plotly-plot");
    write(`${id}-title`, stop.title);
    write(`${id}-how`, stop.how);
    if (!graph?.layout || (last?.stop === stop && last.data === graph.data)) return;
    if (chart.sketched) {
      mahaviz.sketch(graph, { data: traces(chart, stop), layout: graph.layout });
    } else {
      const figure = { data: stop.data.map((k) => chart.pool[k]), layout: chart.pool[stop.layout] };
      const { data, layout } = mahaviz.plots.marked(structuredClone(figure));
      Plotly.react(graph, data, layout);
    }
    drag.painted[id] = { graph, stop, data: graph.data };
  }

  // Sections off the screen keep their size, but cost the browser nothing in each paint.
  function restSections(resting) {
    const sections = [...document.querySelectorAll(".threshold .results > section")];
    const boxes = sections.map((section) => section.getBoundingClientRect());
    for (const [k, { top, bottom, height }] of boxes.entries()) {
      const off = resting && (top > innerHeight || bottom < 0);
      sections[k].style.cssText = off ? `height: ${height}px; content-visibility: hidden` : "";
    }
  }

  function paint() {
    for (const id of drag.ids) {
      const element = stops.elements[id];
      if (element.texts) write(id, element.texts[drag.at]);
      else paintChart(id, element);
    }
    const box = document.querySelector("#unit-controls input");
    if (box && box.valueAsNumber !== stops.amounts[drag.at]) box.value = stops.amounts[drag.at];
  }

  // Paint the elements on the screen from their stops, or else leave the drag to the server.
  function chooseElements() {
    const page = settings();
    restSections(false);
    const ready = page.key && page.key === stops.key && !missing(page).length;
    mahaviz.updates.outdate(drag.ids);
    drag.ids = ready ? page.ids.filter(onScreen) : null;
    mahaviz.updates.outdate(drag.ids ?? []);
    restSections(ready);
  }

  function start() {
    const own = (drag = { ids: [], at: 0, painted: {} });
    document.body.classList.add("dragging");
    chooseElements();
    requestAnimationFrame(function step() {
      if (drag !== own || !drag.ids) return;
      paint();
      requestAnimationFrame(step);
    });
  }

  function release() {
    if (drag?.ids) {
      paint();
      mahaviz.updates.outdate(drag.ids);
    }
    if (drag) restSections(false);
    drag = null;
  }

  const askServer = mahaviz.drag;
  mahaviz.drag = (patch) => {
    const value = patch.alpha ?? patch.cutoff;
    if (value === undefined || !settings()) return askServer(patch);
    if (!drag) start();
    drag.at = stops.values?.indexOf(value);
    if (drag.ids && drag.at >= 0) return;
    if (drag.ids) restSections(false);
    drag.ids = null;
    askServer(patch);
  };

  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, true);

  document.addEventListener("mahaviz-frame", () => {
    if (drag) return;
    document.body.classList.remove("dragging");
    if (!byId("dial-settings")) return;
    // Dash has yet to put the update on the page.
    byId("dial-settings").toggleAttribute("data-working", true);
    setTimeout(() => {
      byId("dial-settings")?.toggleAttribute("data-working", fetching);
      fetchStops();
    }, PAUSE_MS);
  });

  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => {
      if (drag?.ids) chooseElements();
      clearTimeout(scrollTimer);
      scrollTimer = setTimeout(fetchStops, PAUSE_MS);
    });
  }

  // Where a change of unit cannot keep the flagged rows, say why.
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("#set-unit button");
    const words = button && settings().unitNotes[[...button.parentNode.children].indexOf(button)];
    if (button) mahaviz.say(words, { offer: ["Close"], seconds: 30 });
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && document.querySelector(".presenting")) mahaviz.set({ present: null });
  });
})();
