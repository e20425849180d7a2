/** A table's header rows, with a button to sort by at the foot of each column. */

import { tableCell } from "../markdown/table.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { columnName } from "./describing.js";
import { laidOut } from "./spans.js";

/** @import { Arrangement } from "./records.js" */
/** @import { Spanning } from "./spans.js" */
/** @typedef {Spanning & { text: string }} Heading */

/**
 * @param {Api.TableGrid} grid
 * @param {string[]} before the names of the page's own columns, which come first
 * @param {Arrangement} arrangement
 * @param {(column: number) => void} onSort
 */
export function headerRows(grid, before, { sort, isDescending }, onSort) {
  const count = Math.max(grid.header_rows, 1);
  const feet = grid.columns.map((_, column) => footOf(grid.header, count - 1, column));
  const above = grid.header
    .filter((cell) => cell.row < count - 1 && !feet.includes(cell))
    .map((cell) => ({ ...cell, row_span: Math.min(cell.row_span, count - 1 - cell.row) }));

  /** @param {Heading} cell */
  function sorter({ text, column }) {
    const name = columnName(grid, column);
    const onclick = () => onSort(column);
    return h(
      "button",
      { type: "button", class: "sorter", title: t.table.sortBy(name), onclick },
      text ? h("span", {}, struckThrough(text)) : h("span", { class: "unseen" }, name),
      icon(sort !== column ? "unfold" : isDescending ? "down" : "up"),
    );
  }

  const area = { first: 0, count, columns: feet.length };
  const rows = laidOut([...above, ...feet], area, (cell, attributes) => {
    if (feet[cell.column] !== cell) return tableCell("th", attributes, struckThrough(cell.text));
    const order = sort === cell.column && (isDescending ? "descending" : "ascending");
    const { type } = grid.columns[cell.column];
    return h("th", { ...attributes, class: type, scope: "col", "aria-sort": order }, sorter(cell));
  });
  const own = before.map((name, n) =>
    h("th", { class: n === 0 && "row-number", scope: "col", rowspan: count }, name),
  );
  return rows.map((cells, n) => h("tr", {}, n === 0 && own, cells));
}

/** A column's own cell in the last header row. One that spans columns there is split among them.
 * @param {Heading[]} header @param {number} row @param {number} column @returns {Heading} */
function footOf(header, row, column) {
  const cell = header.find(
    (c) => c.row + c.row_span > row && c.column <= column && column < c.column + c.column_span,
  );
  if (cell?.column_span === 1) return cell;
  return { row, column, row_span: 1, column_span: 1, text: cell?.row === row ? cell.text : "" };
}
