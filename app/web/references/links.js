/** A document's references, fetched by range as its text is read. */

import { ApiError } from "../api/client.js";
import { Pager } from "../api/pager.js";

/** @import { Range } from "../reader/ranges.js" */
/** @import { Query } from "../routes.js" */

const WINDOW = 40_000; // code points whose references are fetched together
const LAST_READER_WITHOUT = 3; // release 0.1's

/** Whether its references and its tables' cells were kept. @param {Api.Document} doc */
export function hasStructure({ versions }) {
  return (versions?.reader ?? 0) > LAST_READER_WITHOUT;
}

/** @param {Api.Document} doc @param {Query} query @param {AbortSignal} signal */
export async function getLinks(doc, query, signal) {
  const all = { ...query, limit: 1000, version: doc.version };
  /** @type {Pager<Api.Link>} */
  const links = new Pager(`/documents/${doc.id}/links`, all, signal);
  return links.all();
}

export class LinkRanges {
  /** @type {Map<number, Promise<Api.Link[]>>} */
  #windows = new Map();
  #doc;
  #incoming;
  #signal;

  /** @param {Api.Document} doc @param {"outgoing" | "incoming"} direction @param {AbortSignal} signal */
  constructor(doc, direction, signal) {
    this.#doc = doc;
    this.#incoming = direction === "incoming";
    this.#signal = signal;
  }

  /** Those that stand in a range, or lead into it, with some from around it.
   * @param {Range} range */
  async around({ start, end }) {
    if (!hasStructure(this.#doc)) return [];
    const windows = [];
    for (let from = start - (start % WINDOW); from < end; from += WINDOW) {
      const window = this.#windows.get(from) ?? this.#fetch(from);
      this.#windows.set(from, window);
      windows.push(window);
    }
    return (await Promise.all(windows)).flat();
  }

  /** The text is worth reading without them. @param {number} start */
  async #fetch(start) {
    const query = { start, end: start + WINDOW, incoming: this.#incoming };
    try {
      return await getLinks(this.#doc, query, this.#signal);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code !== "needs_reindex") this.#windows.delete(start);
      return [];
    }
  }
}
