/** Signing in, and the admin's keys, in English. */

/** @import { OfText } from "../language.js" */

export const keys = {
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
};
