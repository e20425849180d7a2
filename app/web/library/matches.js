/** The documents that pass the library's filter, newest first, as far as they have been fetched. */

import { getDocuments } from "../api/documents.js";
import { Pager } from "../api/pager.js";
import { pathOf } from "./status.js";

/** @typedef {{ collection: string, name: string, status: string }} Filter */
/** @typedef {Map<string, Api.Document | null>} News By id; null is a document that is gone. */

const IDS_AT_ONCE = 100;

/** The server's test, for what the page hears of by itself.
 * @param {Filter} filter @param {{ collection: string, status?: string }} subject
 * @param {(string | null | undefined)[]} names */
export function passes({ collection, name, status }, subject, names) {
  return (
    [subject.collection, ""].includes(collection) &&
    [subject.status, ""].includes(status) &&
    names.some((known) => known?.toLowerCase().includes(name.toLowerCase()))
  );
}

export class Matches {
  /** @type {Pager<Api.Document>} */
  #pager;
  #signal;
  /** What was heard while requests were out, whose replies may be older. @type {News} */
  #meanwhile = new Map();
  #requests = 0;

  /** @param {Filter} filter @param {AbortSignal} signal */
  constructor(filter, signal) {
    this.filter = filter;
    this.#signal = signal;
    this.#pager = this.#newPager();
  }

  get items() {
    return this.#pager.items;
  }

  get isComplete() {
    return this.#pager.isComplete;
  }

  more() {
    return this.#fetching(() => this.#pager.more());
  }

  /** Put each document in its place, or take it out if it no longer passes. @param {News} news */
  learn(news) {
    if (this.#requests) for (const [id, doc] of news) this.#meanwhile.set(id, doc);
    this.#apply(news);
  }

  /** Fetch the first page again, and those of these documents that lie beyond it.
   * @param {string[]} ids @returns {Promise<News>} what has become of the latter */
  refresh(ids) {
    return this.#fetching(async () => {
      const head = this.#newPager();
      await head.more();
      const fresh = new Set(head.items.map(({ id }) => id));
      const news = await this.#lookUp(ids.filter((id) => !fresh.has(id)));
      const seam = this.items.findIndex(({ id }) => id === head.items.at(-1)?.id);
      const first = this.#reusing(head.items);
      // Without a seam, there may be documents between the new page and the old ones.
      const tail = head.isComplete || seam < 0 ? null : this.items.slice(seam + 1);
      if (!tail) this.#pager = head;
      this.#pager.items = [...first, ...(tail ?? []).filter(({ id }) => !fresh.has(id))];
      this.#apply(news);
      return news;
    });
  }

  #newPager() {
    const { name, ...rest } = this.filter;
    /** @type {Pager<Api.Document>} */
    const pager = new Pager("/documents", { ...rest, name_or_path: name }, this.#signal);
    return pager;
  }

  /** @param {string[]} ids */
  async #lookUp(ids) {
    /** @type {News} */
    const news = new Map();
    for (let n = 0; n < ids.length; n += IDS_AT_ONCE) {
      const some = ids.slice(n, n + IDS_AT_ONCE);
      const found = await getDocuments(some, this.#signal);
      for (const id of some) news.set(id, found.get(id) ?? null);
    }
    return news;
  }

  /** @template T @param {() => Promise<T>} fetch */
  async #fetching(fetch) {
    this.#requests++;
    try {
      return await fetch();
    } finally {
      this.#apply(this.#meanwhile);
      if (!--this.#requests) this.#meanwhile.clear();
    }
  }

  /** @param {News} news */
  #apply(news) {
    const come = [...news.values()].flatMap((doc) =>
      doc &&
      passes(this.filter, doc, [doc.filename, ...doc.aliases, doc.source_path, doc.member_path])
        ? doc
        : [],
    );
    const all = [...this.#reusing(come), ...this.items.filter(({ id }) => !news.has(id))];
    // The files of one zip are equally old, and the server gives them in any order.
    this.#pager.items = [...new Map(all.map((doc) => [doc.id, doc])).values()].sort(
      (a, b) => compare(b.created_at, a.created_at) || compare(pathOf(a), pathOf(b)),
    );
  }

  /** The object that the list has already, where nothing differs, so that its row is left alone.
   * @param {Api.Document[]} docs */
  #reusing(docs) {
    const known = new Map(this.items.map((doc) => [doc.id, doc]));
    return docs.map((doc) => {
      const old = known.get(doc.id);
      return old && JSON.stringify(old) === JSON.stringify(doc) ? old : doc;
    });
  }
}

/** @param {string} a @param {string} b */
function compare(a, b) {
  return Number(a > b) - Number(a < b);
}
