/** The library and its collections, in English. */

/** @import { OfCount, OfText } from "../language.js" */

export const library = {
  collection: {
    label: "Collection",
    all: "All collections",
    create: "New collection",
    name: "Name",
  },

  library: {
    add: "Add files",
    addExamples: "Try the example manuals",
    filter: "Filter by name",
    statusLabel: "Status",
    anyStatus: "Any status",
    empty: "No documents yet",
    /** @type {OfCount} */
    emptyHelp: (limit) =>
      `Drop PDF, Word, Excel, PowerPoint, EPUB, Markdown, web pages, mails or zips here, up to ${limit} MB each. Mulu keeps every outline, and answers with chapter and page.`,
    emptyReadOnly: "Your key can read, but not add files.",
    noMatch: "No document matches",
    /** @type {OfText} */
    dropInto: (name) => `Drop files or folders on this page to add them to “${name}”`,
    waiting: "Waiting",
    uploading: "Uploading",
    notAdded: "Not added",
    alreadyThere: "Files that were already in this collection were not added again.",
    updateFailed: "Update failed",
    dismiss: "Dismiss",
    cancelIndexing: "Stop indexing",
    /** @type {OfCount} */
    tooLarge: (limit) =>
      `The file is over the limit of ${limit} MB. Split it, or raise MULU_MAX_UPLOAD_MB.`,
    deleteTitle: "Delete this document?",
    /** @type {OfText} */
    deleteWarning: (name) =>
      `“${name}” will be removed, with its index and its corrections. This cannot be undone.`,
  },
};
