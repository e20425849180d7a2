/** Summaries and quotes as a line of text. */

import { struckThrough } from "./struck.js";

/** A table's rows are often the best that a section has to quote, and their bars read badly.
 * @param {string} text */
export function oneLine(text) {
  const cells = text.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
  return struckThrough(cells.filter((cell) => !/^(:?-{3,}:?)?$/.test(cell)).join(" · "));
}
