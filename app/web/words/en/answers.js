/** An answer, and its sources, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */

export const answers = {
  answer: {
    unsupported: "The sources do not bear out the underlined sentences.",
    grades: { nearest: "No answer", nothing: "Nothing relevant" },
    /** A list that came out empty, by its notice. @type {Record<string, string>} */
    findings: {
      none_found: "None found",
      no_change: "No change found",
      version_not_kept: "No such version",
    },
    seeNearest: "See this passage",
    nothingHelp: "Try other words, or search more documents.",
    /** @type {OfCount} */
    steps: (n) => `The model took ${counted(n, "step")}`,
    /** Each tool's name, and what it came to. @type {Record<string, [string, OfCount?]>} */
    tools: {
      search: ["Search", (n) => counted(n, "passage")],
      find: ["Find", (n) => counted(n, "occurrence")],
      links: ["Follow references", (n) => counted(n, "reference")],
      diff_versions: ["Compare versions", (n) => counted(n, "difference")],
      get_outline: ["Read outline", (n) => counted(n, "section")],
      read_section: ["Read section", (n) => counted(n, "character")],
      read_pages: ["Read pages", (n) => counted(n, "page")],
      list_tables: ["List tables", (n) => counted(n, "table")],
      query_tables: ["Query tables", (n) => counted(n, "row")],
      calculate: ["Calculate"],
    },
    /** @type {OfText} */
    stepFailed: (cause) => `Failed: ${cause}`,
    computed: "Working",
    /** What is done to a table's rows. @type {Record<string, string>} */
    operations: { count: "Count ", sum: "Sum ", max: "Greatest ", min: "Least ", list: "List " },
    queried: "Query",
    /** @type {OfCount} */
    rows: (n) => counted(n, "row"),
    /** @type {OfCount} */
    moreRows: (n) => `and ${counted(n, "more row")}`,
    fromQuestion: "From the question",
    /** @type {OfCount} */
    sources: (n) => counted(n, "source"),
    someStale: "Some have changed",
    /** @type {(from: number, to: number) => string} */
    redline: (from, to) => `Compare versions ${from} and ${to}`,
    copyAnswer: "Copy the answer",
    modes: {
      rag: "Written by the model from these sources",
      computed: "Worked out from the documents' tables",
      extractive: "Quoted from the documents",
      chat: "Plain chat: no document was searched",
    },
  },

  source: {
    title: "Source",
    open: "Open in the document",
    openTable: "Open the whole table",
    seeChanges: "See what changed",
    page: "Page",
    text: "Text",
    version: (/** @type {number} */ n) => `Version ${n}`,
    replaced: (/** @type {number} */ n) =>
      `The document has changed since. This is version ${n}, which was quoted.`,
    notInForce: (/** @type {number} */ n) => `This is version ${n}, which is not in force today.`,
    state: { changed: "Source changed", deleted: "Source deleted" },
    stale: {
      changed: "The document has changed since. This is what it said then:",
      deleted: "The document has been deleted since. This is what it said:",
    },
  },
};
