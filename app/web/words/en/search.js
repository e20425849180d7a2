/** Search, in English. */

import { counted } from "./counted.js";

export const search = {
  search: {
    query: "Query",
    placeholder: "Search the documents…",
    welcome: "See why a result is there",
    welcomeHelp:
      "Each result shows the words that match and the reason for its rank, and the tree lights the sections that the search was routed to.",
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
      exact_bonus: [
        "Exact match",
        "A bonus for the title, clause, code or phrase that was asked for",
      ],
      fused_score: ["Fused", "All of these together; it orders the results"],
      rerank_score: ["Reranker", "The reranker's own score"],
    },
    reasons: {
      /** @type {(kinds: string[], bonus: string) => string} */
      bonus: (kinds, bonus) => `Exact match: it ${kinds.join(", and ")} (+${bonus}).`,
      exact: {
        title: "is under the title asked for",
        clause: "is the clause or section asked for",
        code: "has the code asked for",
        phrase: "has the quoted phrase",
      },
      /** @param {string[]} words */
      words: (words) => `It has the query's ${words.map((each) => `“${each}”`).join(", ")}.`,
      labels: "Its heading, table header or file name has words of the query.",
      meaning: "It is close in meaning.",
      section: "Its section matches well.",
      reranked: "The reranker had a say in its place.",
      /** @param {number} n */
      copies: (n) => `It is also in ${counted(n, "other document")}.`,
    },
    excerptCut: "Part of a longer passage",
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
