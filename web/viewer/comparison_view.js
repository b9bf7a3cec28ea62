// A comparison: the table of its cases, or one case with a tab for each metric.
import { fact } from "./case_facts.js";
import { barScale, hasChanged, intervalBar, intervalText, verdictWord } from "./change_cells.js";
import { differentialView } from "./differential_view.js";
import { el, paragraphs } from "./dom.js";
import { caseHeading } from "./heading.js";
import { patternOf } from "./names.js";
import { loadPart } from "./parts.js";
import { metricTitle } from "./profile_view.js";
import { counted, formatChange, formatCount, formatQuantity } from "./quantity.js";
import { linkTo, stateOf } from "./state.js";
import { Table } from "./table.js";
import { badge, emptyNote, eventually, functionName, remembered, searchBox, slot, stacked, switcher, tabs } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @import { CaseChange, Comparison, MetricChange, MetricDetail, Side, View } from "./types.js" */

/** @typedef {{item: CaseChange, metric?: MetricChange}} Line */

/** @param {CaseChange} item */
function roundsText({ before, after }) {
  return before && after ? [...new Set([before.rounds, after.rounds])].join("/") : "";
}

/** @param {Line} line */
function causeOf({ item, metric }) {
  if (metric) return metric.culprit ? functionName(metric.culprit, 40) : el("small", { title: metric.doubt }, metric.doubt);
  const text = [item.doubt, item.after?.reason.split("\n")[0]].filter(Boolean).join(": ");
  return el("small", { title: text }, text);
}

/** @param {Comparison} comparison */
function changesTable({ cases, threshold, hasSuites }) {
  const scale = barScale(cases.flatMap(({ metrics }) => metrics.slice(0, 1).map(({ cost }) => cost)), threshold);
  const isFurther = (/** @type {Line} */ { item, metric }) => metric !== item.metrics[0];
  /** @type {(title: string, cell: (metric: MetricChange) => Child, order?: (metric: MetricChange) => number) => Column<Line>} */
  const measured = (title, cell, order) => ({
    title,
    style: "number",
    cell: ({ metric }) => metric && cell(metric),
    order: order && (({ metric }) => (metric ? order(metric) : -Number.MAX_VALUE)),
  });
  /** @type {Column<Line>[]} */
  const columns = [
    {
      title: "Verdict",
      style: "status",
      order: ({ item }) => item.verdict,
      cell: (line) => badge(line.metric && isFurther(line) ? verdictWord(line.metric) : line.item.verdict),
    },
    {
      title: "Case",
      style: "name",
      order: ({ item }) => item.name,
      cell: ({ item, metric }) =>
        metric && isFurther({ item, metric })
          ? [el("small", {}, "↳ "), el("a", { href: linkTo({ case: item.key, tab: metric.name }) }, metricTitle(metric.name))]
          : [hasSuites && el("small", {}, `${item.suite} `), el("a", { href: linkTo({ case: item.key }) }, item.name)],
    },
    measured("Old", ({ cost, unit }) => formatQuantity(cost.before, unit), ({ cost }) => cost.before),
    measured("New", ({ cost, unit }) => formatQuantity(cost.after, unit), ({ cost }) => cost.after),
    measured("Change", ({ cost }) => el("b", {}, formatChange(cost.change)), ({ cost }) => cost.change ?? Number.MAX_VALUE),
    measured("Interval", ({ cost, isExact }) => intervalText(cost, isExact)),
    measured("", ({ cost, isExact }) => intervalBar(cost, isExact, scale, threshold)),
    { title: "Rounds", style: "number", cell: (line) => !isFurther(line) && roundsText(line.item) },
    { title: "Cause", style: "hottest", cell: causeOf },
  ];
  /** @type {Table<Line>} */
  const table = new Table("sort", columns, {
    style: "cases",
    under: ({ item }) => item.metrics.slice(1).filter(hasChanged).map((metric) => table.lineOf({ item, metric })),
  });
  return table;
}

/**
 * @param {Comparison} comparison
 * @returns {View}
 */
