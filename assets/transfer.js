// Tables in and results out: upload, paste, delete, download, and the link to this view.
(() => {
  const { root, say, actions, recent } = mahaviz;
  const { maxMb, tableKeys } = document.documentElement.dataset;
  const chooser = document.getElementById("file");
  const dialog = document.getElementById("paste");
  const cells = document.getElementById("cells");
  const fail = (message, offer) => say(message, { error: true, offer });
  const uploadId = () => new URLSearchParams(location.search).get("upload");
  const fresh = Object.fromEntries(tableKeys.split(" ").map((key) => [key, null]));
  const TUNING = ["rule", "alpha", "cutoff", "model", "method", "file_order", "no_group"];
  const COLUMN_KEYS = ["columns", "time", "group", "log", "untransformed", "in_ellipse", "checked_only"];
  let sending = null;

  // The next batch on Monitor keeps the tuning, and each choice of columns that it has too.
  function kept(columns) {
    if (mahaviz.path() !== "/monitor" || !columns) return {};
    const link = new URLSearchParams(location.search);
    const fits = (key) => link.has("reference") || link.getAll(key).every((name) => columns.includes(name));
    const keys = [...TUNING, ...COLUMN_KEYS.filter(fits)].filter((key) => link.has(key));
    return Object.fromEntries(keys.map((key) => [key, link.getAll(key)]));
  }

  // A saved model is a reference for Monitor, by whichever way it came, and brings its own settings.
  function openModel(reference) {
    history.pushState(null, "", `${root}monitor${location.search}`);
    const own = { rule: null, alpha: null, cutoff: null, run: null, interval: null };
    mahaviz.set({ reference, alarm: null, ...own }, { replace: true });
  }

  function open(upload, name, digest, columns) {
    if (!document.querySelector(".workspace")) history.pushState(null, "", root);
    mahaviz.set({ ...fresh, ...kept(columns), dataset: "upload", upload });
    scrollTo(0, 0);
    recent.note(upload, { name, digest, query: location.search });
    recent.offerReview(upload, digest);
  }

  // `search` goes with the file, and `then` is given the id under which the server keeps it, the
  // file's name, its digest and, on Monitor, its columns.
  function upload(file, { search = `?${new URLSearchParams({ page: mahaviz.path() })}`, then = open } = {}) {
    if (file.size > maxMb * 1e6) {
      return fail(
        `${file.name} has ${Math.ceil(file.size / 1e6)} MB, and the limit is ${maxMb} MB.` +
          " Upload fewer rows or columns, or raise MAHAVIZ_MAX_FILE_MB.",
      );
    }
    sending?.abort();
    const request = (sending = new XMLHttpRequest()); // fetch reports no upload progress
    const form = new FormData();
    form.append("file", file);
    say(`Sending ${file.name}`, { progress: 0 });
    request.upload.onprogress = ({ loaded, total }) =>
      say(`Sending ${file.name}`, { progress: loaded / total });
    request.upload.onload = () =>
      say(`Reading and fitting ${file.name}`, { progress: null, offer: ["Cancel", () => request.abort()] });
    request.onerror = () => fail(`${file.name} did not reach the server. Check that it is running, and try again.`);
    request.onload = () => {
      if (request.status === 503 && request.getResponseHeader("Retry-After")) {
        say(`${file.name} is waiting for its turn`, { progress: null, offer: ["Cancel", () => (sending = null)] });
        const again = () => sending === request && upload(file, { search, then });
        return setTimeout(again, 1000 * request.getResponseHeader("Retry-After"));
      }
      if (request.status !== 200) return fail(refusal(request.status, request.getResponseHeader("Content-Type"), request.responseText));
      const { id, problem, digest, model, columns } = JSON.parse(request.responseText);
      if (problem) return fail(problem, ["Open it to change the settings", () => then(id, file.name, digest)]);
      say();
      if (model) openModel(id);
      else then(id, file.name, digest, columns);
    };
    request.open("POST", `${root}uploads${search}`);
    request.send(form);
  }

  // mahaviz refuses in plain text. Anything else comes from a proxy.
  const refusal = (status, type, text) =>
    type?.startsWith("text/plain") ? text : `The server answered with status ${status}. Try again.`;

  async function call(address, options) {
    const response = await fetch(address, options).catch(() => null);
    if (response?.ok) return response;
    const wait = response?.status === 503 && Number(response.headers.get("Retry-After"));
    if (wait) return new Promise((again) => setTimeout(again, 1000 * wait)).then(() => call(address, options));
    if (!response) return fail("The server is not answering. Check that it is running, and try again.");
    fail(refusal(response.status, response.headers.get("Content-Type"), await response.text()));
  }

  mahaviz.upload = upload;
  actions.upload = () => chooser.click();
  chooser.onchange = () => {
    if (chooser.files.length) upload(chooser.files[0]);
    chooser.value = "";
  };

  const uploadCells = (text) => upload(new File([text], "pasted cells.tsv"));
  actions.paste = () => {
    dialog.returnValue = cells.value = "";
    dialog.showModal();
  };
  dialog.onclose = () => dialog.returnValue === "use" && uploadCells(cells.value);
  document.addEventListener("paste", ({ target, clipboardData }) => {
    const text = clipboardData.getData("text/plain");
    if (!target.closest("input, textarea") && /\t.*\r?\n/.test(text)) uploadCells(text);
  });

  const hovering = (on) => document.body.classList.toggle("dropping", on);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    hovering(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || hovering(false));
  document.addEventListener("drop", (event) => {
    const { files } = event.dataTransfer;
    hovering(false);
    if (!files.length) return;
    event.preventDefault();
    if (files.length > 1) fail("That was several files. Drop one table at a time.");
    else upload(files[0]);
  });

  actions.delete = async () => {
    if (!confirm("Delete this upload from the server? Links to it will stop working, and any decisions on it go too.")) return;
    if (!(await call(`${root}uploads/${encodeURIComponent(uploadId())}`, { method: "DELETE" }))) return;
    recent.forget(uploadId());
    mahaviz.set({ ...fresh, dataset: null });
    say("The upload is deleted.", { seconds: 5 });
  };

  // Fetched rather than followed, so that a wait shows progress and a refusal stays on this page.
  actions.download = async (link) => {
    say("Preparing the file", { progress: null });
    const response = await call(link.href);
    if (!response) return;
    const file = await response.blob().catch(() => null);
    if (!file) return fail("The download broke off, so nothing was saved.", ["Try again", () => actions.download(link)]);
    const href = URL.createObjectURL(file);
    const download = decodeURIComponent(response.headers.get("X-File-Name"));
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say();
  };

  actions["copy-link"] = async () => {
    const caveat = uploadId()
      ? " It depends on an upload held by this server: it works until that is deleted or expires, for anyone who has the link."
      : "";
    try {
      await navigator.clipboard.writeText(location.href);
      say(`The link to this view is copied.${caveat}`, { seconds: caveat ? 12 : 4 });
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
      prompt(`Copy this link.${caveat}`, location.href);
    }
  };
})();
