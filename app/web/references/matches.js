/** The occurrences of some words in one version of a document. Only those that are needed are fetched. */

import { json } from "../api/client.js";

/** @import { Highlight } from "../markdown/pen.js" */

const PAGE = 100;

export class Matches {
  total = 0;
  /** @type {Map<number, Promise<Api.Occurrence[]>>} */
  #pages = new Map();
  #request;
  #signal;

  /** @param {Api.Document} doc @param {string} text @param {AbortSignal} signal */
  static async of(doc, text, signal) {
    const matches = new Matches(doc, text, signal);
    await matches.#page(0);
    return matches;
  }

  /** @param {Api.Document} doc @param {string} text @param {AbortSignal} signal */
  constructor(doc, text, signal) {
    this.#request = { text, document_ids: [doc.id], version: doc.version, limit: PAGE };
    this.#signal = signal;
  }

  /** @param {number} index */
  async at(index) {
    return (await this.#page(Math.floor(index / PAGE)))[index % PAGE];
  }

  /** The index of the first that starts at or after an offset, or else their total.
   * @param {number} offset */
  async firstFrom(offset) {
    let [low, high] = [0, Math.ceil(this.total / PAGE)];
    let first = this.total;
    while (low < high) {
      // The start is at hand, and is where most readers are.
      const middle = low ? (low + high) >> 1 : 0;
      const within = (await this.#page(middle)).findIndex((match) => match.char_start >= offset);
      if (within > 0) return middle * PAGE + within;
      if (within === 0) [high, first] = [middle, middle * PAGE];
      else low = middle + 1;
    }
    return first;
  }

  /** @param {number} start @param {number} end @returns {Promise<Highlight[]>} */
  async highlights(start, end) {
    const [first, stop] = await Promise.all([this.firstFrom(start), this.firstFrom(end)]);
    const found = Array.from({ length: stop - first }, (_, n) => this.at(first + n));
    return (await Promise.all(found)).map((match) => ({
      start: match.char_start,
      end: match.char_end,
      kind: "found",
    }));
  }

  /** @param {number} number */
  #page(number) {
    const page = this.#pages.get(number) ?? this.#fetch(number);
    this.#pages.set(number, page);
    return page;
  }

  /** @param {number} number */
  async #fetch(number) {
    const body = { ...this.#request, cursor: number * PAGE };
    try {
      /** @type {Api.Occurrences} */
      const { total, items } = await json("/find", { body, signal: this.#signal });
      this.total = total;
      return items;
    } catch (error) {
      this.#pages.delete(number);
      throw error;
    }
  }
}
