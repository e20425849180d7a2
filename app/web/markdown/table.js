/** Tables in Markdown that has no cells stored: an answer, or a document awaiting `mulu reindex`. */

import { h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { inline } from "./inline.js";
import { indentOf } from "./lines.js";

/** @import { Attributes, Child } from "../ui/dom.js" */
/** @import { Line } from "./lines.js" */
/** @import { Pen } from "./pen.js" */

// Bytes, three to a Chinese character. In a narrow column, more would make a very tall row.
const LONG_CELL = 48;
const SHORT_CELL = 12; // and so few are not worth a second line

/** Whether it is the line under a table's header. @param {Line | undefined} line */
export function isRule(line) {
  const text = line?.text ?? "";
  return /^[\s|:-]+$/.test(text) && text.includes("-") && text.includes("|");
}

/** The cells between a line's pipes. @param {Pen} pen @param {Line} line @param {"th" | "td"} tag */
export function pipedCells(pen, line, tag) {
  return [...line.text.trim().matchAll(/(?:\\.?|[^|\\])+|(?<=\|)(?=\|)/g)].map((match) => {
    const cell = { text: match[0], start: line.start + indentOf(line) + match.index };
    const start = cell.start + indentOf(cell);
    const words = cell.text.trim();
    return tableCell(words ? tag : "td", {}, inline(pen, start, start + words.length));
  });
}

/** @param {"th" | "td"} tag @param {Attributes} attributes @param {Child} content */
export function tableCell(tag, attributes, content) {
  // The words of a cell that spans columns stay in view while any of those columns is.
  const words = attributes.colspan ? h("span", { class: "in-view" }, content) : content;
  const cell = h(tag, attributes, words);
  const { length } = new TextEncoder().encode(cell.textContent);
  if (length > LONG_CELL) cell.classList.add("long");
  if (length <= SHORT_CELL) cell.classList.add("short");
  return cell;
}

/** @param {HTMLElement[]} header @param {HTMLElement[]} body */
export function framedTable(header, body) {
  const grid = h("table", {}, header.length > 0 && h("thead", {}, header), h("tbody", {}, body));
  return h(
    "div",
    { class: "table-frame", role: "group", "aria-label": t.table.title, tabindex: 0 },
    grid,
  );
}
