/** Some of a table's rows: as the file has them, or each by itself once they are rearranged. */

import { tableCell } from "../markdown/table.js";
import { h } from "../ui/dom.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { laidOut } from "./spans.js";

/** @import { Attributes } from "../ui/dom.js" */
/** @import { Records } from "./records.js" */
/** @import { Spanning } from "./spans.js" */
/** @typedef {{ row: number, column: number }[]} Lit */

/** Consecutive rows, with their cells merged.
 * @param {Records} records @param {number[]} rows @param {Lit} lit */
export function rowsAsFiled(records, rows, lit) {
  const { columns } = records.grid;
  const cells = new Set(rows.flatMap((row) => columns.map((_, n) => records.cellAt(row, n))));
  const area = { first: rows[0], count: rows.length, columns: columns.length };
  const drawn = laidOut([...cells], area, (cell, spans) => bodyCell(records, cell, spans, lit));
  return drawn.map((own, n) => bodyRow(records, rows[n], own));
}

/** Each says its group and its merged labels again. A merged amount says that it is shared.
 * @param {Records} records @param {number[]} rows @param {Lit} lit */
export function rowsApart(records, rows, lit) {
  const { grid, groups } = records;
  return rows.map((row) => {
    const cells = grid.columns.flatMap((_, column) => {
      const cell = records.cellAt(row, column);
      if (cell.column < column) return [];
      const isShared = records.isShared(cell);
      const attributes = {
        colspan: cell.column_span > 1 && cell.column_span,
        class: isShared && "continued",
        "data-note": isShared && t.table.shared(cell.row_span),
      };
      return bodyCell(records, cell, attributes, lit);
    });
    const group = records.hasGroups
      ? [tableCell("td", { class: "muted" }, struckThrough(groups[row]))]
      : [];
    return bodyRow(records, row, [...group, ...cells]);
  });
}

/** @param {Records} records @param {number} row @param {HTMLElement[]} cells */
function bodyRow({ grid, totals, headings }, row, cells) {
  const number = `${grid.sheet_rows[row] ?? row + 1}`;
  const kind = totals.has(row) ? "total" : headings.has(row) && "row-group";
  return h("tr", { class: kind }, h("th", { class: "row-number", scope: "row" }, number), cells);
}

/** @param {Records} records @param {Spanning} cell @param {Attributes} attributes @param {Lit} lit */
function bodyCell(records, { row, column, column_span }, attributes, lit) {
  const element = tableCell("td", attributes, struckThrough(records.textAt(row, column)));
  if (column_span === 1) element.classList.add(records.grid.columns[column].type);
  if (lit.some((cell) => cell.row === row && cell.column === column)) element.classList.add("lit");
  return element;
}
