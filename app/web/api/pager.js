/** A list of the API, fetched a page at a time as it is needed. */

import { json } from "./client.js";

/** @import { Query } from "../routes.js" */

const FIRST_PAGE = 100;
const LARGEST_PAGE = 1000;

/** @template T */
export class Pager {
  /** @type {T[]} */
  items = [];
  isComplete = false;
  #path;
  #query;
  #signal;
  /** @type {string | null} */
  #cursor = null;
  /** @type {Promise<void> | null} */
  #pending = null;

  /** @param {string} path @param {Query} query @param {AbortSignal} [signal] */
  constructor(path, query, signal) {
    this.#path = path;
    this.#query = query;
    this.#signal = signal;
  }

  /** Fetch the next page. Calls made meanwhile share the request. */
  async more() {
    if (this.isComplete) return;
    this.#pending ??= this.#fetch().finally(() => (this.#pending = null));
    await this.#pending;
  }

  /** Fetch the rest, and return the whole list. */
  async all() {
    while (!this.isComplete) await this.more();
    return this.items;
  }

  async #fetch() {
    // Pages grow with the list, so that the first comes quickly and the end is few requests away.
    const limit = Math.min(Math.max(this.items.length, FIRST_PAGE), LARGEST_PAGE);
    const query = { limit, ...this.#query, cursor: this.#cursor };
    /** @type {Api.Listing<T>} */
    const page = await json(this.#path, { query, signal: this.#signal });
    this.items = [...this.items, ...page.items];
    this.#cursor = page.next_cursor;
    this.isComplete = page.next_cursor === null;
  }
}
