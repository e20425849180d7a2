/** The page's words in English. The other languages are checked against this shape. */

/** @typedef {(text: string) => string} OfText */
/** @typedef {(count: number) => string} OfCount */

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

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
  },

  key: {
    title: "Enter your key",
    help: "This library needs an API key. Whoever runs it can issue you one.",
    label: "API key",
    remember: "Remember on this device",
    submit: "Continue",
    wrong: "That key is wrong, or has been revoked.",
    readOnly: "Read only",
    /** @type {OfText} */
    signOut: (name) => `Sign out (${name})`,
  },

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

  document: {
    contents: "Contents",
    summaries: "Show summaries",
    expandAll: "Expand all",
    collapseAll: "Collapse all",
    currentSection: "Current section",
    askSection: "Ask about this",
    copyLink: "Copy link",
    chunks: "Chunks",
    coverage: "Coverage",
    download: "Download",
    beingRead: "This document is being read…",
    unread: "This document could not be read",
    missing: "This document is not in the library",
    back: "Back to the library",
    sectionGone: "The linked section is no longer in this document.",
    needsReindex:
      "An earlier release of Mulu read this document, so merged cells, nested lists and raised or struck text may be missing. Reindex it, or run “mulu reindex” for the whole library.",
    reindex: "Reindex",
  },

  table: {
    name: "table",
    /** @type {OfText} */
    unit: (unit) => `Unit: ${unit}`,
    formats: { csv: "CSV", xlsx: "Excel" },
    /** @type {OfText} */
    save: (format) => `Download the whole table as ${format}`,
    continued: "(merged with rows above)",
    needsReindex: "Run “mulu reindex” for merged cells and downloads.",
  },

  reader: {
    text: "Document text",
    showPage: "Show the page",
    figure: "Figure",
    pictureNotHeld: "This picture is not part of the file",
    pictureNotShown: "This picture cannot be shown here; it is in the original",
  },

  edit: {
    start: "Correct the outline",
    help: "Choose a section to change, or a paragraph in the text to make a heading.",
    rename: "Rename",
    title: "Title",
    promote: "Promote",
    demote: "Demote",
    makeBody: "Make body text",
    makeHeading: "Make heading",
    reset: "Reset",
    resetTitle: "Reset the outline?",
    resetWarning:
      "All corrections are dropped, and the outline is again as it was read from the file.",
  },

  version: {
    upload: "New version",
    /** @type {OfCount} */
    number: (version) => `Version ${version}`,
    /** @type {OfCount} */
    live: (version) => `Version ${version} is now searchable.`,
    /** @type {OfCount} */
    inForce: (version) => `This is version ${version}, which is in force today.`,
    /** @type {OfCount} */
    notInForce: (version) => `This is version ${version}, which is not in force today.`,
    /** @type {OfCount} */
    notKept: (version) => `Version ${version} is not kept, so another is shown.`,
    readOnly: "It is not the newest, so it can only be read.",
    openNewest: "Open the newest",
    same: "This file is the same as the current version.",
    oldServes: "The current version is untouched, and still searchable.",
    lastChanges: "What changed last",
    added: "Added",
    changed: "Changed",
    removed: "Removed",
    noSections: "No section's text changed.",
    /** @type {(fresh: number, reused: number) => string} */
    chunks: (fresh, reused) => `${counted(fresh, "chunk")} indexed again, ${reused} reused.`,
  },

  report: {
    title: "Coverage report",
    /** @type {(sources: string[]) => string} */
    outlineFrom: (sources) =>
      `The outline comes from ${new Intl.ListFormat("en").format(sources)}.`,
    noOutline: "No headings were found in the file.",
    pagesEstimated: "Page numbers are estimated, since the file does not record them.",
    nothingSkipped: "Nothing in the file was skipped.",
    skipped: "Left out of the text",
    doubts: "Worth checking against the file",
    doubtKinds: { words_lost: "Words lost", unknown_signs: "Unknown signs", table_grid: "Table" },
    metadata: "Metadata",
    sources: {
      markup: "the file's own headings",
      styles: "heading styles",
      numbering: "numbering",
      formatting: "fonts and formatting",
      bookmarks: "bookmarks",
      contents_page: "the contents page",
      sheets: "sheet names",
      slides: "slide titles",
      model: "a model's proposal",
    },
    /** Any other count is shown under its own name. @type {Record<string, string>} */
    counts: { ocr_pages: "pages read by OCR", ocr_images: "images read by OCR" },
  },

  ask: {
    sidePanel: "Sources and history",
    sources: "Sources",
    history: "History",
    everything: "All documents",
    toLibrary: "Add some in the library",
    fresh: "New conversation",
    welcome: "Ask your documents",
    welcomeHelp:
      "Tick documents or sections to narrow the search. Every answer cites chapter and page, and a click shows the quote in its source.",
    question: "Question",
    placeholder: "Ask a question…",
    send: "Send",
    stop: "Stop",
    model: "Model",
    strategy: "Strategy",
    noModel: "Quotes only",
    noModelHelp:
      "No chat model is set, so answers are quoted from the documents. Set MULU_LLM_MODEL for written ones.",
    /** @type {OfText} */
    fromEverything: (name) =>
      name ? `Searching all documents in “${name}”` : "Searching all documents",
    fromTicked: "Searching",
    /** @type {OfText} */
    fromKept: (scope) => `Searching as this conversation did: ${scope}`,
    /** @param {number} n */
    keptDocuments: (n) => `${n} document${n === 1 ? "" : "s"}`,
    /** @param {number} n */
    keptSections: (n) => `${n} section${n === 1 ? "" : "s"}`,
    plainChat: "Nothing is ticked, so this is plain chat: no document is searched.",
    plainChatNoModel: "Nothing is ticked, so this is plain chat, which needs a chat model.",
    useEverything: "Use all documents",
    /** @type {OfText} */
    untick: (title) => `Untick ${title}`,
    searching: "Searching…",
    writing: "Writing…",
    stopped: "The answer was stopped before it was complete.",
    brokeOff: "The answer broke off here.",
    kept: "Your question is kept below.",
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
    noHistory: "No conversations yet",
    missing: "This conversation no longer exists",
    deleteTitle: "Delete this conversation?",
    /** @type {OfText} */
    deleteWarning: (title) => `“${title}” will be removed. This cannot be undone.`,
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

  search: {
    query: "Query",
    placeholder: "Search the documents…",
    welcome: "See why a result is there",
    welcomeHelp:
      "Each result shows its vector, keyword and node scores, and the tree lights the sections that the search was routed to.",
    rerank: "Rerank",
    nothingTicked: "Nothing is ticked, so there is nothing to search.",
    nothing: "Nothing was found",
    /** @type {(hits: number, strategy: string, calls: number) => string} */
    tally: (hits, strategy, calls) =>
      [counted(hits, "result"), strategy, calls && counted(calls, "model call")]
        .filter(Boolean)
        .join(" · "),
    relevance: "Relevance",
    relevanceHelp: "From 0 to 1. Above 0.5, the chunk probably answers the query.",
    signals: {
      vector_score: ["Vector", "How close the chunk is to the query in meaning (cosine)"],
      keyword_score: ["Keyword", "How well the chunk's words match the query's (BM25)"],
      node_score: [
        "Node",
        "How well its section matches, and in brackets the boost that this gives",
      ],
      fused_score: ["Fused", "The three together; it orders the results"],
      rerank_score: ["Reranker", "The reranker's own score"],
    },
    open: "Open the source",
    locate: "Show in the tree",
    routing: "Where it looked",
    routingHelp: "The sections that a search is routed to light up here.",
    document: "Document",
    path: "Tree search path",
    legendRouted: "Routed",
    legendHit: "Result",
    legendStep: "Step",
  },
};
