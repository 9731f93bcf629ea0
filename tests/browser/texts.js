// Each line of text that the page shows: its words, its box, and what is wrong with its place.
(within) => {
  const SLACK = 2; // pixels

  // False if the line is hidden on purpose, or scrolled out of its box; else whether it is cut off.
  function placeOf(element, box) {
    let cut = false;
    for (let node = element; node !== document.documentElement; node = node.parentElement) {
      const style = getComputedStyle(node);
      if (node instanceof HTMLElement && style.clipPath !== "none") return false;
      if (style.overflow === "visible" || style.display === "contents") continue;
      const frame = node.getBoundingClientRect();
      const past = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
      if (past <= SLACK) continue;
      if (/auto|scroll/.test(style.overflow) || style.textOverflow === "ellipsis") return false;
      cut = true;
    }
    return { cut: cut || box.left < -SLACK || box.right > innerWidth + SLACK };
  }

  // What floats over the page may cover a line, which scrolling then brings out.
  const floats = [...document.querySelectorAll("body :not(svg *)")].filter((node) => /fixed|sticky/.test(getComputedStyle(node).position));
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const overlap = (a, b) => Math.min(shared(a, b, "left", "right"), shared(a, b, "top", "bottom"));
  const covered = (element, box) =>
    !floats.some((node) => node.contains(element)) && floats.some((node) => overlap(node.getBoundingClientRect(), box) > 0);

  const lines = [];
  const walker = document.createTreeWalker(document.querySelector(within), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    const words = node.nodeValue.trim();
    if (!/[\p{L}\p{N}]/u.test(words) || element.closest("#js-plotly-tester, option, mjx-container")) continue;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const turn = element.getScreenCTM?.();
    const slanted = Math.abs(turn?.a * turn?.b) > 0.01; // its box says little of where it is
    const upright = Math.abs(turn?.b) > 0.99;
    range.selectNodeContents(node);
    for (const { left, top, right, bottom, width, height } of range.getClientRects()) {
      // Fonts differ in the room that they leave above and below their letters.
      const [dx, dy] = upright ? [width / 5, 0] : [0, height / 5];
      const box = { left: left + dx, top: top + dy, right: right - dx, bottom: bottom - dy };
      const place = width > SLACK && placeOf(element, box);
      if (!place || covered(element, box)) continue;
      const read = !element.closest(":disabled");
      lines.push({ node, words, ...box, slanted, read, flaws: place.cut ? ["cut off"] : [] });
    }
  }

  const level = lines.filter((line) => !line.slanted);
  level.forEach((a, k) => {
    for (const b of level.slice(0, k)) {
      if (a.node !== b.node && overlap(a, b) > SLACK) a.flaws.push(`overlaps "${b.words}"`);
    }
  });
  return lines.map(({ words, left, top, right, bottom, read, flaws }) => ({ words, box: [left, top, right, bottom], read, flaws }));
}
