/** One side of a change: its sentences or its row, with the words that differ marked. */

import { markdownLines } from "../markdown/blocks.js";
import { inline } from "../markdown/inline.js";
import { linesBetween } from "../markdown/lines.js";
import { Pen } from "../markdown/pen.js";
import { pipedCells } from "../markdown/table.js";
import { h } from "../ui/dom.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { isWholeColumn } from "./changes.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Side } from "./changes.js" */
/** @typedef {{ start: number, points: string[], edits: Api.Edit[] }} Excerpt Text without a gap. */
/** @typedef {{ elements: HTMLElement[], isCut: boolean }} Drawn */

export const MARK_TAGS = /** @type {const} */ ({ old: "del", new: "ins" });

const LEAD = 300; // characters before the first edit, where a sentence is too long to show whole
const WIDE_ROW = 8; // cells; a wider row shows only its first two and those that differ
const LONG_CELL = 120; // characters; a longer one is shown only if it differs
const CELL_LENGTH = 50; // characters that a cell counts as; a longer one gets a line of its own
const DIFFERS = "differs";

/** @param {Api.Edit[]} edits @param {Side} side @param {string} format of that side's file
 * @param {number} limit in characters @returns {Drawn} */
export function markedSide(edits, side, format, limit) {
  const isTable = edits.some((edit) => edit.row !== null || edit.column !== null);
  const excerpts = excerptsOf(edits, side);
  const dialect = format === "markdown" ? "markdown" : "extracted";
  const pens = excerpts.map((excerpt) => penFor(excerpt, side, dialect));
  if (isTable) return cellList(tableCells(edits, side, pens.at(0)), limit);
  const drawn = excerpts.map((excerpt, n) => passage(excerpt, side, pens[n], limit));
  return { elements: drawn.flatMap((d) => d.elements), isCut: drawn.some((d) => d.isCut) };
}

/** The edits' contexts, joined where they overlap. @param {Api.Edit[]} edits @param {Side} side */
function excerptsOf(edits, side) {
  /** @type {Excerpt[]} */
  const excerpts = [];
  for (const edit of edits) {
    const range = edit[`${side}_context_range`];
    if (!range) continue;
    const [start, end] = range;
    const last = excerpts.at(-1);
    const reach = last ? last.start + last.points.length : 0;
    if (!last || start >= reach || start < last.start) {
      excerpts.push({ start, points: [...edit[`${side}_context`]], edits: [edit] });
      continue;
    }
    last.edits.push(edit);
    if (end > reach)
      last.points = last.points.concat([...edit[`${side}_context`]].slice(reach - start));
  }
  return excerpts;
}

/** @param {Excerpt} excerpt @param {Side} side @param {"markdown" | "extracted"} dialect */
function penFor({ start, points, edits }, side, dialect) {
  const ranges = edits.map((edit) => edit[`${side}_range`]).filter((range) => range !== null);
  const marks = edits.flatMap((edit) => edit[`${side}_marks`] ?? []);
  return new Pen(points.join(""), {
    dialect,
    offset: start,
    highlights: ranges.map(([start, end]) => ({ start, end, kind: DIFFERS })),
    marks: [...new Map(marks.map((run) => [`${run.mark} ${run.char_start}`, run])).values()],
  });
}

/** @param {Excerpt} excerpt @param {Side} side @param {Pen} pen @param {number} limit
 * @returns {Drawn} */
function passage({ edits }, side, pen, limit) {
  const { source } = pen;
  const first = pen.index(pen.style.highlights?.at(0)?.start ?? 0);
  const start = source.length > limit ? Math.max(0, first - LEAD) : 0;
  const isWhole = edits.some((edit) => edit[side] === source);
  const isCut = start + limit < source.length;
  const lineEnd = source.lastIndexOf("\n", start + limit);
  const end = !isCut ? source.length : isWhole && lineEnd > limit / 2 ? lineEnd : start + limit;
  const paragraph = (/** @type {Child} */ words) =>
    h("p", {}, start > 0 && "…", words, isCut && "…");
  const elements =
    isWhole && source.includes("\n")
      ? markdownLines(pen, linesBetween(source, start, end))
      : [paragraph(inline(pen, start, end))];
  const isPlain = isCut || (isWhole ? hasText(elements) : showsAll(elements, edits, side));
  const shown = isPlain ? elements : [paragraph(pen.text(start, end))];
  return { elements: shown.map((e) => withMarks(e, side)), isCut: isCut || start > 0 };
}

