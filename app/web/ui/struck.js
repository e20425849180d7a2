/** Struck text where only its notation is at hand: in a title, a summary, a quote or an answer. */

import { h } from "./dom.js";

// Code is matched only to be passed over. A strike never crosses a blank line.
const STRIKE = new RegExp(
  [
    String.raw`\x60[^\x60\n]{1,1000}\x60`,
    String.raw`(?<![~\\])~~(?=~?[^\s~])(?<tilded>(?:(?!\n\n)[^])+?)(?<![\s~])~~`,
    String.raw`<(?<tag>del|s|strike)>(?<tagged>(?:(?!\n\n)[^])*?)</\k<tag>>`,
  ].join("|"),
  "dgi",
);
const CUT_NOTE = /^\[STRUCK OUT: .*\]$\n?/gm;
const OPENS_STRUCK = /^\[STRUCK OUT: (all of|this passage, up to)/m;
const LONG_STROKE = "\u0336";

/** Each strike, and the words between its delimiters, in UTF-16 indices. @param {string} text */
export function strikesIn(text) {
  return [...text.matchAll(STRIKE)].flatMap(({ 0: whole, index, indices }) => {
    const words = indices?.groups?.tilded ?? indices?.groups?.tagged;
    if (!words) return [];
    return { start: index, end: index + whole.length, textStart: words[0], textEnd: words[1] };
  });
}

/** A line with its struck words in `<s>`. @param {string} text @returns {(Node | string)[]} */
export function struckThrough(text) {
  const parts = [];
  let done = 0;
  for (const { start, end, textStart, textEnd } of strikesIn(text)) {
    parts.push(text.slice(done, start), h("s", {}, text.slice(textStart, textEnd)));
    done = end;
  }
  // A line that was shortened may have lost its last delimiter.
  const [rest, cut] = text.slice(done).split(/~~(?=[^\s~][^~]*…$)/);
  return [...parts, rest, ...(cut ? [h("s", {}, cut)] : [])];
}

/** The same for a place that takes no elements: a tooltip, an option or the clipboard.
 * @param {string} text */
export function struckPlainly(text) {
  const stroked = (/** @type {Node} */ node) =>
    [...(node.textContent ?? "")].map((sign) => sign + LONG_STROKE).join("");
  return struckThrough(text)
    .map((part) => (typeof part === "string" ? part : stroked(part)))
    .join("");
}

/** A range of a chunk, with the delimiters of the strikes that it starts or ends within.
 * @param {Api.Chunk} chunk @param {number} [start] @param {number} [end] */
export function withWholeStrikes(chunk, start = chunk.char_start, end = chunk.char_end) {
  const signs = [...chunk.content];
  const between = (/** @type {number} */ from, /** @type {number} */ to) =>
    signs.slice(from - chunk.char_start, to - chunk.char_start).join("");
  const opensStruck = OPENS_STRUCK.test(chunk.header ?? "");
  const lacking = (/** @type {number} */ offset) => {
    const delimiters = between(chunk.char_start, offset).match(/(?<![~\\])~~(?!~)/g) ?? [];
    return (delimiters.length + Number(opensStruck)) % 2 ? "~~" : "";
  };
  const whole = lacking(start) + between(start, end).trim() + lacking(end);
  return whole.replace(/^~~~~|~~~~$/g, "");
}

/** A chunk's header, less the notes to a model that `withWholeStrikes` makes needless.
 * @param {Api.Chunk} chunk */
export function headerOf({ header }) {
  return (header ?? "").replace(CUT_NOTE, "").trim();
}
