/** The changes between two texts, a page at a time, and the way from each to the next. */

import { button, iconButton, menu } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { changeElement, FIRST_SHOWN, sectionName } from "./change.js";
import { changesOf, KINDS } from "./changes.js";

/** @import { Change, Kind } from "./changes.js" */
/** @typedef {{ change?: number, only?: string }} Position `change` counts from 1. */

// A page ends at either limit, so that long sections and tables keep it small too.
const PAGE_CHANGES = 50;
const PAGE_CHARACTERS = 15_000;
const HEADROOM = 64; // pixels above the current change, for its section's name

/** @type {Record<string, number | undefined>} */
const STEPS = { n: 1, p: -1 };

/** @type {Record<string, readonly Kind[]>} */
const FILTERS = {
  all: KINDS,
  wording: ["added", "changed", "removed"],
  ...Object.fromEntries(KINDS.map((kind) => [kind, [kind]])),
};

export class Redline {
  #diff;
  #all;
  #onMove;
  #only = "all";
  /** Those that the filter lets through. @type {Change[]} */
  #changes = [];
  /** The index of each page's first change. @type {number[]} */
  #pageStarts = [];
  #current = 0;
  #firstDrawn = 0;
  /** @type {HTMLElement[]} */
  #drawn = [];

  /** @type {HTMLInputElement} */
  #number = h("input", {
    type: "number",
    min: 1,
    "aria-label": t.redline.goTo,
    onchange: () => this.#goTo(Math.round(this.#number.valueAsNumber || 1) - 1),
  });
  #total = h("span");
  #said = h("span", { class: "unseen", role: "status" });
  #previous = this.#stepButton("up", t.redline.previous, "p");
  #next = this.#stepButton("down", t.redline.next, "n");
  #page = h("div", { class: "redline", role: "region", tabindex: 0, "aria-label": t.redline.name });

  /** @param {Api.Diff} diff @param {(position: Position) => void} onMove */
  constructor(diff, onMove) {
    this.#diff = diff;
    this.#all = changesOf(diff);
    this.#onMove = onMove;
  }

  /** @param {HTMLElement} place @param {Position} position */
  showIn(place, { change = 1, only = "all" }) {
    const choices = this.#filterChoices();
    const chosen = choices.some(([name]) => name === only) ? only : "all";
    const choose = (/** @type {string} */ name) => {
      this.#filter(name);
      this.#goTo(0);
    };
    const bar = h(
      "div",
      { class: "redline-bar" },
      choices.length > 1 && menu(t.redline.show, choices, chosen, choose),
      h("div", { class: "counter" }, h("span", {}, t.redline.counter), this.#number, this.#total),
      this.#previous,
      this.#next,
      this.#said,
    );
    fill(place, bar, this.#page);
    this.#filter(chosen);
    this.#show(change - 1);
  }

  /** N and P, unless they are being typed. @param {KeyboardEvent} event */
  onKey(event) {
    const step = STEPS[event.key.toLowerCase()];
    const { target, ctrlKey, metaKey, altKey } = event;
    const isTyped = target instanceof Element && target.closest("input, select, textarea, dialog");
    if (!step || isTyped || ctrlKey || metaKey || altKey) return;
    event.preventDefault();
    this.#step(step);
    this.#currentElement.focus({ preventScroll: true });
  }

  get #currentElement() {
    return this.#drawn[this.#current - this.#firstDrawn];
  }

  /** @param {"up" | "down"} name @param {string} label @param {string} key */
  #stepButton(name, label, key) {
    const look = { title: `${label} (${key.toUpperCase()})`, "aria-keyshortcuts": key };
    return iconButton(name, label, () => this.#step(STEPS[key] ?? 0), look);
  }

  /** @param {string} name */
  #matching(name) {
    return this.#all.filter(({ kinds }) => kinds.some((kind) => FILTERS[name].includes(kind)));
  }

  /** Those that would show some changes, but not all. */
  #filterChoices() {
    const labels = { ...t.version, all: t.redline.all, wording: t.redline.wording };
    return /** @type {const} */ (["all", "wording", ...KINDS]).flatMap((name) => {
      const count = this.#matching(name).length;
      const narrows = name === "all" || (count > 0 && count < this.#all.length);
      return narrows ? [[name, `${labels[name]} · ${count.toLocaleString(t.locale)}`]] : [];
    });
  }

  /** @param {string} name */
  #filter(name) {
    this.#only = name;
    this.#changes = this.#matching(name);
    this.#pageStarts = pageStarts(this.#changes);
    this.#drawn = [];
    this.#number.max = `${this.#changes.length}`;
    fill(this.#total, t.redline.of(this.#changes.length));
  }

  /** From the current change; or, if the reader has scrolled away from it, from what is in view.
   * @param {number} step */
  #step(step) {
    const frame = this.#page.getBoundingClientRect();
    const isInView = (/** @type {HTMLElement} */ element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > frame.top && top < frame.bottom;
    };
    const seen = isInView(this.#currentElement) ? -1 : this.#drawn.findIndex(isInView);
    this.#goTo((seen < 0 ? this.#current : this.#firstDrawn + seen) + step);
  }

  /** @param {number} index */
  #goTo(index, { scrolls = true } = {}) {
    this.#show(index, scrolls);
    fill(this.#said, `${t.redline.change(this.#current + 1)} ${this.#total.textContent}`);
    const only = this.#only === "all" ? undefined : this.#only;
    this.#onMove({ change: this.#current + 1, only });
  }

  /** @param {number} index */
  #show(index, scrolls = true) {
    const last = this.#changes.length - 1;
    this.#currentElement?.removeAttribute("aria-current");
    this.#current = Math.max(0, Math.min(index, last));
    if (!this.#currentElement) this.#drawPage();
    const element = this.#currentElement;
    element.ariaCurrent = "true";
    this.#number.value = `${this.#current + 1}`;
    this.#previous.ariaDisabled = String(this.#current === 0);
    this.#next.ariaDisabled = String(this.#current === last);
    if (scrolls) this.#reveal(element);
  }

  /** With its first marked words in view. `scrollIntoView` would move where Tab goes on from.
   * @param {HTMLElement} element */
  #reveal(element) {
    const frame = this.#page.getBoundingClientRect();
    const { top } = element.getBoundingClientRect();
    const words = element.querySelector("del, ins")?.getBoundingClientRect().top ?? top;
    const upperEdge = Math.max(top - HEADROOM, words - (frame.height * 2) / 3);
    this.#page.scrollTop += upperEdge - frame.top;
  }

  #drawPage() {
    const page = this.#pageStarts.findLastIndex((start) => start <= this.#current);
    const [first, end = this.#changes.length] = this.#pageStarts.slice(page);
    const changes = this.#changes.slice(first, end);
    this.#firstDrawn = first;
    this.#drawn = changes.map((change, n) => {
      const element = changeElement(change, first + n + 1, this.#diff);
      element.addEventListener("click", () => this.#goTo(first + n, { scrolls: false }));
      return element;
    });
    const bySection = Map.groupBy(this.#drawn, (_, n) => changes[n].section);
    const sections = [...bySection].map(([section, elements]) => {
      const unlisted = section.total_edits - section.edits.length;
      const isOver = this.#changes[end]?.section !== section;
      return h(
        "section",
        {},
        h("h2", {}, struckThrough(sectionName(section, this.#diff))),
        elements,
        unlisted > 0 && isOver && note("warning", t.redline.unlisted(unlisted)),
      );
    });
    fill(
      this.#page,
      first > 0 && this.#pageTurner(t.redline.earlier(first), first - 1),
      sections,
      end < this.#changes.length &&
        this.#pageTurner(t.redline.later(this.#changes.length - end), end),
    );
  }

  /** @param {string} label @param {number} index */
  #pageTurner(label, index) {
    const turn = () => {
      this.#goTo(index);
      this.#currentElement.focus({ preventScroll: true });
    };
    return button(label, turn, { class: "page-turner" });
  }
}

/** @param {Change[]} changes */
function pageStarts(changes) {
  const starts = [0];
  let characters = 0;
  changes.forEach(({ edits: [edit] }, n) => {
    if (characters > PAGE_CHARACTERS || n - starts[starts.length - 1] >= PAGE_CHANGES) {
      starts.push(n);
      characters = 0;
    }
    if (!edit) return;
    const texts = [edit.old_context || edit.old, edit.new_context || edit.new];
    for (const text of texts) characters += Math.min(text.length, FIRST_SHOWN);
  });
  return starts;
}
