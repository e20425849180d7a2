/** One block of a document, as elements. */

import { codeBlock, markdownLines } from "../markdown/blocks.js";
import { inline } from "../markdown/inline.js";
import { endOf, linesBetween } from "../markdown/lines.js";
import { Pen } from "../markdown/pen.js";
import { h } from "../ui/dom.js";
import { fetchPicture } from "../ui/picture.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { list } from "./list.js";
import { documentTable } from "./table.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Anchor, Highlight, Style } from "../markdown/pen.js" */
/** @import { Range } from "./ranges.js" */

/** @typedef {object} Setting
 * @property {Api.Document} doc
 * @property {Outline} [outline] gives headings their levels
 * @property {Highlight[]} [highlights]
 * @property {Anchor[]} [anchors]
 * @property {Range} [range] text outside it is left out
 * @property {boolean} [captioned] whether tables show their captions; by default, later parts do
 * @property {AbortSignal} [signal] without it, no picture is fetched
 */

const HEADING_TAGS = /** @type {const} */ (["h2", "h2", "h3", "h4", "h5", "h6"]);

/** @param {Api.Block} block @param {Setting} setting @returns {HTMLElement[]} */
export function renderBlock(block, setting) {
  const { doc, highlights, anchors, range = { start: 0, end: Infinity } } = setting;
  const isAuthored = doc.format === "markdown";
  /** @type {Style} */
  const style = {
    dialect: isAuthored ? "markdown" : "extracted",
    highlights,
    anchors,
    marks: block.marks,
    offset: block.char_start,
  };
  if (block.table) return [documentTable(block, block.table, style, setting)];
  const pen = new Pen(block.text, style);
  const [start, end] = [pen.index(range.start), pen.index(range.end)];
  const asMarkdown = () => markdownLines(pen, linesBetween(block.text, start, end));
  switch (block.kind) {
    case "heading":
      return [heading(block, pen, setting.outline)];
    case "list":
      // An earlier release kept no items.
      return block.items.length ? [list(block.items, pen, range)] : asMarkdown();
    case "figure":
      return [figure(block, inline(pen, start, end), setting)];
    case "code":
      return [code(pen, start, end)];
    default:
      // A heading that was made body text keeps its hashes in the canonical text.
      if (isAuthored && !hashes(block)) return asMarkdown();
      return [h("p", {}, inline(pen, Math.max(start, hashes(block)), end))];
  }
}

/** @param {Api.Block} block */
function hashes(block) {
  return /^#{1,6} /.exec(block.text)?.[0].length ?? 0;
}

/** Its own text, which can carry marks and highlights, unless its title is another.
 * @param {Api.Block} block @param {Pen} pen @param {Outline} [outline] */
function heading(block, pen, outline) {
  const { text, title, marks, char_start } = block;
  const tag = outline ? (HEADING_TAGS[outline.at(char_start).node_level] ?? "h6") : "h4";
  const start = hashes(block);
  if (text.slice(start) === title) return h(tag, {}, pen.text(start, text.length));
  const own = h(tag, {}, inline(pen, start, text.length));
  const isSame = marks.length > 0 && letters(own.textContent) === letters(title);
  return isSame ? own : h(tag, {}, struckThrough(title));
}

/** @param {string} text */
function letters(text) {
  return text.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
}

/** The lines between two indices, without the fences.
 * @param {Pen} pen @param {number} start @param {number} end */
function code(pen, start, end) {
  const { source } = pen;
  const fence = /^ {0,3}(`{3,}|~{3,})/.exec(source)?.[1];
  const lines = linesBetween(source, start, end).filter((line) => {
    const closes = fence && endOf(line) === source.length && line.text.trim().startsWith(fence);
    return !(closes || (fence && line.start === 0));
  });
  return codeBlock(pen, lines);
}

/** @param {Api.Block} block @param {(Node | string)[]} words @param {Setting} setting */
function figure({ image }, words, { doc, signal }) {
  const caption = h("figcaption", {}, words);
  if (caption.firstChild instanceof HTMLBRElement) caption.firstChild.remove();
  if (!signal) return h("figure", {}, caption);
  const stand = h("div", { class: "no-picture" }, image ? t.loading : t.reader.pictureNotHeld);
  if (image) {
    const alt = caption.querySelector(".alt")?.textContent ?? t.reader.figure;
    fetchPicture(`/documents/${doc.id}/images/${image}`, alt, signal).then(
      (picture) => stand.replaceWith(picture),
      () => (stand.textContent = t.reader.pictureNotShown),
    );
  }
  return h("figure", {}, stand, caption);
}
