/** A list of equally high rows, of which only those near the screen are in the DOM. */

import { h, keepingFocus } from "./dom.js";

/** @import { Attributes } from "./dom.js" */

const SPARE_ROWS = 8;

/** @template {{ id: string }} Item */
export class VirtualList {
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<string, { item: Item, row: HTMLElement }>} */
  #drawn = new Map();
  #canvas = h("div", { class: "rows-canvas", role: "presentation" });
  #options;

  /**
   * @param {Attributes} attributes
   * @param {object} options
   * @param {number} options.rowHeight
   * @param {(item: Item) => HTMLElement} options.render
   * @param {() => void} [options.onNearEnd]
   */
  constructor(attributes, options) {
    this.#options = options;
    this.rowHeight = options.rowHeight;
    this.element = h("div", { ...attributes, onscroll: () => this.#draw() }, this.#canvas);
    this.element.classList.add("rows");
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** The items that have a row now. */
  get drawn() {
    return [...this.#drawn.values()].map(({ item }) => item);
  }

  /** A row is drawn again only if its item is another object. @param {Item[]} items */
  show(items) {
    this.#items = items;
    this.#canvas.style.height = `${items.length * this.rowHeight}px`;
    this.#canvas.style.setProperty("--row-height", `${this.rowHeight}px`);
    this.#draw();
  }

  /** Scroll just enough to show a row, or centre it if it is far away. @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * this.rowHeight;
    const nearest = Math.min(top, Math.max(scrollTop, top + this.rowHeight - clientHeight));
    const isFar = Math.abs(nearest - scrollTop) > 2 * this.rowHeight;
    this.element.scrollTop = isFar ? top - clientHeight / 2 : nearest;
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS;
    keepingFocus(this.#canvas, () => this.#place(this.#items.slice(first, end), first));
    if (this.#items.length && end >= this.#items.length) this.#options.onNearEnd?.();
  }

  /** Rows that stay are not moved, which would cost them the focus.
   * @param {Item[]} items @param {number} first */
  #place(items, first) {
    const wanted = new Set(items);
    for (const [id, { item, row }] of this.#drawn) {
      if (wanted.has(item)) continue;
      row.remove();
      this.#drawn.delete(id);
    }
    let next = this.#canvas.firstChild;
    items.forEach((item, n) => {
      const row = this.#drawn.get(item.id)?.row ?? this.#options.render(item);
      this.#drawn.set(item.id, { item, row });
      row.style.top = `${(first + n) * this.rowHeight}px`;
      if (row === next) next = row.nextSibling;
      else this.#canvas.insertBefore(row, next);
    });
  }
}
