/** Signing in, and the admin's keys, in English. */

import { counted } from "./counted.js";

/** @import { OfCount, OfText } from "../language.js" */

export const keys = {
  key: {
    title: "Enter your key",
    help: "This library needs an API key. Whoever runs it can issue you one.",
    label: "API key",
    remember: "Remember on this device",
    submit: "Continue",
    wrong: "That key is wrong, or has been revoked.",
    revoked:
      "Your key has been revoked or replaced, so you are signed out. Whoever runs this library can issue you another.",
    readOnly: "Read only",
    /** @type {OfText} */
    signOut: (name) => `Sign out (${name})`,
    leave: "Sign out",
    leaveTitle: "Sign out while files are being sent?",
    /** @type {OfCount} */
    unsent: (count) => `${counted(count, "file")} may not be added.`,
  },

  keys: {
    title: "Keys",
    help: "A key lets one person or program use the collections that you choose.",
    adminOnly: "Only the admin manages keys",
    noAdminKey: "This library has no admin key",
    noAdminKeyHelp:
      "So whoever reaches it is its admin, and other keys would keep nobody out. Set one, and start Mulu again:",
    none: "No key has been issued",
    issue: "Issue a key",
    submit: "Issue",
    name: "Who or what it is for",
    collections: "Collections",
    otherCollections: "Collections that do not exist yet, one on each line",
    needsCollection: "Tick or name at least one collection.",
    access: "It may",
    may: { read: "Read, search and ask", write: "Also add, change and delete" },
    accessTags: { read: "Read only", write: "Read and write" },
    /** @type {OfText} */
    issued: (name) => `The key for “${name}”`,
    shownOnce: "Copy it now. It cannot be shown again.",
    /** @type {OfText} */
    issuedOn: (date) => `Issued ${date}`,
    /** @type {OfText} */
    revokedOn: (date) => `Revoked ${date}`,
    /** @type {OfCount} */
    conversations: (count) => counted(count, "conversation"),
    revoke: "Revoke",
    /** @type {OfText} */
    revokeTitle: (name) => `Revoke the key for “${name}”?`,
    revokeWarning:
      "It stops working at once, wherever it is used. Its conversations stay until you delete them.",
    deleteConversations: "Delete its conversations",
    /** @type {OfText} */
    deleteTitle: (name) => `Delete the conversations of “${name}”?`,
    deleteWarning: "They will be removed, with the quotes that they hold. This cannot be undone.",
  },
};
