// Put an update on the page: only what has changed, and plots on the screen before the others.
(() => {
  const PATIENCE_MS = 700;
  const REDRAW_EVERY_MS = 300;
  let shown = {}; // element id -> the JSON text that it shows, or is queued to show
  const queue = new Map(); // plots that wait to be drawn
  const later = new Map(); // other elements below the screen
  let layouts = {}; // element id -> the JSON text of the layout that Plotly drew last
  const fromSlow = new Set(); // the elements that slow work has filled
  let awaited = new Set(); // those of them that still show a result for earlier settings
  let lastRedraw = 0;
  let dragging = false;
  let queueTimer, waitTimer, progressTimer;
  const byId = (id) => document.getElementById(id);

  function visible(id) {
    const box = byId(id)?.getBoundingClientRect();
    return Boolean(box?.width) && box.bottom > 0 && box.top < innerHeight;
  }

  // Each change through Dash costs milliseconds, so in a drag new words go straight in. They do
  // so afterwards too, as Dash would not redraw words that it believes to be there.
  function write(id, text) {
    const nodes = byId(id)?.childNodes;
    const plain = text && nodes?.length === 1 && nodes[0].nodeType === Node.TEXT_NODE;
    if (plain && nodes[0].nodeValue !== text) nodes[0].nodeValue = text;
    if (!plain || !dragging) mahaviz.setProps(id, { children: text });
  }

  // A sketched plot stays in the queue, for Plotly to draw once the drag is over.
  function draw(id, { sketch = false, redraw = true } = {}) {
    const { title, how, figure } = queue.get(id);
    const layout = JSON.stringify(mahaviz.editing.steady(id, mahaviz.plots.marked(figure)).layout);
    const graph = byId(id)?.querySelector(".js-plotly-plot");
    const sketched = sketch && layout === layouts[id] && mahaviz.sketch(graph, figure);
    if (!sketched && !redraw) return false;
    write(`${id}-title`, title);
    write(`${id}-how`, how);
    if (sketched) return true;
    queue.delete(id);
    layouts[id] = layout;
    mahaviz.setProps(`${id}-graph`, { figure });
    return false;
  }

  // While some plots are sketched, the others are redrawn only now and then.
  function drawDragged(ids) {
    const rest = ids.filter((id) => !draw(id, { sketch: true, redraw: false }));
    if (rest.length < ids.length && performance.now() - lastRedraw < REDRAW_EVERY_MS) return;
    for (const id of rest) draw(id);
    lastRedraw = performance.now();
  }

  function apply(id, props) {
    if (typeof props.children === "string" && Object.keys(props).length === 1) {
      write(id, props.children);
    } else {
      keepFocus(id);
      mahaviz.setProps(id, props);
    }
  }

  function drawQueued() {
    clearTimeout(queueTimer);
    queueTimer = setTimeout(() => {
      later.forEach((props, id) => apply(id, props));
      later.clear();
      const ids = [...queue.keys()];
      if (!ids.length) return settled();
      // Until Plotly has loaded, all the plots would pile up, and hold back those on the screen.
      if (window.Plotly) draw(ids.find(visible) ?? ids[0]);
      drawQueued();
    }, 30);
  }

  function settled() {
    document.body.toggleAttribute("data-settled", !queue.size && !later.size && !waitTimer);
  }

  // Dash builds changed children anew, so the keyboard's place has to be found again.
  function keepFocus(id) {
    const controls = () => [...(byId(id)?.querySelectorAll("button, a") ?? [])];
    const place = controls().indexOf(document.activeElement);
    if (place < 0) return;
    setTimeout(() => {
      if (document.activeElement === document.body) controls()[place]?.focus({ preventScroll: true });
    }, 50);
  }

  mahaviz.updates = {
    forget() {
      shown = {};
      layouts = {};
      queue.clear();
      later.clear();
      fromSlow.clear();
      awaited.clear();
    },

    // Have the next update redraw these elements, which a script has painted over.
    outdate(ids) {
      for (const id of ids) {
        shown[id] = null;
        queue.delete(id);
        later.delete(id);
      }
    },

    // What a drag updates: the elements on the screen, but for the slider in the hand.
    onScreen: () => Object.keys(shown).filter((id) => visible(id) && !byId(id).querySelector(":scope > .slider :active")),

    belowScreen: () => Object.keys(shown).filter((id) => byId(id)?.getBoundingClientRect().top > innerHeight),

    // What is on the screen is up to date, so no bar shows, but the page is not settled.
    incomplete() {
      clearTimeout(waitTimer);
      document.body.classList.remove("waiting");
    },

    show(parts, live = false) {
      dragging = live;
      for (const [id, text] of Object.entries(parts)) {
        if (shown[id] === text) continue;
        shown[id] = text;
        const props = JSON.parse(text);
        later.delete(id);
        if (props.chart) queue.set(id, props.chart);
        else if (byId(id)?.getBoundingClientRect().top > innerHeight) later.set(id, props);
        else apply(id, props);
      }
      const onScreen = () => [...queue.keys()].filter(visible);
      document.body.removeAttribute("data-settled");
      clearTimeout(queueTimer);
      if (dragging) {
        drawDragged(onScreen());
      } else {
        // The new words may move plots off the screen, so Dash lays them out first.
        queueMicrotask(() => {
          for (const id of onScreen()) draw(id);
          drawQueued();
        });
      }
      document.dispatchEvent(new CustomEvent("mahaviz-frame"));
    },

    showSlow(parts) {
      for (const id of Object.keys(parts)) {
        fromSlow.add(id);
        awaited.delete(id);
      }
      mahaviz.updates.show(parts);
    },

    // The settings have changed, and `parts` are what is known of them without slow work.
    awaiting(parts) {
      awaited = new Set([...fromSlow].filter((id) => !(id in parts)));
    },

    // Take earlier results off the page, so that they cannot pass for those of these settings.
    blankAwaited(headline) {
      const hidden = { visible: false };
      const figure = { data: [], layout: { xaxis: hidden, yaxis: hidden, dragmode: false, plot_bgcolor: "rgba(0,0,0,0)" } };
      const parts = {};
      for (const id of awaited) {
        const { chart, children } = JSON.parse(shown[id]) ?? {};
        if (chart) parts[id] = JSON.stringify({ chart: { title: "…", how: "", figure } });
        else if (children) parts[id] = JSON.stringify({ children: id === "headline" ? headline : "" });
      }
      if (Object.keys(parts).length) mahaviz.updates.show(parts);
    },

    // A wait that lasts shows a moving bar under the header.
    waiting(on) {
      clearTimeout(waitTimer);
      waitTimer = on && setTimeout(() => document.body.classList.add("waiting"), PATIENCE_MS);
      if (!on) document.body.classList.remove("waiting");
      settled();
    },

    progress(share) {
      const page = byId("page");
      const show = (on) => {
        mahaviz.setProps("slow-progress", { hidden: !on });
        page.classList.toggle("outdated", on);
      };
      if (share === 0 || share === 1) clearTimeout(progressTimer);
      page.toggleAttribute("data-working", share < 1);
      if (share === 1) return show(false);
      if (share === 0) progressTimer = setTimeout(() => byId("slow-progress") && show(true), PATIENCE_MS);
      mahaviz.setProps("slow-bar", { value: String(share) });
      mahaviz.setProps("slow-words", { children: `Fitting: ${Math.round(100 * share)}%` });
      mahaviz.setProps("slow-toggle", { children: "Cancel" });
    },

    cancelled() {
      mahaviz.updates.blankAwaited("Cancelled: no result for these settings");
      mahaviz.setProps("slow-words", { children: "Cancelled." });
      mahaviz.setProps("slow-toggle", { children: "Resume" });
    },
  };
})();
