// Spells quantities as `format_quantity` and `format_share` do in C++.

const NANOSECONDS_IN = new Map([
  ["nanoseconds", 1],
  ["microseconds", 1e3],
  ["milliseconds", 1e6],
  ["seconds", 1e9],
]);

const PARTS_IN_ONE = new Map([
  ["thousandths", 1e3],
  ["millionths", 1e6],
]);

/**
 * A tie goes to the even digit, as in C++, where `toFixed` would take the larger.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const isTie = Math.abs((value * 2 ** (decimals + 1)) % 2) === 1;
  const text = value.toFixed(decimals);
  return isTie && /[13579]$/.test(text) ? value.toFixed(decimals + 1).replace(/\.?5$/, "") : text;
}

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  return fixed(value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

/** @param {number} value */
export function formatTime(value) {
  if (value === 0) return "0 s";
  for (const unit of ["ns", "µs", "ms"]) {
    if (Math.abs(value) < 999.5) return `${threeDigits(value)} ${unit}`;
    value /= 1000;
  }
  return `${threeDigits(value)} s`;
}

/** @param {number} value */
export function formatBytes(value) {
  if (Math.abs(value) < 1023.5) return `${fixed(value, 0)} B`;
  for (const unit of ["KiB", "MiB", "GiB"]) {
    value /= 1024;
    if (Math.abs(value) < 1023.95) return `${fixed(value, 1)} ${unit}`;
  }
  return `${fixed(value / 1024, 1)} TiB`;
}

/** @param {number} value */
export function formatCount(value) {
  const size = Math.abs(value);
  if (size >= 1000 || Number.isInteger(value)) return fixed(value, 0).replace(/\B(?=(\d{3})+$)/g, ",");
  if (size < 1e-4) return value.toExponential(3).replace(/\.?0*e-(\d+)/, (_, power) => `e-${power.padStart(2, "0")}`);
  return String(Number(fixed(value, 3 - Math.floor(Math.log10(size)))));
}

/** @param {string} unit */
export function isTime(unit) {
  return NANOSECONDS_IN.has(unit);
}

/**
 * @param {number | null} value
 * @param {string} unit
 */
export function formatQuantity(value, unit) {
  if (value === null) return "unavailable";
  const scale = NANOSECONDS_IN.get(unit);
  if (scale) return formatTime(value * scale);
  if (unit === "bytes") return formatBytes(value);
  const parts = PARTS_IN_ONE.get(unit);
  if (parts) return String((Math.sign(value) * Math.round(Math.abs(value))) / parts);
  return unit === "count" || unit === "" ? formatCount(value) : `${formatCount(value)} ${unit}`;
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatAdded(value, unit) {
  return (value > 0 ? "+" : "") + formatQuantity(value, unit).replace("-", "−");
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  if (part === 0 || whole === 0) return "0%";
  const percent = (100 * part) / whole;
  if (Math.abs(percent - 100) < 1e-9) return "100%";
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return percent >= 99.95 && percent < 100 ? "99.9%" : `${fixed(percent, 1)}%`;
}

/** @param {number | null} fraction */
export function formatChange(fraction) {
  if (fraction === null || !Number.isFinite(fraction)) return "from 0";
  const size = Math.abs(fraction);
  return `${fraction < 0 ? "−" : "+"}${(100 * size).toFixed(size < 9.995 ? 1 : 0)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
