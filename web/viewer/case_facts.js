// What the index and a case's own view both say about it.
import { counted, formatCount, formatQuantity, formatShare } from "../common/quantity.js";
import { el, lines, paragraphs } from "./dom.js";
/** @import { BenchmarkRow, Case, Run, Sampling } from "./types.js" */

/** @param {Case} item */
export function isFailure({ status }) {
  return ["failed", "crashed", "timeout"].includes(status);
}

/**
 * Its own and its profiles', each once.
 * @param {Case} item
 */
export function warningsOf({ warnings = [], profiles }) {
  return [...new Set([...warnings, ...profiles.flatMap((profile) => profile.warnings ?? [])])];
}

/** @param {Sampling} sampling */
export function damageOf({ samples, lost, truncated }) {
  return [
    ...(lost > 0 ? [`${formatCount(lost)} lost`] : []),
    ...(truncated > 0 ? [`${formatShare(truncated, samples)} truncated`] : []),
  ];
}

/** @param {Run} run */
export function describeRun({ started, command }) {
  return started ? `${command} · ${started}` : "an earlier run";
}

/** @param {Case} item */
export function marksOf({ runs, whichRun, earlier }) {
  return [
    runs > 1 && el("small", { class: "mark" }, counted(runs, "run")),
    whichRun && el("small", { class: "mark damage" }, whichRun),
    earlier && el("small", { class: "mark damage" }, `earlier run ${earlier}`),
  ];
}

/**
 * Of one run, so that a case which was repeated does not look slow.
 * @param {Case} item
 * @param {"wall" | "cpu"} clock
 */
export function timeOf(item, clock) {
  return item[clock] / Math.max(1, item.runs);
}

/**
 * @param {string} label
 * @param {string} value
 */
export function fact(label, value) {
  return el("span", { class: "fact" }, `${label} `, el("b", {}, value));
}

/** @param {BenchmarkRow} row */
export function benchmarkFacts({ aggregate, iterations, cpu, counters, label }) {
  return [
    el("span", { class: "fact" }, aggregate || counted(iterations, "iteration")),
    Boolean(cpu) && fact("CPU per iteration", formatQuantity(cpu, "nanoseconds")),
    ...counters.map(({ name, value, unit }) => fact(name, formatQuantity(value, unit))),
    label && el("span", { class: "fact" }, label),
  ];
}

/**
 * Why it did not pass, and how to see that again.
 * @param {Case} item
 */
export function verdictLines(item) {
  return [
    ...paragraphs("reason", item.reason ? [item.reason] : []),
    ...(item.rerun ? [rerunLine(item.rerun)] : []),
  ];
}

/** @param {string} command */
export function rerunLine(command) {
  return el("p", { class: "rerun" }, "Rerun: ", el("code", {}, lines(command)));
}
