// Makes elements. Text only ever enters the page through here, and never as markup.

/** @typedef {Node | string | false | undefined} Child */

// Controls, line separators and overrides of the writing direction.
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @param {string} character */
function spelledOut(character) {
  const digits = character.charCodeAt(0).toString(16);
  return digits.length > 2 ? `\\u${digits}` : `\\x${digits.padStart(2, "0")}`;
}

/** @param {string} text */
export function printable(text) {
  return text.replace(UNPRINTABLE, spelledOut);
}

/**
 * Printable text that keeps its line breaks and tabs.
 * @param {string} text
 */
export function lines(text) {
  return new Text(text.replace(UNPRINTABLE, (found) => ("\n\t".includes(found) ? found : spelledOut(found))));
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const content = new DocumentFragment();
  for (const child of children) {
    if (child) content.append(typeof child === "string" ? printable(child) : child);
  }
  parent.replaceChildren(content);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, printable(value));
  }
  fill(element, children);
  return element;
}

/**
 * @param {string} style
 * @param {string[]} [texts]
 */
export function paragraphs(style, texts = []) {
  return texts.map((text) => el("p", { class: style }, lines(text)));
}
