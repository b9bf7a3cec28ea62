// Shortens C++ names step by step.
import { printable } from "./dom.js";

// An operator's brackets do not nest.
const TOKENS = /\boperator(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|[^]/g;

/**
 * Drops every group from `open` to its `close`. A name whose brackets do not pair is left as it is.
 * @param {string} name
 * @param {string} open
 * @param {string} close
 */
function withoutGroups(name, open, close) {
  if (!name.includes(open)) return name;
  let kept = "";
  let depth = 0;
  for (const token of name.match(TOKENS) ?? []) {
    if (token === open) depth++;
    else if (token === close && --depth < 0) return name;
    else if (token !== close && depth === 0) kept += token;
  }
  return depth === 0 ? kept : name;
}

/** @param {string} name */
function withoutParameters(name) {
  const plain = name.replaceAll("(anonymous namespace)::", "").replace(/\)( const| volatile| &&?)+/g, ")");
  return withoutGroups(plain, "(", ")");
}

/**
 * "void ns::run [clone .cold]" is "ns::run"; the space in "operator new" is part of the name.
 * @param {string} name
 */
function withoutDecoration(name) {
  const plain = name.replace(/ \[clone .*|\[abi:\w+]/g, "").trimEnd();
  const start = plain.split(/\boperator\b|\{/, 1)[0];
  // A just-in-time compiler's names hold a path, whose spaces mean nothing.
  return start.includes("/") ? plain : plain.slice(start.lastIndexOf(" ") + 1);
}

/** @type {Map<string, {spellings: string[], bare: string}>} */
const known = new Map();

/** @param {string} name */
function shorten(name) {
  const spellings = [printable(name)];
  const last = () => spellings[spellings.length - 1];
  /** @param {string} shorter */
  const offer = (shorter) => shorter && shorter.length < last().length && spellings.push(shorter);
  if (!/[(<:]/.test(name) || name.startsWith("[")) return { spellings, bare: last() };
  offer(withoutParameters(last()));
  offer(withoutDecoration(withoutGroups(last(), "<", ">")));
  const bare = last();
  // Every GoogleTest case has this function, so it is the class that tells them apart.
  const telling = bare.replace(/_Test::TestBody$/, "");
  offer(telling);
  const scopes = [...telling.split("operator ", 1)[0].matchAll(/::/g)];
  for (const scope of scopes.slice(-4)) offer(telling.slice(scope.index + 2));
  return { spellings, bare };
}

/** @param {string} name */
function shortened(name) {
  const found = known.get(name) ?? shorten(name);
  known.set(name, found);
  return found;
}

/**
 * With its scopes, but no parameters, template arguments or return type.
 * @param {string} name
 */
export function bareName(name) {
  return shortened(name).bare;
}

/**
 * The longest spelling that fits, else the start of the shortest.
 * @param {string} name
 * @param {number} columns
 */
export function fitName(name, columns) {
  if (name.length <= columns) return printable(name);
  const { spellings } = shortened(name);
  return spellings.find((each) => each.length <= columns) ?? `${spellings[spellings.length - 1].slice(0, columns - 1)}…`;
}

/**
 * 32-bit FNV-1a, so that colours and links hold from one run to the next.
 * @param {string} name
 */
export function hashOf(name) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/**
 * A regular expression, or plain text if it is not one. Letter case counts once there is a capital.
 * @param {string} query
 */
export function patternOf(query) {
  const flags = /\p{Lu}/u.test(query) ? "" : "i";
  try {
    return new RegExp(query, flags);
  } catch {
    return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  }
}
