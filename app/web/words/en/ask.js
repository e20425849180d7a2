/** Asking: the scope, the question and the conversations, in English. */

/** @import { OfCount, OfText } from "../language.js" */

export const ask = {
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
    plainChat: "Nothing is ticked, so this is plain chat: no document is searched.",
    plainChatNoModel: "Nothing is ticked, so this is plain chat, which needs a chat model.",
    phases: { searching: "Searching…", writing: "Writing…", checking: "Checking…" },
    states: { answering: "Answering…", answered: "Answer ready", failed: "Not answered" },
    unchecked: "It has not been checked against its sources.",
    deleted: "Not sent, since the conversation has been deleted.",
    notSent: "Not sent, since something that was ticked has gone.",
    brokeOff: "The answer broke off here.",
    kept: "Your question is kept below.",
    noHistory: "No conversations yet",
    missing: "This conversation no longer exists",
    deleteTitle: "Delete this conversation?",
    /** @type {OfText} */
    deleteWarning: (title) => `“${title}” will be removed. This cannot be undone.`,
  },
  scope: {
    /** @type {OfText} */
    fromEverything: (name) =>
      name ? `Searching all documents in “${name}”` : "Searching all documents",
    fromTicked: "Searching",
    /** @type {OfText} */
    searched: (scope) => `Searched: ${scope}`,
    plainChat: "Plain chat",
    useEverything: "Use all documents",
    useNone: "Use none",
    /** @type {OfText} */
    untick: (title) => `Untick ${title}`,
    kinds: { document: "Document", section: "Section", table: "Table" },
    /** @param {string} title @param {string} filename */
    partOf: (title, filename) => `${title} (${filename})`,
    /** @param {string[]} names */
    inCollections: (names) =>
      `in ${names.map((name) => `“${name}”`).join(", ") || "no collection"}`,
    inEveryCollection: "in every collection",
    /** @type {OfText} */
    filtered: (filter) => `with metadata ${filter}`,
    /** @type {OfCount} */
    more: (count) => `${count} more`,
    /** @type {OfCount} */
    tooMany: (most) =>
      `At most ${most} things can be ticked. Tick whole documents or chapters instead.`,
    comma: ", ",

    asOfWhen: "As of…",
    /** @type {OfText} */
    asOf: (day) => `As of ${day}`,
    /** @type {OfCount} */
    version: (number) => `Version ${number}`,
    chooseDay: "Ask as of a date",
    day: "Date",
    dayHelp:
      "Questions and searches will read the version of each document that is in force on that day. A document that has none is left out.",
    useDay: "Use this date",
    useToday: "Back to the versions in force today",

    /** @type {OfText} */
    quoted: (title) => `“${title}”`,
    unnamed: { document: "A document", section: "A section or document", table: "A table" },
    /** @type {Record<"deleted" | "moved" | "absent", OfText>} */
    lost: {
      deleted: (what) => `${what} is no longer there, so its tick is gone.`,
      moved: (what) => `${what} has moved to another collection, so its tick is gone.`,
      absent: (what) => `${what} is not in the version that is searched, so its tick is gone.`,
    },
    noneLeft: "Nothing else is ticked.",
    dismiss: "Got it",
    gone: {
      document: "A document that is no longer there",
      section: "A section or document that is no longer there",
      table: "A table that is no longer there",
    },
  },
};
