/** The library's list. It fetches documents as the user scrolls, and follows the busy ones in view. */

import { isAbort } from "../api/client.js";
import { getDocuments, isBusy, poll } from "../api/documents.js";
import { Pager } from "../api/pager.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { failure, spinner } from "../ui/feedback.js";
import { VirtualList } from "../ui/virtual-list.js";
import { t } from "../words/language.js";
import { documentRow, uploadRow } from "./rows.js";
import { uploads } from "./uploads.js";

/** @import { Visit } from "../routes.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Upload } from "./uploads.js" */
/** @typedef {{ collection: string, name: string, status: string }} Filter */

const ROW_HEIGHT = 68;

export class Shelf {
  /** @type {Pager<Api.Document> | null} */
  #pager = null;
  /** @type {VirtualList<Api.Document | Upload>} */
  #list;
  #message = h("div", { class: "shelf-message" });
  #isStalled = false;
  /** @type {Filter | null} */
  #filter = null;
  #renew;
  #events;

  /** @param {Visit} visit @param {{ whenEmpty: () => Child, onCountChanged: () => void }} events */
  constructor({ info, signal }, events) {
    this.#events = events;
    this.#renew = latestOnly(signal);
    this.#list = new VirtualList(
      { role: "list", "aria-label": t.nav.library },
      {
        rowHeight: ROW_HEIGHT,
        render: (item) =>
          "file" in item ? uploadRow(item) : documentRow(item, info.can_write ? this : null),
        onNearEnd: () => this.#isStalled || this.#more(),
      },
    );
    this.element = h("div", { class: "shelf card" }, this.#list.element, this.#message);
    uploads.addEventListener("change", () => this.#draw(), { signal });
    poll(() => this.#followBusy(signal), signal);
  }

  /** @param {Filter} filter */
  load(filter) {
    this.#filter = filter;
    this.#pager = new Pager("/documents", filter, this.#renew());
    this.#list.element.scrollTop = 0;
    if (!this.#list.drawn.length) fill(this.#message, spinner());
    return this.#more();
  }

  /** Put a document at the top, also if it is in the list already. @param {Api.Document} doc */
  add(doc) {
    this.#change((docs) => [doc, ...docs.filter(({ id }) => id !== doc.id)]);
  }

  /** @param {Api.Document} doc */
  replace(doc) {
    const differs = (/** @type {Api.Document} */ old) =>
      JSON.stringify(old) !== JSON.stringify(doc);
    this.#change((docs) => docs.map((old) => (old.id === doc.id && differs(old) ? doc : old)));
  }

  /** @param {string} id */
  remove(id) {
    if (this.#find(id)?.members) return this.#reload();
    this.#change((docs) => docs.filter((doc) => doc.id !== id));
    this.#events.onCountChanged();
  }

  /** @param {string} id */
  #find(id) {
    return this.#pager?.items.find((doc) => doc.id === id);
  }

  /** For when the files of a zip or a mail have come or gone. */
  #reload() {
    if (this.#filter) this.load(this.#filter);
    this.#events.onCountChanged();
  }

  /** @param {(docs: Api.Document[]) => Api.Document[]} change */
  #change(change) {
    if (this.#pager) this.#pager.items = change(this.#pager.items);
    this.#draw();
  }

  async #more() {
    const pager = this.#pager;
    if (!pager || pager.isComplete) return;
    this.#isStalled = false;
    try {
      await pager.more();
      // An upload that was accepted while the page was on its way is in both.
      this.#change((docs) => [...new Map(docs.map((doc) => [doc.id, doc])).values()]);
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
    const items = [...uploads.items, ...(this.#pager?.items ?? [])];
    if (!this.#isStalled) {
      fill(this.#message, !items.length && this.#pager?.isComplete && this.#events.whenEmpty());
    }
    this.#list.show(items);
  }

  /** @param {AbortSignal} signal */
  async #followBusy(signal) {
    const ids = this.#list.drawn.flatMap((item) =>
      "status" in item && isBusy(item) ? item.id : [],
    );
    if (!ids.length) return;
    const fresh = await getDocuments(ids, signal);
    const hasUnpacked = (/** @type {Api.Document} */ doc) =>
      doc.members !== this.#find(doc.id)?.members || (doc.members && !isBusy(doc));
    if ([...fresh.values()].some(hasUnpacked)) return this.#reload();
    for (const id of ids) {
      const doc = fresh.get(id);
      if (doc) this.replace(doc);
      else this.remove(id);
    }
  }
}
