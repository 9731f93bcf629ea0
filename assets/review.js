// The Review page's queue and buttons: the Dash component behind web/review/desk.py.
(() => {
  const { root, say, actions } = mahaviz;
  const el = (...parts) => React.createElement(...parts);
  const byId = (id) => document.getElementById(id);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const ARROWS = { high: "▲", low: "▼" };
  let shown = null; // what the desk has drawn last
  let saved = {}; // the desk is behind while it shows this query without this step
  let tasks = Promise.resolve();
  let waiting = 0;

  // The key of this browser's decisions on a built-in table. A browser may refuse to store it, and
  // then the link alone holds it.
  function storedKey(table, key) {
    try {
      if (key) localStorage.setItem(`mahaviz review ${table}`, key);
      return localStorage.getItem(`mahaviz review ${table}`);
    } catch {
      return null;
    }
  }

  function keyFor(desk) {
    if (!desk.table) return null; // an upload holds its own decisions
    const random = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");
    const key = new URLSearchParams(desk.query).get("review") ?? storedKey(desk.table) ?? random();
    storedKey(desk.table, key);
    return key;
  }

  // Keys may come faster than cells can be shown. Each task waits for the cell that the one before
  // leads to. After a failure the waiting ones are dropped, as they were meant for other cells.
  function inTurn(task) {
    const caughtUp = () => shown?.query === location.search && !(shown.query === saved.query && shown.step < saved.step);
    const gone = () => !byId("desk")?.offsetParent || document.querySelector(".stale");
    waiting++;
    tasks = tasks
      .then(async (failed) => {
        while (!failed && !gone() && !caughtUp()) await pause(15);
        saved = {};
        return failed || gone() || (await task(shown)) === false;
      })
      .catch(() => true)
      .then((failed) => (--waiting ? failed : false));
  }

  async function post(route, query, body) {
    const address = `${root}${route}?${query}`;
    const response = await fetch(address, { method: "POST", body }).catch(() => null);
    if (response?.ok) return response.json();
    if (response?.status === 503 && response.headers.has("Retry-After")) {
      say("Not saved yet: waiting for the server", { progress: null });
      await pause(1000 * (Number(response.headers.get("Retry-After")) || 1));
      return post(route, query, body);
    }
    const own = response?.headers.get("Content-Type")?.startsWith("text/plain");
    say(own ? await response.text() : "Not saved: the server is not answering. Try again when it is back.", { error: true });
    if (response?.status === 409) mahaviz.refresh();
    return null;
  }

  // Store a step, and go on to the cell that the server names.
  async function save(desk, route, body) {
    const query = new URLSearchParams(desk.query);
    const review = keyFor(desk);
    if (review) query.set("review", review);
    const reply = await post(route, query, body instanceof FormData ? body : JSON.stringify(body));
    if (!reply) return false;
    say(`${reply.words}.`, { seconds: 4 });
    if (location.search !== desk.query || !byId("desk")) return true; // the reviewer has moved on
    mahaviz.set({ review, cell: reply.cell ?? null }, { replace: true });
    saved = { query: location.search, step: reply.step };
    return true;
  }

  const go = (patch) => void mahaviz.set(patch, { replace: true });
  const visit = (choose) => inTurn((desk) => choose(desk) && go({ cell: choose(desk) }));
  const undo = () => inTurn((desk) => desk.undo && save(desk, "decisions/undo", { step: desk.undo.step }));

  function beside({ item }, step) {
    const cells = item.comparison.columns.filter((column) => column.numeric).map((column) => column.cell);
    return cells[cells.indexOf(item.cell) + step];
  }

  function refit() {
    inTurn((desk) => mahaviz.set({ cleaned: desk.step, cell: null, row: null, page: null }));
    inTurn(async () => {
      while (!document.body.hasAttribute("data-settled")) await pause(30);
      byId("changed")?.scrollIntoView({ block: "nearest" });
    });
  }

  const chooser = Object.assign(document.createElement("input"), { type: "file", accept: ".csv,text/csv" });
  actions["resume-review"] = () => chooser.click();
  chooser.onchange = () => {
    const form = new FormData();
    form.append("file", chooser.files[0]);
    chooser.value = "";
    inTurn((desk) => save(desk, "decisions/log", form));
  };
  actions["restart-review"] = async () => {
    if (await post("decisions/restart", location.search.slice(1))) mahaviz.set({ cleaned: null });
  };

  // Another tab may have decided meanwhile.
  addEventListener("focus", () => byId("desk") && !waiting && mahaviz.refresh());

  document.addEventListener("pointerover", ({ target }) => {
    const graph = target.closest("#cell-map .js-plotly-plot");
    if (!graph?.on || graph.opensCells) return;
    graph.opensCells = true;
    graph.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta !== "cells") return;
      visit(() => point.customdata);
      byId("desk").scrollIntoView();
      byId("queue").focus({ preventScroll: true });
    });
  });

  const button = (words, key, onClick, props) =>
    el("button", { type: "button", onClick, "aria-keyshortcuts": key, ...props }, words, key && el("kbd", { "aria-hidden": true }, key));

  const select = (label, value, options, onChange, props) =>
    el(
      "select",
      { "aria-label": label, value, onChange: ({ target }) => onChange(target.value), ...props },
      options.map(([each, words]) => el("option", { key: each, value: each }, words)),
    );

  const rowName = ({ label, row, context }) => [
    el("span", { key: 0, className: "name" }, label || `Row ${row}`),
    " ",
    el("small", { key: 1 }, [context, label && `row ${row}`].filter(Boolean).join(" · ")),
  ];

  // Scroll a box, and not the page, so that its current part is in view.
  function useCurrentInView(...place) {
    const box = React.useRef();
    React.useEffect(() => {
      const part = box.current.querySelector("[aria-current]")?.getBoundingClientRect();
      if (!part) return;
      const frame = box.current.getBoundingClientRect();
      if (part.top < frame.top || part.bottom + part.height > frame.bottom) box.current.scrollTop += part.top - frame.top - part.height;
      if (part.left < frame.left + frame.width / 3 || part.right > frame.right) box.current.scrollLeft += part.right - frame.right + frame.width / 6;
    }, place);
    return box;
  }

  function jump(section) {
    byId(section).querySelector("a, [tabindex]").focus({ preventScroll: true });
    byId(section).scrollIntoView();
  }

  function Toolbar({ desk }) {
    const { decided, total } = desk;
    const words = total && decided === total ? `All ${total.toLocaleString("en")} decided` : `${decided.toLocaleString("en")} of ${total.toLocaleString("en")} decided`;
    return el(
      "div",
      { className: "desk-bar" },
      el("div", { className: "progress" }, el("progress", { value: decided, max: total || 1, "aria-label": "Decided" }), el("b", { id: "review-progress" }, words)),
      el("p", { id: "expiry", className: "help" }, desk.expiry),
      el(
        "div",
        { className: "buttons" },
        button("Undo", "U", undo, { disabled: !desk.undo, title: desk.undo ? `Undo: ${desk.undo.words}` : undefined }),
        button("Fit again", null, refit, { disabled: !desk.refit, title: "Redo the fit with the decisions applied" }),
        button("Map ↓", null, () => jump("map")),
        button("Export ↓", null, () => jump("outcome")),
      ),
    );
  }

  function Queue({ desk: { queue, item }, ticked, tick }) {
    const line = ({ cell, column, value, side, size, outcome, ...row }) =>
      el(
        "li",
        { key: cell, className: outcome ? "decided" : "", "aria-current": cell === item.cell || undefined },
        el("label", null, el("input", { type: "checkbox", tabIndex: -1, checked: ticked.includes(cell), onChange: () => tick(cell), "aria-label": `Select ${column} of row ${row.row}` })),
        el(
          "button",
          { type: "button", tabIndex: -1, onClick: () => (visit(() => cell), byId("queue").focus({ preventScroll: true })) },
          el("span", { className: "who" }, rowName(row)),
          el("span", { className: `size ${side}` }, side && `${ARROWS[side]} ${size}`),
          el("span", { className: "what" }, el("span", null, `${column} `), el("b", null, value)),
          el("span", { className: "outcome" }, outcome && `✓ ${outcome.words}`),
        ),
      );
    const more = (words, cell) => cell && el("li", { className: "more" }, button(words, null, () => visit(() => cell), { tabIndex: -1 }));
    const shows = [["all", "All cells"], ["open", "Open"], ["decided", "Decided"]];
    const orders = [["urgency", "Likeliest errors first"], ["residual", "Largest residuals first"]];
    const columns = [["", "All columns"], ...queue.columns.map(([name, count]) => [name, `${name} (${count})`])];
    return el(
      "div",
      { className: "queue" },
      el(
        "div",
        { className: "filters" },
        select("Show in the queue", queue.show, shows, (value) => go({ queue: value, cell: null })),
        select("Column of the queue", queue.column, columns, (value) => go({ queue_column: value || null, cell: null })),
        select("Order of the queue", queue.order, orders, (value) => go({ queue_order: value, cell: null })),
      ),
      el(
        "ol",
        { id: "queue", ref: useCurrentInView(item.cell, queue.place), tabIndex: 0, "aria-label": "Queue, worst first", "aria-describedby": "desk-keys" },
        more("Earlier cells", queue.earlier),
        queue.items.map(line),
        more("Later cells", queue.later),
        !queue.items.length && el("li", { className: "more help" }, "No cell to list."),
      ),
    );
  }

  function Comparison({ item }) {
    const { columns, similar, hidden } = item.comparison;
    const here = (column) => (column.cell === item.cell ? "here" : "");
    const line = (key, name, text) =>
      el("tr", { key, className: key === "expected" ? key : "" }, el("th", { scope: "row" }, name), columns.map((c) => el("td", { key: c.cell, className: here(c) }, text(c))));
    const own = (c) =>
      el(
        "button",
        { type: "button", className: c.side, tabIndex: -1, "aria-current": c.cell === item.cell || undefined, onClick: () => visit(() => c.cell), title: `Review ${c.name}` },
        c.side && `${ARROWS[c.side]} `,
        c.new ? [el("s", { key: 0 }, c.value), ` ${c.new}`] : c.value || "–",
      );
    return el(
      "div",
      { id: "comparison", className: "scroller", ref: useCurrentInView(item.cell), tabIndex: 0, role: "group", "aria-label": "The row, and the most similar ordinary rows" },
      el(
        "table",
        null,
        el("thead", null, el("tr", null, el("td"), columns.map((c) => el("th", { key: c.cell, scope: "col", className: here(c), title: c.name }, c.name)), hidden > 0 && el("td", { className: "help" }, `and ${hidden} more`))),
        el(
          "tbody",
          null,
          line("own", "This row", (c) => (c.numeric ? own(c) : c.value)),
          line("expected", "Expected", (c) => c.expected),
          similar.map((row, k) => line(k, ["Similar: ", ...rowName(row)], (c) => c.similar[k] || "–")),
        ),
      ),
    );
  }

  function Loaded({ desk, children }) {
    const { item, queue } = desk;
    const [ticked, drawTicked] = React.useState([]);
    const ticks = React.useRef(ticked); // ahead of the drawing, for tasks that wait their turn
    const setTicked = (cells) => drawTicked((ticks.current = cells));
    const [wider, setWider] = React.useState(""); // one of the item's scopes
    const scopes = [["", "this cell"], ...(ticked.length ? [["ticked", `the ${ticked.length} selected`]] : []), ...item.scopes];
    const scope = item.scopes.some(([key]) => key === wider) ? wider : ticked.length ? "ticked" : "";

    function setScope(key) {
      if (!key) setTicked([]);
      setWider(key);
    }

    function tick(cell) {
      const cells = ticks.current;
      setTicked(cells.includes(cell) ? cells.filter((each) => each !== cell) : [...cells, cell]);
      setWider("");
    }

    // The fields are read and emptied at once, so that the next cell's can be typed ahead.
    function decide(decision) {
      const [value, note] = [byId("correction"), byId("note")];
      if (decision === "correct" && !value.value.trim()) return value.focus();
      const body = { decision, value: value.value, note: note.value, scope: scope && scope !== "ticked" ? scope : null };
      value.value = note.value = "";
      setWider("");
      if (document.activeElement.matches("#desk :is(input, select)")) byId("queue").focus({ preventScroll: true });
      inTurn(async (now) => {
        const selected = !body.scope && ticks.current.length ? ticks.current : null;
        const done = await save(now, "decisions", { ...body, cells: selected ?? [now.item.cell] });
        if (done && selected) setTicked([]);
        if (!done) {
          [value.value, note.value] = [body.value, body.note];
          setWider(body.scope ?? "");
        }
        return done;
      });
    }

    const keys = {
      k: () => decide("keep"),
      s: () => decide("suggest"),
      m: () => decide("missing"),
      x: () => decide("exclude"),
      r: () => item.outcome && decide("reopen"),
      u: undo,
      c: () => byId("correction").focus(),
      n: () => byId("note").focus(),
      a: () => byId("scope").focus(),
      t: () => inTurn((now) => tick(now.item.cell)),
      arrowdown: () => visit((now) => now.queue.next),
      arrowup: () => visit((now) => now.queue.previous),
      arrowleft: () => visit((now) => beside(now, -1)),
      arrowright: () => visit((now) => beside(now, 1)),
    };

    // Letters act only while the desk is in view, and the keyboard is in no other part of the page.
    function onKey(event) {
      const { target, ctrlKey, metaKey, altKey, repeat } = event;
      const box = byId("desk").getBoundingClientRect();
      const inReach = target === document.body || target.closest("#desk, #pages");
      if (!inReach || box.bottom < 200 || box.top > innerHeight || altKey) return;
      if (target.matches("input[type=text], select")) {
        if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && target.id !== "correction"))) return;
        event.preventDefault();
        return byId("queue").focus({ preventScroll: true });
      }
      // Under a layout without Latin letters, the key's place stands for its letter.
      const key = (/^[ -~]+$/.test(event.key) && event.key !== "Process" ? event.key : event.code.replace("Key", "")).toLowerCase();
      const act = ctrlKey || metaKey ? key === "z" && !event.shiftKey && undo : keys[key];
      if (!act) return;
      event.preventDefault();
      if (!repeat || (key.startsWith("arrow") && !waiting)) act();
    }

    React.useLayoutEffect(() => {
      shown = desk;
      document.addEventListener("keydown", onKey);
      return () => document.removeEventListener("keydown", onKey);
    });

    // Selected cells are named by their rows, which another table or reading numbers differently.
    const settings = new URLSearchParams(desk.query);
    for (const key of ["cell", "queue", "queue_column", "queue_order", "map_page", "review"]) settings.delete(key);
    React.useEffect(() => {
      setTicked([]);
      const review = desk.table && !new URLSearchParams(desk.query).has("review") && storedKey(desk.table);
      if (review && desk.query === location.search) go({ review });
    }, [String(settings)]);

    // A choice of "all cells like this one" does not pass to another cell.
    React.useEffect(() => setWider(""), [item.cell]);

    const { suggestion, outcome } = item;
    const offer = scope ? "Use each suggestion" : !suggestion ? "No suggestion" : suggestion.slip ? `Use ${suggestion.value}: ${suggestion.slip}?` : `Use the expected ${suggestion.value}`;
    const field = (id, label, key, props) =>
      el("span", { className: "keyed" }, el("input", { id, type: "text", autoComplete: "off", placeholder: label, "aria-label": label, "aria-keyshortcuts": key, ...props }), el("kbd", { "aria-hidden": true }, key));
    return [
      el(Toolbar, { key: "bar", desk }),
      el(Queue, { key: "queue", desk, ticked, tick }),
      el(
        "div",
        { key: "item", className: "item" },
        el(
          "div",
          { className: "item-head" },
          el("h2", { id: "item", "aria-live": "polite" }, rowName(item), el("span", { className: "unseen" }, `, ${item.cell.replace(/^\d+:/, "")}`)),
          outcome && el("p", { id: "item-outcome", title: outcome.note }, `✓ ${outcome.words}`, outcome.note && el("q", null, outcome.note)),
          outcome && button("Reopen", "R", keys.r),
          el(
            "div",
            { className: "buttons turn" },
            el("span", { className: "help" }, queue.place || "not in the list"),
            button("↑", null, keys.arrowup, { disabled: !queue.previous, "aria-label": "Previous cell" }),
            button("↓", null, keys.arrowdown, { disabled: !queue.next, "aria-label": "Next cell" }),
          ),
        ),
        children,
        el(
          "div",
          { className: "buttons choices", role: "group", "aria-label": "Decision" },
          button("Keep", "K", keys.k),
          button("Set to missing", "M", keys.m),
          button(scope && scope !== "row" ? "Exclude the rows" : "Exclude the row", "X", keys.x),
          button(offer, "S", keys.s, { id: "suggestion", disabled: !suggestion && !scope, className: suggestion?.slip && !scope ? "primary" : "" }),
        ),
        el(
          "div",
          { className: "buttons fields" },
          el(
            "form",
            { onSubmit: (event) => (event.preventDefault(), decide("correct")) },
            field("correction", "New value", "C"),
            el("button", null, "Correct"),
          ),
          field("note", "Note (optional)", "N", { maxLength: desk.noteLength }),
          select("Apply the decision to", scope, scopes.map(([key, words]) => [key, `For ${words}`]), setScope, { id: "scope", className: scope ? "many" : "", "aria-keyshortcuts": "A" }),
        ),
      ),
      el(Comparison, { key: "comparison", item }),
      el("p", { key: "keys", id: "desk-keys", className: "help" }, "Keys: ↑ ↓ move through the queue, and ← → along the row. T selects a cell, and A chooses many to decide at once. A note goes with the next decision."),
    ];
  }

  mahaviz.Desk = ({ id, desk, children }) => el("div", { id }, desk && el(Loaded, { desk }, children));
})();
