// The flame graph of a call tree with its controls: direction, search, zoom and the chosen function.
import { counted, formatCount } from "../common/quantity.js";
import { search } from "../common/search.js";
import { around, inverted, topDown } from "./branches.js";
import { Cost } from "./call_tree.js";
import { el, fill } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { spelled } from "./names.js";
import { go, stateOf } from "./state.js";
import { chooser, emptyNote, remembered, resetButton, searchBox, switcher } from "./widgets.js";
/** @import { Branch } from "./branches.js" */
/** @import { CallTree, Folding } from "./call_tree.js" */
/** @import { Look } from "./flame_canvas.js" */
/** @import { Fn, Profile } from "./profile.js" */

/** @typedef {Look & {legend: () => HTMLElement[], summarize: (cost: Cost) => string}} GraphLook */

/**
 * A Python program's time is mostly in its libraries, so its graph begins with them in sight.
 * @param {Profile} profile
 * @returns {Folding}
 */
const usualFolding = ({ whole }) => (whole.frames.some(({ fn }) => fn.module === "[python]") ? "framework" : "libraries");

/** @param {Profile} profile */
export function foldingChooser(profile) {
  /** @type {[Folding, string][]} */
  const options = [
    ["libraries", "Own code"],
    ["framework", "With libraries"],
    ["none", "Show every frame"],
  ];
  const control = chooser("fold", "Frames shown", options, usualFolding(profile), { zoom: "" });
  return { ...control, value: () => /** @type {Folding} */ (control.value()) };
}

/**
 * @param {string} query
 * @param {Fn[]} functions
 */
const searchAmong = (query, functions) => search(query, functions, ({ name }) => [spelled(name)]);

/**
 * The title of a table of functions, which says what they include, with the step to the libraries and back.
 * @param {string} title
 * @param {Profile} profile
 * @param {() => Folding} foldingOf
 */
export function functionsHeading(title, profile, foldingOf) {
  const { whole, own } = profile;
  const isOwnCode = () => foldingOf() === "libraries";
  const note = el("small");
  const step = el("button", { class: "plain step", "data-key": "l", title: "Key: l" });
  step.onclick = () => {
    const other = isOwnCode() ? "framework" : "libraries";
    go({ fold: other === usualFolding(profile) ? "" : other, zoom: "" });
  };
  const foldedFunctions = remembered(() => {
    const folded = new Set(whole.frames.map(({ fn }) => fn));
    for (const { fn } of own.frames) folded.delete(fn);
    return [...folded];
  });
  const foldedMatches = remembered((/** @type {string} */ query) => (query.trim() ? searchAmong(query, foldedFunctions()).length : 0));
  return {
    element: el("h3", { class: "titled" }, title, note, step),
    update() {
      const hidden = isOwnCode() ? foldedMatches(stateOf("search")) : 0;
      fill(note, [isOwnCode() && "with what they spend in libraries"]);
      fill(step, [!isOwnCode() ? "Own code only" : hidden > 0 ? `Show libraries (${formatCount(hidden)} more found)` : "Show libraries"]);
    },
  };
}

