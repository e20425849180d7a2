/** Filters that compare: "> 100", or "<= 2024-03" for all up to the end of that month. */

/** @typedef {Api.TableGrid["columns"][number]} Column */

const COMPARISON = /^(<=|>=|[<>=≤≥])\s*(.+)$/;
/** By its sign, the orders that pass a comparison. @type {Record<string, number[]>} */
const PASSING = {
  "<": [-1],
  "<=": [-1, 0],
  "≤": [-1, 0],
  "=": [0],
  ">=": [0, 1],
  "≥": [0, 1],
  ">": [1],
};

/** Whether a filter is meant to compare, and cannot.
 * @param {string} filter @param {Column | undefined} column */
export function failsToCompare(filter, column) {
  return COMPARISON.test(fold(filter)) && !(column && comparisonIn(filter, column));
}

/** The test of a column's values, or null if the filter is no comparison that fits the column.
 * @param {string} filter @param {Column} column */
export function comparisonIn(filter, { type, units }) {
  const [, sign, written = ""] = COMPARISON.exec(fold(filter)) ?? [];
  // "> $100" and "> 5 kg" are clear only if that is the unit of every figure.
  const unit = units.length === 1 ? fold(units[0]) : "";
  const limit =
    type === "number"
      ? numberIn(written.replace(unit, ""))
      : type === "date"
        ? dayIn(written)
        : null;
  if (limit === null) return null;
  return (/** @type {boolean | number | string | null} */ value) => {
    if (value === null) return false;
    const own = typeof limit === "string" ? `${value}`.slice(0, limit.length) : +value;
    return PASSING[sign].includes(compare(own, limit));
  };
}

/** @param {string} text */
export function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}

/** @param {number | string} a @param {number | string} b */
export function compare(a, b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** @param {string} text */
function numberIn(text) {
  const bare = text
    .replace(/,(?=\d{3}\b)|%$/g, "")
    .replace("−", "-")
    .trim();
  return /^[-+]?\d*\.?\d+$/.test(bare) ? Number(bare) : null;
}

/** A year, a month or a day, in ISO 8601: 2024年3月 is "2024-03". @param {string} text */
function dayIn(text) {
  if (!/^\d{4}(?:[-/.年]\d\d?){0,2}[年月日]?$/.test(text)) return null;
  return (text.match(/\d+/g) ?? []).map((part) => part.padStart(2, "0")).join("-");
}
