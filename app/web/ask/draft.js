/** What the question box will hold after a reload: what is typed, and all that has no answer yet. */

import { Stored } from "../storage.js";

const stored = new Stored("sessionStorage", "draft", "");

/** By whoever holds it. @type {Map<object, string>} */
const unanswered = new Map();
let typed = stored.value;

export const draft = {
  get typed() {
    return typed;
  },

  set typed(text) {
    typed = text;
    save();
  },

  /** @param {object} holder @param {string} question */
  hold(holder, question) {
    unanswered.set(holder, question);
    save();
  },

  /** @param {object} holder */
  release(holder) {
    unanswered.delete(holder);
    save();
  },
};

function save() {
  stored.value = [...unanswered.values(), typed].filter(Boolean).join("\n");
}
