/** References, and finding words in a document, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */

export const references = {
  references: {
    preview: "Where this reference leads",
    /** @type {OfText} */
    backTo: (place) => `Back to ${place}`,
    stayHere: "Stay here",
    /** @type {OfCount} */
    citedBy: (count) => `Cited by ${count}`,
    citing: "These places cite it",
    /** @type {OfText} */
    words: (text) => `“${text}”`,
    showMore: "Show more",
    outside: "This text is not in the library",
    broken: "Leads nowhere",
    leadsNowhere: "This reference leads nowhere: the text that it cites has no such part.",
    partlyBroken: "Some of the parts that this reference names do not exist.",
    brokenList: "Broken references",
    /** @type {OfCount} */
    brokenCount: (count) =>
      `${counted(count, "reference")} ${count === 1 ? "names" : "name"} a clause, section or table that does not exist.`,
    noneBroken: "No broken references were found.",
    outsideNotListed:
      "References to texts outside the library cannot be checked, and are not listed.",
  },

  find: {
    open: "Find",
    label: "Find in this document",
    next: "Next match",
    previous: "Previous match",
    list: "All matches",
    close: "Close Find",
    none: "No matches",
    firstRowsOnly: "Find sees only the first rows of a long sheet.",
    filterInstead: "Filter the whole table",
    /** @type {OfCount} */
    count: (total) => `${total.toLocaleString("en")} ${total === 1 ? "match" : "matches"}`,
    /** @type {(nth: number, total: number) => string} */
    position: (nth, total) => `${nth.toLocaleString("en")} of ${total.toLocaleString("en")}`,
  },
};
