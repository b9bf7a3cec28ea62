// Zoom and search for the flame graph that src/formats/svg.cpp writes, redrawn from the data in the file.
import { unpackedText } from "./common/packed.js";
import { formatQuantity, formatShare } from "./common/quantity.js";
import { search } from "./common/search.js";
import { fitSpelling } from "./common/spellings.js";
/** @import { Spelled } from "./common/spellings.js" */

/**
 * @typedef {Spelled & {colour: string}} Name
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

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string | null} text */
const linesOf = (text) => (text ?? "").split("\n").slice(0, -1);

const page = document.documentElement;
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const toolbarTop = Number(byId("toolbar").getAttribute("y"));
const unit = byId("tree").dataset.unit ?? "";
const iterations = Number(byId("tree").dataset.iterations);
// Only in a graph whose first row is groups of threads.
const threads = /** @type {HTMLSelectElement | null} */ (document.getElementById("threads"));
/** @type {Name[]} */
let names;
/** @type {Box} */
let root;
/** @type {Box[]} */
let threadChoices;
/** @type {Box} */
let zoomed;
let scale = 1;
/** @type {Set<Name>} */
let matches = new Set();
/** @type {WeakMap<object, Box>} */
const boxOfElement = new WeakMap();

/** @returns {Box} */
function readTree() {
  /** @type {Box[]} */
  const path = [];
  let previous = { depth: 0, total: 0 };
  for (const line of linesOf(byId("tree").textContent)) {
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
const amount = (value) => formatQuantity(value, unit);
/** @param {number} value */
const amountAndShare = (value) => `${amount(value)}, ${formatShare(value, root.total)}`;
/** @param {Box} box */
const describeName = (box) => box.name.spellings[0] + (box.inlined ? " [inlined]" : "");
/** @param {Box} box */
const describeValue = (box) =>
  `${amountAndShare(box.total)}; self ${amount(box.self)}` + (iterations > 0 ? `; ${amount(box.total / iterations)} per iteration` : "");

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
  group.classList.toggle("match", matches.has(box.name));
  group.classList.toggle("caller", box.depth < zoomed.depth);
  append(group, "title").textContent = `${describeName(box)} (${describeValue(box)})`;
  const y = box.depth * ROW_HEIGHT;
  boxOfElement.set(append(group, "rect", { x, y, width, height: ROW_HEIGHT - 1, fill: box.name.colour }), box);
  const columns = Math.floor((width - 2 * LABEL_PADDING) / COLUMN_WIDTH);
  if (columns < FEWEST_LABEL_COLUMNS) return;
  const label = append(group, "text", { x: x + LABEL_PADDING, y: y + ROW_HEIGHT - 6 });
  label.textContent = fitSpelling(box.name, columns);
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
    option.textContent = `${choice === root ? "all threads" : describeName(choice)}: ${amount(choice.total)}`;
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

function applySearch() {
  const query = searchBox.value.trim();
  matches = new Set(query ? search(query, names.filter((name) => name !== root.name), (name) => [name]) : []);
  // Stops at a match, so that a stack with several counts once.
  let matched = 0;
  walk(root, (box) => {
    if (matches.has(box.name)) matched += box.total;
    return !matches.has(box.name);
  });
  byId("matched").textContent = query ? `Matched ${amountAndShare(matched)}` : "";
  // An earlier zoom would hide what was found.
  zoom(!query ? zoomed : threads ? zoomedThreads() : root);
}

/** @param {Event} event */
const boxAt = (event) => (event.target ? boxOfElement.get(event.target) : undefined);

/** @param {string | null} nameLines */
function start(nameLines) {
  names = linesOf(nameLines).map((line) => {
    const [colour, bare, ...spellings] = line.split("\t");
    return { colour, spellings, bare: spellings[Number(bare)] };
  });
  root = readTree();
  threadChoices = [root, ...root.callees];
  zoomed = threadChoices[Number(threads?.dataset.first ?? 0)];

  byId("boxes").addEventListener("click", (event) => zoom(boxAt(event) ?? zoomed));
  page.addEventListener("mouseover", (event) => showDetails(boxAt(event)));
  byId("reset").addEventListener("click", () => zoom(root));
  searchBox.addEventListener("input", applySearch);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      searchBox.value = "";
      if (event.target !== searchBox) zoomed = root;
      applySearch();
    }
    if (event.target === searchBox) return;
    if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      searchBox.focus({ preventScroll: true });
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
}

const packedNames = document.getElementById("packed-names");
if (packedNames) unpackedText(packedNames.textContent ?? "").then(start);
else start(byId("names").textContent);
