// A flame graph on one canvas, which holds only the rows that are scrolled into sight.
import { el, fill } from "./dom.js";
import { FlameLayout } from "./flame_layout.js";
import { fitName } from "./names.js";
import { themeColour } from "./palette.js";
/** @import { Branch } from "./branches.js" */
/** @import { Child } from "./dom.js" */
/** @import { Box } from "./flame_layout.js" */
/** @import { Fn } from "./profile.js" */

/**
 * @typedef {object} Look
 * @property {(branch: Branch) => string} colour
 * @property {(branch: Branch) => Child[]} describe
 * @property {(branch: Branch) => string} [mark] Goes before the name.
 * @property {(branch: Branch) => boolean} [isHatched]
 *
 * @typedef {{zoomed: Branch, look: Look, matches?: Set<Fn>, selected?: Fn}} Scene
 */

const ROW_HEIGHT = 19;
const PADDING = 4;
const FEWEST_COLUMNS = 3;
const FONT = '11px ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';

export class FlameCanvas {
  #canvas = el("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #outline = el("div", { class: "outline", hidden: "" });
  #sheet = el("div", { class: "sheet" }, this.#canvas, this.#outline);
  #tip = el("div", { class: "tip", role: "status", hidden: "" });
  /** @type {Scene | undefined} */
  #scene;
  /** @type {FlameLayout | undefined} */
  #layout;
  /** @type {Box | undefined} */
  #pointed;
  #rowCount = 0;
  #width = 0;

