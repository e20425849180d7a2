/** A table's rows as records that stand alone, to be sorted and filtered. */

import { compare, comparisonIn, fold } from "./comparing.js";

/** @import { Spanning } from "./spans.js" */

/** @typedef {object} Arrangement
 * @property {number | null} sort a column
 * @property {boolean} isDescending
 * @property {string} filter
 * @property {number | null} within the column to filter; null is any
 */

// Chinese by its pinyin, and "Shop 2" before "Shop 10". Other scripts sort as they do anywhere.
const COLLATOR = new Intl.Collator("zh", { numeric: true });
const STRUCK = /~~.*?~~/g;

/** Rows count from 0, below the header. */
export class Records {
  /** The merged cells, each under every place that it covers. @type {Map<number, Spanning>} */
  #merges = new Map();
  /** @type {Map<number, string[]>} */
  #foldedColumns = new Map();
  /** @type {Map<number, (number | string | null)[]>} */
  #sortKeys = new Map();

  /** @param {Api.TableGrid} grid */
  constructor(grid) {
    this.grid = grid;
    for (const merge of grid.merges) {
      const cell = { ...merge, row: merge.row - grid.header_rows };
      for (let row = cell.row; row < cell.row + cell.row_span; row++)
        for (let n = 0; n < cell.column_span; n++)
          this.#merges.set(this.#place(row, cell.column + n), cell);
    }
    this.all = Array.from({ length: grid.row_count }, (_, row) => row);
    this.totals = new Set(grid.total_rows.map((row) => row - grid.header_rows));
    this.headings = new Set(this.all.filter((row) => this.#namesItsGroup(row)));
    /** Those that are neither totals nor the headings of groups. */
    this.plain = this.all.filter((row) => !this.totals.has(row) && !this.headings.has(row));
    this.hasGroups = this.plain.some((row) => grid.groups[row]);
    // If just one group ends in a total, that is more likely the whole table's.
    const hasSubtotals = [...this.totals].filter((row) => grid.groups[row]).length > 1;
    this.groups = grid.groups.map((name, row) =>
      hasSubtotals || !this.totals.has(row) ? name : "",
    );
  }

  /** The cell that covers a place, which may start above it or to its left.
   * @param {number} row @param {number} column @returns {Spanning} */
  cellAt(row, column) {
    const merged = this.#merges.get(this.#place(row, column));
    return merged ?? { row, column, row_span: 1, column_span: 1 };
  }

  /** @param {number} row @param {number} column */
  textAt(row, column) {
    const cell = this.cellAt(row, column);
    return this.grid.columns[cell.column].texts[cell.row];
  }

  /** Whether a cell is an amount that is merged down, and so belongs to its rows together.
   * @param {Spanning} cell */
  isShared({ row, column, row_span }) {
    const { texts } = this.grid.columns[column];
    return row_span > 1 && !texts[row + 1];
  }

  /** The rows that pass the filter, sorted. Totals stay apart, in the file's order.
   * @param {Arrangement} arrangement */
  arranged({ sort, isDescending, filter, within }) {
    const passes = this.#test(fold(filter), within);
    const rows = this.plain.filter(passes);
    if (sort !== null) rows.sort(this.#order(sort, isDescending ? -1 : 1));
    return { rows, totals: [...this.totals].filter(passes) };
  }

  /** Some rows under the columns' labels, with each merged amount written once.
   * @param {number[]} rows @param {string} groupLabel */
  lines(rows, groupLabel) {
    const { columns, groups } = this.grid;
    const written = new Set();
    /** @param {number} row @param {number} column */
    const text = (row, column) => {
      const cell = this.cellAt(row, column);
      if (cell.column < column || written.has(cell)) return "";
      if (this.isShared(cell)) written.add(cell);
      return this.textAt(row, column);
    };
    const lines = [
      [groupLabel, ...columns.map((column) => column.label)],
      ...rows.map((row) => [groups[row], ...columns.map((_, column) => text(row, column))]),
    ];
    return this.hasGroups ? lines : lines.map((line) => line.slice(1));
  }

  /** @param {number} row @param {number} column */
  #place(row, column) {
    return row * this.grid.columns.length + column;
  }

  /** @param {number} row */
  #namesItsGroup(row) {
    const { columns, groups } = this.grid;
    const name = groups[row] && columns[0].texts[row].replace(/[:：]+$/, "");
    return !!name && groups[row].endsWith(name) && columns.every((c, n) => !n || !c.texts[row]);
  }

  /** @param {number} row @param {number} column */
  #valueAt(row, column) {
    const cell = this.cellAt(row, column);
    return cell.column === column ? (this.grid.columns[column].values[cell.row] ?? null) : null;
  }

  /** @param {string} filter @param {number | null} within @returns {(row: number) => boolean} */
  #test(filter, within) {
    if (within !== null) {
      const passes = comparisonIn(filter, this.grid.columns[within]);
      if (passes) return (row) => passes(this.#valueAt(row, within));
    }
    const words = filter.split(/\s+/).filter(Boolean);
    if (!words.length) return () => true;
    const columns = within === null ? [...this.grid.columns.keys()] : [within];
    const texts = columns.map((column) => this.#folded(column));
    if (within === null && this.hasGroups) texts.push(this.groups.map(fold));
    return (row) => words.every((word) => texts.some((column) => column[row].includes(word)));
  }

  /** A column's texts to look in. A figure is found with or without its commas.
   * @param {number} column */
  #folded(column) {
    const isNumber = this.grid.columns[column].type === "number";
    const folded =
      this.#foldedColumns.get(column) ??
      this.all.map((row) => {
        const text = fold(this.textAt(row, column));
        return isNumber && text.includes(",") ? `${text} ${text.replaceAll(",", "")}` : text;
      });
    this.#foldedColumns.set(column, folded);
    return folded;
  }

  /** Either way, cells that have no value come after those that have, and blank ones last.
   * @param {number} column @param {1 | -1} direction */
  #order(column, direction) {
    const keys = this.#sortKeys.get(column) ?? this.#keysOf(column);
    this.#sortKeys.set(column, keys);
    const tiers = keys.map((key, row) => (key !== null ? 0 : this.textAt(row, column) ? 1 : 2));
    return (/** @type {number} */ a, /** @type {number} */ b) =>
      tiers[a] - tiers[b] || direction * compare(keys[a] ?? 0, keys[b] ?? 0);
  }

  /** Texts are ranked once, since collating is slow. @param {number} column */
  #keysOf(column) {
    if (this.grid.columns[column].type !== "text") {
      const values = this.all.map((row) => this.#valueAt(row, column));
      return values.map((value) => (typeof value === "boolean" ? +value : value));
    }
    const texts = this.all.map((row) => this.textAt(row, column).replace(STRUCK, "").trim());
    const ranks = new Map([...new Set(texts)].sort(COLLATOR.compare).map((text, n) => [text, n]));
    return texts.map((text) => (text ? (ranks.get(text) ?? null) : null));
  }
}
