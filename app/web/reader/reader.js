/** A document's text. It is cut into stretches, and only those near the screen are fetched and drawn. */

import { isAbort } from "../api/client.js";
import { Card } from "../references/card.js";
import { fill, h, keepingFocus, latestOnly } from "../ui/dom.js";
import { attempt, failure } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { coverOf, landmarkAt, landmarksOf, offsetOf } from "./landmarks.js";
import { Typesetter } from "./typesetter.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Highlight } from "../markdown/pen.js" */
/** @import { Matches } from "../references/matches.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Range } from "./ranges.js" */

/** @typedef {object} Options
 * @property {AbortSignal} signal
 * @property {Highlight[]} [highlights] drawn besides the range that is gone to
 * @property {boolean} [citedBy] whether each clause says what cites it
 * @property {(offset: number) => void} [onScroll] the user has scrolled to this offset
 * @property {(block: Api.Block) => Child} [tools] controls to put beside a block
 */

/** @typedef {{ offset: number, top: number }} Spot A landmark, and its pixels below the top edge. */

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
const LANDING = 8; // pixels below the top edge, where a jump ends
// Pixels from the screen. Stretches are dropped further out than they are drawn, so none flickers.
const DRAW_WITHIN = 1200;
const DROP_BEYOND = 6000;

export class Reader {
  #text = h("article", { class: "prose" });
  element = h(
    "div",
    { class: "reader", role: "region", "aria-label": t.reader.text, tabindex: 0 },
    this.#text,
  );
  #options;
  #card;
  #typesetter;
  #size;
  /** @type {Stretch[]} */
  #stretches = [];
  #jumps = 0;
  #landed = 0; // the last jump that has arrived
  #restingTop = 0;
  #restingAt = 0; // the offset of the last jump
  #match = -1; // the offset of the current match

  /** @param {Api.Document} doc @param {Outline} outline @param {Options} options */
  constructor(doc, outline, options) {
    this.#options = options;
    this.#card = new Card(this.element, options.signal);
    this.#typesetter = new Typesetter(doc, outline, this.#card, options);
    const length = outline.root.char_end;
    this.#size = Math.max(MIN_STRETCH, Math.ceil(length / MAX_STRETCHES));
    for (let start = 0; start === 0 || start < length; start += this.#size) {
      const element = h("div", { class: "stretch blank" });
      element.style.height = `${Math.min(this.#size, length - start) * PIXELS_A_CHARACTER}px`;
      const renew = latestOnly(options.signal);
      this.#stretches.push({ start, end: start + this.#size, element, renew, drawn: null });
    }
    this.#text.append(...this.#stretches.map((stretch) => stretch.element));
    this.element.addEventListener("scroll", () => {
      this.#report();
      this.#dropDistant();
    });
    this.#watch();
  }

