// Loads the parts of a page that are read only when needed: from the page itself, or from a script beside it,
// which is all that a page opened from disk may load.
import { unpacked } from "../common/packed.js";
import { learnName } from "./names.js";
/** @import { StoredFunction } from "./types.js" */

const CUT_SHORT = "This page is cut short. Copy it again, or rebuild it with `caseprof report`.";
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

/** @param {string} id */
export function embeddedJson(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

/** @type {Map<number, string> | undefined} */
let fileOfPart;
/** @type {Map<string, Promise<Record<number, unknown>>>} */
const recentFiles = new Map();
const FILES_KEPT = 4;

/**
 * @param {string} url
 * @returns {Promise<Record<number, unknown>>}
 */
function loadFile(url) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, parts: {} });
    script.onload = () => resolve(script.parts);
    script.onerror = () =>
      reject(new Error(`Cannot load ${url}. Keep this page in its result folder, and reload it after a new run.`));
    document.head.append(script);
    script.remove();
  });
}

/**
 * @param {number} number
 * @returns {Promise<unknown>}
 */
async function storedPart(number) {
  const embedded = embeddedJson(`part-${number}`);
  if (embedded) return embedded;
  /** @type {() => [string, number[]][]} */
  const files = () => Object.entries(embeddedJson("part-files") ?? {});
  fileOfPart ??= new Map(files().flatMap(([url, numbers]) => numbers.map((each) => [each, url])));
  const url = fileOfPart.get(number);
  if (!url) throw new Error(CUT_SHORT);
  const file = recentFiles.get(url) ?? loadFile(url);
  recentFiles.set(url, file);
  if (recentFiles.size > FILES_KEPT) recentFiles.delete([...recentFiles.keys()][0]);
  return (await file)[number];
}

/** @returns {Promise<StoredFunction[]>} Those of all parts. */
async function readFunctions() {
  await parsed;
  const packed = embeddedJson("functions");
  if (!packed) throw new Error(CUT_SHORT);
  const functions = await unpacked(packed);
  for (const [name] of functions) learnName(name);
  return functions;
}

/** @type {Promise<StoredFunction[]> | undefined} */
let allFunctions;

/**
 * @template Content
 * @param {number} number
 * @returns {Promise<Content & {storedFunctions: StoredFunction[]}>}
 */
export async function loadPart(number) {
  const functions = await (allFunctions ??= readFunctions());
  const [content, used] = /** @type {[Content, number[]]} */ (await storedPart(number));
  return { ...content, storedFunctions: used.map((each) => functions[each]) };
}
