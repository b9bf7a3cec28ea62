// One metric of a compared case: both builds' stacks in one graph, and what each function added.
import { CallTree } from "./call_tree.js";
import { barScale, intervalBar, intervalText } from "./change_cells.js";
import { el, paragraphs } from "./dom.js";
import { GraphView, foldingChooser, functionButton, legendEntry } from "./graph_view.js";
import { patternOf } from "./names.js";
import { changeColour } from "./palette.js";
import { readProfile } from "./pprof.js";
import { formatAdded, formatChange, formatQuantity } from "./quantity.js";
import { stateOf } from "./state.js";
import { Table } from "./table.js";
import { badge, functionName, remembered } from "./widgets.js";
/** @import { Cost, Folding } from "./call_tree.js" */
/** @import { GraphLook } from "./graph_view.js" */
/** @import { Column } from "./table.js" */
/** @import { CostChange, FunctionChange, MetricChange, MetricDetail, View } from "./types.js" */

// The fullest colour stands for at least this part of the old cost, so that noise stays pale.
const LEAST_FULL_CHANGE = 0.1;

/** @param {{before: number, after: number}} cost */
const added = ({ before, after }) => after - before;

/**
 * @param {CallTree} tree
 * @param {MetricChange} metric
 * @param {FunctionChange[]} functions
 * @returns {GraphLook}
 */
function differentialLook(tree, { unit }, functions) {
  const whole = tree.root.total.before;
  const full = tree.calls.reduce((most, { total }) => Math.max(most, Math.abs(added(total))), LEAST_FULL_CHANGE * whole);
  const fates = new Map(functions.filter(({ fate }) => fate !== "kept").map(({ name, fate }) => [name, fate]));
  /** @param {Cost} cost */
  const summarize = (cost) =>
    `${formatQuantity(cost.before, unit)} → ${formatQuantity(cost.after, unit)} (${formatAdded(added(cost), unit)})`;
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
 * @param {number} threshold
 */
function changeTable({ unit, isExact }, functions, threshold) {
  const scale = barScale(functions.map(({ self }) => self), threshold);
  /** @type {(title: string, of: (row: FunctionChange) => CostChange) => Column<FunctionChange>[]} */
  const columnsOf = (title, of) => [
    {
      title: `${title} added`,
      style: "number",
      order: (row) => added(of(row)),
      cell: (row) =>
        el("span", { title: `${formatQuantity(of(row).before, unit)} → ${formatQuantity(of(row).after, unit)}` }, formatAdded(added(of(row)), unit)),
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
      cell: ({ name, fate }) => [fate !== "kept" && badge("fate", fate), functionButton(name, functionName(name))],
    },
    ...columnsOf("Self", ({ self }) => self),
    { title: "", cell: ({ self }) => intervalBar(self, isExact, scale, 0) },
    ...columnsOf("Total", ({ inclusive }) => inclusive),
  ];
  return new Table("sort", columns, { style: "compact functions changes" });
}

/**
 * @param {MetricChange} metric
 * @param {MetricDetail} detail
 * @param {number} threshold
 * @returns {Promise<View>}
 */
export async function differentialView(metric, detail, threshold) {
  const { warnings, resolution } = detail;
  const functions = [...detail.functions].sort((a, b) => Math.abs(added(b.self)) - Math.abs(added(a.self)));
  const profile = await readProfile(detail);
  const [before, after] = [0, 1].map((side) => profile.weights(side, () => true).map((weight) => weight * resolution));
  const folding = foldingChooser("framework");
  const graph = new GraphView([folding.element]);
  const analyse = remembered((/** @type {Folding} */ folded) => {
    const tree = new CallTree(profile, folded, after, before);
    return { tree, look: differentialLook(tree, metric, functions) };
  });
  const table = changeTable(metric, functions, threshold);
  const rowsOf = remembered((/** @type {string} */ query) => functions.filter(({ name }) => patternOf(query).test(name)));
  const remarks = el("div", { class: "remarks" }, ...paragraphs("warning", warnings), ...paragraphs("note", profile.notes));
  return {
    element: el("div", {}, remarks, graph.element, el("h3", {}, "The functions that changed most"), table.element),
    update() {
      folding.update();
      const { tree, look } = analyse(folding.value());
      graph.show(tree, look, metric.culprit ?? functions[0]?.name);
      table.show(rowsOf(stateOf("search")), ({ name }) => name === stateOf("fn"));
    },
  };
}
