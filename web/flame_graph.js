// Zoom and search for the flame graph that src/formats/svg.cpp writes, redrawn from the data in the file.
"use strict";

(() => {
  /**
   * @typedef {object} Name
   * @property {string} colour
   * @property {string[]} spellings The whole name, then ever shorter ones.
   * @property {boolean} matches Whether the search finds it.
   *
   * @typedef {object} Box
   * @property {Name} name
   * @property {Box | undefined} caller
   * @property {Box[]} callees
   * @property {number} depth
   * @property {number} start The weight to its left.
   * @property {number} total
   * @property {number} self
   * @property {boolean} inlined
   */

  const STATIC_WIDTH = 1200;
  const MARGIN = 12;
  const ROW_HEIGHT = 18;
  const TOOLBAR_HEIGHT = 34;
  const COLUMN_WIDTH = 6.65;
  const LABEL_PADDING = 4;
  const NARROWEST_BOX = 0.5;
  const FEWEST_LABEL_COLUMNS = 3;
  /** @type {Map<string, number>} */
  const NANOSECONDS_IN = new Map([
    ["nanoseconds", 1],
    ["microseconds", 1e3],
    ["milliseconds", 1e6],
    ["seconds", 1e9],
  ]);

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @param {string} id */
  const linesOf = (id) => (byId(id).textContent ?? "").split("\n").slice(0, -1);

  const page = document.documentElement;
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const toolbarTop = Number(byId("toolbar").getAttribute("y"));
  const unit = byId("tree").dataset.unit ?? "";
  const iterations = Number(byId("tree").dataset.iterations);
  /** @type {Name[]} */
  const names = linesOf("names").map((line) => {
    const [colour, ...spellings] = line.split("\t");
    return { colour, spellings, matches: false };
  });
  const root = readTree();
  // Only in a graph whose first row is groups of threads.
  const threads = /** @type {HTMLSelectElement | null} */ (document.getElementById("threads"));
  const threadChoices = [root, ...root.callees];
  let zoomed = threadChoices[Number(threads?.dataset.first ?? 0)];
  let scale = 1;
  /** @type {WeakMap<object, Box>} */
  const boxOfElement = new WeakMap();

  /** @returns {Box} */
  function readTree() {
    /** @type {Box[]} */
    const path = [];
    let previous = { depth: 0, total: 0 };
    for (const line of linesOf("tree")) {
      const [name, inlined, depth = previous.depth + 1, total = previous.total] = line.split(" ").map(Number);
      previous = { depth, total };
      const caller = depth > 0 ? path[depth - 1] : undefined;
      const start = caller ? caller.start + caller.total - caller.self : 0;
      path[depth] = { name: names[name], caller, callees: [], depth, start, total, self: total, inlined: inlined === 1 };
      if (caller) {
        caller.callees.push(path[depth]);
        caller.self -= total;
      }
    }
    return path[0];
  }

  /**
   * Visits `top` and, wherever `visit` returns true, the callees.
   * @param {Box} top
   * @param {(box: Box) => boolean} visit
   */
  function walk(top, visit) {
    const pending = [top];
    for (let box = pending.pop(); box; box = pending.pop()) {
      if (visit(box)) for (const callee of box.callees) pending.push(callee);
    }
  }

  /** @param {number} value */
  function formatQuantity(value) {
    const nanoseconds = NANOSECONDS_IN.get(unit);
    if (nanoseconds) {
      if (value === 0) return "0 s";
      let scaled = value * nanoseconds;
      let step = 0;
      for (; step < 3 && scaled >= 999.5; step++) scaled /= 1000;
      return `${scaled.toFixed(scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2)} ${["ns", "µs", "ms", "s"][step]}`;
    }
    if (unit === "bytes") {
      let scaled = value;
      let step = 0;
      for (; step < 4 && scaled >= 1023.95; step++) scaled /= 1024;
      return `${scaled.toFixed(step === 0 ? 0 : 1)} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
    }
    if (unit === "thousandths" || unit === "millionths") return String(value / (unit === "thousandths" ? 1e3 : 1e6));
    return value.toLocaleString("en-US") + (unit === "count" || unit === "" ? "" : ` ${unit}`);
  }

  /** @param {number} value */
  function formatShare(value) {
    if (value === 0) return "0%";
    if (value === root.total) return "100%";
    const percent = (100 * value) / root.total;
    return percent < 0.05 ? "<0.1%" : `${Math.min(percent, 99.9).toFixed(1)}%`;
  }

  /** @param {Box} box */
  const describeName = (box) => box.name.spellings[0] + (box.inlined ? " [inlined]" : "");
  /** @param {Box} box */
  const describeValue = (box) =>
    `${formatQuantity(box.total)}, ${formatShare(box.total)}; self ${formatQuantity(box.self)}` +
    (iterations > 0 ? `; ${formatQuantity(box.total / iterations)} per iteration` : "");

  /**
   * Counts two columns for any character that may be wide.
   * @param {string} text
   */
  const columnsOf = (text) => text.length + (text.match(/[\u1100-\ud7ff\uf900-\uffff]/g)?.length ?? 0);

  /**
   * @param {string[]} spellings
   * @param {number} columns
   */
  function fitName(spellings, columns) {
    const whole = spellings.find((spelling) => spelling.length <= columns && columnsOf(spelling) <= columns);
    if (whole !== undefined) return whole;
    let start = "";
    let used = 1;
    for (const character of spellings[spellings.length - 1]) {
      used += columnsOf(character);
      if (used > columns) break;
      start += character;
    }
    return `${start}…`;
  }

  /**
   * @param {Element | DocumentFragment} parent
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  function append(parent, tag, attributes = {}) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    return parent.appendChild(element);
  }

  /**
   * @param {DocumentFragment} parent
   * @param {Box} box
   * @param {number} x
   * @param {number} width
   */
  function drawBox(parent, box, x, width) {
    const group = append(parent, "g");
    group.classList.toggle("inlined", box.inlined);
    group.classList.toggle("match", box.name.matches);
    group.classList.toggle("caller", box.depth < zoomed.depth);
    append(group, "title").textContent = `${describeName(box)} (${describeValue(box)})`;
    const y = box.depth * ROW_HEIGHT;
    boxOfElement.set(append(group, "rect", { x, y, width, height: ROW_HEIGHT - 1, fill: box.name.colour }), box);
    const columns = Math.floor((width - 2 * LABEL_PADDING) / COLUMN_WIDTH);
    if (columns < FEWEST_LABEL_COLUMNS) return;
    const label = append(group, "text", { x: x + LABEL_PADDING, y: y + ROW_HEIGHT - 6 });
    label.textContent = fitName(box.name.spellings, columns);
  }

  function draw() {
    // The heading is laid out for the static width, so a narrower window shrinks the whole page.
    const windowWidth = window.visualViewport ? window.visualViewport.width * window.visualViewport.scale : innerWidth;
    const pageWidth = Math.max(Math.floor(windowWidth), STATIC_WIDTH);
    scale = Math.floor(windowWidth) / pageWidth;
    const width = pageWidth - 2 * MARGIN;
    const boxes = document.createDocumentFragment();
    for (let box = zoomed.caller; box; box = box.caller) drawBox(boxes, box, 0, width);
    let rows = 0;
    walk(zoomed, (box) => {
      const boxWidth = (box.total / zoomed.total) * width;
      if (boxWidth < NARROWEST_BOX) return false;
      drawBox(boxes, box, ((box.start - zoomed.start) / zoomed.total) * width, boxWidth);
      rows = Math.max(rows, box.depth + 1);
      return true;
    });
    byId("boxes").replaceChildren(boxes);

    const pageHeight = toolbarTop + TOOLBAR_HEIGHT + rows * ROW_HEIGHT + MARGIN;
    page.setAttribute("viewBox", `0 0 ${pageWidth} ${pageHeight}`);
    page.setAttribute("width", String(pageWidth * scale));
    page.setAttribute("height", String(pageHeight * scale));
    byId("legend").setAttribute("transform", `translate(${pageWidth - STATIC_WIDTH},0)`);
    byId("reset").toggleAttribute("disabled", zoomed === root);
    if (threads) threads.selectedIndex = threadChoices.indexOf(zoomedThreads());
    keepToolbarInView();
  }

  function zoomedThreads() {
    let box = zoomed;
    while (box.caller && box.depth > 1) box = box.caller;
    return box;
  }

  /** @param {HTMLSelectElement} list */
  function offerThreads(list) {
    for (const choice of threadChoices) {
      const option = list.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "option"));
      option.textContent = `${choice === root ? "all threads" : describeName(choice)}: ${formatQuantity(choice.total)}`;
    }
    list.addEventListener("change", () => zoom(threadChoices[list.selectedIndex]));
  }

  function keepToolbarInView() {
    byId("toolbar").setAttribute("y", String(Math.max(toolbarTop, scrollY / scale)));
  }

  /** @param {Box} box */
  function zoom(box) {
    zoomed = box;
    draw();
  }

  /** @param {Box | undefined} box */
  function showDetails(box) {
    byId("hovered-name").textContent = box ? describeName(box) : "Click a box to zoom in.";
    byId("hovered-value").textContent = box ? describeValue(box) : "";
  }

  /**
   * Text that is no regular expression, such as "operator[", is searched as it is.
   * @param {string} query
   * @returns {(name: string) => boolean}
   */
  function matcherFor(query) {
    try {
      const pattern = new RegExp(query);
      return (name) => pattern.test(name) || name.includes(query);
    } catch {
      return (name) => name.includes(query);
    }
  }

  function applySearch() {
    const matches = matcherFor(search.value);
    for (const name of names) name.matches = search.value !== "" && name !== root.name && matches(name.spellings[0]);
    // Stops at a match, so that a stack with several counts once.
    let matched = 0;
    walk(root, (box) => {
      if (box.name.matches) matched += box.total;
      return !box.name.matches;
    });
    byId("matched").textContent = search.value ? `Matched ${formatQuantity(matched)}, ${formatShare(matched)}` : "";
    draw();
  }

  /** @param {Event} event */
  const boxAt = (event) => (event.target ? boxOfElement.get(event.target) : undefined);

  byId("boxes").addEventListener("click", (event) => zoom(boxAt(event) ?? zoomed));
  page.addEventListener("mouseover", (event) => showDetails(boxAt(event)));
  byId("reset").addEventListener("click", () => zoom(root));
  search.addEventListener("input", applySearch);
  addEventListener("keydown", (event) => {
    if (event.target === search) return;
    if (event.key === "Escape") zoom(root);
    if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      search.focus({ preventScroll: true });
    }
  });
  addEventListener("scroll", keepToolbarInView);
  // Unlike the window, the visual viewport also reports a scroll bar that comes or goes.
  (window.visualViewport ?? window).addEventListener("resize", draw);

  byId("toolbar").removeAttribute("display");
  byId("boxes").classList.add("live");
  if (threads) offerThreads(threads);
  showDetails(undefined);
  draw();
})();
