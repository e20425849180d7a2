/** A document's text. It is cut into stretches, and only those near the screen are fetched and drawn. */

import { isAbort } from "../api/client.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { failure } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { renderBlock } from "./block.js";
import { showPage } from "./page-image.js";
import { blocksStartingIn, ChunkRanges, partedAtQuote } from "./ranges.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Highlight } from "../markdown/pen.js" */
/** @import { Child } from "../ui/dom.js" */

/** @typedef {object} Stretch It holds the blocks that start in its range.
 * @property {number} start
 * @property {number} end
 * @property {HTMLElement} element
 * @property {() => AbortSignal} renew ends what the stretch was doing
 * @property {Promise<void> | null} drawn
 */

const MIN_STRETCH = 2500; // code points
const MAX_STRETCHES = 500;
const PIXELS_A_CHARACTER = 0.6; // a guess between English and Chinese, for what is not drawn yet
const READING_LINE = 48; // pixels below the top edge, where the current section is told
// Pixels from the screen. Stretches are dropped further out than they are drawn, so none flickers.
const DRAW_WITHIN = 1200;
const DROP_BEYOND = 6000;

export class Reader {
  #doc;
  #outline;
  #options;
  #chunks;
  #size;
  /** @type {Stretch[]} */
  #stretches = [];
  /** @type {Highlight[]} */
  #quote = [];
  #showsChunks = false;
  #jumps = 0;
  #landed = 0; // the last jump that has arrived
  #restingTop = 0;

  /**
   * @param {Api.Document} doc
   * @param {Outline} outline
   * @param {object} options
   * @param {AbortSignal} options.signal
   * @param {Highlight[]} [options.highlights] drawn besides the range that is gone to
   * @param {(offset: number) => void} [options.onScroll] the user has scrolled to this offset
   * @param {(block: Api.Block) => Child} [options.tools] controls to put beside a block
   */
  constructor(doc, outline, options) {
    this.#doc = doc;
    this.#outline = outline;
    this.#options = options;
    this.#chunks = new ChunkRanges(doc, options.signal);
    const length = outline.root.char_end;
    this.#size = Math.max(MIN_STRETCH, Math.ceil(length / MAX_STRETCHES));
    for (let start = 0; start === 0 || start < length; start += this.#size) {
      const element = h("div", { class: "stretch blank" });
      element.style.height = `${Math.min(this.#size, length - start) * PIXELS_A_CHARACTER}px`;
      const renew = latestOnly(options.signal);
      this.#stretches.push({ start, end: start + this.#size, element, renew, drawn: null });
    }
    this.element = h(
      "div",
      { class: "reader", role: "region", "aria-label": t.reader.text, tabindex: 0 },
      h(
        "article",
        { class: "prose" },
        this.#stretches.map((stretch) => stretch.element),
      ),
    );
    this.element.addEventListener("scroll", () => {
      this.#report();
      this.#dropDistant();
    });
    this.#watch();
  }

