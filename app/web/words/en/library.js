/** The library and its collections, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */
/** @typedef {(count: number, text: string) => string} OfCountAndText */

const documents = (/** @type {number} */ count) => counted(count, "document");
const figure = (/** @type {number} */ count) => count.toLocaleString("en");
const filesWere = (/** @type {number} */ count) =>
  `${counted(count, "file")} ${count === 1 ? "was" : "were"}`;

export const library = {
  collection: {
    label: "Collection",
    all: "All collections",
    create: "New collection",
    name: "Name",
    choose: "Choose a collection",
    newName: "Name of the new collection",
    /** @type {OfCount} */
    badName: (limit) =>
      `A collection's name has 1 to ${limit} characters, with single ordinary spaces between words, and no tabs or invisible characters.`,
  },

  library: {
    add: "Add files",
    addFolder: "Add a folder",
    addExamples: "Try the example manuals",
    filter: "Filter by name",
    statusLabel: "Status",
    anyStatus: "Any status",
    failedOrStopped: "Failed or stopped",
    /** @type {(count: number, isMore: boolean, total: number) => string} */
    matching: (count, isMore, total) =>
      `${figure(count)}${isMore ? "+" : ""} of ${documents(total)}`,
    /** @type {OfCount} */
    onTheirWay: (count) => `${figure(count)} uploading`,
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
    withdraw: "Do not upload",
    /** @type {OfText} */
    dropNow: (name) => `Drop to add to “${name}”`,
    /** @type {OfCountAndText} */
    adding: (count, name) => `Adding ${counted(count, "file")} to “${name}”.`,
    /** @type {OfText} */
    alsoCalled: (names) => `Also called ${names}`,
    /** @type {OfCount} */
    holds: (count) => `Holds ${counted(count, "file")}`,
    comma: ", ",
    /** @type {OfCount} */
    andMore: (count) => `and ${figure(count)} more`,
    /** @type {OfText} */
    gone: (name) => `“${name}” is no longer in the library. It was deleted or moved elsewhere.`,
    /** @type {OfText} */
    movedOn: (name) => `The status of “${name}” had already changed.`,
    stopped: "Stopped",
    stoppedUnread: "Indexing was stopped, so it cannot be searched. Retry to finish it.",
    stoppedPartWay:
      "Indexing was stopped when it was partly ready: its words can be searched. Retry to finish it.",
    stoppedUpdate:
      "The update was stopped, and the version before it still answers. Retry to finish it.",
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

  arrivals: {
    label: "Files that were not added",
    /** @type {OfCount} */
    missed: (count) => `${filesWere(count)} not added`,
    /** @type {OfCount} */
    known: (count) => `${filesWere(count)} already here`,
    /** @type {OfText} */
    inside: (name) => `part of ${name}`,
    show: "Show",
    hide: "Hide",
    dismissAll: "Dismiss all",
    retryAll: "Retry all",
    copyList: "Copy the list",
    causes: {
      duplicate: "This file is already here, so it was not added again.",
      skipped: "Skipped: there is already a document of this name.",
      hidden: "Hidden and temporary files in a folder are left out.",
      unsupported: "Mulu does not read files of this type.",
      empty: "The file is empty.",
      empty_folder: "The folder is empty.",
      unreadable:
        "The browser could not open it. It may have been moved, or you may lack the permission.",
      interrupted: "The page was closed before the upload was done. Add the file again.",
      read_only: "Your key can read, but not add files.",
    },
  },

  namesakes: {
    /** @type {OfCount} */
    title: (count) => (count === 1 ? "Is this a new version?" : "Are these new versions?"),
    /** @type {(name: string, places: string) => string} */
    one: (name, places) => `There is already a document for “${name}” in ${places}.`,
    /** @type {OfCountAndText} */
    many: (count, places) =>
      `${figure(count)} files have the names of documents that are already in ${places}.`,
    question: "What to do",
    version: "New version",
    both: "Keep both",
    skip: "Skip",
    effects: {
      version: "Answers come from the new file. The old one stays in the history.",
      both: "A separate document of the same name. Answers come from both.",
      skip: "Nothing changes.",
    },
    which: "Choose the document…",
    /** @type {OfText} */
    versionOf: (name) => `New version of ${name}`,
    proceed: "Continue",
  },

  editing: {
    edit: "Edit details",
    name: "Name",
    aliases: "Other names to find it by",
    aliasHint: "One on each line",
    saved: "Saved",
    unread: "A document can be renamed once its file has been read.",
    membersMove:
      "A zip or a mail takes its files along. A file that is moved alone leaves its zip or mail.",
    /** @type {OfText} */
    sentAs: (name) => `Uploaded as ${name}`,
    /** @type {OfText} */
    ownKeys: (keys) => `The file itself gives ${keys}. A field of the same name here overrides it.`,
    /** @type {OfText} */
    nameShared: (name) => `Saved. Another document in the collection is named “${name}” too.`,
    /** @type {OfCount} */
    badName: (limit) => `A name has 1 to ${limit} characters, and no / or \\.`,
    /** @type {(count: number, length: number) => string} */
    badAliases: (count, length) =>
      `A document has at most ${count} other names, of up to ${length} characters each.`,
  },

  metadata: {
    title: "Metadata",
    add: "Add a field",
    remove: "Remove",
    key: "Field",
    kind: "Type",
    value: "Value",
    kinds: {
      text: "Text",
      number: "Number",
      boolean: "Yes or no",
      list: "List: a, b",
      json: "JSON",
    },
    yes: "Yes",
    no: "No",
    differs: "Various",
    /** @type {(value: string, count: number) => string} */
    onlyIn: (value, count) => `Only in ${figure(count)}: ${value}`,
    noKey: "Give each value a field name.",
    /** @type {OfText} */
    noValue: (key) => `To change the type of “${key}”, give it a value for all of the documents.`,
    /** @type {OfText} */
    twice: (key) => `There are two fields named “${key}”.`,
    /** @type {(key: string, kind: string) => string} */
    notOfKind: (key, kind) =>
      `The value of “${key}” does not fit the type ${kind}. Correct it, or choose Text.`,
  },

  bulk: {
    label: "Selected documents",
    selectAll: "Select all",
    /** @type {OfText} */
    select: (name) => `Select ${name}`,
    /** @type {OfCount} */
    selected: (count) => `${figure(count)} selected`,
    move: "Move",
    rename: "Rename",
    metadata: "Metadata",
    delete: "Delete",
    stop: "Stop",
    /** @type {OfCount} */
    moveTitle: (count) => `Move ${documents(count)}`,
    /** @type {OfCount} */
    renameTitle: (count) => `Rename ${documents(count)}`,
    /** @type {OfCount} */
    metadataTitle: (count) => `Edit ${documents(count)}`,
    /** @type {OfCount} */
    deleteTitle: (count) => `Delete ${documents(count)}`,
    deleteWarning:
      "They will be removed, with their versions, indexes and corrections. This cannot be undone.",
    membersGo: "The files in a zip or a mail go with it.",
    untouched:
      "A value that you enter goes to every document. Fields that you leave alone stay as they are.",
    find: "In each name, find",
    replaceWith: "Replace it with",
    prefix: "Put in front of each name",
    sharedAliases: "Other names that all of them have",
    /** @type {OfCount} */
    willRename: (count) =>
      count ? `${counted(count, "name")} will change` : "No name changes yet",
    /** @type {(done: number, total: number) => string} */
    progress: (done, total) => `${figure(done)} of ${figure(total)}`,
    /** @type {OfCountAndText} */
    moved: (count, name) => `Moved ${documents(count)} to “${name}”.`,
    /** @type {OfCount} */
    changed: (count) => `Saved ${documents(count)}.`,
    /** @type {OfCount} */
    deleted: (count) => `Deleted ${documents(count)}.`,
    /** @type {OfCount} */
    failed: (count) => `It failed for ${documents(count)}.`,
    /** @type {OfCount} */
    untried: (count) => `Stopped with ${documents(count)} left.`,
  },
};
