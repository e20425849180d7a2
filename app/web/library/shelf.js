/** The library's list. It fetches documents as the user scrolls, and follows those that change. */

import { isAbort } from "../api/client.js";
import { isBusy, poll } from "../api/documents.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { failure, spinner } from "../ui/feedback.js";
import { VirtualList } from "../ui/virtual-list.js";
import { t } from "../words/language.js";
import { arrivals } from "./arrivals.js";
import { Matches, passes } from "./matches.js";
import { documentRow, uploadRow } from "./rows.js";
import { Ticks } from "./ticks.js";
import { uploads } from "./uploads.js";

/** @import { Visit } from "../routes.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Filter, News } from "./matches.js" */
/** @import { Upload } from "./uploads.js" */
/** @typedef {object} ShelfEvents
 * @property {() => Child} whenEmpty
 * @property {() => void} onDraw
 * @property {() => unknown} onChange documents may have come or gone
 */

const ROW_HEIGHT = 68;
const OLDEST_FOLLOWED = 50;

export class Shelf {
  /** @type {VirtualList<Api.Document | Upload>} */
  #list;
  #message = h("div", { class: "shelf-message" });
  #isStalled = false;
  /** Whether there has been news since the server was last asked. */
  #isStale = false;
  /** The search whose empty result the message tells of. @type {Matches | null} */
  #emptied = null;
  #renew;
  #events;

  /** @param {Visit} visit @param {Filter} filter @param {ShelfEvents} events */
  constructor({ info, signal }, filter, events) {
    this.info = info;
    this.#events = events;
    this.#renew = latestOnly(signal);
    this.matches = new Matches(filter, this.#renew());
    this.ticks = new Ticks(this);
    this.#list = new VirtualList(
      { role: "list", "aria-label": t.nav.library },
      {
        rowHeight: ROW_HEIGHT,
        render: (item) =>
          "file" in item ? uploadRow(item) : documentRow(item, info.can_write ? this : null),
        onNearEnd: () => this.#isStalled || this.#more(),
      },
    );
    const bar = info.can_write && this.ticks.bar;
    /** @type {HTMLElement} */
    this.element = h(
      "div",
      { class: "shelf card", tabindex: -1 },
      bar,
      this.#list.element,
      this.#message,
    );
    const onAccepted = (/** @type {Event} */ event) => {
      const doc = /** @type {CustomEvent<Api.Document>} */ (event).detail;
      this.matches.learn(new Map([[doc.id, doc]]));
      this.#isStale = true;
    };
    uploads.addEventListener("accepted", onAccepted, { signal });
    uploads.addEventListener("change", () => this.#draw(), { signal });
    poll(() => this.#follow(), signal);
  }

  /** The files on their way that pass the filter. They have no status yet. */
  get uploads() {
    return uploads.items.filter((item) =>
      passes(this.matches.filter, item, [item.sourcePath || item.path]),
    );
  }

  /** @param {Filter} filter */
  load(filter) {
    this.matches = new Matches(filter, this.#renew());
    this.ticks.keepOnly([]);
    this.#list.element.scrollTop = 0;
    if (!this.#list.drawn.length) fill(this.#message, spinner());
    return this.#more();
  }

  async loadAll() {
    const { matches } = this;
    while (!matches.isComplete) await matches.more();
    this.#draw();
  }

  /** Show what an action has done. The files in a zip or a mail follow it. @param {News} news */
  async learn(news) {
    const { items } = this.matches;
    const hasMembers = items.some((doc) => doc.members && news.has(doc.id));
    this.matches.learn(news);
    this.#spread(news);
    if (hasMembers) await this.#refresh(items.filter((doc) => doc.parent_id));
    if (document.activeElement === document.body) this.#takeFocus();
  }

  /** For when the control that had the focus has gone with its row. */
  #takeFocus() {
    /** @type {NodeListOf<HTMLElement>} */
    const controls = this.element.querySelectorAll("input, button");
    ([...controls].find((control) => control.checkVisibility()) ?? this.element).focus();
  }

  /** @param {News} news */
  #spread(news) {
    arrivals.learn(news);
    this.#draw();
    this.#events.onChange();
  }

  async #more() {
    const { matches } = this;
    if (matches.isComplete) return;
    this.#isStalled = false;
    try {
      await matches.more();
      this.#draw();
    } catch (error) {
      if (isAbort(error)) return;
      this.#isStalled = true;
      fill(
        this.#message,
        failure(error, () => this.#more()),
      );
    }
  }

  #draw() {
    const items = [...this.uploads, ...this.matches.items];
    const isEmpty = !items.length && this.matches.isComplete;
    // Drawing the message again would take the focus from its buttons.
    if (!this.#isStalled && !(isEmpty && this.#emptied === this.matches))
      fill(this.#message, isEmpty && this.#events.whenEmpty());
    this.#emptied = isEmpty ? this.matches : null;
    this.#list.show(items);
    this.ticks.draw();
    this.#events.onDraw();
  }

  /** Under a filter by status, a document that is not in the list may enter it at any time. */
  async #follow() {
    const { items, filter } = this.matches;
    const busy = items.filter(isBusy);
    if (!(busy.length || filter.status || this.#isStale || arrivals.isWaiting)) return;
    this.#isStale = false;
    const drawn = new Set(this.#list.drawn);
    await this.#refresh(
      busy.filter((doc, n) => drawn.has(doc) || n >= busy.length - OLDEST_FOLLOWED),
    );
  }

  /** @param {Api.Document[]} docs to look at, wherever they are in the list */
  async #refresh(docs) {
    this.#spread(await this.matches.refresh(docs.map(({ id }) => id)));
  }
}
