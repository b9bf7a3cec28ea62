// Keeps the keyboard's place on a page that is redrawn under it.

const STOP = ':is(a[href], button, select, input, summary, [tabindex]):not([tabindex="-1"])';
const ROW_CONTROL = "tbody :is(a[href], button)";

/**
 * @param {ParentNode} parent
 * @param {string[]} selectors The best first.
 */
function firstShown(parent, selectors) {
  for (const selector of selectors) {
    for (const element of parent.querySelectorAll(selector)) {
      if (element instanceof HTMLElement && element.offsetParent) return element;
    }
  }
  return undefined;
}

/**
 * Focuses a region's graph, or else its first row.
 * @param {ParentNode} region
 */
export function enter(region) {
  firstShown(region, [".flame", ROW_CONTROL, STOP])?.focus();
}

/**
 * If the focused element goes, its like or the nearest that is left takes its place.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || focused === document.body) return redraw();
  const around = [];
  for (let parent = focused.parentElement; parent; parent = parent.parentElement) around.push(parent);
  redraw();
  if (focused.offsetParent) return;
  const like = focused.dataset.key ? [`${STOP}[data-key="${CSS.escape(focused.dataset.key)}"]`] : [];
  for (const parent of around) {
    const heir = firstShown(parent, [...like, "h1[tabindex]", "[aria-current]", STOP]);
    if (heir) return heir.focus({ preventScroll: true });
  }
}

/**
 * Tab passes the table in one step, and arrows move within it.
 * @param {HTMLElement} table
 */
export function makeOneStop(table) {
  table.querySelectorAll(ROW_CONTROL).forEach((control, index) => control.setAttribute("tabindex", index === 0 ? "0" : "-1"));
  return table;
}

/**
 * Returns whether the control is a row's.
 * @param {Element} control
 * @param {number} step
 */
export function moveAmongRows(control, step) {
  const controls = [...(control.closest("table")?.querySelectorAll(ROW_CONTROL) ?? [])];
  const index = controls.indexOf(control);
  if (index >= 0) /** @type {HTMLElement | undefined} */ (controls[index + step])?.focus();
  return index >= 0;
}
