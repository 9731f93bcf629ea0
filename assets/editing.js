// Move things in a plot by mouse, touch or keys. #editor names the plots and one of the tools.
(() => {
  const REACH = { mouse: 14, touch: 26 }; // pixels from which a pointer takes hold
  const SLACK = 4; // pixels that a click may stray
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const DOUBLE_CLICK_MS = 500;
  let lastClick = []; // its time and place
  let press = null; // the pointer that is down
  let nudged = null; // where the keys have put an item, which the plot may not show yet
  let heldAxes = null; // as they were when a move began

  const settings = () => JSON.parse(document.getElementById("editor")?.dataset.tool ?? "null");
  const graphs = () =>
    [...document.querySelectorAll(`#${settings()?.plots} .js-plotly-plot`)].filter((g) => g.offsetWidth && g.data?.length);
  const linked = (key) => new URLSearchParams(location.search).get(key);

  // Between the data's units and the window's pixels. Plotly has no public way to do this.
  function scales(graph) {
    const { xaxis, yaxis } = graph._fullLayout;
    const box = graph.getBoundingClientRect();
    const [left, top] = [box.left + xaxis._offset, box.top + yaxis._offset];
    const within = (axis, pixel) => axis.p2d(Math.min(Math.max(pixel, 5), axis._length - 5));
    return {
      pixels: ({ x, y }) => [left + xaxis.d2p(x), top + yaxis.d2p(y)],
      place: (px, py) => ({ x: within(xaxis, px - left), y: within(yaxis, py - top) }),
      holds: (px, py) => px > left && px < left + xaxis._length && py > top && py < top + yaxis._length,
    };
  }

  // The format is that of mahaviz/data/edits.py.
  function withEdit(entry) {
    const { columns, most } = settings();
    const entries = linked("edits")?.split("*") ?? [columns.join("_")];
    const moves = (text) => text.match(/^m\d+_/)?.[0];
    if (moves(entry) && moves(entry) === moves(entries.at(-1))) entries.pop();
    const edits = [...entries, entry].join("*");
    const order = entries[0] === columns.join("_");
    if (order && edits.length <= most) return edits;
    const cause = order ? "The link can hold no more edits." : "The edits so far are of other columns.";
    mahaviz.say(`${cause} Download the points and upload them to go on, or reset.`, { error: true });
    return linked("edits");
  }

  // A place in the table's own units, rounded to less than a pixel. Where a row lacks a value it
  // is drawn in a strip beside the axis, and that is no value to write.
  function written(place, graph, row) {
    const text = (value, axis, log) => {
      if (log) return Number(Math.exp(value).toPrecision(4));
      const [low, high] = graph._fullLayout[axis].range;
      const step = Math.floor(Math.log10((high - low) / 1000));
      return Number((Math.round(value / 10 ** step) * 10 ** step).toPrecision(15));
    };
    const { log, gaps } = settings();
    return ["x", "y"].map((name, k) => (gaps[k].includes(row) ? "" : text(place[name], `${name}axis`, log[k]))).join("_");
  }

  // A tool lists the items of a graph, and gives the change of link that moves, picks or adds one.
  const points = {
    items: (graph) =>
      graph.data
        .filter((trace) => trace.meta === "rows")
        .flatMap((trace) => trace.customdata.map(([id], k) => ({ id, x: trace.x[k], y: trace.y[k] }))),
    named: () => Number(linked("row") ?? settings().row),
    pick: (row) => ({ row, page: null }),
    move: (row, place, graph) => ({ edits: withEdit(`m${row}_${written(place, graph, row)}`), row, page: null }),
    add(place, graph) {
      const edits = withEdit(`a${written(place, graph)}`);
      return edits === linked("edits") ? {} : { edits, row: rowCount(1), page: null };
    },
  };
  const tools = { points };
  const tool = () => tools[settings().name];

  // Clicks may come faster than updates, so the rows are counted from the link.
  function rowCount(more) {
    const balance = (edits) => (edits ?? "").split("*a").length - (edits ?? "").split("*r").length;
    return settings().rows - balance(settings().edits) + balance(linked("edits")) + more;
  }

  function under(target, px, py, kind) {
    const graph = settings() && graphs().find((g) => g.parentElement.contains(target));
    if (!graph || !scales(graph).holds(px, py)) return null;
    const { pixels } = scales(graph);
    let item = null;
    let best = tool().reach ?? REACH[kind] ?? REACH.touch;
    for (const each of tool().items(graph)) {
      const [x, y] = pixels(each);
      const gap = Math.hypot(x - px, y - py);
      if (gap < best) [item, best] = [each, gap];
    }
    return { graph, item };
  }

  function show(graph, id, place) {
    const now = (axis) => ({ ...graph.layout[axis], range: [...graph._fullLayout[axis].range] });
    heldAxes ??= { xaxis: now("xaxis"), yaxis: now("yaxis") };
    const patch = tool().move(id, place, graph);
    mahaviz.drag(patch);
    return patch;
  }

  function keep(patch) {
    heldAxes = null;
    mahaviz.set(patch);
  }

  // Words that wrap anew above a plot would move it under the pointer, so their boxes are held.
  function holdAbove(graph) {
    const { top } = graph.getBoundingClientRect();
    const above = (node) => {
      const box = node.getBoundingClientRect();
      if (getComputedStyle(node).display === "contents") return [...node.children].flatMap(above);
      if (!box.width || box.bottom <= top) return [node];
      return box.top < top ? [...node.children].flatMap(above) : [];
    };
    return above(document.getElementById("page")).map((node) => {
      const { height, display } = getComputedStyle(node);
      const still = { height, display, overflow: "clip" };
      return node.animate([still, still], { fill: "forwards" });
    });
  }

  document.addEventListener("pointerdown", (event) => {
    if (press?.holds) return; // a second finger does not end a drag
    const found = event.button === 0 && event.isPrimary && under(event.target, event.clientX, event.clientY, event.pointerType);
    press = found ? { ...found, from: [event.clientX, event.clientY] } : null;
    if (press?.item) press.graph.parentElement.setPointerCapture(event.pointerId);
  });

  // A finger on an item moves it. Anywhere else it scrolls the page.
  document.addEventListener("touchstart", (event) => press?.item && event.preventDefault(), { passive: false });

  document.addEventListener("pointermove", ({ target, clientX, clientY, pointerType, isPrimary }) => {
    if (!press) {
      const found = under(target, clientX, clientY, pointerType);
      const cursor = found?.item ? "grab" : found && tool().add ? "copy" : "";
      target.closest?.(".dash-graph")?.style.setProperty("cursor", cursor);
    } else if (isPrimary) {
      press.strayed ||= Math.hypot(clientX - press.from[0], clientY - press.from[1]) > SLACK;
      if (!press.item || !press.strayed) return;
      press.holds ??= holdAbove(press.graph);
      press.patch = show(press.graph, press.item.id, scales(press.graph).place(clientX, clientY));
    }
  });

  function release({ type, isPrimary }) {
    if (!press || !isPrimary) return;
    const { graph, item, patch, strayed, from, holds } = press;
    press = null;
    holds?.forEach((hold) => hold.cancel());
    if (patch) return keep(patch);
    if (strayed || type === "pointercancel") return;
    const [before, x, y] = lastClick;
    lastClick = [performance.now(), ...from];
    if (lastClick[0] - before < DOUBLE_CLICK_MS && Math.hypot(from[0] - x, from[1] - y) <= SLACK) return;
    const change = item ? tool().pick?.(item.id) : tool().add?.(scales(graph).place(...from), graph);
    if (change) keep(change);
  }
  document.addEventListener("pointerup", release);
  document.addEventListener("pointercancel", release);

  function itemNamed(name, graph) {
    const id = tool().named(name);
    const current = nudged?.id === id && nudged.search === location.search;
    return current ? nudged : tool().items(graph).find((item) => item.id === id);
  }

  document.addEventListener("keydown", (event) => {
    const name = event.target.dataset?.moves;
    const [graph] = name ? graphs() : [];
    const item = graph && itemNamed(name, graph);
    if (!item || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) {
      const { pixels, place } = scales(graph);
      const to = pixels(item).map((at, k) => at + ARROWS[event.key][k] * (event.shiftKey ? 50 : 10));
      const patch = show(graph, item.id, place(...to));
      nudged = { id: item.id, ...place(...to), patch, search: location.search };
    } else if (tool().pick && ["PageUp", "PageDown"].includes(event.key)) {
      const ids = tool().items(graph).sort((a, b) => a.x - b.x).map(({ id }) => id);
      keep(tool().pick(ids.at((ids.indexOf(item.id) + (event.key === "PageUp" ? -1 : 1)) % ids.length)));
    } else {
      return;
    }
    event.preventDefault();
  });

  function settle() {
    if (!nudged?.patch) return;
    keep(nudged.patch);
    nudged = { ...nudged, patch: null, search: location.search };
  }
  document.addEventListener("keyup", settle);
  document.addEventListener("focusout", settle);

  mahaviz.actions["add-point"] = () => {
    const [graph] = graphs();
    const { pixels, place } = scales(graph);
    const [x, y] = pixels(itemNamed("point", graph) ?? points.items(graph)[0]);
    keep(points.add(place(x + 12, y + 12), graph));
    document.querySelector("[data-moves=point]").focus({ preventScroll: true }); // to move it next
  };

  // After a removal the ring goes to another row, which the user must have had time to see.
  mahaviz.actions["remove-point"] = (_, { detail: clicks }) => {
    const ringIsCurrent = linked("row") || settings().edits === linked("edits");
    if (clicks < 2 && ringIsCurrent) keep({ edits: withEdit(`r${points.named()}`), row: null, page: null });
  };

  mahaviz.editing = {
    tools,
    settings,
    scales,

    // The axes hold still under a moving point, and make room once it is let go.
    steady(id, figure) {
      if (heldAxes && document.querySelector(`#${settings()?.plots} #${id}`)) {
        for (const [axis, { range, tickvals, ticktext }] of Object.entries(heldAxes)) {
          Object.assign(figure.layout[axis], { range: [...range] }, tickvals && { tickvals, ticktext });
        }
      }
      return figure;
    },
  };
})();
