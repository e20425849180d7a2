/** One block of a document, as an element. */

import { codeBlock, markdown } from "../markdown/blocks.js";
import { inline } from "../markdown/inline.js";
import { splitLines } from "../markdown/lines.js";
import { Pen } from "../markdown/pen.js";
import { isRule, table, tableRow } from "../markdown/table.js";
import { h } from "../ui/dom.js";
import { fetchPicture } from "../ui/picture.js";
import { t } from "../words/language.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Mark, Style } from "../markdown/pen.js" */
/** @import { Piece } from "./text-source.js" */
/** @typedef {{ doc: Api.Document, outline: Outline, marks: Mark[], signal: AbortSignal }} Setting */

const HEADING_TAGS = /** @type {const} */ (["h2", "h2", "h3", "h4", "h5", "h6"]);

/** @param {Piece} piece @param {Setting} setting @returns {HTMLElement[]} */
export function renderPiece(piece, setting) {
  const isAuthored = setting.doc.format === "markdown";
  /** @type {Style} */
  const style = {
    dialect: isAuthored ? "markdown" : "extracted",
    marks: setting.marks,
    offset: piece.char_start,
  };
  const pen = new Pen(piece.text, style);
  switch (piece.kind) {
    case "heading":
      return [heading(piece, pen, setting.outline)];
    case "table":
      return [sheet(piece, pen)];
    case "figure":
      return [figure(piece, pen, setting)];
    case "code":
      if (/^ {0,3}(```|~~~)/.test(piece.text)) return markdown(piece.text, style);
      return [codeBlock(pen, splitLines(piece.text))];
    case "paragraph":
      // A heading that was made body text keeps its hashes in the canonical text.
      if (isAuthored && !hashes(piece)) return markdown(piece.text, style);
      return [h("p", {}, inline(pen, hashes(piece), piece.text.length))];
    default:
      return markdown(piece.text, style);
  }
}

/** @param {Piece} piece */
function hashes(piece) {
  return /^#{1,6} /.exec(piece.text)?.[0].length ?? 0;
}

/** @param {Piece} piece @param {Pen} pen @param {Outline} outline */
function heading(piece, pen, outline) {
  const tag = HEADING_TAGS[outline.at(piece.char_start).node_level] ?? "h6";
  const isVerbatim = piece.text.slice(hashes(piece)) === piece.title;
  return h(tag, {}, isVerbatim ? pen.text(hashes(piece), piece.text.length) : piece.title);
}

/** @param {Piece} piece @param {Pen} pen */
function sheet(piece, pen) {
  const lines = splitLines(piece.text);
  const [headerNumber, ...numbers] = piece.rows;
  const headerPen = piece.header ? new Pen(piece.header, { dialect: pen.style.dialect }) : pen;
  const header = tableRow(
    headerPen,
    splitLines(piece.header ?? lines[0].text)[0],
    "th",
    headerNumber,
  );
  const body = piece.header ? lines : lines.slice(isRule(lines[1]) ? 2 : 1);
  return table(
    header,
    body.map((line, n) => tableRow(pen, line, "td", numbers[n])),
  );
}

/** @param {Piece} piece @param {Pen} pen @param {Setting} setting */
function figure(piece, pen, { doc, signal }) {
  const stand = h(
    "div",
    { class: "no-picture" },
    piece.image ? t.loading : t.reader.pictureNotHeld,
  );
  const caption = h("figcaption", {}, inline(pen, 0, piece.text.length));
  if (caption.firstChild instanceof HTMLBRElement) caption.firstChild.remove();
  if (piece.image) {
    const alt = caption.querySelector(".alt")?.textContent ?? t.reader.figure;
    fetchPicture(`/documents/${doc.id}/images/${piece.image}`, alt, signal).then(
      (image) => stand.replaceWith(image),
      () => (stand.textContent = t.reader.pictureNotShown),
    );
  }
  return h("figure", {}, stand, caption);
}
