/** A stretch of a document that an answer cites or a search found. */

import { formatSpan, t } from "../words/language.js";

/** @typedef {object} Passage
 * @property {Api.Chunk} chunk
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {string} label `chapter > section · page`
 * @property {Api.Citation["source_state"]} state
 */

/** @param {Api.Chunk} chunk @param {string} pages */
function label(chunk, pages) {
  const rows = formatSpan(chunk.row_start, chunk.row_end);
  return [chunk.node_path, pages && t.page(pages), rows && t.rows(rows)]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Api.Chunk} chunk @returns {Passage} */
export function wholeChunk(chunk) {
  return {
    chunk,
    start: chunk.char_start,
    end: chunk.char_end,
    text: chunk.content,
    label: label(chunk, formatSpan(chunk.page_start, chunk.page_end)),
    state: "unchanged",
  };
}

/** @param {Api.Citation} citation @returns {Passage} */
export function quoted(citation) {
  return {
    chunk: citation,
    start: citation.quote_start,
    end: citation.quote_end,
    text: citation.quote,
    label: label(citation, formatSpan(citation.quote_page_start, citation.quote_page_end)),
    state: citation.source_state,
  };
}
