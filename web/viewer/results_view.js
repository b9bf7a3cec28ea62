// A result folder: the list of its cases, the whole suite, or one case.
import { warningsOf } from "./case_facts.js";
import { caseTable, withSections } from "./case_table.js";
import { caseView } from "./case_view.js";
import { el, fill, paragraphs } from "./dom.js";
import { patternOf } from "./names.js";
import { counted, formatBytes, formatCount, formatTime } from "./quantity.js";
import { linkTo, stateOf } from "./state.js";
import { suiteView } from "./suite_view.js";
import { chooser, remembered, searchBox, slot, stacked, switcher, tabs } from "./widgets.js";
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

/**
 * @param {Case[]} cases
 * @returns {View}
 */
function caseList(cases) {
  const kinds = KINDS.flatMap(({ value, text, applies }) => {
    const count = cases.filter(applies).length;
    return count > 0 ? [{ value, text: `${formatCount(count)} ${text}`, style: `badge ${value}` }] : [];
  });
  const kind = switcher("status", [{ value: "", text: counted(cases.length, "case"), style: "badge" }, ...kinds], "totals");
  const time = limitChooser("wall", "Wall time", [1e7, 1e8, 1e9, 1e10, 6e10], formatTime);
  const memory = limitChooser("memory", "Memory", [2 ** 24, 2 ** 26, 2 ** 28, 2 ** 30], formatBytes);
  const search = searchBox("filter", "Filter cases (regex)");
  const shown = el("output", { class: "matched" });
  const table = caseTable(cases);
  /** @type {(status: string, wall: number, bytes: number, query: string) => Case[]} */
  const rowsOf = remembered((status, wall, bytes, query) => {
    const applies = KINDS.find(({ value }) => value === status)?.applies ?? (() => true);
    const pattern = patternOf(query);
    const isNamed = (/** @type {Case} */ item) =>
      pattern.test(item.suite) || withSections([item]).some(({ name, hottest }) => pattern.test(name) || (hottest && pattern.test(hottest.name)));
    return cases.filter((item) => applies(item) && item.wall >= wall && item.memory >= bytes && isNamed(item));
  });
  const finder = el("div", { class: "finder" }, shown, time.element, memory.element, search.element);
  return {
    element: el("div", {}, el("div", { class: "toolbar" }, kind.element, finder), table.element),
    update() {
      for (const control of [kind, time, memory, search]) control.update();
      const rows = rowsOf(stateOf("status"), Number(time.value()), Number(memory.value()), stateOf("filter"));
      fill(shown, [rows.length < cases.length && `${formatCount(rows.length)} shown`]);
      table.show(rows);
    },
  };
}

/** @param {Results} results */
function indexView({ command, context, problems, others, cases }) {
  const profilers = new Set(cases.flatMap(({ profiles }) => profiles.filter((each) => each.hasStacks).map((each) => each.profiler)));
  const suitePages = Array.from(profilers, (profiler) => ({
    key: profiler,
    title: [`Whole suite: ${profiler}`],
    href: linkTo({ tab: profiler }),
    make: () => suiteView(cases, profiler),
  }));
  return stacked(
    el("header", {}, el("h1", {}, "caseprof"), command && el("code", { class: "command" }, command)),
    context && el("p", { class: "note" }, `${context} · `, el("a", { href: "run.json" }, "run.json")),
    others.length > 0 && el("p", { class: "facts" }, "Also in this folder:", ...others.map(({ name, url }) => el("a", { href: url }, name))),
    ...paragraphs("problem", problems),
    tabs([{ key: "cases", title: ["Cases"], href: "#", make: () => caseList(cases) }, ...suitePages]),
  );
}

/** @param {Results} results */
export function resultsView(results) {
  for (const summary of withSections(results.cases).flatMap(({ profiles }) => profiles)) {
    summary.warnings = summary.sharedWarnings?.map((number) => results.texts[number]);
  }
  if (results.runs.length > 1) {
    for (const item of results.cases) item.madeBy = results.runs[item.run ?? -1];
  }
  return slot(
    () => stateOf("case"),
    (folder) => {
      /** @type {Case[]} */
      const enclosing = [];
      for (let siblings = results.cases; ; ) {
        const item = siblings.find((each) => `${folder}/`.startsWith(`${each.folder}/`));
        if (!item) break;
        if (item.folder === folder) return caseView(item, enclosing, siblings);
        enclosing.push(item);
        siblings = item.sections ?? [];
      }
      return stacked(folder && el("p", { class: "problem" }, `This report has no case in ${folder}.`), indexView(results));
    },
  );
}