  /** Scroll to an offset. With `end`, the range is highlighted.
   * @param {number} start @param {number} [end] */
  goTo(start, end) {
    const quote = end === undefined ? undefined : { start, end };
    return this.#jump(start, quote, (landmark) => {
      // A merged label may be highlighted far above the row that is quoted.
      const lit = [...this.#text.querySelectorAll("tbody .quoted, mark.quote")];
      const mark = quote && (lit.find((each) => landmark.contains(each)) ?? lit.at(0));
      if (mark) this.#put(mark, this.element.clientHeight / 3);
      else if (start) this.#put(landmark, LANDING + coverOf(landmark));
      else this.element.scrollTop = 0;
    });
  }

  /** @param {Spot} spot @param {Range} [quote] */
  returnTo({ offset, top }, quote) {
    return this.#jump(offset, quote, (landmark) => this.#put(landmark, top));
  }

  /** Light all the matches of Find. @param {Matches | null} matches */
  light(matches) {
    if (matches === this.#typesetter.matches) return;
    [this.#typesetter.matches, this.#match] = [matches, -1];
    this.#redraw();
  }

  /** Make one the current match, and scroll only if it is not in view. @param {number} offset */
  async showMatch(offset) {
    this.#match = offset;
    await this.#jump(offset, this.#typesetter.quote, (landmark) => {
      // A match in the text's markup has nothing drawn to light.
      const mark = this.#markMatch() ?? landmark;
      mark.classList.add("current");
      const { clientHeight } = this.element;
      const top = this.#topOf(mark);
      const isInView = top >= coverOf(mark) && top < clientHeight - 2 * READING_LINE;
      this.#put(mark, isInView ? top : clientHeight / 3);
    });
    this.#options.onScroll?.(offset);
  }

  /** @param {boolean} shown */
  showChunks(shown) {
    this.#typesetter.showsChunks = shown;
    return this.#redraw();
  }

  /** Focus the text, or a reference in it. @param {string} [origin] its `data-origin` */
  focus(origin) {
    const control = origin && this.#text.querySelector(`[data-origin="${origin}"]`);
    (control instanceof HTMLElement ? control : this.element).focus({ preventScroll: true });
  }

  /** Keep the first block that starts on the screen in place, while the text changes height.
   * @param {() => void} change */
  holdingStill(change) {
    const blocks = [...this.#text.querySelectorAll(".block")];
    const { scrollTop } = this.element;
    const visible = blocks.filter((block) => this.#isOnScreen(block));
    const anchor = visible.find((block) => this.#topOf(block) >= 0) ?? visible.at(0);
    const before = anchor ? this.#topOf(anchor) : 0;
    change();
    // The change may have drawn the block anew.
    const after = anchor && landmarkAt(this.#text, offsetOf(anchor));
    if (after && scrollTop > 0) this.element.scrollTop += this.#topOf(after) - before;
    if (scrollTop === this.#restingTop) this.#restingTop = this.element.scrollTop;
  }

  /** The offset of the landmark at a line of the screen. @param {number} line pixels from the top */
  #offsetAt(line) {
    const isReached = (/** @type {Element} */ each) => this.#topOf(each) <= line + coverOf(each);
    const stretch = this.#stretches.findLast((s) => isReached(s.element)) ?? this.#stretches[0];
    const landmark = landmarksOf(stretch.element).findLast(isReached);
    return landmark ? offsetOf(landmark) : stretch.start;
  }

  /** @returns {Spot} */
  get spot() {
    const offset = this.#offsetAt(READING_LINE);
    const landmark = landmarkAt(this.#text, offset);
    const top = landmark && offsetOf(landmark) === offset ? this.#topOf(landmark) : LANDING;
    return { offset, top };
  }

  /** The highlighted range while some of it is on the screen, or else where the screen starts.
   * @returns {{ start: number, end?: number }} */
  get inView() {
    const lit = [...this.#text.querySelectorAll("mark.quote")];
    const { quote } = this.#typesetter;
    if (quote && lit.some((mark) => this.#isOnScreen(mark))) return quote;
    const isResting = this.element.scrollTop === this.#restingTop;
    return { start: isResting ? this.#restingAt : this.#offsetAt(2 * LANDING) };
  }

  /** Draw the text around an offset, and land there unless a later jump has taken over.
   * @param {number} offset @param {Range | undefined} quote @param {(landmark: Element) => void} land */
  async #jump(offset, quote, land) {
    const jump = ++this.#jumps;
    this.#restingTop = this.element.scrollTop;
    this.#card.close();
    if (quote !== this.#typesetter.quote) {
      this.#typesetter.quote = quote;
      await this.#redraw();
    }
    let index = Math.min(Math.floor(offset / this.#size), this.#stretches.length - 1);
    await Promise.all(
      this.#stretches.slice(Math.max(0, index - 1), index + 2).map((s) => this.#draw(s)),
    );
    // A long block is drawn in the stretch where it starts, which may be far back.
    const holder = () => landmarkAt(this.#stretches[index].element, offset);
    while (index > 0 && !holder() && !this.#stretches[index].element.matches(".blank")) {
      await this.#draw(this.#stretches[--index]);
    }
    if (jump !== this.#jumps) return;
    this.#landed = jump;
    land(holder() ?? this.#stretches[index].element);
    [this.#restingTop, this.#restingAt] = [this.element.scrollTop, offset];
    this.#dropDistant();
  }

  /** A table's frame may have to scroll too. @param {Element} element @param {number} top pixels */
  #put(element, top) {
    if (element.closest("table, pre"))
      element.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.element.scrollTop += this.#topOf(element) - top;
  }

  #markMatch() {
    for (const mark of this.#text.querySelectorAll(".current")) mark.classList.remove("current");
    const marks = [...this.#text.querySelectorAll(`[data-found="${this.#match}"]`)];
    for (const mark of marks) mark.classList.add("current");
    return marks.at(0);
  }

  /** @param {Element} element */
  #isOnScreen(element) {
    const top = this.#topOf(element);
    return top < this.element.clientHeight && top + element.getBoundingClientRect().height > 0;
  }

  #report() {
    if (this.element.scrollTop === this.#restingTop) return;
    this.#restingTop = NaN;
    this.#options.onScroll?.(this.#offsetAt(READING_LINE));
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

  /** It also waits for a redrawing that overtakes it. @param {Stretch} stretch */
  async #draw(stretch) {
    stretch.drawn ??= this.#load(stretch);
    for (let awaited; stretch.drawn && awaited !== stretch.drawn;) await (awaited = stretch.drawn);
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
      const { elements, covered } = await this.#typesetter.set(range, signal);
      this.holdingStill(() => {
        keepingFocus(stretch.element, () => fill(stretch.element, elements));
        stretch.element.classList.remove("blank");
        stretch.element.style.height = "";
      });
      this.#markMatch();
      this.#card.keepUp();
      attempt(async () => {
        const add = await this.#typesetter.citedBy(stretch.element, covered);
        if (add && !signal.aborted) this.holdingStill(add);
      });
      this.#report(); // a scroll into blank space could only guess at its section
      this.#dropDistant();
    } catch (error) {
      if (isAbort(error)) return;
      const retry = () => (stretch.drawn = this.#load(stretch));
      fill(stretch.element, failure(error, retry));
    }
  }
}