/** @param {HTMLElement[]} elements */
function hasText(elements) {
  return elements.some((element) => element.textContent);
}

/** Markdown hides some words, such as a link's address. An edit of those is shown as it is written.
 * @param {HTMLElement[]} elements @param {Api.Edit[]} edits @param {Side} side */
function showsAll(elements, edits, side) {
  const letters = (/** @type {string[]} */ texts) =>
    texts
      .join("")
      .normalize("NFKC")
      .replace(/[^\p{L}\p{N}]/gu, "").length;
  const marked = elements.flatMap((element) => [...element.querySelectorAll(`.${DIFFERS}`)]);
  const words = edits.map((edit) => edit[side]).filter(Boolean);
  if (!marked.length) return !words.length;
  return letters(marked.map((mark) => mark.textContent)) >= letters(words);
}

/** @param {HTMLElement} element @param {Side} side */
function withMarks(element, side) {
  for (const span of element.querySelectorAll(`.${DIFFERS}`))
    span.replaceWith(h(MARK_TAGS[side], {}, [...span.childNodes]));
  return element;
}

/** @typedef {{ label: string, content: Child }} Cell */

/** @param {Api.Edit[]} edits @param {Side} side @param {Pen} [pen] of their row @returns {Cell[]} */
function tableCells(edits, side, pen) {
  const [first] = edits;
  const mark = (/** @type {string} */ words) =>
    words && h(MARK_TAGS[side], {}, struckThrough(words));
  const labels = first[`${side}_columns`] ?? [];
  if (isWholeColumn(first)) {
    const cells = first[side].split("\n").filter(Boolean);
    return cells.map((words) => ({ label: "", content: mark(words) }));
  }
  const isWholeRow = first.column === null;
  if (isWholeRow && !first[side]) return [];
  const isPlaced = edits.every((edit) => edit[`${side}_range`] || !edit[side]);
  const drawn = pen && isPlaced ? cellsOf(pen) : [];
  if (drawn.length && showsAll(drawn, edits, side)) {
    const differing = new Set(edits.map((edit) => edit.column));
    const isShown = (/** @type {HTMLElement} */ cell, /** @type {number} */ n) =>
      ((drawn.length <= WIDE_ROW || n < 2) && cell.textContent.length <= LONG_CELL) ||
      differing.has(labels[n]) ||
      cell.querySelector(`.${DIFFERS}`);
    /** @type {Cell[]} */
    const shown = drawn.flatMap((cell, n) =>
      isShown(cell, n)
        ? { label: labels[n] ?? "", content: [...withMarks(cell, side).childNodes] }
        : [],
    );
    const left = drawn.length - shown.length;
    const rest = h("span", { class: "muted" }, t.redline.otherCells(left));
    return left && !isWholeRow ? [...shown, { label: "", content: rest }] : shown;
  }
  if (!isWholeRow) return edits.map((e) => ({ label: e.column ?? "", content: mark(e[side]) }));
  const cells = first[side].split(/(?<!\\)\|/).slice(1, -1);
  return cells.map((words, n) => ({ label: labels[n] ?? "", content: mark(words.trim()) }));
}

/** @param {Pen} pen */
function cellsOf(pen) {
  return pipedCells(pen, linesBetween(pen.source, 0, pen.source.length)[0], "td");
}

/** Each under its column's label. They wrap, so that no change is hidden off to the side.
 * @param {Cell[]} cells @param {number} limit @returns {Drawn} */
function cellList(cells, limit) {
  const most = Math.ceil(limit / CELL_LENGTH);
  const items = cells.slice(0, most).map(({ label, content }) => {
    const value = h("div", {}, content);
    if (!value.textContent) value.append(h("span", { class: "muted" }, t.redline.emptyCell));
    const look = { class: value.textContent.length > CELL_LENGTH && "wordy" };
    return h("li", look, label && h("div", { class: "column-label" }, struckThrough(label)), value);
  });
  const elements = items.length ? [h("ul", { class: "redline-cells" }, items)] : [];
  return { elements, isCut: cells.length > most };
}
