// The Dash component behind mahaviz/web/shared/controls.py.
(() => {
  const TYPING_PAUSE_MS = 200;
  const el = (...parts) => React.createElement(...parts);
  const idOf = (field) => `set-${field.key}`;
  const described = (field) => (field.help ? { "aria-describedby": `${idOf(field)}-help` } : {});

  // The user's choice shows at once, and gives way to the server's when an update comes.
  function useChoice(field, value, held = () => false) {
    const [choice, setChoice] = React.useState(value);
    React.useEffect(() => void (held() || setChoice(value)), [field]);
    return [choice, setChoice];
  }

  // The browser's own "change": at the end of a drag or of typing. React's fires at every step.
  function useCommit(commit) {
    const input = React.useRef();
    React.useEffect(() => void (input.current.onchange = () => commit(input.current)));
    return input;
  }

  function Slider({ field }) {
    const dragged = React.useRef(null); // the options as they were when the drag began
    const [at, setAt] = useChoice(field, field.at, () => dragged.current);
    const options = dragged.current ?? field.options;
    const words = options[Math.min(at, options.length - 1)][0];
    const input = useCommit(({ value }) => {
      dragged.current = null;
      mahaviz.set(options[value][1]);
    });
    const release = () => setTimeout(() => dragged.current && input.current?.onchange());
    return [
      el("label", { htmlFor: idOf(field), key: 0 }, field.label),
      el("span", { className: "value", key: 1, "aria-hidden": true }, words),
      el("input", {
        key: 2,
        ref: input,
        id: idOf(field),
        type: "range",
        max: options.length - 1,
        value: at,
        style: { "--filled": `${(100 * at) / (options.length - 1)}%` },
        "aria-valuetext": words,
        ...described(field),
        onPointerDown: () => (dragged.current = field.options),
        onPointerUp: release,
        onPointerCancel: release,
        onChange({ target }) {
          setAt(Number(target.value));
          if (dragged.current) mahaviz.drag(options[target.value][1]);
        },
      }),
    ];
  }

  function Select({ field, choose = mahaviz.set }) {
    const [at, setAt] = useChoice(field, field.at);
    const onChange = ({ target }) => {
      setAt(target.selectedIndex);
      choose(field.options[target.selectedIndex][1]);
    };
    const options = field.options.map(([words], k) => el("option", { key: k, value: k }, words));
    return [
      el("label", { htmlFor: idOf(field), key: 0 }, field.label),
      el("select", { key: 1, id: idOf(field), value: at, onChange, ...described(field) }, options),
    ];
  }

  // The server's tables, and then this browser's. `field.upload` is the upload on show.
  function Tables({ field }) {
    const { upload, gone } = field;
    const { recent } = mahaviz;
    function remember() {
      const { id, name, expires } = upload ?? {};
      if (id && id === new URLSearchParams(location.search).get("upload")) recent.note(id, { name, expires: expires ?? undefined, query: location.search, gone: false });
    }
    const listed = React.useMemo(() => {
      remember();
      if (gone) recent.note(gone, { gone: true });
      const entries = recent.all();
      const options = [...field.options, ...entries.map((entry) => [recent.label(entry, entries), entry.query])];
      const at = entries.findIndex(({ id }) => id === upload?.id);
      return { ...field, options, at: at < 0 ? field.at : field.options.length + at };
    }, [field]);
    function choose(choice) {
      remember();
      if (typeof choice === "string") mahaviz.go(location.pathname + choice);
      else mahaviz.set(choice);
    }
    return [el(Select, { key: 0, field: listed, choose }), el(recent.Reviews, { key: 1 })];
  }

  // The link follows the typing once it pauses. One search makes one entry in the history.
  function Search({ field }) {
    const timer = React.useRef(null);
    const linked = () => new URLSearchParams(location.search).get(field.key) ?? "";
    const [text, setText] = useChoice(field, field.value, () => timer.current || linked() !== field.value);
    React.useEffect(() => () => clearTimeout(timer.current), []);
    const onChange = ({ target: { value } }) => {
      setText(value);
      clearTimeout(timer.current);
      timer.current = setTimeout(() => {
        timer.current = null;
        mahaviz.set({ ...field.also, [field.key]: value || null }, { replace: Boolean(linked()) });
      }, TYPING_PAUSE_MS);
      document.body.removeAttribute("data-settled");
    };
    const props = { id: idOf(field), type: "search", placeholder: field.hint, maxLength: 200, autoComplete: "off" };
    return [
      el("label", { htmlFor: idOf(field), key: 0 }, field.label),
      el("input", { key: 1, ...props, role: "searchbox", value: text, onChange }),
    ];
  }

  function Segments({ field }) {
    const buttons = field.options.map(([words, patch], k) =>
      el("button", { key: k, "aria-pressed": k === field.at, onClick: () => mahaviz.set(patch) }, words),
    );
    return [
      el("b", { key: 0, "aria-hidden": true }, field.label),
      el("div", { key: 1, id: idOf(field), role: "group", "aria-label": field.label }, buttons),
    ];
  }

  function Switch({ field }) {
    const [on, setOn] = useChoice(field, field.on);
    const onChange = ({ target }) => {
      setOn(target.checked);
      mahaviz.set({ [field.key]: target.checked });
    };
    const props = { id: idOf(field), type: "checkbox", role: "switch", checked: on, onChange };
    return el("label", null, el("input", { ...props, ...described(field) }), field.label);
  }

  function Checks({ field }) {
    const [chosen, setChosen] = useChoice(field, field.chosen);
    const toggle = (name) => {
      const next = field.names.filter((each) => chosen.includes(each) !== (each === name));
      if (next.length < field.least) return;
      setChosen(next);
      mahaviz.set({ ...field.also, [field.key]: next });
    };
    const boxes = field.names.map((name) => {
      const props = { type: "checkbox", checked: chosen.includes(name), onChange: () => toggle(name) };
      return el("label", { key: name }, el("input", props), name);
    });
    const parts = [el("legend", null, field.label), el("div", null, boxes)];
    return el("fieldset", { id: idOf(field), ...described(field) }, ...parts);
  }

  function Typed({ field }) {
    const typing = React.useRef(false);
    const [text, setText] = useChoice(field, field.value, () => typing.current);
    const input = useCommit((box) => {
      typing.current = false;
      if (!box.reportValidity()) return;
      const value = field.reciprocal ? 1 / box.valueAsNumber : box.valueAsNumber / field.per;
      mahaviz.set({ ...field.also, [field.key]: value });
    });
    const onChange = ({ target }) => {
      typing.current = true;
      setText(target.value);
    };
    const props = { id: idOf(field), type: "number", required: true, value: text, onChange };
    return [
      el("label", { htmlFor: idOf(field), key: 0 }, field.label),
      el("input", { key: 1, ref: input, ...props, ...field.limits, ...described(field) }),
    ];
  }

  // A date counts once the box is left or Enter is pressed: a browser tells of every key before that.
  function Moment({ field }) {
    const input = React.useRef();
    const [text, setText] = useChoice(field, field.value, () => document.activeElement === input.current);
    const commit = ({ target }) => {
      if (target.value === field.value) return;
      if (target.value) mahaviz.set({ ...field.also, [field.key]: target.value });
      else setText(field.value);
    };
    const parts = field.value.split(/[T:]/).length;
    const props = {
      id: idOf(field),
      type: parts > 1 ? "datetime-local" : "date",
      step: parts > 3 ? 1 : undefined,
      value: text,
      onChange: ({ target }) => setText(target.value),
      onBlur: commit,
      onKeyDown: (event) => event.key === "Enter" && commit(event),
    };
    return [
      el("label", { htmlFor: idOf(field), key: 0 }, field.label),
      el("input", { key: 1, ref: input, ...props, ...field.limits }),
    ];
  }

  // Open or close what follows the button, which the style sheets do from its state.
  mahaviz.actions.disclose = (button) =>
    button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");

  const KINDS = {
    slider: Slider,
    select: Select,
    tables: Tables,
    search: Search,
    segments: Segments,
    switch: Switch,
    checks: Checks,
    number: Typed,
    moment: Moment,
  };

  mahaviz.Controls = ({ id, className, fields = [] }) =>
    el(
      "div",
      { id, className: `controls ${className}` },
      fields.map((field) =>
        el(
          "div",
          { key: field.kind + field.key, className: `field ${field.kind}`, title: field.help || undefined },
          el(KINDS[field.kind], { field }),
          field.help && el("p", { id: `${idOf(field)}-help`, className: "help" }, field.help),
        ),
      ),
    );
})();
