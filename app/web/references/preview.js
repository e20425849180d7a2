/** What a reference leads to, for a look without leaving the place. */

import { getDocument } from "../api/documents.js";
import { renderBlock } from "../reader/block.js";
import { getBlocks } from "../reader/ranges.js";
import { h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { jumping } from "./jump.js";
import { nameOf, targetAddress } from "./places.js";

/** @import { Origin } from "./jump.js" */

const MAX_SHOWN = 700; // code points, shared by the members of a list or a range
const MAX_QUOTED = 4; // members; the rest are only named

/** @param {Api.Document} doc @param {Api.Link[]} links those that share some words
 * @param {Origin} origin @param {AbortSignal} signal */
export async function preview(doc, links, origin, signal) {
  const leading = links.flatMap((link) => (link.target ? { link, target: link.target } : []));
  leading.sort((a, b) => a.target.char_start - b.target.char_start);
  const length = Math.floor(MAX_SHOWN / Math.min(leading.length, MAX_QUOTED));
  const parts = leading.map(async ({ link, target }, n) =>
    h(
      "div",
      { class: "preview" },
      h(
        "a",
        jumping(targetAddress(link, target), origin),
        h("strong", {}, link.kind === "document" ? target.filename : struckThrough(nameOf(target))),
        icon("chevron"),
      ),
      target.document_id !== doc.id &&
        link.kind !== "document" &&
        h("p", { class: "place-file" }, target.filename),
      n < MAX_QUOTED && (await opening(doc, target, length, signal)),
    ),
  );
  const lacking = leading.length ? t.references.partlyBroken : t.references.leadsNowhere;
  return [
    links.some((link) => link.is_broken) && note("warning", lacking),
    ...(await Promise.all(parts)),
  ];
}

/** @param {Api.Document} citing @param {Api.LinkEnd} target @param {number} length
 * @param {AbortSignal} signal */
async function opening(citing, target, length, signal) {
  const { document_id: id, version, char_start: start, char_end } = target;
  const range = { start, end: Math.min(char_end, start + length) };
  const [doc, blocks] = await Promise.all([
    id === citing.id ? citing : getDocument(id, signal),
    getBlocks({ id, version }, range, signal),
  ]);
  // The card names the section, and has no headings of its own.
  const body = blocks.length > 1 && blocks[0].kind === "heading" ? blocks.slice(1) : blocks;
  const setting = { doc: { ...doc, version }, range, signal };
  return h(
    "div",
    { class: "prose" },
    body.flatMap((block) =>
      renderBlock(block.kind === "heading" ? { ...block, kind: "paragraph" } : block, setting),
    ),
    range.end < char_end && h("p", { class: "muted" }, "…"),
  );
}
