// The top of a case's view: the way back, and the cases before and after it.
import { el } from "./dom.js";
/** @import { Child } from "./dom.js" */

/**
 * @typedef {{name: string, href: string}} Place
 * @param {Place[]} above The outermost first.
 * @param {Child[]} title
 * @param {Place} [previous]
 * @param {Place} [next]
 */
export function caseHeading(above, title, previous, next) {
  const trail = above.flatMap(({ name, href }, index) => [
    el("a", { href, "data-key": index === above.length - 1 && "u" }, name),
    el("span", { "aria-hidden": "true" }, "›"),
  ]);
  /** @type {(place: Place | undefined, text: string, key: string) => HTMLElement} */
  const step = (place, text, key) => el("a", { href: place?.href, title: place && `${place.name} (key: ${key})`, "data-key": key }, text);
  const steps = el("nav", { class: "steps" }, step(previous, "‹ Previous", "["), step(next, "Next ›", "]"));
  return el("header", {}, el("nav", { class: "trail" }, ...trail), el("h1", {}, ...title), steps);
}
