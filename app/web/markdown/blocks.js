/**
 * Markdown as elements, for text with no stored structure: an answer, a stored quote, or the inside
 * of a Markdown file's block. Every character keeps its offset, so any range can be highlighted.
 */

import { h } from "../ui/dom.js";
import { inline } from "./inline.js";
import { behead, endOf, indentOf, linesBetween } from "./lines.js";
import { Pen } from "./pen.js";
import { framedTable, isRule, pipedCells } from "./table.js";

/** @import { Line } from "./lines.js" */
/** @import { Style } from "./pen.js" */
/** @typedef {{ pen: Pen, lines: Line[], at: number, depth: number }} Cursor */
/** @typedef {(cursor: Cursor) => HTMLElement | undefined} Rule Reads a block, if its kind is next. */

const MAX_DEPTH = 12;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}#{1,6} +/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^\s*(?:[-*+]|(\d{1,9})[.)]) +/;
const DIVIDER = /^ {0,3}([-*_])(?: ?\1){2,80} *$/;

/** @param {string} source @param {Style} style */
export function markdown(source, style) {
  return markdownLines(new Pen(source, style), linesBetween(source, 0, source.length));
}

/** @param {Pen} pen @param {Line[]} lines @returns {HTMLElement[]} */
export function markdownLines(pen, lines, depth = 0) {
  const cursor = { pen, lines, at: 0, depth };
  const rules = depth < MAX_DEPTH ? [fence, divider, heading, quote, list, grid] : [];
  const elements = [];
  while (cursor.at < lines.length) {
    if (!lines[cursor.at].text.trim()) {
      cursor.at++;
      continue;
    }
    let element;
    for (const rule of rules) element ??= rule(cursor);
    elements.push(element ?? paragraph(cursor));
  }
  return elements;
}

/** @param {Cursor} cursor @param {(line: Line, index: number) => unknown} belongs */
function takeWhile(cursor, belongs) {
  const first = cursor.at;
  while (cursor.at < cursor.lines.length && belongs(cursor.lines[cursor.at], cursor.at))
    cursor.at++;
  return cursor.lines.slice(first, cursor.at);
}

/** @param {Line[]} lines @param {number} index */
function opensBlock(lines, index) {
  const { text } = lines[index];
  return (
    [FENCE, HEADING, QUOTE, ITEM].some((opening) => opening.test(text)) || opensTable(lines, index)
  );
}

/** A row in a stored quote has no header. @param {Line[]} lines @param {number} index */
function opensTable(lines, index) {
  const { text } = lines[index];
  return /^\|.*\|$/.test(text) || (text.includes("|") && isRule(lines[index + 1]));
}

/** @param {Pen} pen @param {Line[]} lines */
export function codeBlock(pen, lines) {
  const content = lines.flatMap((line) => [...pen.text(line.start, endOf(line)), "\n"]);
  return h("pre", { tabindex: 0 }, h("code", {}, content));
}

/** @type {Rule} */
function fence(cursor) {
  const opening = FENCE.exec(cursor.lines[cursor.at].text)?.[1];
  if (!opening) return;
  cursor.at++;
  const lines = takeWhile(cursor, (line) => !line.text.trim().startsWith(opening));
  cursor.at++;
  return codeBlock(cursor.pen, lines);
}

/** @type {Rule} */
function divider(cursor) {
  if (!DIVIDER.test(cursor.lines[cursor.at].text)) return;
  cursor.at++;
  return h("hr");
}

/** Headings of the outline are the reader's; this is one within an answer or a quotation.
 * @type {Rule} */
function heading(cursor) {
  const line = cursor.lines[cursor.at];
  const hashes = HEADING.exec(line.text)?.[0];
  if (!hashes) return;
  cursor.at++;
  return h("p", {}, h("strong", {}, inline(cursor.pen, line.start + hashes.length, endOf(line))));
}

/** @type {Rule} */
function quote(cursor) {
  const quoted = takeWhile(cursor, (line) => QUOTE.test(line.text));
  if (!quoted.length) return;
  const lines = quoted.map((line) => behead(line, QUOTE.exec(line.text)?.[0].length ?? 0));
  return h("blockquote", {}, markdownLines(cursor.pen, lines, cursor.depth + 1));
}

/** @type {Rule} */
function list(cursor) {
  const marker = () => ITEM.exec(cursor.lines[cursor.at]?.text ?? "");
  const first = marker();
  if (!first) return;
  const items = [];
  for (let next = marker(); next && !next[1] === !first[1]; next = marker()) {
    items.push(listItem(cursor, next[0].length, next[1]));
  }
  return h(first[1] ? "ol" : "ul", {}, items);
}

/** @param {Cursor} cursor @param {number} width of its marker @param {string} [number] */
function listItem(cursor, width, number) {
  const { lines } = cursor;
  const opening = lines[cursor.at++];
  const continues = (/** @type {number} */ n) => lines[n - 1].text.trim() && !opensBlock(lines, n);
  const rest = takeWhile(
    cursor,
    (line, n) => !line.text.trim() || indentOf(line) > indentOf(opening) || continues(n),
  );
  const unindented = rest.map((line) => behead(line, Math.min(width, indentOf(line))));
  const content = markdownLines(
    cursor.pen,
    [behead(opening, width), ...unindented],
    cursor.depth + 1,
  );
  return h("li", { value: number }, content);
}

/** @type {Rule} */
function grid(cursor) {
  const { pen, lines, at } = cursor;
  if (!opensTable(lines, at)) return;
  const header = isRule(lines[at + 1]) ? [h("tr", {}, pipedCells(pen, lines[at], "th"))] : [];
  if (header.length) cursor.at += 2;
  const rows = takeWhile(cursor, (line) => line.text.includes("|"));
  return framedTable(
    header,
    rows.map((line) => h("tr", {}, pipedCells(pen, line, "td"))),
  );
}

/** @param {Cursor} cursor */
function paragraph(cursor) {
  const first = cursor.lines[cursor.at++];
  const rest = takeWhile(cursor, (line, n) => line.text.trim() && !opensBlock(cursor.lines, n));
  return h("p", {}, inline(cursor.pen, first.start, endOf(rest.at(-1) ?? first)));
}
