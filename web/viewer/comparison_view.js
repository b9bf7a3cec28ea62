// A comparison: the table of its cases, or one case with a tab for each metric.
import { counted, formatChange, formatCount } from "../common/quantity.js";
import { search } from "../common/search.js";
import { fact } from "./case_facts.js";
import { barScale, costFormat, hasChanged, intervalBar, intervalText, verdictWord } from "./change_cells.js";
import { differentialView } from "./differential_view.js";
import { el, paragraphs } from "./dom.js";
import { caseHeading } from "./heading.js";
import { spelled, spelledOnly } from "./names.js";
import { loadPart } from "./parts.js";
import { linkToCase, linkToTab, stateOf } from "./state.js";
import { Table } from "./table.js";
import { badge, emptyNote, eventually, functionName, remembered, resetButton, searchBox, slot, stacked, switcher, tabs } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @import { CaseChange, Comparison, MetricChange, Side, View } from "./types.js" */

/** @typedef {{item: CaseChange, metric?: MetricChange}} Line */

/** @param {CaseChange} item */
function roundsText({ before, after }) {
  return before && after ? [...new Set([before.rounds, after.rounds])].join("/") : "";
}

/**
 * Nothing for a metric that did not change.
 * @param {MetricChange} metric
 * @returns {Child[]}
 */
function causeText(metric) {
  const named = metric.cause ?? metric.likeliest;
  if (!named) return hasChanged(metric) ? [el("small", {}, "no clear cause")] : [];
  const { name, file, line } = named;
  const place = line ? `${file}:${line}` : file;
  return [!metric.cause && el("small", {}, "likeliest: "), functionName(name, 40), place && el("small", { title: place }, ` ${place.split("/").pop()}`)];
}

/** @param {Line} line */
function causeOf({ item, metric }) {
  if (metric) return causeText(metric).length > 0 ? causeText(metric) : metric.doubt && el("small", { title: metric.doubt }, metric.doubt);
  const text = [item.doubt, item.after?.reason.split("\n")[0]].filter(Boolean).join(": ");
  return el("small", { title: text }, text);
}

/** @param {Comparison} comparison */
function changesTable({ cases, threshold, hasSuites }) {
  const scale = barScale(cases.flatMap(({ metrics }) => metrics.slice(0, 1).map(({ cost }) => cost)), threshold);
  const isFurther = (/** @type {Line} */ { item, metric }) => metric !== item.metrics[0];
  /** @type {(title: string, cell: (metric: MetricChange, item: CaseChange) => Child, order?: (metric: MetricChange) => number) => Column<Line>} */
  const measured = (title, cell, order) => ({
    title,
    style: "number",
    cell: ({ item, metric }) => metric && cell(metric, item),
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
          ? [el("small", {}, "↳ "), el("a", { href: linkToCase(item.key, metric.name) }, metric.title)]
          : [hasSuites && el("small", {}, `${item.suite} `), el("a", { href: linkToCase(item.key), "data-case": item.key }, item.name)],
    },
    measured("Old", (metric, item) => costFormat(item, metric).amount(metric.cost.before), ({ cost }) => cost.before),
    measured("New", (metric, item) => costFormat(item, metric).amount(metric.cost.after), ({ cost }) => cost.after),
    measured("Change", ({ cost }) => el("b", {}, formatChange(cost.change)), ({ cost }) => cost.change ?? Number.MAX_VALUE),
    measured("Interval", ({ cost, isExact }) => intervalText(cost, isExact)),
    measured("", ({ cost, isExact }) => intervalBar(cost, isExact, scale, threshold)),
    { title: "Rounds", style: "number", cell: (line) => !isFurther(line) && roundsText(line.item) },
    { title: "Decided by", style: "basis", cell: (line) => !isFurther(line) && el("small", {}, line.item.basis) },
    { title: "Cause", style: "hottest", cell: causeOf },
  ];
  /** @type {Table<Line>} */
  const table = new Table("sort", columns, {
    style: "cases",
    under: ({ item }) => item.metrics.slice(1).filter((metric) => !metric.isWitness && (hasChanged(metric) || metric.isSuspect)).map((metric) => table.lineOf({ item, metric })),
  });
  return table;
}

/**
 * @param {Comparison} comparison
 * @returns {View & {listed: () => CaseChange[]}}
 */