function overview(comparison) {
  const { before, after, tally, method, warnings, cases } = comparison;
  const verdicts = [...new Set(cases.map(({ verdict }) => verdict))].map((value) => ({
    value,
    text: `${formatCount(cases.filter(({ verdict }) => verdict === value).length)} ${value}`,
    style: badge(value).className,
  }));
  const kind = switcher("verdict", [{ value: "", text: counted(cases.length, "case"), style: "badge" }, ...verdicts], "totals");
  const search = searchBox("filter", "Filter cases (regex)");
  const table = changesTable(comparison);
  const rowsOf = remembered((/** @type {string} */ verdict, /** @type {string} */ query) => {
    const pattern = patternOf(query);
    return cases
      .filter((item) => (!verdict || item.verdict === verdict) && (pattern.test(item.name) || pattern.test(item.suite)))
      .map((item) => ({ item, metric: item.metrics[0] }));
  });
  return stacked(
    el("header", {}, el("h1", {}, "caseprof compare"), el("code", { class: "command" }, `${before}  →  ${after}`)),
    el("p", { class: "note" }, `${tally}. ${method}`),
    ...paragraphs("warning", warnings),
    el("div", { class: "toolbar" }, kind.element, el("div", { class: "finder" }, search.element)),
    {
      element: table.element,
      update() {
        kind.update();
        search.update();
        table.show(rowsOf(stateOf("verdict"), stateOf("filter")));
      },
    },
  );
}

/**
 * @param {CaseChange} item
 * @param {MetricChange} metric
 * @param {number} threshold
 */
function metricTab(item, metric, threshold) {
  const { cost, unit, part } = metric;
  const interval = intervalText(cost, metric.isExact);
  const facts = el(
    "p",
    { class: "facts outcome" },
    badge(verdictWord(metric)),
    fact(`Per ${item.per}`, `${formatQuantity(cost.before, unit)} → ${formatQuantity(cost.after, unit)}`),
    fact("Change", formatChange(cost.change)),
    interval && fact("Interval", interval),
    metric.doubt && el("span", { class: "fact" }, metric.doubt),
  );
  if (part === undefined) return stacked(facts, emptyNote("No stacks were recorded for this metric."));
  return stacked(facts, eventually(async () => differentialView(metric, /** @type {MetricDetail} */ (await loadPart(part)), threshold)));
}

/**
 * @param {string} label
 * @param {Side | undefined} side
 */
function sideFact(label, side) {
  const text = side ? `${side.status}, ${counted(side.rounds, "round")}` : "no such case";
  return el("span", { class: "fact" }, `${label} `, side?.url ? el("a", { href: side.url }, text) : el("b", {}, text));
}

/**
 * @param {Comparison} comparison
 * @param {number} index
 */
function changeView({ cases, threshold }, index) {
  const item = cases[index];
  const placeOf = (/** @type {CaseChange} */ each) => each && { name: each.name, href: linkTo({ case: each.key }) };
  const pages = item.metrics.map((metric) => ({
    key: metric.name,
    title: [metricTitle(metric.name), el("small", {}, ` ${hasChanged(metric) ? formatChange(metric.cost.change) : metric.verdict}`)],
    href: linkTo({ case: item.key, tab: metric.name }),
    make: () => metricTab(item, metric, threshold),
  }));
  const reasons = [item.before?.reason && `Old: ${item.before.reason}`, item.after?.reason && `New: ${item.after.reason}`];
  return stacked(
    caseHeading([{ name: "Comparison", href: "#" }], [item.name, badge(item.verdict)], placeOf(cases[index - 1]), placeOf(cases[index + 1])),
    el("p", { class: "facts" }, item.suite && fact("Suite", item.suite), sideFact("Old", item.before), sideFact("New", item.after)),
    ...paragraphs("reason", reasons.flatMap((reason) => reason || [])),
    ...paragraphs("warning", item.warnings),
    pages.length > 0 ? tabs(pages) : emptyNote("Costs are compared only for a case that passed in both builds."),
  );
}

/** @param {Comparison} comparison */
export function comparisonView(comparison) {
  return slot(
    () => stateOf("case"),
    (key) => {
      const index = comparison.cases.findIndex((item) => item.key === key);
      if (index >= 0) return changeView(comparison, index);
      return stacked(key && el("p", { class: "problem" }, `This comparison has no case ${key}.`), overview(comparison));
    },
  );
}
