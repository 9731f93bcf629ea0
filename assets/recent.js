// This browser's recent tables and reviews. The server lists none, and neither does the link, which
// would hand them to anyone who is sent a view of another table.
(() => {
  const KEY = "mahaviz recent";
  const MOST_UNREVIEWED = 8;
  const MOST_LINKS = 3;
  const el = (...parts) => React.createElement(...parts);
  const reviewed = (entry) => entry.decided > 0 && !entry.gone;
  let unstored = []; // for a browser that refuses to store them

  // Newest first. An entry has an `id`, a `name`, a `query` and the time `at` which it was made.
  // An upload adds its `digest` and when it `expires`, and a review how many of its `total` cells
  // are `decided`, and when it was last `used`.
  function all() {
    let entries = unstored;
    try {
      entries = JSON.parse(localStorage.getItem(KEY)) ?? entries;
    } catch {
      // The list of this tab has to do.
    }
    return entries.filter((entry) => reviewed(entry) || !(entry.expires < Date.now()));
  }

  // A review stays listed until it is deleted, since its link may be nowhere else.
  function store(entries) {
    const others = entries.filter((entry) => !reviewed(entry)).slice(0, MOST_UNREVIEWED);
    unstored = entries.filter((entry) => reviewed(entry) || others.includes(entry));
    try {
      localStorage.setItem(KEY, JSON.stringify(unstored));
    } catch {
      // As above.
    }
  }

  function note(id, facts) {
    const entries = all();
    const known = entries.find((entry) => entry.id === id);
    if (known) Object.assign(known, facts);
    else if (facts.name) entries.unshift({ id, at: Date.now(), ...facts });
    store(entries);
  }

  const date = ({ at }) => new Date(at).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  const progress = ({ decided, total }) => `${decided.toLocaleString("en")} of ${total.toLocaleString("en")} decided`;
  const details = (entry) => [date(entry), entry.gone ? "no longer on the server" : reviewed(entry) && progress(entry)].filter(Boolean).join(" · ");
  const address = (entry) => `${mahaviz.root}review${entry.query}`;
  const lastUsed = () => all().filter(reviewed).sort((a, b) => b.used - a.used);

  // A name is enough for a table that has no review and no namesake.
  function label(entry, entries) {
    const plain = !entry.decided && !entry.gone && entries.filter(({ name }) => name === entry.name).length === 1;
    return plain ? entry.name : `${entry.name} · ${details(entry)}`;
  }

  // Links to the last reviews, other than the one on show.
  function Reviews() {
    const query = new URLSearchParams(location.search);
    const onShow = (entry) => ["dataset", "upload", "review"].every((key) => new URLSearchParams(entry.query).get(key) === query.get(key));
    const entries = lastUsed().filter((entry) => !onShow(entry)).slice(0, MOST_LINKS);
    const line = (entry) => el("li", { key: entry.id }, el("a", { href: address(entry) }, entry.name), el("small", null, details(entry)));
    return entries.length ? el("nav", { id: "recent", "aria-label": "Your reviews" }, el("b", null, "Your reviews"), el("ul", null, entries.map(line))) : null;
  }

  // After an upload of a file that has a review, offer that in place of the new copy.
  async function offerReview(id, digest) {
    for (const entry of lastUsed().filter((each) => each.digest === digest && each.id !== id)) {
      const reply = await fetch(`${mahaviz.root}decisions/here${entry.query}`, { method: "POST", body: "{}" }).catch(() => null);
      if (reply?.status === 410) note(entry.id, { gone: true });
      if (!reply?.ok) continue;
      const open = () => {
        if (!all().some((each) => each.id === id && reviewed(each))) note(id, { expires: 0 });
        mahaviz.go(address(entry));
      };
      return mahaviz.say(`You have a review of this file already: ${details(entry)}.`, { offer: ["Go on with that review", open] });
    }
  }

  mahaviz.recent = {
    all,
    note,
    offerReview,
    Reviews,
    label,
    forget: (id) => store(all().filter((entry) => entry.id !== id)),
  };
})();