  /**
   * @param {string} name
   * @param {(branch: Branch) => void} choose
   * @param {boolean} growsUpwards
   */
  constructor(name, choose, growsUpwards = false) {
    this.growsUpwards = growsUpwards;
    const label = `${name}. Arrow keys move between boxes, and Enter chooses one.`;
    this.element = el("div", { class: "flame", tabindex: "0", role: "application", "aria-label": label });
    this.element.append(this.#sheet, this.#tip);
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("blur", () => this.#point(undefined));
    this.element.addEventListener("keydown", (event) => this.#onKey(event, choose));
    this.#canvas.addEventListener("mousemove", (event) => this.#point(this.#boxUnder(event), event));
    this.#canvas.addEventListener("mouseleave", () => this.#point(undefined));
    this.#canvas.addEventListener("click", (event) => {
      const box = this.#boxUnder(event);
      if (box) choose(box.branch);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#onResize())).observe(this.element);
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#scene?.zoomed;
    this.#scene = scene;
    if (scene.zoomed === before) return this.#draw();
    // Zooming never makes the graph lower, so that what is under it stays in place.
    if (!before || rootOf(before) !== rootOf(scene.zoomed)) this.#rowCount = 0;
    this.#arrange();
    const context = this.growsUpwards ? 0 : 3 * ROW_HEIGHT;
    const top = this.#topOf(scene.zoomed.depth);
    const { scrollTop, clientHeight } = this.element;
    if (top < scrollTop + context || top > scrollTop + clientHeight / 2) this.element.scrollTop = top - context;
    this.#draw();
  }

  #onResize() {
    if (this.element.clientWidth !== this.#width) this.#arrange();
    else if (this.element.clientHeight === this.#canvas.clientHeight) return;
    this.#draw();
  }

  #arrange() {
    if (!this.#scene) return;
    this.#width = this.element.clientWidth;
    this.#layout = new FlameLayout(this.#scene.zoomed, this.#width);
    this.#rowCount = Math.max(this.#rowCount, this.#layout.rows.length);
    this.#sheet.style.height = `${this.#rowCount * ROW_HEIGHT}px`;
    this.#point(undefined);
  }

  /** @param {number} depth */
  #topOf(depth) {
    return (this.growsUpwards ? this.#rowCount - 1 - depth : depth) * ROW_HEIGHT;
  }

  /** @param {MouseEvent} event */
  #boxUnder(event) {
    const { left, top } = this.#sheet.getBoundingClientRect();
    const row = Math.floor((event.clientY - top) / ROW_HEIGHT);
    return this.#layout?.boxAt(this.growsUpwards ? this.#rowCount - 1 - row : row, event.clientX - left);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {(branch: Branch) => void} choose
   */
  #onKey(event, choose) {
    if (!this.#layout || !this.#scene || event.altKey || event.ctrlKey || event.metaKey) return;
    const [inward, outward] = this.growsUpwards ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"];
    /** @type {Record<string, "left" | "right" | "in" | "out" | undefined>} */
    const directions = { ArrowLeft: "left", ArrowRight: "right", [inward]: "in", [outward]: "out" };
    const direction = directions[event.key];
    const from = this.#pointed ?? this.#layout.rows[this.#scene.zoomed.depth][0];
    if (event.key === "Enter") choose(from.branch);
    if (!direction) return;
    event.preventDefault();
    this.#point(this.#layout.neighbour(from, direction) ?? from);
  }

  /**
   * Outlines a box and describes it, by the mouse if that points at it.
   * @param {Box | undefined} box
   * @param {MouseEvent} [mouse]
   */
  #point(box, mouse) {
    this.#outline.hidden = this.#tip.hidden = !box;
    if (box && box !== this.#pointed) fill(this.#tip, this.#scene?.look.describe(box.branch) ?? []);
    this.#pointed = box;
    if (!box) return;
    const top = this.#topOf(box.branch.depth);
    this.#outline.style.cssText = `left:${box.x}px;top:${top}px;width:${box.width}px;height:${ROW_HEIGHT - 1}px`;
    if (!mouse) this.#outline.scrollIntoView({ block: "nearest" });
    const place = this.#outline.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = this.#tip;
    const left = Math.min(mouse?.clientX ?? place.left, document.documentElement.clientWidth - offsetWidth - 8);
    const fitsBelow = place.bottom + offsetHeight + 16 < innerHeight;
    this.#tip.style.translate = `${Math.max(0, left)}px ${Math.max(0, fitsBelow ? place.bottom + 10 : place.top - offsetHeight - 6)}px`;
  }

  #draw() {
    if (!this.#layout || !this.#scene) return;
    const { scrollTop, clientHeight } = this.element;
    const context = this.#context;
    this.#canvas.style.cssText = `width:${this.#width}px;height:${clientHeight}px`;
    this.#canvas.width = Math.round(this.#width * devicePixelRatio);
    this.#canvas.height = Math.round(clientHeight * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = FONT;
    context.textBaseline = "middle";
    const pen = {
      column: context.measureText("m").width,
      text: themeColour("box-text"),
      match: themeColour("match"),
      matchText: themeColour("page"),
      dust: themeColour("line"),
    };
    for (const [depth, row] of this.#layout.rows.entries()) {
      const y = this.#topOf(depth) - scrollTop;
      if (y < -ROW_HEIGHT || y > clientHeight) continue;
      context.globalAlpha = 1;
      context.fillStyle = pen.dust;
      for (const { x, width } of this.#layout.dust[depth] ?? []) context.fillRect(x, y, width, ROW_HEIGHT - 1);
      for (const box of row) this.#drawBox(this.#scene, box, y, pen);
    }
  }

  /**
   * @param {Scene} scene
   * @param {Box} box
   * @param {number} y
   * @param {{column: number, text: string, match: string, matchText: string}} pen
   */
  #drawBox({ zoomed, look, matches, selected }, box, y, pen) {
    const context = this.#context;
    const { branch } = box;
    const x = Math.round(box.x);
    const width = Math.max(1, Math.round(box.x + box.width) - x - 1);
    const height = ROW_HEIGHT - 1;
    const isMatch = matches?.has(branch.fn);
    context.globalAlpha = branch.depth < zoomed.depth || (matches && !isMatch) ? 0.5 : 1;
    context.fillStyle = isMatch ? pen.match : look.colour(branch);
    context.fillRect(x, y, width, height);
    if (width < PADDING && branch.fn !== selected) return;
    context.fillStyle = context.strokeStyle = isMatch ? pen.matchText : pen.text;
    if (width > 4 * PADDING && look.isHatched?.(branch)) {
      for (let dash = 0; dash < width; dash += 6) context.fillRect(x + dash, y + height - 2, Math.min(3, width - dash), 2);
    }
    if (branch.fn === selected) context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);

    const columns = Math.floor((width - 2 * PADDING) / pen.column);
    if (columns < FEWEST_COLUMNS) return;
    const mark = look.mark?.(branch) ?? "";
    const prefix = columns >= mark.length + FEWEST_COLUMNS ? mark : "";
    context.globalAlpha = Math.min(1, context.globalAlpha + 0.25);
    context.font = branch.inlined ? `italic ${FONT}` : FONT;
    const label = prefix + fitName(branch.fn.name, columns - prefix.length);
    context.fillText(label, x + PADDING, y + height / 2 + 0.5, width - PADDING);
  }
}

/** @param {Branch} branch */
function rootOf(branch) {
  while (branch.parent) branch = branch.parent;
  return branch;
}
