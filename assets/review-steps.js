// What the Review page sends to the server: decisions in their order, and where this reviewer is.
(() => {
  const { root, say } = mahaviz;
  const byId = (id) => document.getElementById(id);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const make = (tag, props, ...children) => {
    const element = Object.assign(document.createElement(tag), props);
    element.append(...children);
    return element;
  };
  const random = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");
  let shown = null; // what the desk has drawn last
  let saved = {}; // the desk is behind while it shows this query without this step
  let seen = {}; // the cell on show, and the newest step when it was first shown
  let ownStep = 0; // one's own newest step, until the desk shows it
  let fetched = 0; // the step of someone else's that the desk was last refreshed for
  let tasks = Promise.resolve();
  let waiting = 0;

  // A browser may refuse to store anything. Then the link alone holds a review's key.
  function stored(name, value) {
    try {
      if (value) localStorage.setItem(name, value);
      if (value === null) localStorage.removeItem(name);
      return localStorage.getItem(name);
    } catch {
      return null;
    }
  }

  // By this the server tells one's own steps from a colleague's.
  const author = stored("mahaviz author") ?? random();

  // The key of this browser's decisions on a built-in table.
  const storedKey = (table, key) => stored(`mahaviz review ${table}`, key);

  function keyFor(desk) {
    if (!desk.table) return null; // an upload holds its own decisions
    const key = new URLSearchParams(desk.query).get("review") ?? storedKey(desk.table) ?? random();
    storedKey(desk.table, key);
    return key;
  }

  const caughtUp = () => shown?.query === location.search && !(shown.query === saved.query && shown.step < saved.step);
  const gone = () => !byId("desk")?.offsetParent || document.querySelector(".stale");
  const idle = () => !waiting && caughtUp();

  // Keys may come faster than cells can be shown. Each task waits for the cell that the one before
  // leads to. After a failure the waiting ones are dropped, as they were meant for other cells.
  function inTurn(task) {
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

  // Whether the reviewer wants to replace the decisions that the server has named. Keys that were
  // typed ahead can only cancel.
  function confirmed({ question, decisions }) {
    const form = make("form", { method: "dialog" },
      make("p", { id: "question-words" }, question),
      make("ul", {}, ...decisions.map((words) => make("li", {}, words))),
      make("div", { className: "buttons" }, make("button", { value: "", autofocus: true }, "Cancel"), make("button", { value: "yes" }, "Go on and replace")),
    );
    const dialog = document.body.appendChild(make("dialog", { id: "question" }, form));
    dialog.setAttribute("aria-labelledby", "question-words");
    dialog.showModal();
    return new Promise((resolve) => (dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"))));
  }

  function encoded(fields) {
    if (!fields.file) return JSON.stringify(fields);
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    return form;
  }

  async function post(route, query, fields = {}) {
    const response = await fetch(`${root}${route}?${query}`, { method: "POST", body: encoded(fields) }).catch(() => null);
    if (response?.ok) return response.json();
    if (response?.status === 503 && response.headers.has("Retry-After")) {
      say("Not saved yet: waiting for the server", { progress: null });
      await pause(1000 * (Number(response.headers.get("Retry-After")) || 1));
      return post(route, query, fields);
    }
    const type = response?.headers.get("Content-Type") ?? "";
    if (response?.status === 409 && type.startsWith("application/json")) {
      const asked = await response.json();
      if (await confirmed(asked)) return post(route, query, { ...fields, confirmed: asked.step });
      say("Nothing was changed.", { seconds: 4 });
    } else {
      say(type.startsWith("text/plain") ? await response.text() : "Not saved: the server is not answering. Try again when it is back.", { error: true });
    }
    if (response?.status === 409) refresh();
    return null;
  }

  // Store a step, and go on to the cell that the server names.
  async function save(desk, route, fields) {
    const query = new URLSearchParams(desk.query);
    const review = keyFor(desk);
    if (review) query.set("review", review);
    const reply = await post(route, query, { ...fields, author, seen: seen.step });
    if (!reply) return false;
    say(`${reply.words}.`, { seconds: 4 });
    if (location.search !== desk.query || !byId("desk")) return true; // the reviewer has moved on
    mahaviz.set({ review, cell: reply.cell ?? null }, { replace: true });
    saved = { query: location.search, step: (ownStep = reply.step) };
    return true;
  }

  // The cell on show must stay, even if it was the first open one and someone else has decided it.
  function refresh() {
    if (!gone() && shown.query === location.search) mahaviz.set({ cell: shown.item.cell }, { replace: true });
  }

  // Say which cell is on show, fetch any newer decisions, and return the cells of the others.
  async function lookAround() {
    const desk = shown;
    if (gone() || document.hidden || (desk.table && !new URLSearchParams(desk.query).has("review"))) return [];
    const body = JSON.stringify({ author, cell: desk.item.cell });
    const response = await fetch(`${root}decisions/here${desk.query}`, { method: "POST", body }).catch(() => null);
    const { step, others } = response?.ok ? await response.json() : { step: response?.status === 410 ? -1 : desk.step, others: [] };
    if (desk === shown && step !== desk.step && step !== fetched && idle()) {
      fetched = step;
      refresh();
    }
    return others;
  }

  function leave(query) {
    if (/[?&](upload|review)=/.test(query)) navigator.sendBeacon(`${root}decisions/here${query}`, JSON.stringify({ author }));
  }

  // `place` names the cell on show, in its table.
  function show(desk, place) {
    if (desk !== shown) fetched = 0;
    shown = desk;
    stored("mahaviz author", author);
    const showsOwn = ownStep && desk.step >= ownStep;
    if (place !== seen.place || showsOwn) seen = { place, step: desk.step };
    if (showsOwn) ownStep = 0;
  }

  mahaviz.steps = { author, storedKey, idle, inTurn, post, save, show, lookAround, leave, pause };
})();
