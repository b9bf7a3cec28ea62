// The table of cases, each with its sections and whatever needs saying about it.
import { formatBytes, formatCount, formatQuantity, formatTime } from "../common/quantity.js";
import { benchmarkFacts, damageOf, describeRun, isFailure, marksOf, timeOf, verdictLines, warningsOf } from "./case_facts.js";
import { el, lines } from "./dom.js";
import { linkToCase } from "./state.js";
import { Table } from "./table.js";
import { badge, functionName, shareBar } from "./widgets.js";
/** @import { Column } from "./table.js" */
/** @import { Case } from "./types.js" */

/**
 * @param {Case[]} cases
 * @returns {Case[]}
 */
export function withSections(cases) {
  return cases.flatMap((item) => [item, ...withSections(item.sections ?? [])]);
}

/** @param {{cases: Case[], texts: string[]}} list */
export function lookUpWarnings({ cases, texts }) {
  for (const summary of withSections(cases).flatMap(({ profiles }) => profiles)) {
    summary.warnings = summary.sharedWarnings?.map((number) => texts[number]);
  }
}

/**
 * @param {string} title
 * @param {(item: Case) => number} of
 * @param {(value: number) => string} format
 * @returns {Column<Case>}
 */
function measureColumn(title, of, format) {
  return { title, style: "number", order: of, cell: (item) => of(item) > 0 && format(of(item)) };
}

/** @param {Case} item */
function samplesCell({ profiles }) {
  const sampled = profiles.flatMap(({ profiler, sampling }) => (sampling ? [{ profiler, sampling }] : []));
  const label = (/** @type {string} */ profiler) => sampled.length > 1 && el("small", {}, ` ${profiler} `);
  return [
    ...sampled.flatMap(({ profiler, sampling }) => [label(profiler), formatCount(sampling.samples)]),
    ...sampled.flatMap(({ profiler, sampling }) =>
      damageOf(sampling).map((text) => el("div", { class: "damage" }, label(profiler), text)),
    ),
  ];
}

/**
 * The first sentence, which opens to the rest: the same advice may stand under a thousand cases.
 * @param {string} text
 */
function briefWarning(text) {
  const [first] = text.split(/(?<=\.)\s|\n/, 1);
  if (first === text) return el("span", { class: "damage" }, text);
  return el("details", { class: "damage" }, el("summary", {}, first), lines(text.slice(first.length + 1)));
}

/** @param {Case} item */
function detailsOf(item) {
  const headlines = item.profiles.flatMap(({ profiler, headline }) => (headline ? [`${profiler}: ${headline}`] : []));
  const remarks = [
    ...(item.benchmark ? benchmarkFacts(item.benchmark) : []),
    ...headlines.map((text) => el("span", {}, text)),
    ...warningsOf(item).map(briefWarning),
  ];
  return [...verdictLines(item), ...(remarks.length > 0 ? [el("p", { class: "facts" }, ...remarks)] : [])];
}

/** @type {Column<Case>} */
const RUN_COLUMN = {
  title: "Run",
  style: "run",
  order: ({ madeBy }) => madeBy?.started ?? "",
  cell: ({ madeBy }) => madeBy && el("code", { title: describeRun(madeBy) }, madeBy.command || "earlier"),
};

/**
 * @param {string} key Of its order in the URL.
 * @param {Case[]} cases All that it may come to show.
 */
export function caseTable(key, cases) {
  const hasSuites = cases.some(({ suite }) => suite !== cases[0].suite);
  const depthOf = (/** @type {Case} */ { folder }) => (folder.split("/").length - cases[0].folder.split("/").length) / 2;
  const hasBenchmarks = cases.some(({ benchmark }) => benchmark);
  const perIteration = (/** @type {number} */ value) => formatQuantity(value, "nanoseconds");
  /** @type {Column<Case>[]} */
  const columns = [
    {
      title: "Status",
      style: "status",
      order: (item) => `${isFailure(item) ? 0 : item.status === "passed" ? 2 : 1} ${item.status}`,
      cell: (item) => (depthOf(item) === 0 || item.status !== "passed") && badge(item.status),
    },
    {
      title: "Case",
      style: "name",
      order: ({ name }) => name,
      cell: (item) => [
        depthOf(item) > 0 ? el("small", { style: `margin-left:${depthOf(item)}em` }, "↳ ") : hasSuites && el("small", {}, `${item.suite} `),
        el("a", { href: linkToCase(item.folder), "data-case": item.folder }, item.name),
        ...marksOf(item),
      ],
    },
    ...(hasBenchmarks ? [measureColumn("Per iteration", ({ benchmark }) => benchmark?.real ?? 0, perIteration)] : []),
    { ...measureColumn("Wall", (item) => timeOf(item, "wall"), formatTime), hint: "Of one run" },
    { ...measureColumn("CPU", (item) => timeOf(item, "cpu"), formatTime), hint: "Of one run" },
    measureColumn("Peak memory", ({ memory }) => memory, formatBytes),
    {
      title: "Hottest function",
      style: "hottest",
      order: ({ hottest }) => hottest?.name ?? "",
      cell: ({ hottest }) => hottest && [shareBar(hottest.share, 1), functionName(hottest.name, 44)],
    },
    { title: "Samples", style: "number", order: ({ profiles }) => profiles[0]?.sampling?.samples ?? 0, cell: samplesCell },
    ...(cases.some(({ madeBy }) => madeBy) ? [RUN_COLUMN] : []),
  ];
  /** @param {Case} item */
  const detailLines = (item) => {
    const details = detailsOf(item);
    const cell = el("td", { colspan: String(columns.length - 1) }, ...details);
    return details.length > 0 ? [el("tr", { class: "details" }, el("td"), cell)] : [];
  };
  /** @type {Table<Case>} */
  const table = new Table(key, columns, {
    style: "cases",
    empty: cases.length > 0 ? "No case matches." : "There are no cases.",
    under: (item) => [
      ...detailLines(item),
      ...withSections(item.sections ?? []).flatMap((section) => [table.lineOf(section), ...detailLines(section)]),
    ],
  });
  return table;
}