  /** Scroll to an offset. With `end`, the range is highlighted.
   * @param {number} start @param {number} [end] */
  async goTo(start, end) {
    const jump = ++this.#jumps;
    this.#restingTop = this.element.scrollTop;
    const hadQuote = this.#quote.length > 0;
    this.#quote = end === undefined ? [] : [{ start, end, kind: "quote" }];
    if (hadQuote || end !== undefined) await this.#redraw();
    let index = Math.min(Math.floor(start / this.#size), this.#stretches.length - 1);
    await Promise.all(
      this.#stretches.slice(Math.max(0, index - 1), index + 2).map((s) => this.#draw(s)),
    );
    // A long block is drawn in the stretch where it starts, which may be far back.
    const holder = () => blocksOf(this.#stretches[index]).findLast((b) => offsetOf(b) <= start);
    while (index > 0 && !holder() && !this.#stretches[index].element.matches(".blank")) {
      await this.#draw(this.#stretches[--index]);
    }
    if (jump !== this.#jumps) return;
    this.#landed = jump;
    // A merged label may be highlighted far above the row that is quoted.
    const mark = this.element.querySelector("tbody .quoted, mark.quote");
    const target = mark ?? holder() ?? this.#stretches[index].element;
    const margin = mark ? this.element.clientHeight / 3 : 8;
    this.element.scrollTop =
      mark || start ? this.element.scrollTop + this.#topOf(target) - margin : 0;
    this.#restingTop = this.element.scrollTop;
    this.#dropDistant();
  }

  /** @param {boolean} shown */
  showChunks(shown) {
    this.#showsChunks = shown;
    return this.#redraw();
  }

  /** Keep the first block that starts on the screen in place, while the text changes height.
   * @param {() => void} change */
  holdingStill(change) {
    const blocks = this.#stretches.flatMap((stretch) => (stretch.drawn ? blocksOf(stretch) : []));
    const { clientHeight, scrollTop } = this.element;
    const visible = blocks.filter((block) => {
      const top = this.#topOf(block);
      return top < clientHeight && top + block.clientHeight > 0;
    });
    const anchor = visible.find((block) => this.#topOf(block) >= 0) ?? visible.at(0);
    const before = anchor ? this.#topOf(anchor) : 0;
    change();
    // The change may have drawn the block anew.
    const after = anchor && this.element.querySelector(`[data-start="${offsetOf(anchor)}"]`);
    if (after && scrollTop > 0) this.element.scrollTop += this.#topOf(after) - before;
    if (scrollTop === this.#restingTop) this.#restingTop = this.element.scrollTop;
  }

  /** The offset of the block at the top of the screen. */
  get position() {
    const isReached = (/** @type {Element} */ element) => this.#topOf(element) <= READING_LINE;
    const stretch = this.#stretches.findLast((s) => isReached(s.element)) ?? this.#stretches[0];
    const block = blocksOf(stretch).findLast(isReached);
    return block ? offsetOf(block) : stretch.start;
  }

  #report() {
    if (this.element.scrollTop === this.#restingTop) return;
    this.#restingTop = NaN;
    this.#options.onScroll?.(this.position);
  }

  /** @param {Element} element */
  #topOf(element) {
    return element.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
  }

  #watch() {
    const byElement = new Map(this.#stretches.map((s) => [/** @type {Element} */ (s.element), s]));
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          const stretch = byElement.get(target);
          if (stretch && isIntersecting) this.#draw(stretch);
        }
      },
      { root: this.element, rootMargin: `${DRAW_WITHIN}px 0px` },
    );
    for (const element of byElement.keys()) observer.observe(element);
    this.#options.signal.addEventListener("abort", () => observer.disconnect());
  }

  #redraw() {
    const drawn = this.#stretches.filter((stretch) => stretch.drawn);
    return Promise.all(drawn.map((stretch) => (stretch.drawn = this.#load(stretch))));
  }

  /** @param {Stretch} stretch */
  #draw(stretch) {
    return (stretch.drawn ??= this.#load(stretch));
  }

  /** Those still loading are dropped too, or a slow line would leave text wherever it was passed. */
  #dropDistant() {
    const isJumping = this.#landed < this.#jumps; // its target is still far from the screen
    if (isJumping || !this.element.clientHeight) return;
    const screen = this.element.getBoundingClientRect();
    for (const stretch of this.#stretches.filter((s) => s.drawn)) {
      const { top, bottom, height } = stretch.element.getBoundingClientRect();
      if (Math.max(top - screen.bottom, screen.top - bottom) <= DROP_BEYOND) continue;
      stretch.renew();
      stretch.drawn = null;
      stretch.element.style.height = `${height}px`;
      fill(stretch.element).classList.add("blank");
    }
  }

  /** @param {Stretch} stretch */
  async #load(stretch) {
    const signal = stretch.renew();
    try {
      const range = { start: stretch.start, end: stretch.end };
      const { blocks: whole, pageBefore } = await blocksStartingIn(this.#doc, range, signal);
      const blocks = whole.flatMap((block) => partedAtQuote(block, this.#quote.at(0)));
      const end = blocks.at(-1)?.char_end ?? stretch.end;
      const chunks = this.#showsChunks ? await this.#chunks.highlights(stretch.start, end) : [];
      signal.throwIfAborted();
      const highlights = [...this.#quote, ...(this.#options.highlights ?? []), ...chunks];
      const setting = { doc: this.#doc, outline: this.#outline, highlights, signal };
      const elements = blocks.map((block, n) =>
        h(
          "div",
          { class: `block ${block.kind}`, "data-start": block.char_start },
          block.page !== (n ? blocks[n - 1].page : pageBefore) && this.#pageLabel(block.page),
          renderBlock(block, setting),
          this.#options.tools?.(block),
        ),
      );
      this.holdingStill(() => {
        fill(stretch.element, elements).classList.remove("blank");
        stretch.element.style.height = "";
      });
      this.#report(); // a scroll into blank space could only guess at its section
      this.#dropDistant();
    } catch (error) {
      if (isAbort(error)) return;
      const retry = () => (stretch.drawn = this.#load(stretch));
      fill(stretch.element, failure(error, retry));
    }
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

/** @param {Stretch} stretch */
function blocksOf(stretch) {
  return [...stretch.element.querySelectorAll(":scope > .block")];
}

/** @param {Element} block */
function offsetOf(block) {
  return Number(block.getAttribute("data-start"));
}
