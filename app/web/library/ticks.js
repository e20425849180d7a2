/** The rows that are ticked, and the bar above the list that acts on them. */

import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { attempt } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { BULK_ACTIONS } from "./actions.js";
import { pathOf } from "./status.js";

/** @import { Shelf } from "./shelf.js" */

export class Ticks {
  /** @type {Set<string>} */
  #ids = new Set();
  /** Where a range starts, for a click with Shift. */
  #anchor = "";
  #isFetching = false;
  #shelf;
  #all = h("input", {
    type: "checkbox",
    "aria-label": t.bulk.selectAll,
    onchange: () => attempt(() => this.#tickAll()),
  });
  #count = h("span", { role: "status" });
  #actions;

  /** @param {Shelf} shelf */
  constructor(shelf) {
    this.#shelf = shelf;
    const buttons = BULK_ACTIONS.map(({ name, icon, run }) =>
      button(t.bulk[name], () => run(this.#documents, shelf), {
        icon,
        class: "small",
        title: t.bulk[name],
      }),
    );
    this.#actions = h("div", { class: "row", role: "group", "aria-label": t.bulk.label }, buttons);
    /** @type {HTMLElement} */
    this.bar = h(
      "div",
      { class: "tick-bar", hidden: true },
      h("label", { class: "check" }, this.#all, this.#count),
      this.#actions,
    );
  }

  /** A tick counts only while its document is in the list. @returns {Api.Document[]} */
  get #documents() {
    return this.#shelf.matches.items.filter(({ id }) => this.#ids.has(id));
  }

  /** A row's box. @param {Api.Document} doc */
  box(doc) {
    const onclick = (/** @type {MouseEvent} */ event) => this.#tick(doc.id, event.shiftKey);
    const state = { value: doc.id, checked: this.#ids.has(doc.id) };
    const input = h("input", {
      type: "checkbox",
      "aria-label": t.bulk.select(pathOf(doc)),
      onclick,
      ...state,
    });
    return h("label", { class: "check file-tick" }, input);
  }

  /** @param {Api.Document[]} docs */
  keepOnly(docs) {
    this.#ids = new Set(docs.map(({ id }) => id));
    this.draw();
  }

  draw() {
    const { items, isComplete } = this.#shelf.matches;
    const ticked = this.#documents.length;
    this.bar.hidden = !items.length;
    this.#actions.hidden = !ticked || this.#isFetching;
    this.#all.checked = this.#isFetching || (isComplete && ticked === items.length);
    this.#all.indeterminate = ticked > 0 && !this.#all.checked;
    const label = this.#isFetching
      ? t.loading
      : ticked
        ? t.bulk.selected(ticked)
        : t.bulk.selectAll;
    if (this.#count.textContent !== label) fill(this.#count, label);
    /** @type {NodeListOf<HTMLInputElement>} */
    const boxes = this.#shelf.element.querySelectorAll(".file-tick input");
    for (const box of boxes) box.checked = this.#ids.has(box.value);
  }

  /** @param {string} id @param {boolean} isRange */
  #tick(id, isRange) {
    const ids = this.#shelf.matches.items.map((doc) => doc.id);
    const ends = [id, isRange && ids.includes(this.#anchor) ? this.#anchor : id].map((end) =>
      ids.indexOf(end),
    );
    const change = this.#ids.has(id) ? "delete" : "add";
    for (const each of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) this.#ids[change](each);
    this.#anchor = id;
    this.draw();
  }

  /** All that pass the filter, also those that have not been fetched yet. */
  async #tickAll() {
    this.#isFetching = this.#all.checked;
    this.keepOnly([]);
    if (!this.#isFetching) return;
    try {
      await this.#shelf.loadAll();
      if (this.#isFetching) this.keepOnly(this.#shelf.matches.items);
    } finally {
      this.#isFetching = false;
      this.draw();
    }
  }
}
