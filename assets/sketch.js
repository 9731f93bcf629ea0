// During a drag, paint a plot's points and curves on a canvas over its axes. Plotly makes an SVG
// element of each point, which is ten times too slow for a thousand rows to follow the hand.
// A figure allows this with `layout.meta.sketchable`: it then keeps to what is drawn below.
(() => {
  const DASHES = { dash: [9, 9], dot: [3, 3] };
  const polygon = (corners) => (pen, x, y, r) =>
    [...corners, corners[0]].forEach(([u, v], k) => pen[k ? "lineTo" : "moveTo"](x + u * r, y + v * r));
  const turned = (arm) => [0, 1, 2, 3].flatMap(() => (arm = arm.map(([u, v]) => [-v, u])));
  const SYMBOLS = {
    circle: (pen, x, y, r) => (pen.moveTo(x + r, y), pen.arc(x, y, r, 0, 2 * Math.PI)),
    square: polygon(turned([[1, 1]])),
    diamond: polygon(turned([[1.3, 0]])),
    cross: polygon(turned([[1.4, 0], [0, 0]])),
    x: polygon(turned([[0.57, 0], [1.13, 0.57], [0.57, 1.13]])),
  };

  function markers(pen, places, { color, symbol, size, line }) {
    const [shape, style] = symbol.split("-");
    pen.fillStyle = color;
    pen.strokeStyle = line?.color ?? color;
    pen.lineWidth = line?.width ?? 1;
    for (const [x, y] of places) {
      pen.beginPath();
      SYMBOLS[shape](pen, x, y, size / 2);
      if (!style) pen.fill();
      if (style || line) pen.stroke();
    }
  }

  function curve(pen, places, { line, fillcolor }) {
    pen.beginPath();
    for (const [x, y] of places) pen.lineTo(x, y);
    pen.fillStyle = fillcolor;
    if (fillcolor) pen.fill();
    pen.strokeStyle = line.color;
    pen.lineWidth = line.width;
    pen.setLineDash(DASHES[line.dash] ?? []);
    pen.stroke();
  }

  function labels(pen, places, { text, textfont, textposition }, { size, family }) {
    const drop = { top: -9, middle: 0, bottom: 9 }[textposition.split(" ")[0]];
    pen.font = `${textfont.weight} ${size}px ${family}`;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { fillStyle: textfont.color, strokeStyle: "white", lineWidth: 6 });
    for (const [k, [x, y]] of places.entries()) {
      pen.strokeText(text[k], x, y + drop);
      pen.fillText(text[k], x, y + drop);
    }
  }

  function canvasOver(graph) {
    const { xaxis, yaxis } = graph._fullLayout;
    let canvas = graph.querySelector("canvas.sketch");
    if (!canvas) {
      canvas = Object.assign(document.createElement("canvas"), { className: "sketch" });
      [canvas.width, canvas.height] = [xaxis, yaxis].map((axis) => axis._length * devicePixelRatio);
      canvas.style.cssText = `left: ${xaxis._offset}px; top: ${yaxis._offset}px; width: ${xaxis._length}px`;
      graph.querySelector(".svg-container").append(canvas);
      graph.once("plotly_react", () => canvas.remove());
    }
    return canvas;
  }

  // False if the figure cannot be sketched over what the graph shows.
  mahaviz.sketch = (graph, figure) => {
    if (!figure.layout.meta?.sketchable || !graph?._fullLayout) return false;
    const { xaxis, yaxis, font } = graph._fullLayout;
    const pen = canvasOver(graph).getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, xaxis._length, yaxis._length);
    for (const trace of figure.data.filter(({ type }) => type === "scatter")) {
      const places = trace.x.map((x, k) => [xaxis.d2p(x), yaxis.d2p(trace.y[k])]);
      pen.save();
      if (trace.mode === "markers") markers(pen, places, trace.marker);
      else if (trace.mode === "text") labels(pen, places, trace, font);
      else curve(pen, places, trace);
      pen.restore();
    }
    graph.dispatchEvent(new CustomEvent("mahaviz-sketch", { bubbles: true, detail: figure }));
    return true;
  };
})();
