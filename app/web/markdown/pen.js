/** Writes stretches of a source text as DOM nodes, with their marks and highlights. */

import { h } from "../ui/dom.js";
import { strikesIn } from "../ui/struck.js";

/** @typedef {object} Highlight A range in code points, as the API counts.
 * @property {number} start
 * @property {number} end
 * @property {string} kind its CSS class
 * @property {string} [label] shown where it starts
 */

/** @typedef {object} Anchor Words that lead somewhere. No two overlap.
 * @property {number} start
 * @property {number} end
 * @property {(words: (Node | string)[]) => Node} wrap
 */

/** @typedef {object} Style
 * @property {"markdown" | "answer" | "extracted"} dialect Text extracted from other formats is not
 *   escaped, so there `2*3*4` is no emphasis. Only an author's Markdown wraps its lines by hand.
 * @property {Highlight[]} [highlights]
 * @property {Anchor[]} [anchors] in order
 * @property {Api.MarkedRun[]} [marks] without them, strikes are read from their notation
 * @property {number} [offset] of the source's first character, in the API's terms
 * @property {(index: number) => Node | undefined} [citation] what stands for a marker such as [1]
 */

const MARK_TAGS = /** @type {const} */ ({ raised: "sup", lowered: "sub", struck: "s" });
const SMALL_DIGITS = /[¹²³⁰⁴-⁻₀-₋]/g;
const LIT = ["quote", "quote-repeated", "found"];

export class Pen {
  /** The offsets in the source of the code points that take two UTF-16 units. */
  #wide;
  #highlights;
  #anchors;
  #marks;

  /** @param {string} source @param {Style} style */
  constructor(source, style) {
    const { highlights = [], anchors = [], marks, offset = 0 } = style;
    this.source = source;
    this.style = style;
    this.#wide = [...source.matchAll(/[^\0-\uffff]/gu)].map((match, n) => match.index - n);
    const limit = offset + source.length;
    this.#anchors = over(anchors, offset, limit).map(({ wrap, start, end }) => ({
      wrap,
      start: this.index(start),
      end: this.index(end),
    }));
    this.#highlights = over(highlights, offset, limit).map(({ kind, label, start, end }) => ({
      kind,
      offset: start,
      label: start >= offset ? label : undefined,
      start: this.index(start),
      end: this.index(end),
    }));
    const stored = marks?.map((run) => ({
      tag: MARK_TAGS[run.mark],
      start: this.index(run.char_start),
      end: this.index(run.char_end),
      textStart: this.index(run.text_start),
      textEnd: this.index(run.text_end),
    }));
    this.#marks = stored ?? strikesIn(source).map((run) => ({ tag: MARK_TAGS.struck, ...run }));
  }

  /** The UTF-16 index in the source that is nearest to an offset of the API's.
   * @param {number} offset */
  index(offset) {
    const points = Math.max(0, offset - (this.style.offset ?? 0));
    const wider = this.#wide.findLastIndex((wide) => wide < points) + 1;
    return Math.min(points + wider, this.source.length);
  }

  /** Whether a marked run opens or closes at a UTF-16 index. @param {number} index */
  isDelimiter(index) {
    return this.#marks.some((m) => (m.start === index || m.textEnd === index) && m.end > index);
  }

  /** Whether words that lead somewhere start at a UTF-16 index. @param {number} index */
  isAnchor(index) {
    return this.#anchors.some((anchor) => anchor.start === index);
  }

  /** The source between two UTF-16 indices, without the delimiters of marks.
   * @param {number} start @param {number} end @returns {(Node | string)[]} */
  text(start, end) {
    const parts = [];
    let done = start;
    for (const anchor of over(this.#anchors, start, end)) {
      const from = Math.max(anchor.start, start);
      parts.push(...this.#runs(done, from));
      done = Math.min(anchor.end, end);
      const words = this.#runs(from, done);
      if (words.length) parts.push(anchor.wrap(words));
    }
    return [...parts, ...this.#runs(done, end)];
  }

  /** @param {number} start @param {number} end @returns {(Node | string)[]} */
  #runs(start, end) {
    if (start >= end) return [];
    const edges = [
      ...over(this.#highlights, start, end).flatMap((range) => [range.start, range.end]),
      ...over(this.#marks, start, end).flatMap((m) => [m.start, m.textStart, m.textEnd, m.end]),
    ].filter((n) => n > start && n < end);
    const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
    return cuts.slice(1).flatMap((to, n) => this.#run(cuts[n], to) ?? []);
  }

  /** A stretch within which nothing starts or ends. @param {number} start @param {number} end */
  #run(start, end) {
    const marks = over(this.#marks, start, end);
    if (marks.some((mark) => end <= mark.textStart || start >= mark.textEnd)) return null;
    let words = this.source.slice(start, end);
    // The text may spell a raised 2 as ², which would be raised twice.
    if (marks.some((mark) => mark.tag !== "s"))
      words = words.replace(SMALL_DIGITS, (digit) => digit.normalize("NFKC"));
    const content = this.#highlighted(words, start, end);
    return marks.reduce((inner, mark) => h(mark.tag, {}, inner), content);
  }

  /** @param {string} words @param {number} start @param {number} end @returns {Node | string} */
  #highlighted(words, start, end) {
    const highlights = over(this.#highlights, start, end);
    if (!highlights.length) return words;
    const labelled = highlights.find((highlight) => highlight.label);
    const kinds = [...new Set(highlights.map((highlight) => highlight.kind))];
    const attributes = {
      class: kinds.join(" "),
      "data-label": labelled?.label,
      "data-found": highlights.find((highlight) => highlight.kind === "found")?.offset,
    };
    if (labelled) labelled.label = undefined;
    return h(kinds.some((kind) => LIT.includes(kind)) ? "mark" : "span", attributes, words);
  }
}

/** Those that overlap a range. @template {{ start: number, end: number }} Range
 * @param {Range[]} ranges @param {number} start @param {number} end */
export function over(ranges, start, end) {
  return ranges.filter((range) => range.start < end && range.end > start);
}
