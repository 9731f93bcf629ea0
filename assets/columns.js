// The Dash component behind mahaviz/web/shared/panels/column_list.py.
(() => {
  const PAGE_ROWS = 12;
  const LINK_LETTERS = 3000; // servers and proxies refuse a request line of over 4,000
  const ROLES = { measurement: "Measurement", label: "Row label", group: "Group", time: "Time", truth: "Known truth", none: "Left out" };
  // The keys that no longer apply once another column has a role.
  const OUTDATED = { group: { level: null }, truth: { outlier_value: null } };
  const el = (...parts) => React.createElement(...parts);
  const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

  // Some columns' names, with each run of columns of numbers as a range "first:last".
  function ranges(columns, wanted) {
    const runs = [[]];
    for (const column of columns) {
      const plain = column.numeric && !column.name.includes(":");
      if (!wanted.has(column.name)) column.numeric && runs.push([]);
      else if (plain) runs.at(-1).push(column.name);
      else runs.push([column.name], []);
    }
    return runs.flatMap((run) => (run.length > 2 ? [`${run[0]}:${run.at(-1)}`] : run));
  }

  function analyse(columns, chosen, logged, patch = {}) {
    if (!chosen.size) return mahaviz.say("At least one column has to be analysed.");
    const log = new Set([...logged].filter((name) => chosen.has(name)));
    const lists = { columns: ranges(columns, chosen), log: ranges(columns, log) };
    if (encodeURIComponent([...lists.columns, ...lists.log].join("&columns=")).length > LINK_LETTERS) {
      return mahaviz.say("These columns are too scattered for a link. Choose runs of neighbouring columns, or save the ones you want in a file of their own.");
    }
    mahaviz.set({ ...patch, ...lists, x: null, y: null });
    return true;
  }

  function Bars({ bars, numeric }) {
    if (!bars) return null;
    const path = [...bars].map((height, k) => (height > 0 ? `M${5 * k} 20v-${2 * height + 1}h4V20z` : "")).join("");
    const props = { viewBox: "0 0 80 20", className: numeric ? "numbers" : "levels", "aria-hidden": true };
    return el("svg", props, el("path", { d: path }));
  }

  function Row({ column, held, fixed, assign, setLog }) {
    const given = column.chosen ? "measurement" : (held[0] ?? "none");
    const [role, setRole] = React.useState(given); // shows at once, until the next update
    React.useEffect(() => setRole(given), [column, given]);
    const barred = { measurement: !column.usable, none: !column.chosen && held.some((each) => fixed.includes(each)) };
    const options = Object.entries(ROLES).map(([key, words]) => el("option", { key, value: key, disabled: barred[key] }, words));
    const onChange = ({ target: { value } }) => assign(column, value) && setRole(value);
    const also = held.filter((each) => each !== given).map((each) => `also the ${ROLES[each].toLowerCase()}`);
    const log = column.chosen && column.log !== null && el(
      "label",
      null,
      el("input", { type: "checkbox", checked: column.log, "aria-label": `Log scale for ${column.name}`, onChange: () => setLog(column) }),
      "log scale",
    );
    return el(
      "tr",
      { className: column.why ? "unused" : undefined },
      el("th", { scope: "row" }, column.name, column.about && el("small", null, column.about)),
      el("td", null, el("select", { value: role, onChange, "aria-label": `Role of ${column.name}` }, options)),
      el("td", { className: "note-cell" }, [column.why, ...also].filter(Boolean).join("; ") || log),
      el("td", null, el("div", { className: "values" }, el(Bars, column), el("span", null, column.values))),
      el("td", null, column.gaps.toLocaleString("en")),
    );
  }

  function List({ columns, roles, fixed }) {
    const [text, setText] = React.useState("");
    const [unusedOnly, setUnusedOnly] = React.useState(false);
    const [asked, setPage] = React.useState(0);
    const names = (test) => new Set(columns.filter(test).map(({ name }) => name));
    const [chosen, logged] = [names((c) => c.chosen), names((c) => c.log)];
    const heldBy = (name) => Object.keys(roles).filter((role) => roles[role] === name);
    const found = columns.filter((c) => c.name.toLowerCase().includes(text.toLowerCase()) && (c.why || !unusedOnly));
    const last = Math.max(Math.ceil(found.length / PAGE_ROWS) - 1, 0);
    const page = Math.min(asked, last);

    function assign({ name }, role) {
      const patch = {};
      for (const old of heldBy(name)) Object.assign(patch, { [old]: null }, OUTDATED[old]);
      if (role in roles) Object.assign(patch, { [role]: name }, OUTDATED[role]);
      const next = new Set(chosen);
      if (role === "measurement") next.add(name);
      else next.delete(name);
      return analyse(columns, next, logged, patch);
    }
    function setLog({ name, log }) {
      analyse(columns, chosen, log ? [...logged].filter((each) => each !== name) : [...logged, name]);
    }
    function setFound(on) {
      const these = new Set(found.filter((c) => c.numeric && !heldBy(c.name).length).map(({ name }) => name));
      const next = on === "only" ? these : names((c) => (these.has(c.name) ? on : c.chosen));
      analyse(columns, next, logged);
    }

    const button = (words, onClick, disabled) => el("button", { onClick, disabled }, words);
    const narrowed = found.length < columns.length && found.some((c) => c.numeric);
    const tools = columns.length > PAGE_ROWS && el(
      "div",
      { className: "buttons" },
      el("input", { type: "text", value: text, placeholder: "Find columns", "aria-label": "Find columns", onChange: ({ target }) => { setText(target.value); setPage(0); } }),
      el("label", null, el("input", { type: "checkbox", checked: unusedOnly, onChange: () => setUnusedOnly(!unusedOnly) }), "Only those left out"),
      narrowed && button("Analyse these too", () => setFound(true)),
      narrowed && button("Only these", () => setFound("only")),
      narrowed && button("Leave these out", () => setFound(false)),
      el("span", { className: "range", role: "status" }, last ? `${(page * PAGE_ROWS + 1).toLocaleString("en")} to ${Math.min((page + 1) * PAGE_ROWS, found.length).toLocaleString("en")} of ${count(found.length, "column")}` : count(found.length, "column")),
      button("Earlier columns", () => setPage(page - 1), page === 0),
      button("Later columns", () => setPage(page + 1), page === last),
    );
    const rows = found
      .slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)
      .map((column) => el(Row, { key: column.name, column, held: heldBy(column.name), fixed, assign, setLog }));
    const head = ["Column", "Role", "Note", "Values", "Gaps"].map((words) => el("th", { key: words, scope: "col" }, words));
    const table = el("table", null, el("thead", null, el("tr", null, head)), el("tbody", null, rows));
    return el(React.Fragment, null, tools, el("div", { className: "scroller", tabIndex: 0, role: "group", "aria-label": "Columns" }, table));
  }

  mahaviz.ColumnList = ({ id, fields: [list] = [] }) => el("div", { id }, list && el(List, list));
})();
