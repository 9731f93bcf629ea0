// The link is the state. Every change of it asks the server for an update, which updates.js shows.
(() => {
  const DRAG_TIMEOUT_MS = 1500;
  const client = Math.random().toString(36).slice(2);
  const main = { serial: 0 }; // `pending` is the request that has no reply yet
  const slow = { serial: 0 };
  let mounted = null; // the path whose layout is on the page
  let nextDrag = null; // the newest query of a drag, while an older one is on its way
  let anchor = location.hash.slice(1); // the element to scroll to once the page is shown
  let restTimer = null;
  let checking = false; // whether the server is there
  let lastGood = null; // the address of the last view that worked
  let offered = null; // the message that a change failed

  const path = () => location.pathname.slice(mahaviz.root.length - 1) || "/";

  function patched(patch) {
    const query = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(patch)) {
      query.delete(key);
      if (value === null || value === false) continue;
      for (const each of [value].flat()) query.append(key, each === true ? 1 : each);
    }
    return String(query) && `?${query}`;
  }

  function send(channel, request) {
    channel.pending = { ...request, client, mounted, serial: ++channel.serial };
    channel.sent = performance.now();
    if (request.only) sendDrag(channel.pending);
    else mahaviz.setProps(channel === main ? "main-request" : "slow-request", { data: channel.pending });
  }

  // A callback costs Dash's renderer longer than a paint may take, so a drag has a route of its own.
  function sendDrag(request) {
    const headers = { "Content-Type": "application/json" };
    fetch(`${mahaviz.root}_frame`, { method: "POST", headers, body: JSON.stringify(request) })
      .then((response) => response.json())
      .then(onMain, (error) => mahaviz.resolved({ error }));
  }

  // The server may leave out what is `below` the screen. The rest is then asked for in its turn.
  function ask(query = location.search, only = null, below = mahaviz.updates.belowScreen()) {
    clearTimeout(restTimer);
    nextDrag = slow.pending = restTimer = null;
    mahaviz.updates.waiting(!only);
    const opened = [...document.querySelectorAll(".lazy[open]")].map(({ id }) => id);
    send(main, { path: path(), query, only, opened, below: only || anchor || path() !== mounted ? [] : below });
  }

  const askForRest = () => restTimer && ask(location.search, null, []);
  for (const event of ["scroll", "resize", "beforeprint"]) addEventListener(event, askForRest);

  function retry(channel, seconds) {
    const request = channel.pending;
    setTimeout(() => channel.pending === request && send(channel, request), 1000 * seconds);
  }

  mahaviz.path = path;
  mahaviz.refresh = () => ask();

  // With `replace`, the change makes no new entry in the history.
  mahaviz.go = (address, { replace = false } = {}) => {
    const { href, hash } = new URL(address, location);
    if (href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", href);
    anchor = hash.slice(1);
    ask();
  };

  // Change keys of the link. Null or false takes a key out.
  mahaviz.set = (patch, options) => {
    const before = location.href;
    const edited = new URLSearchParams(location.search).has("edits");
    mahaviz.go(location.pathname + patched(patch), options);
    if (edited && patch.edits === null && !document.querySelector(".lesson")) {
      const offer = ["Go back to them", () => mahaviz.go(before)];
      mahaviz.say("This table is shown without your edits.", { offer, seconds: 12 });
    }
  };

  // Show a change without keeping it. One request is in flight at a time, and the newest wins.
  mahaviz.drag = (patch) => {
    document.dispatchEvent(new CustomEvent("mahaviz-drag", { detail: patch }));
    const waiting = main.pending && performance.now() - main.sent < DRAG_TIMEOUT_MS;
    if (waiting) nextDrag = patched(patch);
    else ask(patched(patch), mahaviz.updates.onScreen());
  };

  function onMain(reply) {
    if (!reply) return ask(); // Dash has started
    const request = main.pending;
    if (reply.serial !== request?.serial) return;
    if (request.path !== mounted) {
      mahaviz.updates.forget();
      if (mounted !== null) scrollTo(0, 0);
      mounted = main.pending.mounted = request.path;
    }
    if (reply.busy) return retry(main, reply.busy);
    main.pending = null;
    document.body.classList.remove("stale");
    if (offered?.isConnected) mahaviz.say();
    if (!reply.failed && !request.only) lastGood = location.href;
    if (reply.failed === "fault") offerWayOut();
    document.title = `${reply.title} · mahaviz`;
    // Asking first lets the server work on the next update while this one is painted.
    if (nextDrag !== null) ask(nextDrag, request.only ?? mahaviz.updates.onScreen());
    setTimeout(() => {
      mahaviz.updates.show(reply.parts, Boolean(request.only));
      if (main.pending || request.only) return;
      if (reply.rest !== undefined) {
        const moved = String(mahaviz.updates.belowScreen()) !== String(request.below);
        restTimer = setTimeout(askForRest, moved ? 0 : 1000 * reply.rest);
        return mahaviz.updates.incomplete();
      }
      mahaviz.updates.waiting(false);
      // A moment later, as what lies above it may still be on its way onto the page.
      if (anchor) setTimeout((id) => document.getElementById(id)?.scrollIntoView(), 25, anchor);
      anchor = "";
      const sameTable = tableOf(request) === tableOf(slow.request ?? request);
      mahaviz.updates.awaiting(reply.parts);
      if (!reply.slow || !sameTable) mahaviz.updates.blankAwaited("Working on this table…");
      if (reply.slow) startSlow(request);
    });
  }

  function tableOf(request) {
    const query = new URLSearchParams(request.query);
    return ["dataset", "upload", "cleaned"].map((key) => query.get(key)).join();
  }

  function startSlow(request) {
    slow.request = request;
    mahaviz.updates.progress(0);
    send(slow, request);
  }

  function onSlow(reply) {
    if (!reply || reply.serial !== slow.pending?.serial) return;
    if (reply.busy) return retry(slow, reply.busy);
    setTimeout(() => {
      if (reply.serial !== slow.pending?.serial) return;
      slow.pending = null;
      if (reply.share < 1) send(slow, slow.request);
      mahaviz.updates.showSlow(reply.parts);
      if (reply.share === 1) mahaviz.updates.blankAwaited("No result for these settings");
      mahaviz.updates.progress(reply.share);
    });
  }

  // The server does slow work only while a page asks for it, so to stop asking is to cancel.
  mahaviz.actions["toggle-slow"] = () => {
    if (!slow.pending) return startSlow(slow.request);
    slow.pending = null;
    mahaviz.updates.cancelled();
  };

  const answers = () =>
    fetch(`${mahaviz.root}healthz`, { signal: AbortSignal.timeout(8000) }).then((health) => health.ok, () => false);

  function offerWayOut() {
    const back = lastGood && lastGood !== location.href && lastGood;
    const offer = back ? ["Back to the last view that worked", () => mahaviz.go(back)] : ["Try again", () => ask()];
    mahaviz.say("This change failed on the server.", { error: true, offer });
    offered = document.getElementById("status").firstChild;
  }

  // A request got no reply. If the server is there, it is that change which failed, and to ask
  // again would fail again. Otherwise the page waits for the server.
  async function lost() {
    if (checking) return;
    checking = true;
    const { serial } = main;
    main.pending = slow.pending = null;
    mahaviz.updates.waiting(false);
    mahaviz.updates.progress(1);
    document.body.classList.add("stale");
    if (await answers()) {
      checking = false;
      return serial === main.serial && offerWayOut();
    }
    mahaviz.say("The server is not answering. This page will carry on when it is back.", { error: true });
    do await new Promise((later) => setTimeout(later, 2000));
    while (!(await answers()));
    checking = false;
    mahaviz.say();
    ask();
  }

  // Dash calls this after every callback.
  mahaviz.resolved = (result) => result.error && lost();

  // A server that hangs gives no error, so a long wait asks whether it is still there.
  setInterval(async () => {
    const overdue = main.pending && performance.now() - main.sent > 5000;
    if (overdue && !(await answers()) && main.pending) lost();
  }, 5000);

  window.dash_clientside = { ...window.dash_clientside, mahaviz: { main: onMain, slow: onSlow } };
  addEventListener("popstate", () => ask());
  document.addEventListener("toggle", ({ target }) => target.matches(".lazy[open]") && ask(), true);

  document.addEventListener("click", (event) => {
    const setter = event.target.closest("[data-set]");
    if (setter) return mahaviz.set(JSON.parse(setter.dataset.set));
    const link = event.target.closest("a[href]:not([data-action], [download], [target])");
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link || !plain || link.origin !== location.origin) return;
    event.preventDefault();
    mahaviz.go(link.href);
  });
})();