function changeList(comparison) {
  const { before, after, tally, method, warnings, cases } = comparison;
  const verdicts = [...new Set(cases.map(({ verdict }) => verdict))].map((value) => ({
    value,
    text: `${formatCount(cases.filter(({ verdict }) => verdict === value).length)} ${value}`,
    style: badge(value).className,
  }));
  const kind = switcher("verdict", [{ value: "", text: counted(cases.length, "case"), style: "badge" }, ...verdicts], "totals");
  const filter = searchBox("filter", "Filter cases");
  const reset = resetButton(["verdict", "filter"]);
  const table = changesTable(comparison);
  /** @param {CaseChange} item */
  const namesOf = ({ name, suite, metrics }) => [
    spelledOnly(name),
    spelledOnly(suite),
    ...metrics.flatMap(({ cause }) => (cause ? [spelled(cause.name)] : [])),
  ];
  const rowsOf = remembered((/** @type {string} */ verdict, /** @type {string} */ query) =>
    search(query, cases, namesOf)
      .filter((item) => !verdict || item.verdict === verdict)
      .map((item) => ({ item, metric: item.metrics[0] })),
  );
  const chosenRows = () => rowsOf(stateOf("verdict"), stateOf("filter"));
  const view = stacked(
    el("header", {}, el("h1", {}, "caseprof compare"), el("code", { class: "command" }, `${before}  →  ${after}`)),
    el("p", { class: "note" }, `${tally}. ${method}`),
    ...paragraphs("warning", warnings),
    el("div", { class: "toolbar" }, kind.element, el("div", { class: "finder" }, reset.element, filter.element)),
    {
      element: table.element,
      update() {
        for (const control of [kind, reset, filter]) control.update();
        table.show(chosenRows());
      },
    },
  );
  return { ...view, listed: () => table.inOrder(chosenRows()).map(({ item }) => item) };
}

/**
 * @param {CaseChange} item
 * @param {MetricChange} metric
 * @param {number} threshold
 */
function metricTab(item, metric, threshold) {
  const { cost, part } = metric;
  const format = costFormat(item, metric);
  const cause = causeText(metric);
  const interval = intervalText(cost, metric.isExact);
  const facts = el(
    "p",
    { class: "facts outcome" },
    badge(verdictWord(metric)),
    fact(`Per ${item.per}`, `${format.amount(cost.before)} → ${format.amount(cost.after)}`),
    fact("Change", formatChange(cost.change)),
    interval && fact("Interval", interval),
    cause.length > 0 && el("span", { class: "fact cause" }, metric.cause && "Cause ", ...cause, metric.cause && el("b", {}, ` ${formatChange(metric.cause.change)}`)),
    metric.doubt && el("span", { class: "fact" }, metric.doubt),
  );
  if (part !== undefined && (cost.before > 0 || cost.after > 0)) {
    return stacked(facts, eventually(async () => differentialView(metric, await loadPart(part), format, threshold)));
  }
  return stacked(facts, emptyNote(cost.before === cost.after ? "This metric did not change." : "Only this metric's total was measured, without stacks."));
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
 * @param {CaseChange} item
 * @param {CaseChange[]} cases
 * @param {number} threshold
 */
function changeView(item, cases, threshold) {
  const index = cases.indexOf(item);
  const placeOf = (/** @type {CaseChange} */ each) => each && { name: each.name, key: each.key };
  const pages = item.metrics.map((metric) => ({
    key: metric.name,
    title: [metric.title, el("small", {}, ` ${hasChanged(metric) ? formatChange(metric.cost.change) : verdictWord(metric)}`)],
    make: () => metricTab(item, metric, threshold),
  }));
  const reasons = [item.before?.reason && `Old: ${item.before.reason}`, item.after?.reason && `New: ${item.after.reason}`];
  return stacked(
    caseHeading([{ name: "Comparison", key: "" }], [item.name, badge(item.verdict)], placeOf(cases[index - 1]), placeOf(cases[index + 1])),
    el("p", { class: "facts" }, item.suite && fact("Suite", item.suite), sideFact("Old", item.before), sideFact("New", item.after), item.basis && fact("Decided by", item.basis)),
    ...paragraphs("reason", reasons.flatMap((reason) => reason || [])),
    ...paragraphs("warning", item.warnings),
    pages.length > 0 ? tabs(pages, linkToTab) : emptyNote("Costs are compared only for a case that passed in both builds."),
  );
}

/** @param {Comparison} comparison */
export function comparisonView(comparison) {
  const list = changeList(comparison);
  return slot(
    () => stateOf("case"),
    (key) => {
      const item = comparison.cases.find((each) => each.key === key);
      if (!item) return stacked(key && el("p", { class: "problem" }, `This comparison has no case ${key}.`), list);
      const listed = list.listed();
      return changeView(item, listed.includes(item) ? listed : comparison.cases, comparison.threshold);
    },
  );
}
