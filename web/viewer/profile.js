// Weighted stacks, as in src/profile/profile.hpp.
import { unpacked } from "../common/packed.js";
/** @import { Metric, Role, StoredFunction, StoredProfile, StoredStacks, Thread } from "./types.js" */

/**
 * @typedef {{name: string, role: Role, file: string, module: string, hash: number}} Fn Functions of one name are one.
 * @typedef {{fn: Fn, file: string, line: number, inlined: boolean}} Frame
 * @typedef {{stack: number, owner: number, values: number[]}} Sample Its owner is a thread, or in a sum a case.
 */

/**
 * 32-bit FNV-1a, so that colours and links hold from one run to the next.
 * @param {string} name
 */
function hashOf(name) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/**
 * @param {string} name
 * @param {Role} role
 * @returns {Fn}
 */
export function newFunction(name, role, file = "", module = "") {
  return { name, role, file, module, hash: hashOf(name) };
}

export const EVERYTHING = newFunction("all", "start");

/** @param {Fn} fn */
export const isOwn = ({ role }) => role === "own" || role === "main";
/** @param {Fn} fn */
export const isFramework = ({ role }) => role === "framework" || role === "runner";

export class Stacks {
  /** By stack. Stack 0 is the empty one, and a caller's number is lower than its callee's. */
  callers = [0];
  /** @type {Frame[]} By stack: its innermost frame. */
  frames = [{ fn: EVERYTHING, file: "", line: 0, inlined: false }];
  /** @type {Sample[]} */
  samples = [];

  /**
   * Each stack's own cost. Negative values cannot be drawn, and are left out.
   * @param {number} metric
   * @param {Set<number>} [owners]
   * @param {string} [root] The frame that a stack must start with.
   */
  weights(metric, owners, root) {
    const weights = new Float64Array(this.callers.length);
    const isOutside = new Uint8Array(this.callers.length);
    for (let stack = 1; root && stack < isOutside.length; ++stack) {
      const caller = this.callers[stack];
      isOutside[stack] = caller === 0 ? Number(this.frames[stack].fn.name !== root) : isOutside[caller];
    }
    for (const { stack, owner, values } of this.samples) {
      if (values[metric] > 0 && !isOutside[stack] && (owners?.has(owner) ?? true)) weights[stack] += values[metric];
    }
    return weights;
  }
}

export class Profile {
  /** @type {Metric[]} */
  metrics = [];
  defaultMetric = 0;
  /** @type {string[]} */
  notes = [];
  /** @type {Thread[]} */
  threads = [];
  /** @type {string[]} Their titles. */
  threadGroups = [];
  /** Whether only the first group of threads counts, until another is chosen. */
  isByThread = false;
  /** With every frame. */
  whole = new Stacks();
  /** With only the program's own functions, to which the cost of the others is counted. */
  own = new Stacks();
  /** @type {Map<string, Fn>} */
  #functions = new Map();

  /** @param {Omit<Fn, "hash">} described */
  functionLike({ name, role, file, module }) {
    const fn = this.#functions.get(name) ?? newFunction(name, role, file, module);
    this.#functions.set(name, fn);
    return fn;
  }
}

/**
 * @param {Profile} profile
 * @param {StoredStacks} stored
 * @param {StoredFunction[]} functions
 */
function readStacks(profile, stored, functions) {
  const stacks = new Stacks();
  const frames = [];
  for (let at = 0; at < stored.frames.length; at += 3) {
    const [[name], role, file, module] = functions[stored.frames[at]];
    const fn = profile.functionLike({ name, role, file, module });
    frames.push({ fn, file, line: stored.frames[at + 1], inlined: stored.frames[at + 2] === 1 });
  }
  for (let at = 0; at < stored.stacks.length; at += 2) {
    stacks.callers.push(stacks.callers.length - stored.stacks[at]);
    stacks.frames.push(frames[stored.stacks[at + 1]]);
  }
  const length = 2 + profile.metrics.length;
  for (let at = 0; at < stored.samples.length; at += length) {
    stacks.samples.push({ stack: stored.samples[at], owner: stored.samples[at + 1], values: stored.samples.slice(at + 2, at + length) });
  }
  return stacks;
}

/**
 * @param {{stacks?: string, problem?: string}} packed
 * @param {StoredFunction[]} functions Of the part that holds it.
 */
export async function readProfile({ stacks, problem }, functions) {
  if (stacks === undefined) throw new Error(problem);
  const { description, whole, own } = /** @type {StoredProfile} */ (await unpacked(stacks));
  const profile = Object.assign(new Profile(), description);
  profile.whole = readStacks(profile, whole, functions);
  profile.own = readStacks(profile, own, functions);
  if (profile.whole.samples.some(({ values }) => values.some((value) => value < 0))) {
    profile.notes.push("Stacks with negative values are left out.");
  }
  return profile;
}
