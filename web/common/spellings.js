// A function's name in the room that there is for it.

/**
 * @typedef {object} Spelled
 * @property {string[]} spellings The whole name, then ever shorter ones.
 * @property {string} bare The one that has its scopes, but no parameters, template arguments or return type.
 */

/**
 * Counts two columns for any character that may be wide.
 * @param {string} text
 */
const columnsOf = (text) => text.length + (text.match(/[\u1100-\ud7ff\uf900-\uffff]/g)?.length ?? 0);

/**
 * The longest spelling that fits, else the start of the shortest.
 * @param {Spelled} name
 * @param {number} columns
 */
export function fitSpelling({ spellings }, columns) {
  const whole = spellings.find((spelling) => spelling.length <= columns && columnsOf(spelling) <= columns);
  if (whole !== undefined) return whole;
  let start = "";
  let used = 1;
  for (const character of spellings[spellings.length - 1]) {
    used += columnsOf(character);
    if (used > columns) break;
    start += character;
  }
  return `${start}…`;
}
