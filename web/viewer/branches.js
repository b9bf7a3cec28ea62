// The trees that are drawn: a call tree followed downwards or upwards from some of its calls. A branch finds
// its own branches only when it is wide enough to be seen.
import { Cost } from "./call_tree.js";
/** @import { Call, CallTree } from "./call_tree.js" */
/** @import { Fn } from "./profile.js" */

/** @typedef {{call: Call, cost: Cost}} Strand A cost that passes through a call. */

export class Branch {
  cost = new Cost();
  /** The cost to its left. */
  start = 0;
  /** @type {Strand[]} */
  strands = [];
  /** @type {Branch[] | undefined} */
  #branches;

  /**
   * @param {Fn} fn
   * @param {(strand: Strand) => Strand[]} follow
   * @param {Branch} [parent]
   */
  constructor(fn, follow, parent) {
    this.fn = fn;
    this.follow = follow;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** @param {Strand} strand */
  add(strand) {
    this.strands.push(strand);
    this.cost.add(strand.cost);
  }

  get inlined() {
    return this.strands.every(({ call }) => call.inlined);
  }

  /** None for a caller, whose own cost is no part of its width. */
  get self() {
    return this.follow === toCallees ? this.strands.reduce((sum, { call }) => sum.add(call.self), new Cost()) : undefined;
  }

  /** Callees are ordered by name, so that two graphs look alike; callers by cost. */
  get branches() {
    if (this.#branches) return this.#branches;
    /** @type {Map<Fn, Branch>} */
    const found = new Map();
    for (const strand of this.strands) {
      for (const next of this.follow(strand)) {
        const branch = found.get(next.call.fn) ?? new Branch(next.call.fn, this.follow, this);
        found.set(branch.fn, branch);
        branch.add(next);
      }
    }
    this.#branches = [...found.values()].sort(
      this.follow === toCallees ? (a, b) => (a.fn.name < b.fn.name ? -1 : 1) : (a, b) => b.cost.size - a.cost.size,
    );
    let start = this.start;
    for (const branch of this.#branches) {
      branch.start = start;
      start += branch.cost.size;
    }
    return this.#branches;
  }

  /** The way from the root to here, for a URL. */
  get path() {
    const steps = [];
    for (let at = /** @type {Branch} */ (this); at.parent; at = at.parent) steps.push(at.fn.hash.toString(36));
    return steps.reverse().join(".");
  }

  /**
   * As far along a path as this tree goes.
   * @param {string} path
   */
  along(path) {
    let reached = /** @type {Branch} */ (this);
    for (const step of path.split(".")) {
      const hash = parseInt(step, 36);
      const next = reached.branches.find(({ fn }) => fn.hash === hash);
      if (!next) break;
      reached = next;
    }
    return reached;
  }
}

/** @param {Strand} strand */
function toCallees({ call }) {
  return call.callees ? Array.from(call.callees.values(), (callee) => ({ call: callee, cost: callee.total })) : [];
}

/** @param {Strand} strand */
function toCaller({ call, cost }) {
  return call.caller?.caller ? [{ call: call.caller, cost }] : [];
}

/**
 * @param {Fn} fn
 * @param {Call[]} calls
 * @param {(strand: Strand) => Strand[]} follow
 */
function rootOver(fn, calls, follow) {
  const root = new Branch(fn, follow);
  for (const call of calls) root.add({ call, cost: call.total });
  return root;
}

/** @param {CallTree} tree */
export function topDown({ root }) {
  return rootOver(root.fn, [root], toCallees);
}

/**
 * The functions that do the work first, then their callers.
 * @param {CallTree} tree
 */
export function inverted({ root, calls }) {
  const leaves = calls.filter((call) => call !== root && call.self.size > 0).map((call) => ({ call, cost: call.self }));
  return rootOver(root.fn, [root], (strand) => (strand.call === root ? leaves : toCaller(strand)));
}

/**
 * @param {CallTree} tree
 * @param {Fn} fn
 */
export function around(tree, fn) {
  const calls = tree.outermost((each) => each === fn);
  return { callers: rootOver(fn, calls, toCaller), callees: rootOver(fn, calls, toCallees) };
}
