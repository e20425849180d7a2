/** Versions, and corrections of the outline, in English. */

import { counted } from "./counted.js";

/** @import { OfCount } from "../language.js" */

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
};
