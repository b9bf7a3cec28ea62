// One metric of a compared case: both builds' stacks in one graph, and what each function added.
import { formatChange } from "../common/quantity.js";
import { search } from "../common/search.js";
import { CallTree, stacksOf } from "./call_tree.js";
import { barScale, intervalBar, intervalText } from "./change_cells.js";
import { el, paragraphs } from "./dom.js";
import { GraphView, foldingChooser, functionButton, functionsHeading, legendEntry } from "./graph_view.js";
import { spelled } from "./names.js";
import { changeColour } from "./palette.js";
import { readProfile } from "./profile.js";
import { stateOf } from "./state.js";
import { Table } from "./table.js";
import { badge, functionName, remembered } from "./widgets.js";
/** @import { Cost, Folding } from "./call_tree.js" */
/** @import { CostFormat } from "./change_cells.js" */
/** @import { GraphLook } from "./graph_view.js" */
/** @import { Column } from "./table.js" */
/** @import { CostChange, FunctionChange, MetricChange, MetricDetail, View } from "./types.js" */

// The fullest colour stands for at least this part of the old cost, so that noise stays pale.
const LEAST_FULL_CHANGE = 0.1;

/** @param {{before: number, after: number}} cost */
const added = ({ before, after }) => after - before;

/**
 * @param {CallTree} tree
 * @param {CostFormat} format
 * @param {FunctionChange[]} functions
 * @returns {GraphLook}
 */
function differentialLook(tree, format, functions) {
  const whole = tree.root.total.before;
  const full = tree.calls.reduce((most, { total }) => Math.max(most, Math.abs(added(total))), LEAST_FULL_CHANGE * whole);
  const fates = new Map(functions.filter(({ fate }) => fate !== "kept").map(({ name, fate }) => [name, fate]));
  /** @param {Cost} cost */
  const summarize = (cost) =>
    `${format.amount(cost.before)} → ${format.amount(cost.after)} (${format.added(added(cost))})`;
  /** @type {(label: string, cost: Cost) => HTMLElement} */
  const line = (label, cost) =>
    el("div", {}, el("b", {}, label), summarize(cost), whole > 0 && `, ${formatChange(added(cost) / whole)} of the case`);
  return {
    colour: ({ cost }) => changeColour(added(cost) / full),
    mark: ({ fn }) => (fates.has(fn.name) ? `[${fates.get(fn.name)}] ` : ""),
    isHatched: ({ cost }) => cost.before === 0 || cost.after === 0,
    describe: ({ fn, cost, self }) => [
      el("code", {}, fn.name),
      line("Total ", cost),
      self && line("Self ", self),
      el("small", {}, fates.get(fn.name) ?? (cost.before === 0 ? "seen here only in the new build" : cost.after === 0 && "seen here only in the old build")),
    ],
    summarize,
    legend: () => [
      legendEntry(changeColour(1), "costs more"),
      legendEntry(changeColour(0), "unchanged"),
      legendEntry(changeColour(-1), "costs less"),
      legendEntry(changeColour(0), "seen in one build only", "hatched"),
      el("span", {}, "Width: the larger of the two costs"),
    ],
  };
}

/**
 * @param {MetricChange} metric
 * @param {FunctionChange[]} functions
 * @param {CostFormat} format
 * @param {number} threshold
 */
function changeTable({ isExact }, functions, format, threshold) {
  const scale = barScale(functions.map(({ self }) => self), threshold);
  /** @type {(title: string, of: (row: FunctionChange) => CostChange) => Column<FunctionChange>[]} */
  const columnsOf = (title, of) => [
    {
      title: `${title} added`,
      style: "number",
      order: (row) => added(of(row)),
      cell: (row) =>
        el("span", { title: `${format.amount(of(row).before)} → ${format.amount(of(row).after)}` }, format.added(added(of(row)))),
    },
    { title: "Of the case", hint: "As a part of the case's old cost", style: "number", cell: (row) => formatChange(of(row).change) },
    { title: "Interval", style: "number", cell: (row) => el("small", {}, intervalText(of(row), isExact)) },
  ];
  /** @type {Column<FunctionChange>[]} */
  const columns = [
    {
      title: "Function",
      style: "wide",
      order: ({ name }) => name,
      cell: ({ name, fate }) => el("div", { class: "named" }, functionButton(name, functionName(name, 44)), fate !== "kept" && badge("fate", fate)),
    },
    ...columnsOf("Self", ({ self }) => self),
    { title: "", cell: ({ self }) => intervalBar(self, isExact, scale, 0) },
    ...columnsOf("Total", ({ inclusive }) => inclusive),
  ];
  const empty = functions.length > 0 ? "No function that changed matches." : "No function's cost changed.";
  return new Table("rank", columns, { style: "compact functions changes", empty, isOneStop: true });
}

/**
 * @param {MetricChange} metric
 * @param {MetricDetail} detail
 * @param {CostFormat} format
 * @param {number} threshold
 * @returns {Promise<View>}
 */
export async function differentialView(metric, detail, format, threshold) {
  const { warnings, resolution, functions: ownFunctions, allFunctions } = detail;
  const profile = await readProfile(detail, detail.storedFunctions);
  const folding = foldingChooser(profile);
  const graph = new GraphView([folding.element]);
  const analyse = remembered((/** @type {Folding} */ folded) => {
    const stacks = stacksOf(profile, folded);
    const [before, after] = [0, 1].map((side) => stacks.weights(side).map((weight) => weight * resolution));
    const tree = new CallTree(stacks, folded, after, before);
    const drawn = new Set(tree.calls.map(({ fn }) => fn.name));
    const functions = folded === "libraries" ? [...ownFunctions] : allFunctions.filter(({ name }) => drawn.has(name));
    functions.sort((a, b) => Math.abs(added(b.self)) - Math.abs(added(a.self)));
    const foremost = [...(metric.cause ? [metric.cause] : []), ...functions].map(({ name }) => name);
    return { tree, look: differentialLook(tree, format, functions), functions, foremost: [...foremost, ...drawn] };
  });
  const heading = functionsHeading("The functions that changed most", profile, folding.value);
  const table = changeTable(metric, [...ownFunctions, ...allFunctions], format, threshold);
  const rowsOf = remembered((/** @type {FunctionChange[]} */ functions, /** @type {string} */ query) =>
    search(query, functions, ({ name }) => [spelled(name)]),
  );
  const remarks = el("div", { class: "remarks" }, ...paragraphs("warning", warnings), ...paragraphs("note", profile.notes));
  return {
    element: el("div", {}, remarks, graph.element, el("section", { "data-key": "f" }, heading.element, table.element)),
    update() {
      folding.update();
      heading.update();
      const { tree, look, functions, foremost } = analyse(folding.value());
      graph.show(tree, look, foremost);
      table.show(rowsOf(functions, stateOf("search")), ({ name }) => name === stateOf("fn"));
    },
  };
}
