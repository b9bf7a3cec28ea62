// Where a suite's time goes: its slowest cases and its largest costs.
import { counted, formatTime } from "../common/quantity.js";
import { fact } from "./case_facts.js";
import { el, paragraphs } from "./dom.js";
import { makeOneStop } from "./focus.js";
import { linkToCase } from "./state.js";
import { functionName, shareBar } from "./widgets.js";
/** @import { Child } from "./dom.js" */
/** @import { Overview, View } from "./types.js" */

/**
 * @param {Overview} overview
 * @returns {View}
 */
export function overviewBlock({ wall, cpu, slowest, costs, advice }) {
  /** @type {(time: number, name: Child, note?: string) => HTMLElement} */
  const row = (time, name, note) =>
    el(
      "tr",
      {},
      el("td", { class: "number" }, formatTime(time), shareBar(time, Math.max(time, wall))),
      el("td", { class: "wide" }, name),
      note && el("td", { class: "number" }, el("small", {}, note)),
    );
  /** @type {(title: string, rows: HTMLElement[]) => Child} */
  const ranking = (title, rows) =>
    rows.length > 0 && el("section", {}, el("h3", {}, title), makeOneStop(el("table", { class: "compact" }, el("tbody", {}, ...rows))));
  const links = slowest.map(({ name }) => el("a", { title: name }, name));
  const costRows = costs.map(({ name, time, isWaiting, cases }) =>
    row(time, functionName(name, 44), `${isWaiting ? "waiting" : "computing"}, ${counted(cases, "case")}`),
  );
  const update = () => slowest.forEach(({ folder }, index) => (links[index].href = linkToCase(folder)));
  update();
  const element = el(
    "section",
    { class: "overview" },
    el("p", { class: "facts" }, el("b", {}, "Where the time goes"), fact("Wall", formatTime(wall)), fact("CPU", formatTime(cpu))),
    el(
      "div",
      { class: "panels" },
      ranking("Slowest cases", slowest.map((item, index) => row(item.wall, links[index]))),
      ranking("Largest costs", costRows),
    ),
    ...paragraphs("note", advice ? [advice] : []),
  );
  return { element, update };
}
