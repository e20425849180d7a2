/** Versions, and corrections of the outline, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */
/** @typedef {(wording: string, title: string) => string} OfCorrection */
/** @typedef {(first: string, second: string) => string} OfTwoTexts */

export const versions = {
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
    undo: "Undo",
    /** @type {OfText} */
    undone: (correction) => `Undone: ${correction}`,
    list: "Corrections",
    none: "The outline has no corrections.",
    lapsed: "No longer applies",
    /** @type {Record<NonNullable<Api.MadeEdit["action"]> | "other", OfCorrection>} */
    made: {
      rename: (wording, title) => `Renamed “${wording}” to “${title}”`,
      promote: (wording) => `Promoted “${wording}”`,
      demote: (wording) => `Demoted “${wording}”`,
      make_heading: (wording) => `Made “${wording}” a heading`,
      make_body: (wording) => `Made “${wording}” body text`,
      other: (wording) => `Corrected “${wording}”`,
    },
    outOfDate: "This document has changed",
    outOfDateMeans:
      "It was updated or corrected after you opened it, so nothing was done. Reload it, and try again.",
    reload: "Reload",
  },

  version: {
    upload: "New version",
    send: "Upload",
    effectiveFrom: "Takes effect on",
    atOnce: "Leave it empty to take effect at once. Answers use the version that is in force.",
    /** @type {OfCount} */
    number: (version) => `Version ${version}`,
    /** @type {OfCount} */
    live: (version) => `Version ${version} is now searchable.`,
    /** @type {(version: number, day: string) => string} */
    waits: (version, day) => `Version ${version} is stored, and takes effect on ${day}.`,
    /** @type {OfCount} */
    filed: (version) => `Version ${version} is in the history. Another is in force today.`,
    overtaken: "Another file was sent for this document just after yours. See its history.",
    notInForceTag: "Not in force",
    closeBanner: "Close this notice",
    /** @type {OfCount} */
    inForce: (version) => `This is version ${version}, which is in force today.`,
    /** @type {OfCount} */
    notInForce: (version) => `This is version ${version}, which is not in force today.`,
    /** @type {OfCount} */
    notKept: (version) => `Version ${version} is not kept, so another is shown.`,
    readOnly: "It is not the newest, so it can only be read.",
    openNewest: "Open the newest",
    same: "This file is the same as the newest version.",
    /** @type {OfText} */
    sameRedated: (day) => `This file is the newest version, which is now dated ${day}.`,
    oldServes: "The current version is untouched, and still searchable.",
    /** @type {OfCount} */
    changesIn: (version) => `What version ${version} changed`,
    seeRedline: "See the redline",
    added: "Added",
    changed: "Changed",
    removed: "Removed",
    renamed: "Renamed",
    moved: "Moved",
    reordered: "in another order",
    /** @type {OfCount} */
    andMore: (count) => `and ${count.toLocaleString("en")} more`,
    /** @type {OfCount} */
    notCarried: (count) =>
      `${counted(count, "correction")} of the outline could not be carried over, since the text is gone:`,
    noSections: "No section's text changed.",
    /** @type {(fresh: number, reused: number) => string} */
    chunks: (fresh, reused) => `${counted(fresh, "chunk")} indexed again, ${reused} reused.`,
  },

  history: {
    name: "History",
    back: "Back to the document",
    open: "Open this version",
    changes: "Changes",
    more: "Show earlier versions",
    standing: {
      inForce: "In force",
      upcoming: "Not yet in force",
      superseded: "Superseded",
      unreadable: "Could not be read",
    },
    /** @type {OfText} */
    from: (day) => `Effective from ${day}`,
    /** @type {OfText} */
    until: (day) => `Effective until replaced on ${day}`,
    /** @type {OfTwoTexts} */
    between: (first, end) => `Effective from ${first}, until replaced on ${end}`,
    /** @type {OfText} */
    dated: (day) => `Dated ${day}`,
    /** @type {(time: string, sender: string | null) => string} */
    sent: (time, sender) => (sender ? `Sent by ${sender}, ${time}` : `Sent ${time}`),
    /** @type {(first: number, last: number) => string} */
    notKept: (first, last) =>
      first === last ? `Version ${first} is not kept` : `Versions ${first} to ${last} are not kept`,
    restore: "Restore",
    /** @type {OfCount} */
    restoreTitle: (version) => `Restore version ${version}`,
    restoreMeans: "Its file becomes a new version. The other versions stay in the history.",
    redate: "Change the date",
    /** @type {OfCount} */
    redateTitle: (version) => `The date of version ${version}`,
    /** @type {OfCount} */
    undated: (version) =>
      version === 1
        ? "With no date, a first version has always been in force."
        : "With no date, it takes effect on the day that it was sent.",
    forget: "Forget",
    /** @type {OfCount} */
    forgetTitle: (version) => `Forget version ${version}?`,
    forgetMeans:
      "Its file and text are deleted for good, and it can no longer be opened, compared or restored. Conversations keep their quotes from it.",
  },

  redline: {
    name: "Redline",
    old: "Old version",
    new: "New version",
    choose: "Choose a version",
    swap: "Swap the sides",
    against: "Compare with another document",
    againstMeans: "The document that you choose takes the old side, on the left.",
    findOther: "Find by name",
    narrow: "Type part of a name to find others.",
    noOther: "No other document matches.",
    otherMissing: "The other document is not in the library",
    onlyOne: "There is only one version",
    onlyOneMeans:
      "When a new version is uploaded, its changes are shown here. You can also compare with another document.",
    chooseTwo: "Choose two versions to compare",
    same: "No difference",
    /** @type {OfTwoTexts} */
    sameWords: (old, now) =>
      `${old} and ${now} say the same. Spacing, emphasis, the numbers of clauses and the order of a table's rows are not compared.`,
    show: "Changes to show",
    all: "All changes",
    wording: "Wording only",
    counter: "Change",
    goTo: "Go to change",
    /** @type {OfCount} */
    change: (number) => `Change ${number}`,
    /** @type {OfCount} */
    of: (total) => `of ${total.toLocaleString("en")}`,
    previous: "Previous change",
    next: "Next change",
    /** @type {OfCount} */
    earlier: (count) => counted(count, "earlier change"),
    /** @type {OfCount} */
    later: (count) => counted(count, "more change"),
    /** @type {OfCount} */
    unlisted: (count) => `This section has ${counted(count, "more edit")}, too many to list.`,
    opening: "Before the first heading",
    header: "Table header",
    /** @type {OfText} */
    row: (label) => `Table row “${label}”`,
    /** @type {OfText} */
    column: (label) => `Table column “${label}”`,
    /** @type {OfCount} */
    otherCells: (count) => `${counted(count, "other cell")} unchanged`,
    emptyCell: "(empty)",
    /** @type {OfText} */
    absent: (side) => `Nothing here in ${side}`,
    /** @type {OfText} */
    openIn: (side) => `Open this place in ${side}`,
    more: "Show more",
  },
};
