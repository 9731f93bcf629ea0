// During a drag, paint a plot's points and curves on a canvas over its axes. Plotly makes an SVG
// element of each point, which is ten times too slow for a thousand rows to follow the hand.
// A figure allows this with `layout.meta.sketchable`: it then keeps to what is drawn below.
(() => {
  const DASHES = { dash: [9, 9], dot: [3, 3] };
  const stamps = {}; // by marker, then by phase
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
    for (const [x, y] of places.filter(Boolean)) {
      pen.beginPath();
      SYMBOLS[shape](pen, x, y, size / 2);
      if (!style) pen.fill();
      if (style || line) pen.stroke();
    }
  }

  function curve(pen, places, { line, fillcolor }) {
    pen.beginPath();
    places.forEach((place, k) => place && pen[places[k - 1] ? "lineTo" : "moveTo"](...place));
    pen.fillStyle = fillcolor;
    if (fillcolor) pen.fill();
    pen.strokeStyle = line.color;
    pen.lineWidth = line.width;
    pen.setLineDash(DASHES[line.dash] ?? []);
    pen.stroke();
  }

  const unescaped = (text) => new DOMParser().parseFromString(text, "text/html").body.textContent;

  function labels(pen, places, { text, textfont, textposition }, { size, family }) {
    const [up, across] = textposition.split(" ");
    const drop = { top: -9, middle: 0, bottom: 9 }[up];
    const textAlign = { left: "right", center: "center", right: "left" }[across];
    pen.font = `${textfont.weight} ${size}px ${family}`;
    Object.assign(pen, { textAlign, textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { fillStyle: textfont.color, strokeStyle: "white", lineWidth: 6 });
    for (const [k, [x, y]] of places.entries()) {
      const words = text[k].includes("&") ? unescaped(text[k]) : text[k];
      if (textfont.shadow) pen.strokeText(words, x, y + drop);
      pen.fillText(words, x, y + drop);
    }
  }

  // A marker's pixels, as [across, down, red, green, blue, opacity] for each that it touches. Its
  // centre lies `phase` quarters of a pixel (across + 4 * down) from the corner of pixel 0, 0.
  function stamp(marker, phase) {
    const reach = Math.ceil((0.75 * marker.size + 2) * devicePixelRatio);
    const side = 2 * reach + 1;
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, reach + (phase % 4) / 4, reach + (phase >> 2) / 4);
    markers(pen, [[0, 0]], marker);
    const { data } = pen.getImageData(0, 0, side, side);
    const pixels = [];
    for (let k = 0; k < side * side; k++) {
      if (data[4 * k + 3]) pixels.push((k % side) - reach, Math.floor(k / side) - reach, ...data.subarray(4 * k, 4 * k + 4));
    }
    return Int16Array.from(pixels);
  }

  // Rows go straight into the pixels, several times as fast as a path for each.
  function stampRows({ data, width, height }, { x, y, marker }, xaxis, yaxis) {
    const phases = (stamps[JSON.stringify([marker, devicePixelRatio])] ??= []);
    const quarters = 4 * devicePixelRatio;
    for (let row = 0; row < x.length; row++) {
      const u = Math.round(quarters * xaxis.c2p(x[row]));
      const v = Math.round(quarters * yaxis.c2p(y[row]));
      if (!(Math.abs(u) < 1e6 && Math.abs(v) < 1e6)) continue;
      const phase = (u & 3) + 4 * (v & 3);
      const pixels = (phases[phase] ??= stamp(marker, phase));
      for (let k = 0; k < pixels.length; k += 6) {
        const across = (u >> 2) + pixels[k];
        const down = (v >> 2) + pixels[k + 1];
        if (across < 0 || across >= width || down < 0 || down >= height) continue;
        const at = 4 * (down * width + across);
        const opacity = pixels[k + 5] + data[at + 3] * (1 - pixels[k + 5] / 255);
        const share = pixels[k + 5] / opacity;
        for (let c = 0; c < 3; c++) data[at + c] += share * (pixels[k + 2 + c] - data[at + c]);
        data[at + 3] = opacity;
      }
    }
  }

  function canvasOver(graph) {
    if (graph.sketch?.pen.canvas.isConnected) return graph.sketch;
    const { xaxis, yaxis } = graph._fullLayout;
    const canvas = Object.assign(document.createElement("canvas"), { className: "sketch" });
    [canvas.width, canvas.height] = [xaxis, yaxis].map((axis) => axis._length * devicePixelRatio);
    canvas.style.cssText = `left: ${xaxis._offset}px; top: ${yaxis._offset}px; width: ${xaxis._length}px`;
    graph.querySelector(".svg-container").append(canvas);
    graph.once("plotly_react", () => canvas.remove());
    return (graph.sketch = { pen: canvas.getContext("2d"), image: new ImageData(canvas.width, canvas.height) });
  }

  // False if the figure cannot be sketched over what the graph shows.
  mahaviz.sketch = (graph, figure) => {
    if (!figure.layout.meta?.sketchable || !graph?._fullLayout) return false;
    const { xaxis, yaxis, font } = graph._fullLayout;
    const { pen, image } = canvasOver(graph);
    const traces = figure.data.filter(({ type }) => type === "scatter");
    const rows = traces.filter(({ meta }) => meta === "rows");
    image.data.fill(0);
    for (const trace of rows) stampRows(image, trace, xaxis, yaxis);
    pen.putImageData(image, 0, 0);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    for (const [place, trace] of traces.entries()) {
      if (trace.meta === "rows") continue;
      // Null is a break in a line.
      const places = trace.x.map((x, k) => x !== null && trace.y[k] !== null && [xaxis.c2p(x), yaxis.c2p(trace.y[k])]);
      pen.save();
      if (place < traces.indexOf(rows[0])) pen.globalCompositeOperation = "destination-over";
      if (trace.mode === "markers") markers(pen, places, trace.marker);
      else if (trace.mode === "text") labels(pen, places, trace, font);
      else curve(pen, places, trace);
      pen.restore();
    }
    graph.dispatchEvent(new CustomEvent("mahaviz-sketch", { bubbles: true, detail: figure }));
    return true;
  };
})();