export class GraphView {
  #direction = switcher(
    "view",
    [
      { value: "", text: "Top down", hotkey: "t" },
      { value: "inverted", text: "Inverted", hotkey: "i" },
      { value: "callers", text: "Callers and callees", hotkey: "c" },
    ],
    "segments",
    { zoom: "" },
  );
  #search = searchBox("search", "Search functions", { fn: "", zoom: "" });
  #matched = el("output", { class: "matched" });
  #reset = resetButton(["zoom", "fn", "search"]);
  #legend = el("div", { class: "legend" });
  #body = el("div", { class: "graphs", "data-key": "g" });
  #whole = new FlameCanvas("Flame graph", (branch) => go({ zoom: branch.path, fn: branch.parent ? branch.fn.name : "" }));
  #callers = new FlameCanvas("Callers", ({ fn }) => go({ fn: fn.name }), true);
  #callees = new FlameCanvas("Callees", ({ fn }) => go({ fn: fn.name }));

  #rootOf = remembered((/** @type {CallTree} */ tree, /** @type {boolean} */ isInverted) =>
    isInverted ? inverted(tree) : topDown(tree),
  );
  #around = remembered(around);
  #functionsOf = remembered((/** @type {CallTree} */ tree) => new Map(tree.calls.slice(1).map(({ fn }) => [fn.name, fn])));
  #find = remembered((/** @type {CallTree} */ tree, /** @type {string} */ query) => {
    if (!query.trim()) return undefined;
    const functions = new Set(searchAmong(query, [...this.#functionsOf(tree).values()]));
    const cost = tree.outermost((fn) => functions.has(fn)).reduce((sum, call) => sum.add(call.total), new Cost());
    return { functions, cost };
  });
  #arrange = remembered((/** @type {string} */ kind) => {
    const caption = (/** @type {string} */ text) => el("h3", {}, text);
    if (kind === "empty") fill(this.#body, [emptyNote("This profile is empty: nothing was recorded.")]);
    else if (kind === "whole") fill(this.#body, [this.#whole.element]);
    else fill(this.#body, [caption("Callers"), this.#callers.element, caption("Callees"), this.#callees.element]);
    this.#body.classList.toggle("split", kind === "split");
  });

  /** @param {HTMLElement[]} controls Those that decide which tree is shown. */
  constructor(controls) {
    const finder = el("div", { class: "finder" }, this.#matched, this.#reset.element, this.#search.element);
    const toolbar = el("div", { class: "toolbar" }, this.#direction.element, ...controls, finder);
    this.element = el("section", {}, toolbar, this.#body, this.#legend);
  }

  /**
   * @param {CallTree} tree
   * @param {GraphLook} look
   * @param {string[]} foremost If no function is chosen, the callers are those of the first that is found.
   * @returns {{selected?: Fn, matches?: Set<Fn>}}
   */
  show(tree, look, foremost) {
    this.#direction.update();
    this.#search.update();
    this.#reset.update();
    const found = this.#find(tree, stateOf("search"));
    const matches = found?.functions;
    fill(this.#matched, [found && `${counted(found.functions.size, "function")}: ${look.summarize(found.cost)}`]);
    const functions = this.#functionsOf(tree);
    const isSplit = stateOf("view") === "callers";
    const first = () => foremost.map((name) => functions.get(name)).find((fn) => fn && (matches?.has(fn) ?? true));
    const selected = functions.get(stateOf("fn")) ?? (isSplit ? first() : undefined);
    fill(this.#legend, [el("b", { class: "total" }, look.summarize(tree.root.total)), ...look.legend()]);

    /** @type {(canvas: FlameCanvas, zoomed: Branch) => void} */
    const draw = (canvas, zoomed) => canvas.show({ zoomed, look, matches, selected });
    if (tree.root.total.size === 0) {
      this.#arrange("empty");
    } else if (isSplit && selected) {
      this.#arrange("split");
      const { callers, callees } = this.#around(tree, selected);
      draw(this.#callers, callers);
      draw(this.#callees, callees);
    } else {
      this.#arrange("whole");
      draw(this.#whole, this.#rootOf(tree, stateOf("view") === "inverted").along(stateOf("zoom")));
    }
    return { selected, matches };
  }
}

/**
 * @param {string} colour
 * @param {string} text
 */
export function legendEntry(colour, text, style = "") {
  return el("span", { class: style }, el("i", { style: `background:${colour}` }), text);
}

/**
 * Chooses a function, or lets go of it.
 * @param {string} name
 * @param {HTMLElement} label
 */
export function functionButton(name, label) {
  const button = el("button", { class: "plain" }, label);
  button.onclick = () => go({ fn: stateOf("fn") === name ? "" : name });
  return button;
}
