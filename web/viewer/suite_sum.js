// Adds up one profiler's profiles of many cases.
import { loadDetail } from "./case_view.js";
import { readProfile } from "./pprof.js";
import { Profile, newFrame } from "./profile.js";
import { firstScope } from "./threads.js";
/** @import { Fn, Frame } from "./profile.js" */
/** @import { Case } from "./types.js" */

const CASES_AT_ONCE = 50;

export class SuiteSum {
  /** The owner of each sample is the index of its case. */
  profile = new Profile();
  /** @type {string[]} One sentence for each case that is left out. */
  failures = [];
  /** @type {Map<Fn, [plain: Frame, inlined: Frame]>} */
  #frames = new Map();

  /**
   * @param {Case[]} cases
   * @param {string} profiler
   * @param {(done: number) => void} onProgress
   */
  async load(cases, profiler, onProgress) {
    /** @param {Case} item */
    const read = async (item) =>
      readProfile((await loadDetail(item)).profiles[item.profiles.findIndex((each) => each.profiler === profiler)]);
    for (let first = 0; first < cases.length; first += CASES_AT_ONCE) {
      onProgress(first);
      const outcomes = await Promise.allSettled(cases.slice(first, first + CASES_AT_ONCE).map(read));
      outcomes.forEach((outcome, index) => {
        if (outcome.status === "fulfilled") this.#add(outcome.value, first + index);
        else this.failures.push(`${cases[first + index].name}: ${outcome.reason.message}`);
      });
    }
    return this;
  }

  /** @param {Frame} frame */
  #withoutLine({ fn: { name, file, module }, inlined }) {
    const fn = this.profile.functionNamed(name, file, module);
    const frames = this.#frames.get(fn) ?? [newFrame(fn), newFrame(fn, true)];
    this.#frames.set(fn, frames);
    return frames[Number(inlined)];
  }

  /**
   * @param {Profile} part
   * @param {number} owner
   */
  #add(part, owner) {
    const sum = this.profile;
    if (sum.metrics.length === 0) {
      // Peaks at different times do not add up.
      sum.metrics = part.metrics.filter(({ name }) => name !== "peak_space");
      sum.defaultMetric = Math.max(0, sum.metrics.indexOf(part.metrics[part.defaultMetric]));
    }
    const columns = sum.metrics.map(({ name }) => part.metrics.findIndex((metric) => metric.name === name));
    const stacks = [0];
    for (let stack = 1; stack < part.callers.length; stack++) {
      stacks.push(sum.push(stacks[part.callers[stack]], this.#withoutLine(part.frames[stack])));
    }
    const threads = firstScope(part).owners;
    for (const sample of part.samples) {
      if (threads && !threads.has(sample.owner)) continue;
      sum.samples.push({ stack: stacks[sample.stack], owner, values: columns.map((column) => sample.values[column] ?? 0) });
    }
  }
}
