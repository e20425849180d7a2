/** Lay cells out in rows of a table, with their spans, and blanks where no cell is. */

import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @import { Attributes } from "../ui/dom.js" */
/** @typedef {{ row: number, column: number, row_span: number, column_span: number }} Spanning */

const LONG_GAP = 20; // empty cells in a row; a sparse sheet has too many to draw one by one
const MAX_COLSPAN = 1000; // HTML's limit

/**
 * The elements of each of some consecutive rows. A cell is cut where those rows start and end.
 * @template {Spanning} Cell
 * @param {Cell[]} cells
 * @param {{ first: number, count: number, columns: number }} area
 * @param {(cell: Cell, attributes: Attributes) => HTMLElement} draw
 */
export function laidOut(cells, { first, count, columns }, draw) {
  const stop = first + count;
  const starting = Map.groupBy(
    cells.filter((cell) => cell.row < stop && cell.row + cell.row_span > first),
    (cell) => Math.max(cell.row, first),
  );
  /** @type {Cell[]} */
  let covering = [];
  return Array.from({ length: count }, (_, n) => {
    const row = first + n;
    const own = starting.get(row) ?? [];
    covering = [...covering.filter((cell) => cell.row + cell.row_span > row), ...own];
    const elements = [];
    let column = 0;
    for (const cell of covering.sort((a, b) => a.column - b.column)) {
      elements.push(...blanks(cell.column - column));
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
      elements.push(draw(cell, attributes));
    }
    return [...elements, ...blanks(columns - column)];
  });
}

/** @param {number} count */
function blanks(count) {
  const step = count > LONG_GAP ? MAX_COLSPAN : 1;
  const cells = [];
  for (let left = count; left > 0; left -= step)
    cells.push(h("td", { colspan: step > 1 && Math.min(left, step) }));
  return cells;
}
