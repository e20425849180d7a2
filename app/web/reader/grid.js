/** The rows of a document's table, with their cells merged as in the file. */

import { inline } from "../markdown/inline.js";
import { linesBetween } from "../markdown/lines.js";
import { over, Pen } from "../markdown/pen.js";
import { framedTable, pipedCells, tableCell } from "../markdown/table.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @import { Highlight, Style } from "../markdown/pen.js" */
/** @typedef {(rows: Api.BlockRow[], tag: "th" | "td") => HTMLElement[][]} Cells Those of each row. */

const LONG_GAP = 20; // empty cells in a row; a sparse sheet has too many to draw one by one
const MAX_COLSPAN = 1000; // HTML's limit

/** @param {Api.Block} block @param {Api.BlockTable} table @param {Style} style */
export function grid(block, table, style) {
  const quotes = (style.highlights ?? []).filter((highlight) => highlight.kind === "quote");
  const cells = table.id ? storedCells(block, table, style, quotes) : piped(block, table, style);
  const isNumbered = table.rows.some((row) => row.sheet_row !== null);
  const number = (/** @type {number | null} */ n) =>
    isNumbered && h("th", { class: "row-number", scope: "row" }, `${n ?? ""}`);

  /** @param {Api.BlockRow[]} rows @param {"th" | "td"} tag */
  const drawn = (rows, tag) =>
    cells(rows, tag).map((own, n) => {
      const { char_start, char_end, sheet_row } = rows[n];
      const isQuoted = over(quotes, char_start, char_end).length > 0;
      return h("tr", { class: isQuoted && "quoted" }, number(sheet_row), own);
    });

  const body = table.rows.slice(table.header_rows);
  const group = unsaidGroup(table, body.at(0));
  const name = h("th", { colspan: table.column_count, scope: "rowgroup" }, group);
  return framedTable(drawn(table.rows.slice(0, table.header_rows), "th"), [
    ...(group ? [h("tr", { class: "row-group" }, number(null), name)] : []),
    ...drawn(body, "td"),
  ]);
}

/** The group of the first row that is shown, unless that row names it.
 * @param {Api.BlockTable} table @param {Api.BlockRow | undefined} first */
function unsaidGroup({ cells }, first) {
  if (!first) return "";
  const isNamed = cells.some((cell) => cell.row === first.row && cell.text.includes(first.group));
  return isNamed ? "" : first.group;
}

/** @param {Api.Block} block @param {Api.BlockTable} table @param {Style} style
 * @param {Highlight[]} quotes @returns {Cells} */
function storedCells(block, table, style, quotes) {
  const repeated = table.cells.flatMap((cell) => quotesOfRepeats(cell, quotes));
  const highlights = [...(style.highlights ?? []), ...repeated];
  const blockPen = new Pen(block.text, { ...style, highlights });

  /** @param {Api.BlockCell} cell */
  function text({ text, char_start, char_end }) {
    const isAbove = char_start < block.char_start;
    const pen = isAbove
      ? new Pen(text, { ...style, highlights: repeated, offset: char_start })
      : blockPen;
    return inline(pen, pen.index(char_start), pen.index(char_end));
  }

  return (rows, tag) => {
    const first = rows.at(0)?.row ?? 0;
    const stop = first + rows.length;
    const starting = Map.groupBy(
      table.cells.filter((cell) => cell.row < stop && cell.row + cell.row_span > first),
      (cell) => Math.max(cell.row, first),
    );
    /** @type {Api.BlockCell[]} */
    let covering = [];
    return rows.map(({ row }) => {
      const own = starting.get(row) ?? [];
      covering = [...covering.filter((cell) => cell.row + cell.row_span > row), ...own];
      const elements = [];
      let column = 0;
      for (const cell of covering.sort((a, b) => a.column - b.column)) {
        elements.push(...blanks(tag, cell.column - column));
        column = Math.max(column, cell.column + cell.column_span);
        if (Math.max(cell.row, first) < row) continue;
        const rowspan = Math.min(cell.row + cell.row_span, stop) - row;
        // Said outright, or an amount that is merged over two parts of a table would read as two.
        const isContinued = cell.row < first;
        const attributes = {
          rowspan: rowspan > 1 && rowspan,
          colspan: cell.column_span > 1 && cell.column_span,
          class: isContinued && "continued",
          "data-note": isContinued && t.table.continued,
        };
        elements.push(tableCell(tag, attributes, text(cell)));
      }
      return [...elements, ...blanks(tag, table.column_count - column)];
    });
  };
}

/** What is quoted of a label where the Markdown repeats it, moved onto the label's one cell.
 * @param {Api.BlockCell} cell @param {Highlight[]} quotes @returns {Highlight[]} */
function quotesOfRepeats({ repeats, char_start, char_end }, quotes) {
  return repeats.flatMap((at) =>
    over(quotes, at, at + char_end - char_start).map(({ start, end }) => ({
      kind: "quote-repeated",
      start: Math.max(char_start, char_start + start - at),
      end: Math.min(char_end, char_start + end - at),
    })),
  );
}

/** @param {"th" | "td"} tag @param {number} count */
function blanks(tag, count) {
  const step = count > LONG_GAP ? MAX_COLSPAN : 1;
  const cells = [];
  for (let left = count; left > 0; left -= step)
    cells.push(h(tag, { colspan: step > 1 && Math.min(left, step) }));
  return cells;
}

/** An earlier release kept only the Markdown of each row.
 * @param {Api.Block} block @param {Api.BlockTable} table @param {Style} style @returns {Cells} */
function piped(block, table, style) {
  const blockPen = new Pen(block.text, style);
  const headPen = new Pen(table.head, { dialect: style.dialect, offset: table.char_start });
  return (rows, tag) =>
    rows.map(({ char_start, char_end }) => {
      const pen = char_start < block.char_start ? headPen : blockPen;
      const [line] = linesBetween(pen.source, pen.index(char_start), pen.index(char_end));
      return pipedCells(pen, line, tag);
    });
}
