// A profile's stacks merged by function, with the frames that lead up to the program's own code folded away.
import { EVERYTHING, isFramework, isOwn, newFunction } from "./profile.js";
/** @import { Fn, Profile, Stacks } from "./profile.js" */

/** @typedef {"none" | "framework" | "libraries"} Folding */

/**
 * @param {Profile} profile
 * @param {Folding} folding
 */
export function stacksOf(profile, folding) {
  return folding === "libraries" ? profile.own : profile.whole;
}

export class Cost {
  /** What is drawn. In a comparison, the sum over the stacks of the larger of the two builds' costs. */
  size = 0;
  before = 0;
  after = 0;

  /** @param {Cost} other */
  add(other) {
    this.size += other.size;
    this.before += other.before;
    this.after += other.after;
    return this;
  }
}

export class Call {
  self = new Cost();
  total = new Cost();
  /** In every stack that it stands for. */
  inlined = true;
  /** @type {Map<Fn, Call> | undefined} */
  callees;

  /**
   * @param {Fn} fn
   * @param {Call} [caller]
   */
  constructor(fn, caller) {
    this.fn = fn;
    this.caller = caller;
  }
}

const FRAMEWORK = newFunction("[framework]", "framework");
const IN_OWN_CODE = -1;

/**
 * For each stack that has not reached the program's own code, the part of it that is folded, as a stack.
 * @param {Stacks} stacks
 */
function findFoldedParts({ callers, frames }) {
  const folded = new Int32Array(callers.length);
  // [truncated] must stay in sight, whatever follows it.
  const isMarked = new Uint8Array(callers.length);
  for (let stack = 1; stack < callers.length; stack++) {
    const caller = callers[stack];
    const { fn } = frames[stack];
    const { role } = fn;
    isMarked[stack] = isMarked[caller] || Number(role === "marker");
    if (role === "runner" && !isMarked[stack]) folded[stack] = stack;
    else if (folded[caller] === IN_OWN_CODE || isOwn(fn) || role === "library" || role === "marker") folded[stack] = IN_OWN_CODE;
    else folded[stack] = role === "framework" || role === "start" ? stack : folded[caller];
  }
  return folded;
}

export class CallTree {
  root = new Call(EVERYTHING);
  /** Callers come before their callees. */
  calls = [this.root];

  /**
   * @param {Stacks} stacks
   * @param {Folding} folding
   * @param {Float64Array} weights By stack.
   * @param {Float64Array} [weightsBefore] Of the old build, in a comparison.
   */
  constructor(stacks, folding, weights, weightsBefore) {
    const { callers, frames } = stacks;
    this.stacks = stacks;
    this.root.inlined = false;
    const isWeighted = (/** @type {number} */ stack) => weights[stack] > 0 || (weightsBefore?.[stack] ?? 0) > 0;
    const isUsed = new Uint8Array(callers.length);
    for (let stack = callers.length - 1; stack > 0; stack--) {
      if (isUsed[stack] || isWeighted(stack)) isUsed[stack] = isUsed[callers[stack]] = 1;
    }
    const folded = folding === "framework" ? findFoldedParts(stacks) : new Int32Array(callers.length).fill(IN_OWN_CODE, 1);

    /** By stack, for those with weight. */
    this.callOfStack = new Array(callers.length).fill(this.root);
    for (let stack = 1; stack < callers.length; stack++) {
      const caller = callers[stack];
      if (!isUsed[stack]) continue;
      if (folded[stack] === IN_OWN_CODE) {
        const from = folded[caller] === IN_OWN_CODE ? this.callOfStack[caller] : this.#descend(this.root, folded[caller] && caller, caller);
        const isPlumbing = folding === "framework" && frames[stack].fn.role === "interpreter";
        this.callOfStack[stack] = isPlumbing ? from : this.#enter(from, stack);
      } else if (isWeighted(stack)) {
        // The framework's own work keeps its innermost frame, which says what the work was.
        const last = folded[stack];
        this.callOfStack[stack] = isFramework(frames[last].fn)
          ? this.#descend(this.#callee(this.root, FRAMEWORK, false), callers[last], stack)
          : this.#descend(this.root, last === stack ? callers[last] : last, stack);
      }
    }
    this.callOfStack.forEach((/** @type {Call} */ { self }, stack) => {
      self.after += weights[stack];
      self.before += weightsBefore?.[stack] ?? 0;
    });
    for (let index = this.calls.length - 1; index >= 0; index--) {
      const { self, total, caller } = this.calls[index];
      self.size = Math.max(self.before, self.after);
      total.add(self);
      caller?.total.add(total);
    }
  }

  /**
   * @param {Call} caller
   * @param {Fn} fn
   * @param {boolean} inlined
   */
  #callee(caller, fn, inlined) {
    caller.callees ??= new Map();
    let call = caller.callees.get(fn);
    if (!call) {
      caller.callees.set(fn, (call = new Call(fn, caller)));
      this.calls.push(call);
    }
    call.inlined &&= inlined;
    return call;
  }

  /**
   * @param {Call} caller
   * @param {number} stack
   */
  #enter(caller, stack) {
    const { fn, inlined } = this.stacks.frames[stack];
    return this.#callee(caller, fn, inlined);
  }

  /**
   * Enters the frames that `inner` has beyond `outer`.
   * @param {Call} from
   * @param {number} outer
   * @param {number} inner
   */
  #descend(from, outer, inner) {
    const stacks = [];
    for (let stack = inner; stack !== outer; stack = this.stacks.callers[stack]) stacks.push(stack);
    return stacks.reduceRight((call, stack) => this.#enter(call, stack), from);
  }

  /**
   * The calls of the wanted functions that are not within another, so that each stack counts once.
   * @param {(fn: Fn) => boolean} isWanted
   */
  outermost(isWanted) {
    const found = [];
    for (const left = [this.root]; left.length > 0; ) {
      for (const call of left.pop()?.callees?.values() ?? []) {
        if (isWanted(call.fn)) found.push(call);
        else left.push(call);
      }
    }
    return found;
  }

  /** A recursive function counts once in each stack. */
  functionCosts() {
    /** @type {Map<Fn, FunctionCost & {open: number}>} */
    const costs = new Map();
    /** @type {(Call | {open: number})[]} */
    const left = [...(this.root.callees?.values() ?? [])];
    for (let next; (next = left.pop()); ) {
      if (!(next instanceof Call)) {
        next.open--;
        continue;
      }
      const cost = costs.get(next.fn) ?? { fn: next.fn, self: 0, total: 0, inlined: true, open: 0 };
      costs.set(next.fn, cost);
      cost.self += next.self.size;
      cost.inlined &&= next.inlined;
      if (cost.open++ === 0) cost.total += next.total.size;
      left.push(cost);
      for (const callee of next.callees?.values() ?? []) left.push(callee);
    }
    return /** @type {FunctionCost[]} */ ([...costs.values()]).sort((a, b) => b.self - a.self || b.total - a.total);
  }
}

/** @typedef {{fn: Fn, self: number, total: number, inlined: boolean}} FunctionCost */
