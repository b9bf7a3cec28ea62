// Cost by source line: the hottest lines of a profile, or those of one function among their neighbours.
import { formatQuantity } from "../common/quantity.js";
import { el, fill, lines } from "./dom.js";
import { makeOneStop } from "./focus.js";
import { functionButton } from "./graph_view.js";
import { isOwn } from "./profile.js";
import { go, stateOf } from "./state.js";
import { emptyNote, functionName, remembered, shareBar } from "./widgets.js";
/** @import { CallTree } from "./call_tree.js" */
/** @import { Fn, Frame, Stacks } from "./profile.js" */
/** @import { Panel } from "./profile_view.js" */
/** @import { SourceFile } from "./types.js" */

/** @typedef {{fn: Fn, file: string, line: number, self: number, total: number, lastStack: number}} LineCost */

const HOTTEST_LINES = 15;
const MOST_LINES = 60;
const CONTEXT_LINES = 2;

/**
 * A wait, the kernel and a library without lines cost the line that called them.
 * @param {Stacks} stacks
 * @param {Float64Array} weights
 */
function lineCosts({ callers, frames }, weights) {
  /** @type {Map<string, LineCost>} */
  const byPlace = new Map();
  /** @type {Map<Frame, LineCost>} */
  const byFrame = new Map();
  const costs = frames.map((frame) => {
    const { fn, file, line } = frame;
    if (line <= 0 || !file || fn.role === "caseprof") return undefined;
    let cost = byFrame.get(frame);
    if (cost) return cost;
    const place = `${line} ${file}\0${fn.name}`;
    cost = byPlace.get(place) ?? { fn, file, line, self: 0, total: 0, lastStack: 0 };
    byPlace.set(place, cost);
    byFrame.set(frame, cost);
    return cost;
  });
  if (byPlace.size === 0) return [];
  weights.forEach((weight, leaf) => {
    let isInnermost = true;
    for (let stack = leaf; weight > 0 && stack !== 0; stack = callers[stack]) {
      const { fn } = frames[stack];
      const cost = costs[stack];
      if (cost && cost.lastStack !== leaf) {
        cost.lastStack = leaf;
        cost.total += weight;
        if (isInnermost) cost.self += weight;
      }
      if (cost || isOwn(fn) || fn.role === "caseprof") isInnermost = false;
    }
  });
  return [...byPlace.values()].filter(({ total }) => total > 0).sort((a, b) => b.self - a.self || b.total - a.total);
}

/** @param {SourceFile | undefined} file */
function stalenessWarning(file) {
  const text = `${file?.path} is newer than the program, so its lines may have moved.`;
  return file?.newer_than_program && el("p", { class: "warning" }, text);
}

/** @param {string[]} titles */
function head(...titles) {
  return el("thead", {}, el("tr", {}, ...titles.map((title) => el("th", {}, title))));
}

/**
 * @param {LineCost[]} costs
 * @param {Map<string, SourceFile>} sources
 * @param {number} whole
 */
function hottestLines(costs, sources, whole) {
  const hottest = costs.filter(({ self }) => self > 0).slice(0, HOTTEST_LINES);
  if (hottest.length === 0) return [emptyNote("No source lines are known. Build with -g to get them.")];
  const rows = hottest.map(({ fn, file, line, self }) => {
    const text = sources.get(file)?.lines[line]?.trim();
    const place = el("span", { title: `${file}:${line}` }, `${file.split("/").pop()}:${line}`);
    const code = text && el("code", { class: "line", title: text }, lines(text));
    return el(
      "tr",
      {},
      el("td", { class: "number" }, shareBar(self, whole)),
      el("td", { class: "wide" }, el("span", { class: "place" }, functionButton(fn.name, place), " ", functionName(fn.name, 44)), code),
    );
  });
  return [
    ...[...new Set(hottest.map(({ file }) => sources.get(file)))].map(stalenessWarning),
    makeOneStop(el("table", { class: "compact hot-lines" }, head("Self", "Line"), el("tbody", {}, ...rows))),
  ];
}

/**
 * @param {LineCost[]} costs Of one function in one file.
 * @param {SourceFile | undefined} source
 * @param {number} whole
 * @param {string} unit
 */
function listing(costs, source, whole, unit) {
  const byLine = new Map(costs.map((cost) => [cost.line, cost]));
  const shown = new Set(byLine.keys());
  for (const { line } of costs) {
    for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) {
      if (source?.lines[line] !== undefined && source.lines[near] !== undefined) shown.add(near);
    }
  }
  const rows = [...shown].sort((a, b) => a - b).map((line) => {
    const cost = byLine.get(line);
    const text = source?.lines[line];
    return el(
      "tr",
      { class: `${cost ? "hot" : ""} ${shown.has(line - 1) ? "" : "gap"}` },
      el("td", { class: "number" }, cost && cost.self > 0 && formatQuantity(cost.self, unit)),
      el("td", { class: "number", title: cost && formatQuantity(cost.total, unit) }, cost && shareBar(cost.total, whole)),
      el("td", { class: "number place" }, String(line)),
      el("td", { class: "wide" }, text === undefined ? el("small", {}, "not recorded") : el("code", { title: text.trim() }, lines(text))),
    );
  });
  return [
    el("p", { class: "note" }, costs[0].file),
    stalenessWarning(source),
    el("table", { class: "compact listing" }, head("Self", "Total", "Line", "Source"), el("tbody", {}, ...rows)),
  ];
}

/**
 * @param {SourceFile[]} files
 * @returns {Panel}
 */
export function sourcePanel(files) {
  const element = el("section", { class: "source", "data-key": "h" });
  const sources = new Map(files.map((file) => [file.path, file]));
  const costsOf = remembered(lineCosts);
  const back = el("button", { class: "plain step" }, "Hot lines");
  back.onclick = () => go({ fn: "", view: stateOf("view") === "callers" ? "" : stateOf("view") });
  /** @type {(tree: CallTree, weights: Float64Array, unit: string, selected?: Fn, matches?: Set<Fn>) => void} */
  const draw = remembered((tree, weights, unit, selected, matches) => {
    const costs = costsOf(tree.stacks, weights);
    const whole = tree.root.total.size;
    if (!selected) {
      const found = costs.filter(({ fn }) => matches?.has(fn));
      const isNarrowed = found.some(({ self }) => self > 0);
      const title = el("h3", {}, isNarrowed ? "Hot lines of the matches" : "Hot lines");
      return fill(element, [title, ...hottestLines(isNarrowed ? found : costs, sources, whole)]);
    }
    const own = costs.filter(({ fn }) => fn === selected).sort((a, b) => b.total - a.total).slice(0, MOST_LINES);
    const listings = [...new Set(own.map(({ file }) => file))].flatMap((path) =>
      listing(own.filter(({ file }) => file === path), sources.get(path), whole, unit),
    );
    fill(element, [
      el("h3", { class: "titled" }, el("span", {}, "Lines of ", functionName(selected.name, 44)), back),
      ...(own.length > 0 ? listings : [emptyNote("No source lines are known for this function.")]),
    ]);
  });
  return { element, show: ({ tree, weights, unit, selected, matches }) => draw(tree, weights, unit, selected, matches) };
}
