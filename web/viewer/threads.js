// The ways to choose among a profile's threads.
import { counted } from "./quantity.js";
/** @import { Profile, Thread } from "./profile.js" */

/** @typedef {{key: string, title: string, owners?: Set<number>}} Scope Without owners, it is everything. */

const MOST_LISTED = 200;

/** @param {Thread} thread */
const isMain = ({ pid, tid }) => tid !== 0 && tid === pid;

/**
 * @param {Thread[]} threads
 * @param {(thread: Thread) => string} keyOf
 * @param {(last: Thread, count: number) => string} titleOf
 * @returns {Required<Scope>[]}
 */
function groupsOf(threads, keyOf, titleOf) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  threads.forEach((thread, owner) => groups.get(keyOf(thread))?.push(owner) ?? groups.set(keyOf(thread), [owner]));
  return Array.from(groups, ([key, owners]) => ({
    key,
    title: titleOf(threads[owners[owners.length - 1]], owners.length),
    owners: new Set(owners),
  }));
}

/**
 * Threads of one name together, but main threads apart from the rest. The first is the first sample's.
 * @param {Thread[]} threads
 */
function kindsOf(threads) {
  return groupsOf(
    threads,
    (thread) => `${isMain(thread) ? "main" : "named"}:${thread.name}`,
    (thread, count) => {
      const noun = isMain(thread) ? "main thread" : "thread";
      return `${count > 1 ? counted(count, noun) : isMain(thread) ? "Main thread" : `Thread ${thread.tid}`}: ${thread.name}`;
    },
  );
}

/**
 * On the wall clock only the main thread adds up to the elapsed time, so that is shown first.
 * @param {Profile} profile
 * @returns {Scope}
 */
export function firstScope({ metrics, defaultMetric, threads }) {
  const kinds = kindsOf(threads);
  return metrics[defaultMetric].name === "wall" && kinds.length > 1 ? kinds[0] : { key: "all", title: "All threads" };
}

/**
 * @param {Profile} profile
 * @returns {Scope[]}
 */
export function threadScopes({ threads }) {
  const all = { key: "all", title: "All threads" };
  if (threads.length < 2) return [all];
  const processes = groupsOf(threads, ({ pid }) => `process:${pid}`, ({ pid, process }) => `Process ${pid}: ${process}`);
  const kinds = kindsOf(threads);
  const inGroups = new Set(kinds.flatMap(({ owners }) => (owners.size > 1 ? [...owners] : [])));
  const singles = groupsOf(threads, ({ tid }) => `thread:${tid}`, ({ tid, name }) => `Thread ${tid}: ${name}`);
  return [
    all,
    ...(processes.length > 1 ? processes.slice(0, MOST_LISTED) : []),
    ...(kinds.length > 1 ? kinds.slice(0, MOST_LISTED) : []),
    ...singles.filter(({ owners }) => [...owners].some((owner) => inGroups.has(owner))).slice(0, MOST_LISTED),
  ];
}
