// One profile: its notes, its graph, its functions, and a panel about the chosen one.
import { formatCount, formatQuantity, formatShare } from "../common/quantity.js";
import { CallTree, stacksOf } from "./call_tree.js";
import { el, paragraphs } from "./dom.js";
import { GraphView, foldingChooser, functionButton, functionsHeading, legendEntry } from "./graph_view.js";
import { functionColour, shadeColour } from "./palette.js";
import { Table } from "./table.js";
import { firstScope, threadScopes } from "./threads.js";
import { chooser, functionName, remembered, shareBar, slot } from "./widgets.js";
/** @import { FunctionCost } from "./call_tree.js" */
/** @import { GraphLook } from "./graph_view.js" */
/** @import { Fn, Profile } from "./profile.js" */
/** @import { Column } from "./table.js" */
/** @import { Scope } from "./threads.js" */
/** @import { Metric, View } from "./types.js" */

/**
 * @typedef {object} Shown
 * @property {CallTree} tree
 * @property {Float64Array} weights
 * @property {number} metric
 * @property {string} unit
 * @property {Scope} scope
 * @property {Fn} [selected]
 * @property {Set<Fn>} [matches]
 *
 * @typedef {{element: HTMLElement, show: (shown: Shown) => void}} Panel
 */

/**
 * @param {CallTree} tree
 * @param {Metric} metric
 * @param {number} iterations
 * @returns {GraphLook}
 */
function lookOf(tree, { unit }, iterations) {
  const whole = tree.root.total.size;
  /** @param {number} value */
  const amount = (value) =>
    `${formatQuantity(value, unit)} (${formatShare(value, whole)})` +
    (iterations > 0 ? `, ${formatQuantity(value / iterations, unit)} per iteration` : "");
  return {
    colour: (branch) => functionColour(branch.fn, branch.inlined),
    describe: ({ fn, cost, self, inlined }) => [
      el("code", {}, fn.name),
      el("div", {}, el("b", {}, "Total "), amount(cost.size)),
      self && el("div", {}, el("b", {}, "Self "), amount(self.size)),
      el("small", {}, [inlined && "inlined", fn.file, fn.module.split("/").pop()].filter(Boolean).join(" · ")),
    ],
    summarize: ({ size }) => `${formatQuantity(size, unit)} (${formatShare(size, whole)})`,
    legend: () => [
      legendEntry(shadeColour("own", false), "program"),
      legendEntry(shadeColour("own", true), "inlined", "inlined"),
      legendEntry(shadeColour("library", false), "library"),
      legendEntry(shadeColour("kernel", false), "kernel"),
      legendEntry(shadeColour("unknown", false), "unsampled, truncated, lock"),
      legendEntry(shadeColour("other", false), "framework, waits"),
    ],
  };
}

/**
 * @param {Profile} profile
 * @param {Scope} scope
 */
function callCounts({ metrics, whole: { samples, frames } }, { owners }) {
  const metric = metrics.findIndex(({ countsCalls }) => countsCalls);
  if (metric < 0) return undefined;
  /** @type {Map<Fn, number>} */
  const counts = new Map();
  for (const { stack, owner, values } of samples) {
    const { fn } = frames[stack];
    if (!owners || owners.has(owner)) counts.set(fn, (counts.get(fn) ?? 0) + values[metric]);
  }
  return counts;
}

/**
 * @param {number} whole
 * @param {string} unit
 * @param {number} iterations
 * @param {Map<Fn, number>} [calls]
 */
