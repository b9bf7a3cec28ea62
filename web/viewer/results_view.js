// A result folder: the list of its cases, the whole suite, or one case.
import { counted, formatBytes, formatCount, formatTime } from "../common/quantity.js";
import { search } from "../common/search.js";
import { timeOf, warningsOf } from "./case_facts.js";
import { caseTable, lookUpWarnings, withSections } from "./case_table.js";
import { caseView, loadRounds } from "./case_view.js";
import { el, fill, paragraphs } from "./dom.js";
import { spelled, spelledOnly } from "./names.js";
import { overviewBlock } from "./overview.js";
import { LIST_KEYS, linkKeeping, stateOf } from "./state.js";
import { suiteView } from "./suite_view.js";
import { chooser, eventually, remembered, resetButton, searchBox, slot, stacked, switcher, tabs } from "./widgets.js";
/** @import { Place } from "./heading.js" */
/** @import { Case, Results, View } from "./types.js" */

const STATUSES = ["passed", "failed", "crashed", "timeout", "skipped", "interrupted"];

/** @type {{value: string, text: string, applies: (item: Case) => boolean}[]} */
const KINDS = [
  ...STATUSES.map((value) => ({ value, text: value, applies: (/** @type {Case} */ { status }) => status === value })),
  { value: "warned", text: "with warnings", applies: (item) => warningsOf(item).length > 0 },
  { value: "earlier", text: "from before this run", applies: ({ earlier }) => earlier !== undefined },
];

/**
 * @param {string} key
 * @param {string} label
 * @param {number[]} limits
 * @param {(limit: number) => string} format
 */
function limitChooser(key, label, limits, format) {
  /** @type {[string, string][]} */
  const options = limits.map((limit) => [String(limit), `${label} ≥ ${format(limit).replace(/\.0+ /, " ")}`]);
  return chooser(key, label, [["0", `${label}: any`], ...options]);
}

/** @param {Case} item */
function searchedNames(item) {
  const ownNames = (/** @type {Case} */ { name, hottest }) => [spelledOnly(name), ...(hottest ? [spelled(hottest.name)] : [])];
  return [spelledOnly(item.suite), ...withSections([item]).flatMap(ownNames)];
}

/**
 * @param {Case[]} cases
 * @returns {View & {listed: () => Case[]}}
 */
function caseList(cases) {
  const kinds = KINDS.flatMap(({ value, text, applies }) => {
    const count = cases.filter(applies).length;
    return count > 0 ? [{ value, text: `${formatCount(count)} ${text}`, style: `badge ${value}` }] : [];
  });
  const kind = switcher("status", [{ value: "", text: counted(cases.length, "case"), style: "badge" }, ...kinds], "totals");
  const time = limitChooser("wall", "Wall time", [1e7, 1e8, 1e9, 1e10, 6e10], formatTime);
  const memory = limitChooser("memory", "Memory", [2 ** 24, 2 ** 26, 2 ** 28, 2 ** 30], formatBytes);
  const filter = searchBox("filter", "Filter cases");
  const reset = resetButton(["status", "wall", "memory", "filter"]);
  const shown = el("output", { class: "matched" });
  const table = caseTable("sort", cases);
  /** @type {(status: string, wall: number, bytes: number, query: string) => Case[]} */
  const rowsOf = remembered((status, wall, bytes, query) => {
    const applies = KINDS.find(({ value }) => value === status)?.applies ?? (() => true);
    return search(query, cases, searchedNames).filter((item) => applies(item) && timeOf(item, "wall") >= wall && item.memory >= bytes);
  });
  const chosenRows = () => rowsOf(stateOf("status"), Number(time.value()), Number(memory.value()), stateOf("filter"));
  const finder = el("div", { class: "finder" }, shown, time.element, memory.element, reset.element, filter.element);
  return {
    element: el("div", {}, el("div", { class: "toolbar" }, kind.element, finder), table.element),
    listed: () => table.inOrder(chosenRows()),
    update() {
      for (const control of [kind, time, memory, reset, filter]) control.update();
      const rows = chosenRows();
      fill(shown, [rows.length < cases.length && `${formatCount(rows.length)} shown`]);
      table.show(rows);
    },
  };
}

/**
 * @param {Results} results
 * @param {View} list
 */
function indexView({ command, context, problems, hints, others, overview, cases }, list) {
  const profilers = new Set(cases.flatMap(({ profiles }) => profiles.filter((each) => each.hasStacks).map((each) => each.profiler)));
  const suitePages = Array.from(profilers, (profiler) => ({
    key: profiler,
    title: [`Whole suite: ${profiler}`],
    make: () => suiteView(cases, profiler),
  }));
  return stacked(
    el("header", {}, el("h1", {}, "caseprof"), command && el("code", { class: "command" }, command)),
    context && el("p", { class: "note" }, `${context} · `, el("a", { href: "run.json" }, "run.json")),
    others.length > 0 && el("p", { class: "facts" }, "Also in this folder:", ...others.map(({ name, url }) => el("a", { href: url }, name))),
    ...paragraphs("problem", problems),
    overview !== null && overviewBlock(overview),
    ...paragraphs("note", hints),
    tabs([{ key: "cases", title: ["Cases"], make: () => list }, ...suitePages], (tab) => linkKeeping(LIST_KEYS, { tab: tab === "cases" ? "" : tab })),
  );
}

/** @param {string} folder */
const missing = (folder) => el("p", { class: "problem" }, `This report has no case in ${folder}.`);

/**
 * The view of a case among these, or of a section or round within one.
 * @param {string} folder
 * @param {Case[]} siblings
 * @param {Place[]} enclosing
 * @returns {View | undefined}
 */
function viewWithin(folder, siblings, enclosing) {
  const item = siblings.find((each) => `${folder}/`.startsWith(`${each.folder}/`));
  if (!item) return undefined;
  if (item.folder === folder) return caseView(item, enclosing, siblings);
  const through = (/** @type {string} */ tab) => [...enclosing, { name: item.name, key: item.folder, tab }];
  if (!folder.startsWith(`${item.folder}/rounds/`)) return viewWithin(folder, item.sections ?? [], through("sections"));
  return eventually(async () => viewWithin(folder, (await loadRounds(item)).cases, through("rounds")) ?? stacked(missing(folder)));
}

/** @param {Results} results */
export function resultsView(results) {
  lookUpWarnings(results);
  if (results.runs.length > 1) {
    for (const item of results.cases) item.madeBy = results.runs[item.run ?? -1];
  }
  // It outlives a visit to a case, with the rows that it has shown.
  const list = caseList(results.cases);
  return slot(
    () => stateOf("case"),
    (folder) =>
      (folder && (viewWithin(folder, list.listed(), []) ?? viewWithin(folder, results.cases, []))) ||
      stacked(folder && missing(folder), indexView(results, list)),
  );
}
