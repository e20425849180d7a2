/** Makes the elements for a range of a document's text, with its highlights and its references. */

import { anchorsOf } from "../references/anchors.js";
import { addCitedBy } from "../references/cited-by.js";
import { LinkRanges } from "../references/links.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { renderBlock } from "./block.js";
import { showPage } from "./printed-page.js";
import { blocksStartingIn, ChunkRanges, partedAtQuote } from "./ranges.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Highlight } from "../markdown/pen.js" */
/** @import { Card } from "../references/card.js" */
/** @import { Matches } from "../references/matches.js" */
/** @import { Range } from "./ranges.js" */
/** @import { Options } from "./reader.js" */

const KEPT_RANGES = 24; // more than are drawn at once

export class Typesetter {
  /** @type {Range | undefined} */
  quote;
  /** @type {Matches | null} */
  matches = null;
  showsChunks = false;
  /** @type {Map<number, Awaited<ReturnType<typeof blocksStartingIn>>>} */
  #fetched = new Map();
  #doc;
  #outline;
  #card;
  #options;
  #chunks;
  #outgoing;
  #incoming;

  /** @param {Api.Document} doc @param {Outline} outline @param {Card} card @param {Options} options */
  constructor(doc, outline, card, options) {
    this.#doc = doc;
    this.#outline = outline;
    this.#card = card;
    this.#options = options;
    this.#chunks = new ChunkRanges(doc, options.signal);
    this.#outgoing = new LinkRanges(doc, "outgoing", options.signal);
    this.#incoming = options.citedBy ? new LinkRanges(doc, "incoming", options.signal) : null;
  }

  /** The blocks that start in a range, and the range that they cover.
   * @param {Range} range @param {AbortSignal} signal */
  async set(range, signal) {
    const [{ blocks: whole, pageBefore }] = await Promise.all([
      this.#blocksOf(range, signal),
      this.#outgoing.around(range), // nearly always all that is needed below
    ]);
    const blocks = whole.flatMap((block) => partedAtQuote(block, this.quote));
    const start = blocks.at(0)?.char_start ?? range.start;
    const covered = { start, end: blocks.at(-1)?.char_end ?? start };
    const [highlights, links] = await Promise.all([
      this.#highlights(covered),
      this.#outgoing.around(covered),
    ]);
    signal.throwIfAborted();
    const anchors = anchorsOf(this.#doc, links, covered, this.#card);
    const setting = { doc: this.#doc, outline: this.#outline, highlights, anchors, signal };
    const elements = blocks.map((block, n) =>
      h(
        "div",
        { class: `block ${block.kind}`, "data-start": block.char_start },
        block.page !== (n ? blocks[n - 1].page : pageBefore) && this.#pageLabel(block.page),
        renderBlock(block, setting),
        this.#options.tools?.(block),
      ),
    );
    return { elements, covered };
  }

  /** The change that adds "cited by" to drawn text. The text does not wait for it, since all the
   * documents that cite this one are read.
   * @param {HTMLElement} text @param {Range} covered */
  async citedBy(text, covered) {
    const links = (await this.#incoming?.around(covered)) ?? [];
    if (!links.length) return null;
    return () => addCitedBy(this.#doc, links, text, covered, this.#card);
  }

  /** They are kept, so that new highlights need no request for the text.
   * @param {Range} range @param {AbortSignal} signal */
  async #blocksOf(range, signal) {
    const kept = this.#fetched;
    const found = kept.get(range.start) ?? (await blocksStartingIn(this.#doc, range, signal));
    kept.set(range.start, found);
    for (const old of [...kept.keys()].slice(0, -KEPT_RANGES)) kept.delete(old);
    return found;
  }

  /** @param {Range} range @returns {Promise<Highlight[]>} */
  async #highlights({ start, end }) {
    const [chunks, found] = await Promise.all([
      this.showsChunks ? this.#chunks.highlights(start, end) : [],
      this.matches?.highlights(start, end) ?? [],
    ]);
    const quote = this.quote ? [{ ...this.quote, kind: "quote" }] : [];
    return [...quote, ...(this.#options.highlights ?? []), ...chunks, ...found];
  }

  /** @param {number | null} page */
  #pageLabel(page) {
    if (page === null) return null;
    const label = t.page(`${page}`);
    if (this.#doc.format !== "pdf") return h("span", { class: "page-label" }, label);
    const onclick = () => showPage(this.#doc, page);
    return h(
      "button",
      { class: "page-label", type: "button", title: t.reader.showPage, onclick },
      label,
    );
  }
}
