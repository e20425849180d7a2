/** The text of search results, drawn from their documents' structure. */

import { ApiError } from "../api/client.js";
import { getDocuments } from "../api/documents.js";
import { markdown } from "../markdown/blocks.js";
import { over } from "../markdown/pen.js";
import { renderBlock } from "../reader/block.js";
import { blocksOfPassage } from "../reader/passage.js";
import { h } from "../ui/dom.js";
import { headerOf, withWholeStrikes } from "../ui/struck.js";
import { t } from "../words/language.js";
import { aroundFocus } from "./matches.js";

/** @import { Passage } from "../reader/passage.js" */

/** One for each hit, around its best match. It takes a request for the documents and one for each
 * hit, all at once.
 * @param {Passage[]} hits @param {AbortSignal} signal */
export async function excerpts(hits, signal) {
  const ids = [...new Set(hits.map(({ chunk }) => chunk.document_id))];
  const parts = hits.map(aroundFocus);
  const [docs, blocks] = await Promise.all([
    getDocuments(ids, signal).catch(withoutIt),
    Promise.all(parts.map((part) => blocksOfPassage(part, signal).catch(withoutIt))),
  ]);
  return parts.map((part, n) => {
    const doc = docs?.get(part.chunk.document_id);
    const isCut = part.start > hits[n].start || part.end < hits[n].end;
    const content = doc && blocks[n] ? excerpt(part, doc, blocks[n]) : asFound(part);
    return [
      h("div", { class: "prose excerpt", tabindex: 0 }, content),
      isCut && h("p", { class: "excerpt-cut" }, t.search.excerptCut),
    ];
  });
}

/** Scroll each excerpt to its best match, which a long sentence or a tall row may hide.
 * @param {Element} results */
export function revealMatches(results) {
  for (const excerpt of results.querySelectorAll(".excerpt")) {
    const match = excerpt.querySelector("mark")?.getBoundingClientRect();
    const frame = excerpt.getBoundingClientRect();
    if (match && match.bottom > frame.bottom)
      excerpt.scrollTop = match.top - frame.top - frame.height / 2;
  }
}

/** A hit is still worth showing if its structure cannot be had. @param {unknown} error */
function withoutIt(error) {
  if (error instanceof ApiError) return null;
  throw error;
}

/** @param {Passage} part */
function highlightsOf({ focus = [], matches = [] }) {
  return [
    ...matches.map(({ start, end }) => ({ start, end, kind: "match" })),
    ...focus.map(({ start, end }) => ({ start, end, kind: "quote" })),
  ];
}

/** @param {Passage} part @param {Api.Document} doc @param {Api.Block[]} blocks */
function excerpt(part, doc, blocks) {
  // The card names the section, so a heading is shown only for the sake of a match.
  const body = blocks.filter(
    (block) =>
      block.kind !== "heading" || over(part.focus ?? [], block.char_start, block.char_end).length,
  );
  const captioned = part.chunk.header !== null || part.start > part.chunk.char_start;
  const setting = { doc, range: part, highlights: highlightsOf(part), captioned };
  return (body.length ? body : blocks).flatMap((block) => renderBlock(block, setting));
}

/** The words that the search returned, of a document that has since changed or gone.
 * @param {Passage} part */
function asFound(part) {
  const words = withWholeStrikes(part.chunk, part.start, part.end);
  const source = [headerOf(part.chunk), words].filter(Boolean).join("\n");
  const at = source.lastIndexOf(part.text.trimEnd());
  const offset = part.start - [...source.slice(0, at)].length;
  const highlights = at < 0 ? [] : highlightsOf(part);
  return markdown(source, { dialect: "extracted", offset, highlights });
}
