/** Asking: the scope, the question and the conversations, in English. */

/** @import { OfText } from "../language.js" */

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
    noHistory: "No conversations yet",
    missing: "This conversation no longer exists",
    deleteTitle: "Delete this conversation?",
    /** @type {OfText} */
    deleteWarning: (title) => `“${title}” will be removed. This cannot be undone.`,
  },
};
