/** A document, its text and its coverage report, in English. */

export const document = {
  document: {
    contents: "Contents",
    summaries: "Show summaries",
    expandAll: "Expand all",
    collapseAll: "Collapse all",
    currentSection: "Current section",
    askSection: "Ask about this",
    copyLink: "Copy link",
    more: "More",
    tables: "Tables",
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

  reader: {
    text: "Document text",
    showPage: "Show the page",
    figure: "Figure",
    pictureNotHeld: "This picture is not part of the file",
    pictureNotShown: "This picture cannot be shown here; it is in the original",
  },

  printed: {
    open: "Printed pages",
    page: "Printed page",
    previous: "Previous page",
    next: "Next page",
    goTo: "Go to page",
    /** @type {(total: number) => string} */
    of: (total) => `of ${total}`,
    text: "Show its text",
    /** @type {(page: number, total: number) => string} */
    noSuchPage: (page, total) => `There is no page ${page}. The last is page ${total}.`,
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
};
