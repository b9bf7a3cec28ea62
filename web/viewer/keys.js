// Single keys that press the control whose `data-key` they are.
import { el } from "./dom.js";
import { enter, moveAmongRows } from "./focus.js";

const HELP = [
  ["/", "search"],
  ["1–9", "tabs"],
  ["t i c", "top down, inverted, callers"],
  ["l", "libraries"],
  ["g f h", "to the graph, functions, hot lines"],
  ["← ↑ ↓ → Enter", "move and choose"],
  ["Esc", "reset"],
  ["[ ]", "previous and next case"],
  ["u", "up"],
];

/**
 * Escape empties a search. It and Enter leave the field, for what was found.
 * @param {KeyboardEvent} event
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
function onKeyInField(event, field) {
  const isSearch = field instanceof HTMLInputElement;
  if (event.key !== "Escape" && !(isSearch && event.key === "Enter")) return;
  event.preventDefault();
  if (isSearch && event.key === "Escape" && field.value) {
    field.value = "";
    field.dispatchEvent(new Event("input"));
  }
  enter(field.closest(".toolbar")?.nextElementSibling ?? document);
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) return onKeyInField(event, target);
  if ((key === "ArrowDown" || key === "ArrowUp") && moveAmongRows(target, key === "ArrowUp" ? -1 : 1)) return event.preventDefault();
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else if (control.matches("a, button")) control.click();
  else enter(control);
}

export function keyHelp() {
  return el("footer", {}, ...HELP.map(([keys, meaning]) => el("span", {}, el("kbd", {}, keys), meaning)));
}
