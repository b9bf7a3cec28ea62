// The ways to choose among a profile's threads.
/** @import { Profile } from "./profile.js" */
/** @import { Thread } from "./types.js" */

/** @typedef {{key: string, title: string, owners?: Set<number>, root?: string}} Scope Without owners or a root, it is everything. */

const MOST_LISTED = 200;
const ALL = { key: "all", title: "All threads" };

/**
 * @param {Thread[]} threads
 * @param {(thread: Thread) => [key: string, title: string]} describe
 */
function scopesBy(threads, describe) {
  /** @type {Map<string, Scope & {owners: Set<number>}>} */
  const scopes = new Map();
  threads.forEach((thread, owner) => {
    const [key, title] = describe(thread);
    scopes.set(key, { key, title, owners: (scopes.get(key)?.owners ?? new Set()).add(owner) });
  });
  return [...scopes.values()];
}

/** @param {Profile} profile */
function groupsOf({ threads, threadGroups }) {
  const titles = threadGroups.map((title) => title.replace(/^./, (first) => first.toUpperCase()));
  return scopesBy(threads, ({ group }) => [`group:${threadGroups[group]}`, titles[group]]);
}

/**
 * @param {Profile} profile
 * @returns {Scope}
 */
export function firstScope(profile) {
  return profile.isByThread && profile.threadGroups.length > 1 ? groupsOf(profile)[0] : ALL;
}

/**
 * @param {Profile} profile
 * @returns {Scope[]}
 */
export function threadScopes(profile) {
  const processes = scopesBy(profile.threads, ({ pid, process }) => [`process:${pid}`, `Process ${pid}: ${process}`]);
  const groups = groupsOf(profile);
  const inGroups = new Set(groups.flatMap(({ owners }) => (owners.size > 1 ? [...owners] : [])));
  const singles = scopesBy(profile.threads, ({ tid, name }) => [`thread:${tid}`, `Thread ${tid}: ${name}`]);
  return [
    ALL,
    ...(processes.length > 1 ? processes.slice(0, MOST_LISTED) : []),
    ...(groups.length > 1 ? groups.slice(0, MOST_LISTED) : []),
    ...singles.filter(({ owners }) => [...owners].some((owner) => inGroups.has(owner))).slice(0, MOST_LISTED),
  ];
}