function functionTable(whole, unit, iterations, calls) {
  /** @type {(title: string, hint: string, of: (row: FunctionCost) => number) => Column<FunctionCost>} */
  const costColumn = (title, hint, of) => ({
    title,
    hint,
    style: "number",
    order: of,
    cell: (row) => [formatQuantity(of(row), unit), shareBar(of(row), whole)],
  });
  const columns = [
    costColumn("Self", "In the function itself", ({ self }) => self),
    costColumn("Total", "With the functions that it calls", ({ total }) => total),
  ];
  if (iterations > 0) {
    const cell = (/** @type {FunctionCost} */ { self }) => formatQuantity(self / iterations, unit);
    columns.push({ title: "Per iteration", hint: "Self, in one iteration of the timed loop", style: "number", cell });
  }
  if (calls) {
    const order = (/** @type {FunctionCost} */ { fn }) => calls.get(fn) ?? 0;
    columns.push({ title: "Calls", style: "number", order, cell: (row) => formatCount(order(row)) });
  }
  const nameColumns = columns.length > 2 ? 36 : 46;
  columns.push({
    title: "Function",
    style: "wide",
    order: ({ fn }) => fn.name,
    cell: ({ fn, inlined }) =>
      el("span", { class: inlined && "inlined" }, functionButton(fn.name, functionName(fn.name, nameColumns))),
  });
  return new Table("rank", columns, { style: "compact functions", isOneStop: true });
}

/**
 * @param {Profile} profile
 * @param {Panel} panel
 * @param {{warnings?: string[], iterations?: number, scopes?: Scope[]}} options Scopes are its threads by default.
 * @returns {View}
 */
export function profileView(profile, panel, { warnings = [], iterations = 0, scopes = threadScopes(profile) }) {
  const { metrics, defaultMetric } = profile;
  const metricChoice = chooser(
    "metric",
    "Metric",
    metrics.map(({ name, title }) => [name, title]),
    metrics[defaultMetric].name,
  );
  const scopeChoice = chooser("of", "Part shown", scopes.map(({ key, title }) => [key, title]), firstScope(profile).key);
  const folding = foldingChooser(profile);
  const controls = [metricChoice, scopeChoice, folding];
  const graph = new GraphView(controls.map(({ element }) => element));
  const choiceKey = () => controls.map((control) => control.value()).join("\n");

  const analyse = remembered((/** @type {string} */ key) => {
    const metric = metrics.findIndex(({ name }) => name === metricChoice.value());
    const scope = scopes.find((each) => each.key === scopeChoice.value()) ?? scopes[0];
    const stacks = stacksOf(profile, folding.value());
    const weights = stacks.weights(metric, scope.owners, scope.root);
    const tree = new CallTree(stacks, folding.value(), weights);
    const look = lookOf(tree, metrics[metric], iterations);
    const costs = tree.functionCosts();
    return { key, metric, unit: metrics[metric].unit, scope, weights, tree, look, costs, foremost: costs.map(({ fn }) => fn.name) };
  });
  /** @type {{selected?: Fn, matches?: Set<Fn>}} */
  let chosen = {};
  const functions = slot(choiceKey, (key) => {
    const { tree, unit, scope, costs } = analyse(key);
    const table = functionTable(tree.root.total.size, unit, iterations, callCounts(profile, scope));
    const rowsOf = remembered((/** @type {Set<Fn> | undefined} */ matches) => costs.filter(({ fn }) => matches?.has(fn) ?? true));
    return { element: table.element, update: () => table.show(rowsOf(chosen.matches), ({ fn }) => fn === chosen.selected) };
  });

  const notes = profile.notes.filter((note) => !warnings.includes(note));
  const heading = functionsHeading("Functions", profile, folding.value);
  const panels = el("div", { class: "panels" }, el("section", { "data-key": "f" }, heading.element, functions.element), panel.element);
  const remarks = el("div", { class: "remarks" }, ...paragraphs("warning", warnings), ...paragraphs("note", notes));
  return {
    element: el("div", {}, remarks, graph.element, panels),
    update() {
      for (const control of controls) control.update();
      const analysis = analyse(choiceKey());
      chosen = graph.show(analysis.tree, analysis.look, analysis.foremost);
      panels.hidden = analysis.costs.length === 0;
      heading.update();
      functions.update();
      panel.show({ ...analysis, ...chosen });
    },
  };
}
