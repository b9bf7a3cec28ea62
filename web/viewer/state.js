// The page's state, which lives in the fragment of its URL.

/** @typedef {Record<string, string | undefined>} Changes An empty or undefined value removes its key. */

/** How the list of cases is filtered and sorted, and the tab `from` which a case was opened. Every link keeps them. */
export const LIST_KEYS = ["status", "verdict", "wall", "memory", "filter", "sort", "from"];
/** How a profile is looked at, which holds from one tab to the next. */
export const LOOK_KEYS = ["view", "fold", "search"];

/** @type {() => void} */
let listener = () => {};

function read() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
}

/** @param {string} key */
export function stateOf(key) {
  return read()[key] ?? "";
}

/** @param {Changes} state */
function linkTo(state) {
  const pairs = Object.entries(state).flatMap(([key, value]) => (value ? [[key, value]] : []));
  const query = new URLSearchParams(pairs).toString().replaceAll("+", "%20");
  return `#${query.replace(/%(2F|40|3A|2B|2C)/g, decodeURIComponent)}`;
}

/**
 * A link to a state that has only these keys of the present one, and the changes.
 * @param {string[]} keys
 * @param {Changes} changes
 */
export function linkKeeping(keys, changes) {
  const state = read();
  return linkTo({ ...changes, ...Object.fromEntries(keys.map((key) => [key, state[key]])), ...changes });
}

/**
 * @param {string} key
 * @param {string} [tab]
 */
export function linkToCase(key, tab) {
  return linkKeeping(LIST_KEYS, { case: key, tab });
}

/**
 * Of the case that is shown.
 * @param {string} tab
 */
export function linkToTab(tab) {
  return linkKeeping([...LIST_KEYS, ...LOOK_KEYS], { case: stateOf("case"), tab });
}

/** @param {Changes} changes */
function linkWith(changes) {
  return linkTo({ ...read(), ...changes });
}

/**
 * Takes a step that Back undoes.
 * @param {Changes} changes
 */
export function go(changes) {
  if (linkWith(changes) !== linkWith({})) history.pushState(null, "", linkWith(changes));
  listener();
}

/**
 * Changes the present step, as each letter typed does.
 * @param {Changes} changes
 */
export function amend(changes) {
  history.replaceState(null, "", linkWith(changes));
  listener();
}

/** @param {() => void} update Called now, and on every change. */
export function follow(update) {
  listener = update;
  addEventListener("hashchange", update);
  update();
}
