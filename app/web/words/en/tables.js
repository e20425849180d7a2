/** Tables, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */
/** @typedef {(one: number, other: number) => string} OfTwo */

export const tables = {
  table: {
    title: "Table",
    name: "table",
    /** @type {OfText} */
    unit: (unit) => `Unit: ${unit}`,
    formats: { csv: "CSV", xlsx: "Excel" },
    /** @type {OfText} */
    save: (format) => `Download the whole table as ${format}`,
    continued: "(merged with rows above)",
    needsReindex: "Run “mulu reindex” for merged cells and downloads.",
    inDoubt: "Check this table against the original.",
    open: "Sort and filter",
    ask: "Ask about this table",
    askBriefly: "Ask",

    all: "All tables",
    none: "This document has no tables",
    /** @type {OfCount} */
    numbered: (number) => `Table ${number}`,
    toCheck: "Check",
    /** @type {OfTwo} */
    size: (rows, columns) => `${counted(rows, "row")}, ${counted(columns, "column")}`,
    back: "Back to the document",
    /** @type {OfCount} */
    version: (number) => `Version ${number}`,
    noDocument: "This document is no longer there",
    noTable: "This table has changed, or is no longer there",
    noVersion: "This version is not kept",
    tooLarge: "This table is too large to show. Download it instead.",
    notWhole: "The sheet has more rows than were read, so these are only its first.",

    row: "Row",
    group: "Group",
    /** @type {OfCount} */
    column: (number) => `Column ${number}`,
    /** @type {OfText} */
    sortBy: (column) => `Sort by ${column}`,
    filterHints: {
      text: "Filter rows",
      boolean: "Filter rows",
      number: "Such as > 100",
      date: "Such as >= 2024-03",
    },
    filterIn: "Column to filter",
    anyColumn: "Any column",
    /** @type {OfCount} */
    rows: (count) => counted(count, "row"),
    /** @type {OfTwo} */
    matching: (count, all) => `${count.toLocaleString("en")} of ${counted(all, "row")}`,
    /** @type {OfCount} */
    totals: (count) => counted(count, "total"),
    totalsApart: "Totals as the file gives them, not worked out from the rows shown",
    /** @type {OfCount} */
    shared: (count) => `(shared by ${counted(count, "row")})`,
    /** @type {(column: string, units: string[]) => string} */
    mixedUnits: (column, units) =>
      `${column} has figures in several units (${units.join(", ")}). They are compared as written, without converting.`,
    noneMatch: "No rows match",
    howToCompare: "To compare, choose a column of numbers or dates, and type >100 or >=2024-03.",
    reset: "Reset",
    saveShown: "Download these rows",
    selection: "chosen rows",

    pages: "Pages of the table",
    /** @type {OfTwo} */
    pageOf: (page, last) => `Page ${page.toLocaleString("en")} of ${last.toLocaleString("en")}`,
    firstPage: "First page",
    previousPage: "Previous page",
    nextPage: "Next page",
    lastPage: "Last page",
  },
};
