// Single keys that press the control whose `data-key` they are.
import { el } from "./dom.js";

const HELP = [
  ["/", "search"],
  ["1–9", "tabs"],
  ["t i c", "top down, inverted, callers"],
  ["← ↑ ↓ → Enter", "move and zoom in a graph"],
  ["Esc", "reset"],
  ["[ ]", "previous and next case"],
  ["u", "up"],
];

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { target } = event;
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
    if (event.key === "Escape" || (event.key === "Enter" && target instanceof HTMLInputElement)) target.blur();
    return;
  }
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}

export function keyHelp() {
  return el("footer", {}, ...HELP.map(([keys, meaning]) => el("span", {}, el("kbd", {}, keys), meaning)));
}
