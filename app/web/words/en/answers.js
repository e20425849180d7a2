/** An answer, and its sources, in English. */

export const answers = {
  answer: {
    unsupported: "The sources do not bear out the underlined sentences.",
    grades: { nearest: "No answer", nothing: "Nothing relevant" },
    seeNearest: "See this passage",
    nothingHelp: "Try other words, or search more documents.",
    /** @param {number} n */
    steps: (n) => `${n} step${n === 1 ? "" : "s"}`,
    /** @type {Record<string, string>} */
    tools: {
      search: "Search",
      find: "Find",
      list_documents: "List documents",
      get_outline: "Read outline",
      read_section: "Read section",
      read_pages: "Read pages",
      calculate: "Calculate",
    },
    computed: "Computed",
    fromQuestion: "(from the question)",
    copyAnswer: "Copy the answer",
    modes: {
      rag: "Written by the model from these sources",
      extractive: "Quoted from the documents",
      chat: "Plain chat: no document was searched",
    },
  },

  source: {
    title: "Source",
    open: "Open in the document",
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
