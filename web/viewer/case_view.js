// One case or section, with a tab for each profiler.
import { formatBytes, formatQuantity, formatTime } from "../common/quantity.js";
import { benchmarkFacts, describeRun, fact, marksOf, timeOf, verdictLines } from "./case_facts.js";
import { caseTable, lookUpWarnings } from "./case_table.js";
import { benchmarkTab, filesTab, outputTab, profileTab } from "./case_tabs.js";
import { el, paragraphs } from "./dom.js";
import { caseHeading } from "./heading.js";
import { loadPart } from "./parts.js";
import { linkToTab } from "./state.js";
import { badge, eventually, stacked, tabs } from "./widgets.js";
/** @import { Place } from "./heading.js" */
/** @import { Case, CaseDetail, RoundList, View } from "./types.js" */

/**
 * @param {Case} item
 * @returns {Promise<CaseDetail>}
 */
export function loadDetail(item) {
  return loadPart(item.part);
}

/**
 * @param {Case} item
 * @returns {Promise<RoundList>}
 */
export async function loadRounds({ rounds }) {
  /** @type {RoundList} */
  const list = rounds ? await loadPart(rounds.part) : { cases: [], texts: [] };
  lookUpWarnings(list);
  return list;
}

/** @param {Case[]} cases */
function listTab(cases) {
  const table = caseTable("rank", cases);
  return { element: table.element, update: () => void table.show(cases) };
}

/**
 * @param {Case} item
 * @param {CaseDetail} detail
 */
function caseTabs(item, detail) {
  const { sections = [] } = item;
  /** @type {(key: string, make: () => View, count?: number, warns?: boolean) => Parameters<typeof tabs>[0]} */
  const page = (key, make, count, warns) => {
    const title = [key, count !== undefined && el("small", {}, ` ${count}`), warns && el("span", { class: "damage", title: "Has warnings" }, " !")];
    return count === 0 ? [] : [{ key, title, make }];
  };
  const profileOf = (/** @type {number} */ index) => profileTab(item.profiles[index], detail.profiles[index], detail.storedFunctions);
  const pages = [
    ...item.profiles.flatMap((summary, index) =>
      page(summary.profiler, () => eventually(() => profileOf(index)), undefined, Boolean(summary.warnings)),
    ),
    ...(detail.benchmark.length > 0 ? page("benchmark", () => benchmarkTab(detail)) : []),
    ...page("sections", () => listTab(sections), sections.length),
    ...page("rounds", () => eventually(async () => listTab((await loadRounds(item)).cases)), item.rounds?.count ?? 0),
    ...page("output", () => outputTab(item, detail)),
    ...page("files", () => filesTab(detail)),
  ];
  return stacked(...paragraphs("problem", detail.problems), tabs(pages, linkToTab, item.hottest?.profiler));
}

/**
 * @param {Case} item
 * @param {Place[]} enclosing The outermost first.
 * @param {Case[]} siblings
 */
export function caseView(item, enclosing, siblings) {
  const placeOf = (/** @type {Case} */ each) => each && { name: each.name, key: each.folder };
  const index = siblings.indexOf(item);
  const heading = caseHeading(
    [{ name: "All cases", key: "" }, ...enclosing],
    [item.name, badge(item.status), ...marksOf(item)],
    placeOf(siblings[index - 1]),
    placeOf(siblings[index + 1]),
  );
  const perRun = item.runs > 1 ? " per run" : "";
  const facts = el(
    "p",
    { class: "facts" },
    item.suite && fact("Suite", item.suite),
    item.madeBy && fact("Run", describeRun(item.madeBy)),
    item.wall > 0 && fact(`Wall${perRun}`, formatTime(timeOf(item, "wall"))),
    item.cpu > 0 && fact(`CPU${perRun}`, formatTime(timeOf(item, "cpu"))),
    item.memory > 0 && fact("Peak memory", formatBytes(item.memory)),
    ...(item.benchmark ? [fact("Per iteration", formatQuantity(item.benchmark.real, "nanoseconds")), ...benchmarkFacts(item.benchmark)] : []),
  );
  const content = eventually(async () => caseTabs(item, await loadDetail(item)));
  return stacked(heading, facts, ...verdictLines(item), ...paragraphs("warning", item.warnings), ...paragraphs("note", item.hints), content);
}
