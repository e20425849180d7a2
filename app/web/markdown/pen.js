/** Writes stretches of a source text as DOM nodes, with the ranges that are to stand out marked. */

import { h } from "../ui/dom.js";

/** @typedef {object} Mark A range in code points, as the API counts.
 * @property {number} start
 * @property {number} end
 * @property {string} kind its CSS class
 * @property {string} [label] shown where it starts
 */

/** @typedef {object} Style
 * @property {"markdown" | "answer" | "extracted"} dialect Text extracted from other formats is not
 *   escaped, so there `2*3*4` is no emphasis. Only an author's Markdown wraps its lines by hand.
 * @property {Mark[]} [marks]
 * @property {number} [offset] of the source's first character, in the marks' terms
 * @property {(index: number) => Node | undefined} [citation] what stands for a marker such as [1]
 */

/** The UTF-16 index of the code point at `offset`. @param {string} text @param {number} offset */
export function unitIndex(text, offset) {
  let index = 0;
  for (let n = 0; n < offset && index < text.length; n++) {
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}

export class Pen {
  #marks;

  /** @param {string} source @param {Style} style */
  constructor(source, style) {
    const { marks = [], offset = 0 } = style;
    this.source = source;
    this.style = style;
    this.#marks = marks
      .filter((mark) => mark.end > offset && mark.start < offset + source.length)
      .map((mark) => ({
        kind: mark.kind,
        label: mark.start >= offset ? mark.label : undefined,
        start: unitIndex(source, mark.start - offset),
        end: unitIndex(source, mark.end - offset),
      }));
  }

  /** The source between two UTF-16 indices. @param {number} start @param {number} end */
  text(start, end) {
    if (start >= end) return [];
    const marks = this.#marks.filter((mark) => mark.start < end && mark.end > start);
    const inner = marks
      .flatMap((mark) => [mark.start, mark.end])
      .filter((n) => n > start && n < end);
    const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    return cuts.slice(1).map((to, n) => {
      const words = this.source.slice(cuts[n], to);
      const over = marks.filter((mark) => mark.start < to && mark.end > cuts[n]);
      if (!over.length) return words;
      const labelled = over.find((mark) => mark.label);
      const kinds = over.map((mark) => mark.kind);
      const attributes = { class: kinds.join(" "), "data-label": labelled?.label };
      if (labelled) labelled.label = undefined;
      return h(kinds.includes("quote") ? "mark" : "span", attributes, words);
    });
  }
}
