/** The text of search results, drawn from their documents' structure. */

import { ApiError } from "../api/client.js";
import { getDocuments } from "../api/documents.js";
import { markdown } from "../markdown/blocks.js";
import { renderBlock } from "../reader/block.js";
import { blocksOfPassage, wholeChunk } from "../reader/passage.js";

/** One for each hit. It takes a request for the documents and one for each hit, all at once.
 * @param {Api.Hit[]} hits @param {AbortSignal} signal */
export async function excerpts(hits, signal) {
  const ids = [...new Set(hits.map((hit) => hit.document_id))];
  const [docs, blocks] = await Promise.all([
    getDocuments(ids, signal).catch(withoutIt),
    Promise.all(hits.map((hit) => blocksOfPassage(wholeChunk(hit), signal).catch(withoutIt))),
  ]);
  return hits.map((hit, n) => {
    const doc = docs?.get(hit.document_id);
    return doc && blocks[n] ? excerpt(hit, doc, blocks[n]) : asFound(hit);
  });
}

/** A hit is still worth showing if its structure cannot be had. @param {unknown} error */
function withoutIt(error) {
  if (error instanceof ApiError) return null;
  throw error;
}

/** @param {Api.Hit} hit @param {Api.Document} doc @param {Api.Block[]} blocks */
function excerpt(hit, doc, blocks) {
  const range = { start: hit.char_start, end: hit.char_end };
  const body = blocks.filter((block) => block.kind !== "heading"); // the card names the section
  const setting = { doc, range, captioned: hit.header !== null };
  return (body.length ? body : blocks).flatMap((block) => renderBlock(block, setting));
}

/** The words that the search returned, of a document that has since changed or gone.
 * @param {Api.Hit} hit */
function asFound({ header, content }) {
  return markdown([header, content].filter(Boolean).join("\n"), { dialect: "extracted" });
}
