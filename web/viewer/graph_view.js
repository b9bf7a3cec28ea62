// The flame graph of a call tree with its controls: direction, search, zoom and the chosen function.
import { around, inverted, topDown } from "./branches.js";
import { Cost } from "./call_tree.js";
import { el, fill } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { patternOf } from "./names.js";
import { counted } from "./quantity.js";
import { go, stateOf } from "./state.js";
import { chooser, emptyNote, remembered, searchBox, switcher } from "./widgets.js";
/** @import { Branch } from "./branches.js" */
/** @import { CallTree, Folding } from "./call_tree.js" */
/** @import { Look } from "./flame_canvas.js" */
/** @import { Fn } from "./profile.js" */

/** @typedef {Look & {legend: () => HTMLElement[], summarize: (cost: Cost) => string}} GraphLook */

/** @param {Folding} fallback */
export function foldingChooser(fallback) {
  /** @type {[Folding, string][]} */
  const options = [
    ["framework", "Fold the framework"],
    ["libraries", "Fold system libraries too"],
    ["none", "Show every frame"],
  ];
  const control = chooser("fold", "Frames to fold away", options, fallback, { zoom: "" });
  return { ...control, value: () => /** @type {Folding} */ (control.value()) };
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
  #search = searchBox("search", "Search functions (regex)");
  #matched = el("output", { class: "matched" });
  #reset = el("button", { class: "reset", "data-key": "Escape", title: "Key: Escape" }, "Reset");
  #legend = el("div", { class: "legend" });
  #body = el("div", { class: "graphs" });
  #whole = new FlameCanvas("Flame graph", (branch) => go({ zoom: branch.path, fn: branch.parent ? branch.fn.name : "" }));
  #callers = new FlameCanvas("Callers", ({ fn }) => go({ fn: fn.name }), true);
  #callees = new FlameCanvas("Callees", ({ fn }) => go({ fn: fn.name }));

  #rootOf = remembered((/** @type {CallTree} */ tree, /** @type {boolean} */ isInverted) =>
    isInverted ? inverted(tree) : topDown(tree),
  );
  #around = remembered(around);
  #functionsOf = remembered((/** @type {CallTree} */ tree) => new Map(tree.calls.slice(1).map(({ fn }) => [fn.name, fn])));
  #find = remembered((/** @type {CallTree} */ tree, /** @type {string} */ query) => {
    if (!query) return undefined;
    const pattern = patternOf(query);
    const functions = new Set([...this.#functionsOf(tree).values()].filter(({ name }) => pattern.test(name)));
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
    this.#reset.onclick = () => go({ zoom: "", fn: "", search: "" });
    const finder = el("div", { class: "finder" }, this.#matched, this.#reset, this.#search.element);
    const toolbar = el("div", { class: "toolbar" }, this.#direction.element, ...controls, finder);
    this.element = el("section", {}, toolbar, this.#body, this.#legend);
  }

  /**
   * @param {CallTree} tree
   * @param {GraphLook} look
   * @param {string} [foremost] The function whose callers are shown if none is chosen.
   * @returns {{selected?: Fn, matches?: Set<Fn>}}
   */
  show(tree, look, foremost = "") {
    this.#direction.update();
    this.#search.update();
    this.#reset.disabled = !["zoom", "fn", "search"].some(stateOf);
    const found = this.#find(tree, stateOf("search"));
    const matches = found?.functions;
    fill(this.#matched, [found && `${counted(found.functions.size, "function")}: ${look.summarize(found.cost)}`]);
    const functions = this.#functionsOf(tree);
    const isSplit = stateOf("view") === "callers";
    const selected = functions.get(stateOf("fn")) ?? (isSplit ? functions.get(foremost) : undefined);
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
