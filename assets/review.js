// The Review page's queue and buttons: the Dash component behind web/review/desk.py.
(() => {
  const { say, actions, recent } = mahaviz;
  const { author, storedKey, idle, inTurn, post, save, show, lookAround, leave, pause } = mahaviz.steps;
  const el = (...parts) => React.createElement(...parts);
  const byId = (id) => document.getElementById(id);
  const ARROWS = { high: "▲", low: "▼" };
  const LOOK_EVERY_MS = 2000;
  const rowOf = (cell) => cell.split(":")[0];

  // The table and its reading. Cells are named by their rows, which another one numbers differently.
  function settingsOf({ query }) {
    const settings = new URLSearchParams(query);
    for (const key of ["cell", "queue", "queue_column", "queue_order", "map_page", "review", "cleaned"]) settings.delete(key);
    return String(settings);
  }
  const placeOf = (desk) => `${settingsOf(desk)} ${desk.item.cell}`;
  const recentId = (desk) => {
    const query = new URLSearchParams(desk.query);
    return desk.table ? `${query.get("review")} ${desk.table}` : query.get("upload");
  };

  // A typed value and note belong to the cell that they were typed for, and wait there.
  const drafts = new Map();
  let typedFor = null;

  // The fields are read and emptied at once, so that the next cell's can be typed ahead.
  function takeFields() {
    const [value, note] = [byId("correction"), byId("note")];
    const typed = { value: value.value, note: note.value };
    value.value = note.value = "";
    return typed;
  }

  function keepDraft(place, typed) {
    if (typed.value || typed.note) drafts.set(place, typed);
    typedFor = null;
  }

  function showDraft(place) {
    const [value, note] = [byId("correction"), byId("note")];
    if (!drafts.has(place) || value.value || note.value) return;
    ({ value: value.value, note: note.value } = drafts.get(place));
    drafts.delete(place);
    typedFor = place;
  }

  function onTyping(desk) {
    if (idle()) typedFor = placeOf(desk);
    else inTurn((now) => void (typedFor = placeOf(now)));
  }

  // A task that may lead to another cell. It returns nothing if it stays.
  function leaving(task) {
    const typed = takeFields();
    inTurn(async (desk) => {
      keepDraft(placeOf(desk), typed);
      const cell = await task(desk);
      if (!cell || cell === desk.item.cell) showDraft(placeOf(desk));
      return cell !== false;
    });
  }

  const go = (patch) => void mahaviz.set(patch, { replace: true });
  const visit = (choose) => leaving((desk) => (choose(desk) && go({ cell: choose(desk) }), choose(desk)));
  const ownStep = ({ undo }) => [undo[author], undo[""]].filter(Boolean).sort((a, b) => b.step - a.step)[0];
  const undo = () => leaving((desk) => ownStep(desk) && save(desk, "decisions/undo", { step: ownStep(desk).step }));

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
    const [file] = chooser.files;
    chooser.value = "";
    inTurn((desk) => save(desk, "decisions/log", { file }));
  };
  actions["restart-review"] = async () => {
    if (await post("decisions/restart", location.search.slice(1))) mahaviz.set({ cleaned: null });
  };
  actions["delete-review"] = () =>
    confirm("Delete all decisions of this review from the server, for everyone who has its link?") &&
    inTurn(async (desk) => {
      if (!(await post("decisions/delete", desk.query.slice(1)))) return false;
      recent.forget(recentId(desk));
      storedKey(desk.table, null);
      mahaviz.set({ review: null, cleaned: null, cell: null });
      say("The review is deleted.", { seconds: 5 });
    });

  // The rows that other people are looking at. Who opens a review at such a row starts further on.
  function useOthers(desk) {
    const [others, setOthers] = React.useState([]);
    const arrivedAt = React.useRef(null);
    const table = `${settingsOf(desk)} ${recentId(desk)}`;
    React.useEffect(() => {
      let current = true;
      async function look() {
        const rows = (await lookAround()).map(rowOf);
        if (!current) return;
        setOthers((before) => (String(before) === String(rows) ? before : rows));
        const { item, queue } = desk;
        const free = queue.items.find((each) => !each.outcome && !rows.includes(rowOf(each.cell)));
        if (arrivedAt.current !== table && idle() && free && !item.outcome && rows.includes(rowOf(item.cell))) {
          visit(() => free.cell);
          say(`Someone else is at row ${item.row}, so you start further on.`, { offer: ["Go there too", () => visit(() => item.cell)], seconds: 10 });
        }
        arrivedAt.current = table;
      }
      look();
      const timer = setInterval(look, LOOK_EVERY_MS);
      document.addEventListener("visibilitychange", look);
      return () => {
        current = false;
        clearInterval(timer);
        document.removeEventListener("visibilitychange", look);
      };
    }, [table, desk.item.cell]);
    React.useEffect(() => {
      const gone = () => leave(desk.query);
      addEventListener("pagehide", gone);
      return () => removeEventListener("pagehide", gone);
    }, [table]);
    return others;
  }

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
    el("small", { key: 1 }, [label && `row ${row}`, context].filter(Boolean).join(" · ")),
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

  function Toolbar({ desk, others, excludeFlagged }) {
    const { decided, total } = desk;
    const words = total && decided === total ? `All ${total.toLocaleString("en")} decided` : `${decided.toLocaleString("en")} of ${total.toLocaleString("en")} decided`;
    return el(
      "div",
      { className: "desk-bar" },
      el("div", { className: "progress" }, el("progress", { value: decided, max: total || 1, "aria-label": "Decided" }), el("b", { id: "review-progress" }, words)),
      el("p", { id: "expiry", className: "help" }, desk.expiry, others.length > 0 && el("b", { id: "others" }, ` ${others.length === 1 ? "Someone else is" : `${others.length} others are`} here.`)),
      el(
        "div",
        { className: "buttons" },
        desk.flagged && button(desk.flagged, null, excludeFlagged, { id: "exclude-flagged", title: "Every row past the cut-off, in one step that Undo takes back" }),
        button("Undo", "U", undo, { disabled: !ownStep(desk), title: ownStep(desk) && `Undo: ${ownStep(desk).words}` }),
        button("Fit again", null, refit, { disabled: !desk.refit, title: "Redo the fit with the decisions applied" }),
        button("Map ↓", null, () => jump("map")),
        button("Export ↓", null, () => jump("outcome")),
      ),
    );
  }

  function Queue({ desk: { queue, item }, ticked, tick, others }) {
    const line = ({ cell, column, value, side, size, outcome, ...row }) =>
      el(
        "li",
        { key: cell, className: outcome ? "decided" : "", "aria-current": cell === item.cell || undefined },
        el("label", null, el("input", { type: "checkbox", tabIndex: -1, checked: ticked.includes(cell), onChange: () => tick(cell), "aria-label": `Select ${column} of row ${row.row}` })),
        el(
          "button",
          { type: "button", tabIndex: -1, onClick: () => (visit(() => cell), byId("queue").focus({ preventScroll: true })) },
          el("span", { className: "who" }, rowName(row)),
          el("span", { className: `size ${side}` }, side ? `${ARROWS[side]} ${size}` : size),
          el("span", { className: "what" }, el("span", null, `${column} `), el("b", null, value)),
          el("span", { className: "outcome" }, outcome ? `✓ ${outcome.words}` : others.includes(rowOf(cell)) && el("i", null, "someone is here")),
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
          !item.respondent && line("expected", "Expected", (c) => c.expected),
          similar.map((row, k) => line(k, ["Similar: ", ...rowName(row)], (c) => c.similar[k] || "–")),
        ),
      ),
    );
  }

  function Loaded({ desk, children }) {
    const { item, queue } = desk;
    const others = useOthers(desk);
    const [copying, setCopying] = React.useState(null); // the answer that is being typed anew
    const [ticked, drawTicked] = React.useState([]);
    const ticks = React.useRef(ticked); // ahead of the drawing, for tasks that wait their turn
    const setTicked = (cells) => drawTicked((ticks.current = cells));
    const [wider, setWider] = React.useState(""); // one of the item's scopes
    const scopes = [["", item.respondent ? "this respondent" : "this cell"], ...(ticked.length ? [["ticked", `the ${ticked.length} selected`]] : []), ...item.scopes];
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

    function decide(decision, chosen = scope !== "ticked" && scope) {
      if (decision === "correct" && !byId("correction").value.trim()) return correct();
      const typed = takeFields();
      setWider("");
      if (document.activeElement.matches("#desk :is(input, select)")) byId("queue").focus({ preventScroll: true });
      inTurn(async (now) => {
        if (now.item.respondent && ["missing", "suggest"].includes(decision)) {
          keepDraft(placeOf(now), typed);
          return showDraft(placeOf(now));
        }
        typedFor = null;
        const selected = !chosen && ticks.current.length ? ticks.current : null;
        const done = await save(now, "decisions", { decision, ...typed, scope: chosen || null, cells: selected ?? [now.item.cell] });
        if (done && selected) setTicked([]);
        if (!done) {
          takeFields();
          keepDraft(placeOf(now), typed);
          showDraft(placeOf(now));
          setWider(chosen || "");
        }
        return done;
      });
    }

    // An answer is offered no other value, but one that was copied wrongly can be typed anew.
    function correct() {
      byId("correction").form.hidden = false;
      byId("correction").focus();
      setCopying(item.cell);
    }

    // Enter in the note saves the typed value, or the note of a cell that is decided.
    function enterNote() {
      if (byId("correction").value.trim()) return decide("correct");
      if (!byId("note").value.trim()) return;
      if (idle() && item.outcome && !scope) return decide("note");
      if (idle()) say(`Now decide, and the note is saved with it: K keeps, ${item.respondent ? "" : "M sets to missing, "}X excludes.`, { seconds: 6 });
    }

    const keys = {
      k: () => decide("keep"),
      s: () => decide("suggest"),
      m: () => decide("missing"),
      x: () => decide("exclude"),
      r: () => item.outcome && decide("reopen"),
      u: undo,
      c: correct,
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
      const inReach = target === document.body || target.closest("#desk, #pages, #status, #file, [data-action=upload], [data-action=paste]");
      if (!inReach || box.bottom < 200 || box.top > innerHeight || altKey) return;
      if (target.matches("input[type=text], select")) {
        if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && target.id !== "correction"))) return;
        event.preventDefault();
        if (event.key === "Enter" && target.id === "note") enterNote();
        return byId("queue").focus({ preventScroll: true });
      }
      // Under a layout without Latin letters, the key's place stands for its letter.
      const key = (/^[ -~]+$/.test(event.key) && event.key !== "Process" ? event.key : event.code.replace("Key", "")).toLowerCase();
      const act = ctrlKey || metaKey ? key === "z" && !event.shiftKey && undo : keys[key];
      if (!act) return;
      event.preventDefault();
      if (!repeat || (key.startsWith("arrow") && idle())) act();
    }

    React.useLayoutEffect(() => {
      show(desk, placeOf(desk));
      document.addEventListener("keydown", onKey);
      return () => document.removeEventListener("keydown", onKey);
    });

    React.useLayoutEffect(() => {
      if (typedFor && typedFor !== placeOf(desk)) keepDraft(typedFor, takeFields());
      showDraft(placeOf(desk));
    }, [placeOf(desk)]);

    React.useEffect(() => {
      if (!desk.step) return;
      const { title: name, query, decided, total } = desk;
      recent.note(recentId(desk), { name, query, decided, total, used: Date.now() });
    }, [desk.step, desk.total, recentId(desk)]);

    React.useEffect(() => {
      setTicked([]);
      const review = desk.table && !new URLSearchParams(desk.query).has("review") && storedKey(desk.table);
      if (review && desk.query === location.search) go({ review });
    }, [settingsOf(desk)]);

    // A choice of "all cells like this one" does not pass to another cell.
    React.useEffect(() => setWider(""), [item.cell]);

    const { suggestion, outcome } = item;
    const gap = suggestion?.value === null && !scope; // the suggestion is to set it to missing
    const offer = scope ? "Use each suggestion" : !suggestion ? "No suggestion" : suggestion.slip ? `Use ${suggestion.value}: ${suggestion.slip}?` : `Use the expected ${suggestion.value}`;
    const field = (id, label, key, props) =>
      el("span", { className: "keyed" }, el("input", { id, type: "text", autoComplete: "off", onInput: () => onTyping(desk), placeholder: label, "aria-label": label, "aria-keyshortcuts": key, ...props }), el("kbd", { "aria-hidden": true }, key));
    return [
      el(Toolbar, { key: "bar", desk, others, excludeFlagged: () => decide("exclude", "flagged") }),
      el(Queue, { key: "queue", desk, ticked, tick, others }),
      el(
        "div",
        { key: "item", className: "item" },
        el(
          "div",
          { className: "item-head" },
          el("h2", { id: "item", "aria-live": "polite" }, rowName(item), el("span", { className: "unseen" }, `, ${item.cell.replace(/^\d+:/, "")}`)),
          outcome && el("p", { id: "item-outcome", title: outcome.note }, `✓ ${outcome.words}`, outcome.by && outcome.by !== author && " by someone else", outcome.note && el("q", null, outcome.note)),
          outcome && button(outcome.kind === "exclude" ? "Bring back" : "Reopen", "R", keys.r),
          !outcome && others.includes(rowOf(item.cell)) && el("p", { id: "shared-row", className: "help" }, "Someone else is looking at this row."),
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
          !item.respondent && button("Set to missing", "M", keys.m, { className: gap ? "primary" : "" }),
          button(scope && scope !== "row" ? "Exclude the rows" : "Exclude the row", "X", keys.x),
          !item.respondent && !gap && button(offer, "S", keys.s, { id: "suggestion", disabled: !suggestion && !scope, className: suggestion?.slip && !scope ? "primary" : "" }),
        ),
        el(
          "div",
          { className: "buttons fields" },
          el(
            "form",
            { hidden: item.respondent && copying !== item.cell, onSubmit: (event) => (event.preventDefault(), decide("correct")) },
            field("correction", item.respondent ? `New ${item.cell.replace(/^\d+:/, "")}` : "New value", "C"),
            el("button", null, "Correct"),
          ),
          field("note", "Note (optional)", "N", { maxLength: desk.noteLength }),
          select("Apply the decision to", scope, scopes.map(([key, words]) => [key, `For ${words}`]), setScope, { id: "scope", className: scope ? "many" : "", "aria-keyshortcuts": "A" }),
        ),
      ),
      el(Comparison, { key: "comparison", item }),
      el("p", { key: "keys", id: "desk-keys", className: "help" }, "Keys: ↑ ↓ move through the queue, and ← → along the row. T selects a cell, and A chooses many to decide at once. A note is saved with its cell’s decision."),
    ];
  }

  mahaviz.Desk = ({ id, desk, children }) => el("div", { id }, desk && el(Loaded, { desk }, children));
})();
