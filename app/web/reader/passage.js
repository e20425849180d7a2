/** A quote that an answer cites, or a chunk that a search found. */

import { formatSpan, t } from "../words/language.js";
import { getBlocks } from "./ranges.js";

/** @import { Range } from "./ranges.js" */

/** @typedef {object} Passage
 * @property {Api.Chunk} chunk
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {string} label `chapter > section · page`
 * @property {Api.Citation["source_state"]} state
 * @property {Range[]} [focus] what is lit in place of all of it: an input's cells, or a match
 * @property {Range[]} [matches] the words that a search matched
 * @property {string | null} [table] the id of the table that the focus is in
 */

/** @param {Api.Chunk} chunk @param {string} pages */
function label(chunk, pages) {
  const rows = formatSpan(chunk.row_start, chunk.row_end);
  const hasOthers = !chunk.in_force || (chunk.version ?? 1) > 1;
  return [
    hasOthers && t.source.version(chunk.version ?? 1),
    chunk.node_path,
    pages && t.page(pages),
    rows && t.rows(rows),
  ]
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
  // It is no news that the version in force differs from one that was cited as another.
  const isOfItsTime = citation.source_state === "changed" && !citation.in_force;
  return {
    chunk: citation,
    start: citation.quote_start,
    end: citation.quote_end,
    text: citation.quote,
    label: label(citation, formatSpan(citation.quote_page_start, citation.quote_page_end)),
    state: isOfItsTime ? "unchanged" : citation.source_state,
  };
}

/** Its blocks, or null if its version has been read again and the offsets now point at other words.
 * @param {Passage} passage @param {AbortSignal} signal */
export async function blocksOfPassage({ chunk, start, end, text }, signal) {
  const blocks = await getBlocks(
    { id: chunk.document_id, version: chunk.version },
    { start, end },
    signal,
  );
  const found = blocks.map((block) =>
    [...block.text].slice(Math.max(0, start - block.char_start), end - block.char_start).join(""),
  );
  return found.join("").replace(/\s/g, "") === text.replace(/\s/g, "") ? blocks : null;
}
