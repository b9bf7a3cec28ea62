// A change and its interval, in words and as a bar.
import { formatAdded, formatChange, formatQuantity, isTime } from "../common/quantity.js";
import { el } from "./dom.js";
/** @import { CaseChange, CostChange, MetricChange } from "./types.js" */

/** @param {MetricChange} metric */
export function hasChanged({ verdict }) {
  return verdict === "slower" || verdict === "faster";
}

/**
 * Bytes and calls are not slow or fast.
 * @param {MetricChange} metric
 */
export function verdictWord(metric) {
  if (metric.isSuspect) return "suspect";
  if (!hasChanged(metric) || isTime(metric.unit)) return metric.verdict;
  return metric.verdict === "slower" ? "more" : "less";
}

/** @typedef {{amount: (value: number) => string, added: (value: number) => string}} CostFormat */

/**
 * Costs are means, but a run makes no fraction of a call. An iteration may well.
 * @param {CaseChange} item
 * @param {MetricChange} metric
 * @returns {CostFormat}
 */
export function costFormat({ per }, { unit }) {
  const isWhole = per === "run" && (unit === "count" || unit === "bytes");
  const shown = (/** @type {number} */ value) => (isWhole ? Math.round(value) || 0 : value);
  return { amount: (value) => formatQuantity(shown(value), unit), added: (value) => formatAdded(shown(value), unit) };
}

/**
 * @param {CostChange} cost
 * @param {boolean} isExact
 */
export function intervalText({ change, interval }, isExact) {
  if (isExact) return "exact";
  return interval && change !== null ? `${formatChange(interval[0])} to ${formatChange(interval[1])}` : "";
}

/**
 * The change at which bars end: the largest estimate, with some room for its interval.
 * @param {CostChange[]} costs
 * @param {number} threshold
 */
export function barScale(costs, threshold) {
  return Math.min(1, costs.reduce((most, { change }) => Math.max(most, 1.4 * Math.abs(change ?? 0)), 3 * threshold));
}

/**
 * A dot for the estimate and a line for its interval, over the band of changes that do not count.
 * It has a colour only if the change is certain.
 * @param {CostChange} cost
 * @param {boolean} isExact
 * @param {number} scale
 * @param {number} threshold
 */
export function intervalBar({ change, interval }, isExact, scale, threshold) {
  const place = (/** @type {number | null} */ value) => `${50 + 50 * Math.max(-1, Math.min(1, (value ?? scale) / scale))}%`;
  const [low, high] = interval ?? [change, change];
  const side = !interval && !isExact ? "" : (low ?? 1) > 0 ? "added-cost" : (high ?? 1) < 0 ? "removed-cost" : "";
  const style = `--low:${place(low)};--high:${place(high)};--at:${place(change)};--band:${place(-threshold)}`;
  return el("span", { class: `interval ${side}`, style, "aria-hidden": "true" }, el("i"), el("b"));
}
