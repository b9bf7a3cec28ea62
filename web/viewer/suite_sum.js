// Adds up one profiler's profiles of many cases.
import { loadDetail } from "./case_view.js";
import { Profile, readProfile } from "./profile.js";
import { firstScope } from "./threads.js";
/** @import { Fn, Frame } from "./profile.js" */
/** @import { Case } from "./types.js" */

/** @typedef {{frame: Frame, stackByCaller: Map<number, number>}} SummedFrame */

const CASES_AT_ONCE = 50;

export class SuiteSum {
  /** The owner of each sample is the index of its case. */
  profile = new Profile();
  /** @type {string[]} One sentence for each case that is left out. */
  failures = [];
  /** Whether some case counts with only its first group of threads. */
  isByThread = false;
  /** @type {Record<"whole" | "own", Map<Fn, SummedFrame[]>>} The plain frame of each function, then the inlined one. */
  #frames = { whole: new Map(), own: new Map() };

  /**
   * @param {Case[]} cases
   * @param {string} profiler
   * @param {(done: number) => void} onProgress
   */
  async load(cases, profiler, onProgress) {
    /** @param {Case} item */
    const read = async (item) => {
      const { profiles, storedFunctions } = await loadDetail(item);
      const index = item.profiles.findIndex((each) => each.profiler === profiler);
      return { part: await readProfile(profiles[index], storedFunctions), weights: item.profiles[index].weights };
    };
    for (let first = 0; first < cases.length; first += CASES_AT_ONCE) {
      onProgress(first);
      const outcomes = await Promise.allSettled(cases.slice(first, first + CASES_AT_ONCE).map(read));
      outcomes.forEach((outcome, index) => {
        if (outcome.status === "fulfilled") this.#add(outcome.value.part, first + index, outcome.value.weights);
        else this.failures.push(`${cases[first + index].name}: ${outcome.reason.message}`);
      });
    }
    return this;
  }

  /**
   * Finds or adds a stack, without its frame's line.
   * @param {"whole" | "own"} view
   * @param {number} caller
   * @param {Frame} added
   */
  #push(view, caller, added) {
    const fn = this.profile.functionLike(added.fn);
    const frames =
      this.#frames[view].get(fn) ?? [false, true].map((inlined) => ({ frame: { fn, file: "", line: 0, inlined }, stackByCaller: new Map() }));
    this.#frames[view].set(fn, frames);
    const { frame, stackByCaller } = frames[Number(added.inlined)];
    let stack = stackByCaller.get(caller);
    if (stack === undefined) {
      stackByCaller.set(caller, (stack = this.profile[view].callers.push(caller) - 1));
      this.profile[view].frames.push(frame);
    }
    return stack;
  }

  /**
   * @param {Profile} part
   * @param {number} owner
   * @param {{sampled: number, unsampled: number}} weights
   */
  #add(part, owner, weights = { sampled: 1, unsampled: 1 }) {
    const sum = this.profile;
    if (sum.metrics.length === 0) {
      sum.metrics = part.metrics.filter(({ addsUp }) => addsUp);
      sum.defaultMetric = Math.max(0, sum.metrics.indexOf(part.metrics[part.defaultMetric]));
    }
    this.isByThread ||= part.isByThread;
    const columns = sum.metrics.map(({ name }) => part.metrics.findIndex((metric) => metric.name === name));
    const threads = firstScope(part).owners;
    for (const view of /** @type {const} */ (["whole", "own"])) {
      const { callers, frames, samples } = part[view];
      const stacks = [0];
      for (let stack = 1; stack < callers.length; stack++) stacks.push(this.#push(view, stacks[callers[stack]], frames[stack]));
      for (const sample of samples) {
        if (threads && !threads.has(sample.owner)) continue;
        const weight = frames[sample.stack]?.fn.name === "[unsampled]" ? weights.unsampled : weights.sampled;
        const values = columns.map((column) => Math.round(weight * (sample.values[column] ?? 0)));
        sum[view].samples.push({ stack: stacks[sample.stack], owner, values });
      }
    }
  }
}
