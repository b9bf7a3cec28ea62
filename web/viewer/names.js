// How functions are spelled, as the page's data says.
import { fitSpelling } from "../common/spellings.js";
import { printable } from "./dom.js";
/** @import { Spelled } from "../common/spellings.js" */
/** @import { StoredName } from "./types.js" */

/** @type {Map<string, Spelled>} */
const known = new Map();

/** @param {StoredName} stored */
export function learnName([name, bare, ...shorter]) {
  const spellings = [printable(name), ...shorter];
  known.set(name, { spellings, bare: spellings[bare] });
}

/**
 * For a text that has no other spelling, such as a case's name.
 * @param {string} text
 * @returns {Spelled}
 */
export function spelledOnly(text) {
  const bare = printable(text);
  return { spellings: [bare], bare };
}

/** @param {string} name */
export function spelled(name) {
  return known.get(name) ?? spelledOnly(name);
}

/**
 * @param {string} name
 * @param {number} columns
 */
export function fitName(name, columns) {
  return fitSpelling(spelled(name), columns);
}
