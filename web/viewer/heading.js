// The top of a case's view: the way back, and the cases before and after it.
import { el } from "./dom.js";
import { LIST_KEYS, LOOK_KEYS, linkKeeping, stateOf } from "./state.js";
/** @import { Child } from "./dom.js" */
/** @import { View } from "./types.js" */

/** @typedef {{name: string, key: string, tab?: string}} Place The list of cases has the key "". */

/** @param {Place} place */
function linkUpTo({ key, tab }) {
  if (key) return linkKeeping(LIST_KEYS, { case: key, tab });
  const from = stateOf("from");
  return linkKeeping(from ? [...LIST_KEYS, ...LOOK_KEYS, "metric", "fn"] : LIST_KEYS, { tab: from, from: "" });
}

/** @param {Place} place */
function linkAcrossTo({ key }) {
  return linkKeeping([...LIST_KEYS, ...LOOK_KEYS, "tab", "metric", "of", "rank"], { case: key });
}

/**
 * @param {Place[]} above The outermost first.
 * @param {Child[]} title
 * @param {Place} [previous]
 * @param {Place} [next]
 * @returns {View}
 */
export function caseHeading(above, title, previous, next) {
  const ups = above.map(({ name }, index) => el("a", { "data-key": index === above.length - 1 && "u" }, name));
  /** @type {(place: Place | undefined, text: string, key: string) => HTMLAnchorElement} */
  const step = (place, text, key) => el("a", { title: place && `${place.name} (key: ${key})`, "data-key": key }, text);
  const [back, forth] = [step(previous, "‹ Previous", "["), step(next, "Next ›", "]")];
  const trail = el("nav", { class: "trail" }, ...ups.flatMap((link) => [link, el("span", { "aria-hidden": "true" }, "›")]));
  return {
    element: el("header", {}, trail, el("h1", { tabindex: "-1" }, ...title), el("nav", { class: "steps" }, back, forth)),
    update() {
      above.forEach((place, index) => (ups[index].href = linkUpTo(place)));
      if (previous) back.href = linkAcrossTo(previous);
      if (next) forth.href = linkAcrossTo(next);
    },
  };
}
