/** Which of a hit's matches matters most, and how much text to show around it. */

import { wholeChunk } from "../reader/passage.js";

/** @import { Passage } from "../reader/passage.js" */

const WHOLE_UP_TO = 500; // characters
const BEFORE = 120;
const AFTER = 260;
const BOUNDARY = /^(?:[^]\n|[^][。！？；]|[.!?] )$/u; // the two characters before a sentence

/** A hit, with the match that matters most as its focus: a code, else the longest run of words.
 * @param {Api.Hit} hit @returns {Passage} */
export function matched(hit) {
  const text = [...hit.content];
  const matches = (hit.matches ?? []).map(({ char_start: start, char_end: end }) => ({
    start,
    end,
    words: text.slice(start - hit.char_start, end - hit.char_start).join(""),
  }));
  const weight = (/** @type {string} */ words) =>
    words.length + (hit.exact_bonus && /\d/.test(words) ? text.length : 0);
  const focus = matches.toSorted((a, b) => weight(b.words) - weight(a.words)).slice(0, 1);
  return { ...wholeChunk(hit), focus, matches };
}

/** The sentences or rows around its focus, if it is long. @param {Passage} passage
 * @returns {Passage} */
export function aroundFocus(passage) {
  const text = [...passage.text];
  if (text.length <= WHOLE_UP_TO) return passage;
  const focus = passage.focus?.at(0) ?? { start: passage.start, end: passage.start };
  const startsSentence = (/** @type {number} */ at) =>
    BOUNDARY.test(text.slice(Math.max(0, at - 2), at).join(""));
  let from = Math.max(0, focus.start - passage.start - BEFORE);
  let to = Math.min(text.length, focus.end - passage.start + AFTER);
  while (from > 0 && !startsSentence(from)) from--;
  while (to < text.length && !startsSentence(to)) to++;
  const range = { start: passage.start + from, end: passage.start + to };
  return { ...passage, ...range, text: text.slice(from, to).join("") };
}
