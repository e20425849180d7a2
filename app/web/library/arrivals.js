/** The record of each file from its drop until it is indexed, or is dismissed as not having arrived.
 * It outlives the page, and all tabs share it. */

import { getDocuments, isBusy } from "../api/documents.js";
import { Stored } from "../storage.js";
import { isStopped } from "./status.js";

/** @typedef {object} Arrival
 * @property {string} id
 * @property {string} path
 * @property {string} collection empty if it was sent for a document
 * @property {"sending" | "indexing" | "failed" | "missed"} state A failed one has a document.
 * @property {Api.Notice} [reason]
 * @property {string} [documentId]
 */

const FOLLOWED_AT_ONCE = 100;
const INTERRUPTED = { code: "interrupted", message: "" };

const read = () => new Stored("localStorage", "arrivals", /** @type {Arrival[]} */ ([]));

/** Announces `change`. */
class Arrivals extends EventTarget {
  #stored = read();
  /** What this tab last recorded of its own files, by id. @type {Map<string, Arrival>} */
  #own = new Map();

  /** A tab that crashes cannot say so. So a new page calls every upload interrupted, and a tab that
   * is still at work puts its own right. */
  constructor() {
    super();
    this.#interrupt(this.#in("sending"));
    addEventListener("pagehide", () =>
      this.#interrupt(this.#in("sending").filter(({ id }) => this.#own.has(id))),
    );
    addEventListener("storage", ({ key }) => {
      if (!key?.endsWith(".arrivals")) return;
      this.#stored = read();
      const cutOff = this.missing.filter(({ reason }) => reason?.code === INTERRUPTED.code);
      this.record(cutOff.flatMap(({ id }) => this.#own.get(id) ?? []));
      this.dispatchEvent(new Event("change"));
    });
  }

  get missing() {
    return this.#in("failed", "missed");
  }

  get isWaiting() {
    return this.#in("sending", "indexing").length > 0;
  }

  /** Each takes the place of the one with its id. @param {Arrival[]} arrivals */
  record(arrivals) {
    for (const arrival of arrivals) this.#own.set(arrival.id, arrival);
    this.#replace(arrivals, arrivals);
  }

  /** Tell of a file that was sent in some other way than a drop.
   * @param {string} path @param {string} message */
  miss(path, message) {
    const reason = { code: "", message };
    this.record([{ id: newId(), path, collection: "", state: "missed", reason }]);
  }

  /** @param {Arrival[]} arrivals */
  dismiss(arrivals) {
    this.#replace(arrivals, []);
  }

  /** Take note of what has become of documents; null is one that is gone.
   * @param {Map<string, Api.Document | null>} news */
  learn(news) {
    const concerned = this.#in("indexing", "failed").filter((a) => news.has(a.documentId ?? ""));
    const successors = concerned.flatMap((a) => outcome(a, news.get(a.documentId ?? "")));
    if (JSON.stringify(successors) !== JSON.stringify(concerned))
      this.#replace(concerned, successors);
  }

  /** Ask the server about the oldest, which it reads first.
   * @param {"indexing" | "failed"} state @param {AbortSignal} signal */
  async check(state, signal) {
    const ids = this.#in(state)
      .slice(0, FOLLOWED_AT_ONCE)
      .flatMap(({ documentId }) => documentId ?? []);
    if (!ids.length) return;
    const found = await getDocuments(ids, signal);
    this.learn(new Map(ids.map((id) => [id, found.get(id) ?? null])));
  }

  /** @param {...Arrival["state"]} states */
  #in(...states) {
    return this.#stored.value.filter(({ state }) => states.includes(state));
  }

  /** @param {Arrival[]} unsent */
  #interrupt(unsent) {
    const missed = /** @type {const} */ ({ state: "missed", reason: INTERRUPTED });
    this.#replace(
      unsent,
      unsent.map((arrival) => ({ ...arrival, ...missed })),
    );
  }

  /** @param {Arrival[]} old @param {Arrival[]} successors */
  #replace(old, successors) {
    if (!old.length) return;
    const ids = new Set(old.map(({ id }) => id));
    this.#stored.value = [...this.#stored.value.filter(({ id }) => !ids.has(id)), ...successors];
    this.dispatchEvent(new Event("change"));
  }
}

/** A page on plain HTTP has no `crypto.randomUUID`. */
export function newId() {
  return `${Date.now()}-${Math.random()}`;
}

/** What is left to follow or to tell of a file, now that its document is in this state.
 * @param {Arrival} arrival @param {Api.Document | null | undefined} doc @returns {Arrival[]} */
function outcome(arrival, doc) {
  if (!doc || isStopped(doc)) return [];
  if (isBusy(doc)) return [{ ...arrival, state: "indexing" }];
  const reason = { code: doc.error_code ?? "", message: doc.error ?? "" };
  if (doc.status === "failed") return [{ ...arrival, state: "failed", reason }];
  return doc.warnings
    .filter(({ code }) => code === "member_not_read")
    .map((reason, n) => ({ ...arrival, id: `${arrival.id}/${n}`, state: "missed", reason }));
}

export const arrivals = new Arrivals();
