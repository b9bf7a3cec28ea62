// The page's state, which lives in the fragment of its URL.

/** @typedef {Record<string, string | undefined>} Changes An empty or undefined value removes its key. */

/** @type {() => void} */
let listener = () => {};

function read() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
}

/** @param {string} key */
export function stateOf(key) {
  return read()[key] ?? "";
}

/**
 * A link to a state that has only these keys.
 * @param {Changes} state
 */
export function linkTo(state) {
  const pairs = Object.entries(state).flatMap(([key, value]) => (value ? [[key, value]] : []));
  const query = new URLSearchParams(pairs).toString().replaceAll("+", "%20");
  return `#${query.replace(/%(2F|40|3A|2B|2C)/g, decodeURIComponent)}`;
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
