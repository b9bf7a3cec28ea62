// Small controls, each tied to a key of the URL's state.
import { formatShare } from "../common/quantity.js";
import { el, fill } from "./dom.js";
import { fitName } from "./names.js";
import { amend, go, stateOf } from "./state.js";
/** @import { Child } from "./dom.js" */
/** @import { Changes } from "./state.js" */
/** @import { View } from "./types.js" */

/**
 * @param {string} key
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} fallback The value that the URL leaves out.
 * @param {Changes} alsoChanges
 * @returns {View & {value: () => string}}
 */
export function chooser(key, label, options, fallback = options[0][0], alsoChanges = {}) {
  const element = el("select", { name: key, "aria-label": label, title: label, hidden: options.length < 2 && "" });
  fill(element, options.map(([, text]) => el("option", {}, text)));
  element.onchange = () => {
    const [chosen] = options[element.selectedIndex];
    go({ ...alsoChanges, [key]: chosen === fallback ? "" : chosen });
  };
  const value = () => (options.some(([each]) => each === stateOf(key)) ? stateOf(key) : fallback);
  return { element, value, update: () => (element.selectedIndex = options.findIndex(([each]) => each === value())) };
}

/**
 * @param {string} key
 * @param {string} label
 * @param {Changes} outranked What a new search undoes.
 * @returns {View}
 */
export function searchBox(key, label, outranked = {}) {
  const element = el("input", { type: "search", name: key, placeholder: label, "aria-label": label, "data-key": "/" });
  element.spellcheck = false;
  element.oninput = () => amend({ ...(element.value ? outranked : {}), [key]: element.value });
  return {
    element,
    update() {
      if (element.value !== stateOf(key)) element.value = stateOf(key);
    },
  };
}

/**
 * It is never `disabled`, which would drop the focus.
 * @param {string[]} keys
 * @returns {View}
 */
export function resetButton(keys) {
  const element = el("button", { class: "reset", "data-key": "Escape", title: "Key: Escape" }, "Reset");
  element.onclick = () => go(Object.fromEntries(keys.map((key) => [key, ""])));
  return { element, update: () => (element.ariaDisabled = String(!keys.some(stateOf))) };
}

/**
 * Buttons of which one is pressed. The first stands for no value.
 * @param {string} key
 * @param {{value: string, text: string, style?: string, hotkey?: string}[]} options
 * @param {string} style
 * @param {Changes} alsoChanges
 * @returns {View}
 */
export function switcher(key, options, style, alsoChanges = {}) {
  const buttons = options.map(({ value, text, style: own, hotkey }) => {
    const button = el("button", { class: own, "data-key": hotkey, title: hotkey && `Key: ${hotkey}` }, text);
    button.onclick = () => go({ ...alsoChanges, [key]: stateOf(key) === value ? "" : value });
    return button;
  });
  return {
    element: el("div", { class: style, role: "group" }, ...buttons),
    update: () => options.forEach(({ value }, index) => (buttons[index].ariaPressed = String(value === stateOf(key)))),
  };
}

/**
 * @param {string} word
 * @param {string} text
 */
export function badge(word, text = word) {
  return el("span", { class: `badge ${word.replaceAll(" ", "-")}` }, text);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function shareBar(part, whole) {
  return el("span", { class: "share", style: `--share:${(100 * part) / (whole || 1)}%` }, formatShare(part, whole));
}

/**
 * Shortened, and whole on hover.
 * @param {string} name
 */
export function functionName(name, columns = 56) {
  return el("code", { title: name }, fitName(name, columns));
}

/** @param {Child[]} children */
export function emptyNote(...children) {
  return el("p", { class: "empty" }, ...children);
}

/**
 * Views and fixed content, one under the other.
 * @param {(View | Child)[]} items
 * @returns {View}
 */
export function stacked(...items) {
  const isView = (/** @type {View | Child} */ item) => typeof item === "object" && "update" in item;
  return {
    element: el("div", {}, ...items.map((item) => (isView(item) ? item.element : item))),
    update: () => items.filter(isView).forEach((view) => view.update()),
  };
}

/**
 * A view that has to be loaded first, or else says why it could not be.
 * @param {(progress: HTMLElement) => Promise<View>} load
 * @returns {View}
 */
export function eventually(load) {
  const progress = emptyNote("Loading…");
  const element = el("div", { "aria-busy": "true" }, progress);
  /** @type {View | undefined} */
  let loaded;
  load(progress)
    .then((view) => {
      fill(element, [(loaded = view).element]);
      if (element.isConnected) view.update();
    })
    .catch((error) => fill(element, [el("p", { class: "problem" }, error.message)]))
    .finally(() => element.removeAttribute("aria-busy"));
  return { element, update: () => loaded?.update() };
}

/**
 * Shows one view at a time, and makes it anew when its key changes.
 * @param {() => string} keyOf
 * @param {(key: string) => View} make
 * @returns {View}
 */
export function slot(keyOf, make) {
  const element = el("div");
  /** @type {{key: string, view: View} | undefined} */
  let shown;
  return {
    element,
    update() {
      const key = keyOf();
      if (shown?.key !== key) {
        shown = { key, view: make(key) };
        fill(element, [shown.view.element]);
      }
      shown.view.update();
    },
  };
}

/**
 * @param {{key: string, title: Child[], make: () => View}[]} pages
 * @param {(key: string) => string} linkOf
 * @param {string} fallback
 * @returns {View}
 */
export function tabs(pages, linkOf, fallback = pages[0].key) {
  const indexOf = (/** @type {string} */ key) => pages.findIndex((page) => page.key === key);
  const current = () => (indexOf(stateOf("tab")) < 0 ? fallback : stateOf("tab"));
  const links = pages.map(({ key, title }, index) => el("a", { "data-tab": key, "data-key": String(index + 1) }, ...title));
  const content = slot(current, (key) => pages[indexOf(key)].make());
  return {
    element: el("div", {}, el("nav", { class: "tabs" }, ...links), content.element),
    update() {
      links.forEach((link, index) => {
        link.href = linkOf(pages[index].key);
        link.ariaCurrent = index === indexOf(current()) ? "page" : null;
      });
      content.update();
    },
  };
}

/**
 * Remembers the last result, for as long as the arguments stay the same.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...values: Arguments) => Result} compute
 * @returns {(...values: Arguments) => Result}
 */
export function remembered(compute) {
  /** @type {{values: Arguments, result: Result} | undefined} */
  let last;
  return (...values) => {
    if (!last || values.some((value, index) => value !== last?.values[index])) last = { values, result: compute(...values) };
    return last.result;
  };
}
