/** Markdown tables. */

import { h } from "../ui/dom.js";
import { inline } from "./inline.js";
import { indentOf } from "./lines.js";

/** @import { Line } from "./lines.js" */
/** @import { Pen } from "./pen.js" */

// Bytes, three to a Chinese character. In a narrow column, more would make a very tall row.
const LONG_CELL = 48;

/** The line under a table's header. @param {Line | undefined} line */
export function isRule(line) {
  const text = line?.text ?? "";
  return /^[\s|:-]+$/.test(text) && text.includes("-") && text.includes("|");
}

/** @param {Pen} pen @param {Line} line @param {"th" | "td"} tag @param {number} [number] in its sheet */
export function tableRow(pen, line, tag, number) {
  const cells = [...line.text.trim().matchAll(/(?:\\.?|[^|\\])+|(?<=\|)(?=\|)/g)].map((match) => {
    const cell = { text: match[0], start: line.start + indentOf(line) + match.index };
    const start = cell.start + indentOf(cell);
    const text = cell.text.trim();
    const isLong = new TextEncoder().encode(text).length > LONG_CELL;
    return h(tag, isLong ? { class: "long" } : {}, inline(pen, start, start + text.length));
  });
  const label = number !== undefined && h("th", { class: "row-number", scope: "row" }, `${number}`);
  return h("tr", {}, label, cells);
}

/** @param {HTMLElement | null} header @param {HTMLElement[]} rows */
export function table(header, rows) {
  const grid = h("table", {}, header && h("thead", {}, header), h("tbody", {}, rows));
  return h("div", { class: "table-frame" }, grid);
}
