// Weighted stacks, as in src/profile/profile.hpp.
import { hashOf } from "./names.js";

/**
 * @typedef {{name: string, file: string, module: string, hash: number}} Fn Functions of one name are one.
 * @typedef {{fn: Fn, file: string, line: number, inlined: boolean, stackByCaller: Map<number, number>}} Frame
 * @typedef {{pid: number, tid: number, process: string, name: string}} Thread
 * @typedef {{stack: number, owner: number, values: number[]}} Sample Its owner is a thread, or in a sum a case.
 * @typedef {{name: string, unit: string}} Metric
 */

/**
 * @param {string} name
 * @returns {Fn}
 */
export function newFunction(name, file = "", module = "") {
  return { name, file, module, hash: hashOf(name) };
}

/**
 * @param {Fn} fn
 * @returns {Frame}
 */
export function newFrame(fn, inlined = false, file = "", line = 0) {
  return { fn, file, line, inlined, stackByCaller: new Map() };
}

export class Profile {
  /** @type {Metric[]} */
  metrics = [];
  defaultMetric = 0;
  /** @type {string[]} */
  notes = [];
  /** @type {Map<string, Fn>} */
  functions = new Map();
  /** By stack. Stack 0 is the empty one, and a caller's number is lower than its callee's. */
  callers = [0];
  /** By stack: its innermost frame. */
  frames = [newFrame(newFunction("all"))];
  /** @type {Thread[]} */
  threads = [];
  /** @type {Sample[]} */
  samples = [];

  /** @param {string} name */
  functionNamed(name, file = "", module = "") {
    const fn = this.functions.get(name) ?? newFunction(name, file, module);
    this.functions.set(name, fn);
    return fn;
  }

  /**
   * @param {number} caller
   * @param {Frame} frame
   */
  push(caller, frame) {
    let stack = frame.stackByCaller.get(caller);
    if (stack === undefined) {
      stack = this.callers.push(caller) - 1;
      this.frames.push(frame);
      frame.stackByCaller.set(caller, stack);
    }
    return stack;
  }

  /**
   * Each stack's own cost. Negative values cannot be drawn, and are left out.
   * @param {number} metric
   * @param {(owner: number) => boolean} isChosen
   */
  weights(metric, isChosen) {
    const weights = new Float64Array(this.callers.length);
    for (const { stack, owner, values } of this.samples) {
      if (values[metric] > 0 && isChosen(owner)) weights[stack] += values[metric];
    }
    return weights;
  }
}
