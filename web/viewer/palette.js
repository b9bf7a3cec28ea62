// The colours of boxes. What they tell apart differs in lightness or along blue and orange, and most of it is
// also marked in another way, so that it survives colour blindness.
/** @import { Fn } from "./profile.js" */
/** @import { Role } from "./types.js" */

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
// Asking the browser costs more than drawing a box.
let isDark = darkScheme.matches;

/** @param {() => void} repaint */
export function onSchemeChange(repaint) {
  darkScheme.addEventListener("change", ({ matches }) => {
    isDark = matches;
    repaint();
  });
}

/** @param {string} name A custom property of viewer.css. */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * @typedef {"own" | "library" | "kernel" | "unknown" | "other"} Shade
 * @type {Record<Shade, [hue: number, spread: number, saturation: number]>}
 */
const SHADES = {
  own: [16, 26, 88],
  library: [42, 10, 42],
  kernel: [198, 18, 62],
  unknown: [296, 1, 45],
  other: [220, 1, 7],
};

/**
 * @param {Shade} shade
 * @param {boolean} inlined
 */
export function shadeColour(shade, inlined, hash = 5) {
  const [hue, spread, saturation] = SHADES[shade];
  const step = hash % 7;
  return isDark
    ? `hsl(${hue + (hash % spread)}, ${saturation * (inlined ? 0.5 : 0.78)}%, ${(inlined ? 23 : 30) + step}%)`
    : `hsl(${hue + (hash % spread)}, ${saturation}%, ${(inlined ? 81 : 67) + step}%)`;
}

/** @type {Partial<Record<Role, Shade>>} */
const SHADE_OF_ROLE = { own: "own", main: "own", runtime: "library", interpreter: "library", library: "library", kernel: "kernel", marker: "unknown" };

/**
 * @param {Fn} fn
 * @param {boolean} inlined
 */
export function functionColour({ role, hash }, inlined) {
  const shade = SHADE_OF_ROLE[role];
  return shade ? shadeColour(shade, inlined, hash) : shadeColour("other", inlined);
}

/** @param {number} change From -1, the most removed, to 1, the most added. */
export function changeColour(change) {
  const strength = Math.min(1, Math.abs(change)) ** 0.65;
  const [neutral, added, removed] = isDark
    ? [[58, 63, 72], [178, 84, 10], [28, 104, 190]]
    : [[226, 228, 232], [250, 140, 50], [90, 165, 245]];
  const target = change > 0 ? added : removed;
  return `rgb(${neutral.map((level, index) => Math.round(level + (target[index] - level) * strength)).join(" ")})`;
}
