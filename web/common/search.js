// Finds names as they are printed, or else by a regular expression. Letter case counts once there is a capital.
/** @import { Spelled } from "./spellings.js" */

/** @typedef {(name: Spelled) => boolean} Test */

/** @param {string} query */
const flagsOf = (query) => (/\p{Lu}/u.test(query) ? "" : "i");

/**
 * @param {string} text
 * @param {string} flags
 */
const literally = (text, flags) => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);

/**
 * Parameters and template arguments count only after a part of the name that they belong to, as in "churn(long".
 * @param {string} query
 * @returns {Test}
 */
function asPrinted(query) {
  if (query.endsWith("…")) return ({ spellings }) => spellings.some((each) => each.startsWith(query.slice(0, -1)));
  const flags = flagsOf(query);
  const [head, bracket = ""] = query.split(/([(<])/, 2);
  const lastWord = head.slice(head.lastIndexOf(" ") + 1);
  const [text, opening, word] = [query, head + bracket, lastWord].map((each) => literally(each, flags));
  const opensFirstGroup = (/** @type {string} */ spelling) => text.test(spelling) && spelling.search(text) === spelling.search(opening);
  return ({ bare, spellings }) =>
    text.test(bare) ||
    spellings.includes(query) ||
    (bracket !== "" && lastWord !== "" && word.test(bare) && spellings.some(opensFirstGroup));
}

/**
 * Brackets alone make no expression: "[futex]" would match nearly everything.
 * @param {string} query
 * @returns {Test | undefined}
 */
function asExpression(query) {
  if (!/[\\^$.*+?|]/.test(query.replace(/\[[^\]]*]/g, "")) && !/\[.*(0-9|a-z|A-Z)/.test(query)) return undefined;
  try {
    const pattern = new RegExp(query, flagsOf(query));
    return ({ bare, spellings }) => spellings.some((each) => each.length <= bare.length && pattern.test(each));
  } catch {
    return undefined;
  }
}

/**
 * Outside own code, "Table::lookup [futex]" is two frames.
 * @param {string} query
 */
function withoutWait(query) {
  const name = query.match(/^(.+) \[[^\]]+]$/)?.[1];
  return name === undefined ? undefined : asPrinted(name);
}

/**
 * The items found by the first reading of the query that finds any.
 * @template Item
 * @param {string} query
 * @param {Item[]} items
 * @param {(item: Item) => Spelled[]} namesOf
 */
export function search(query, items, namesOf) {
  const wanted = query.trim();
  if (!wanted) return items;
  for (const reading of [asPrinted, withoutWait, asExpression]) {
    const test = reading(wanted);
    const found = test ? items.filter((item) => namesOf(item).some(test)) : [];
    if (found.length > 0) return found;
  }
  return [];
}
