/** The page's words in English. The other languages are checked against this shape. */

import { answers } from "./en/answers.js";
import { ask } from "./en/ask.js";
import { counted } from "./en/counted.js";
import { document } from "./en/document.js";
import { keys } from "./en/keys.js";
import { library } from "./en/library.js";
import { references } from "./en/references.js";
import { search } from "./en/search.js";
import { tables } from "./en/tables.js";
import { versions } from "./en/versions.js";

/** @import { OfCount, OfText } from "./language.js" */

export const en = {
  locale: "en",
  otherLanguage: "中文",
  lightTheme: "Light theme",
  darkTheme: "Dark theme",
  cancel: "Cancel",
  close: "Close",
  copy: "Copy",
  copied: "Copied",
  delete: "Delete",
  loading: "Loading…",
  retry: "Retry",
  save: "Save",
  offline: "The connection to Mulu is lost. Trying again…",
  unexpected: "Something went wrong on this page. Reload it and try again.",
  /** @type {OfText} */
  page: (span) => `${span.includes("–") ? "pp." : "p."} ${span}`,
  /** @type {OfText} */
  rows: (span) => `${span.includes("–") ? "rows" : "row"} ${span}`,
  /** @type {OfCount} */
  pages: (count) => counted(count, "page"),
  /** @type {OfCount} */
  documents: (count) => counted(count, "document"),

  nav: { library: "Library", ask: "Ask", search: "Search" },
  status: {
    queued: "Queued",
    indexing: "Indexing",
    ready: "Ready",
    partial: "Partly ready",
    failed: "Failed",
  },
  stages: {
    reading: "Reading",
    embedding: "Embedding",
    pictures: "Reading pictures",
    summarising: "Summarising",
  },
  strategies: {
    hybrid: "Hybrid",
    vector: "Vector only",
    bm25: "Keyword only",
    best_first: "Tree: best first",
    mcts: "Tree: Monte Carlo",
    llm: "Tree: model picks",
  },
  /** By the API's `code`. The server's own English needs no lead. @type {Record<string, string>} */
  codes: {
    offline: "Mulu could not be reached.",
    server_error: "The server could not answer.",
    document_not_found: "The document is no longer in the library. It may have been deleted.",
  },

  ...keys,
  ...library,
  ...document,
  ...tables,
  ...references,
  ...versions,
  ...ask,
  ...answers,
  ...search,
};
