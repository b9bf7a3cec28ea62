// One case or section, with a tab for each profiler.
import { benchmarkFacts, describeRun, fact, marksOf, verdictLines } from "./case_facts.js";
import { caseTable } from "./case_table.js";
import { benchmarkTab, filesTab, outputTab, profileTab, roundsTab } from "./case_tabs.js";
import { el, paragraphs } from "./dom.js";
import { caseHeading } from "./heading.js";
import { loadPart } from "./parts.js";
import { formatBytes, formatQuantity, formatTime } from "./quantity.js";
import { linkTo } from "./state.js";
import { badge, eventually, stacked, tabs } from "./widgets.js";
/** @import { Case, CaseDetail, View } from "./types.js" */

/** @param {Case} item */
export function loadDetail(item) {
  return /** @type {Promise<CaseDetail>} */ (loadPart(item.part));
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
    return count === 0 ? [] : [{ key, title, href: linkTo({ case: item.folder, tab: key }), make }];
  };
  const sectionsTab = () => {
    const table = caseTable(sections);
    return { element: table.element, update: () => table.show(sections) };
  };
  const pages = [
    ...item.profiles.flatMap((summary, index) =>
      page(summary.profiler, () => eventually(() => profileTab(summary, detail.profiles[index])), undefined, Boolean(summary.warnings)),
    ),
    ...(detail.benchmark.length > 0 ? page("benchmark", () => benchmarkTab(detail)) : []),
    ...page("sections", sectionsTab, sections.length),
    ...page("rounds", () => roundsTab(detail), detail.rounds.length),
    ...page("output", () => outputTab(item, detail)),
    ...page("files", () => filesTab(detail)),
  ];
  return stacked(...paragraphs("problem", detail.problems), tabs(pages, item.hottest?.profiler));
}

/**
 * @param {Case} item
 * @param {Case[]} enclosing The outermost first.
 * @param {Case[]} siblings
 */
export function caseView(item, enclosing, siblings) {
  const placeOf = (/** @type {Case} */ each) => each && { name: each.name, href: linkTo({ case: each.folder }) };
  const index = siblings.indexOf(item);
  const heading = caseHeading(
    [{ name: "All cases", href: "#" }, ...enclosing.map(placeOf)],
    [item.name, badge(item.status), ...marksOf(item)],
    placeOf(siblings[index - 1]),
    placeOf(siblings[index + 1]),
  );
  const facts = el(
    "p",
    { class: "facts" },
    item.suite && fact("Suite", item.suite),
    item.madeBy && fact("Run", describeRun(item.madeBy)),
    item.wall > 0 && fact("Wall", formatTime(item.wall)),
    item.cpu > 0 && fact("CPU", formatTime(item.cpu)),
    item.memory > 0 && fact("Peak memory", formatBytes(item.memory)),
    ...(item.benchmark ? [fact("Per iteration", formatQuantity(item.benchmark.real, "nanoseconds")), ...benchmarkFacts(item.benchmark)] : []),
  );
  const content = eventually(async () => caseTabs(item, await loadDetail(item)));
  return stacked(heading, facts, ...verdictLines(item), ...paragraphs("warning", item.warnings), content);
}
