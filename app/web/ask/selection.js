/** The documents and sections that are ticked. Ask and Search share them. */

import { getDocument, getOutline } from "../api/documents.js";
import { chosenCollection, Stored } from "../storage.js";

/** @typedef {object} Tick
 * @property {string} id the document's, or a section's
 * @property {string} documentId
 * @property {string[]} ancestors ids, from the document's down
 * @property {string} title
 */

class Selection extends EventTarget {
  #everything = new Stored("sessionStorage", "everything", true);
  #ticks = new Stored("sessionStorage", "ticks", /** @type {Tick[]} */ ([]));
  /** A reopened conversation's scope, which stands in for the ticks. @type {Api.Selection | null} */
  kept = null;

  get everything() {
    return !this.kept && this.#everything.value;
  }

  get ticks() {
    return this.kept ? [] : this.#ticks.value;
  }

  get isEmpty() {
    return !this.kept && !this.everything && !this.ticks.length;
  }

  /** @param {boolean} ticked */
  setEverything(ticked) {
    this.#set([], ticked);
  }

  /** @param {Tick[]} ticks */
  replace(ticks) {
    this.#set(ticks);
  }

  /** Ask within this scope, until something is ticked or the signal aborts.
   * @param {Api.Selection} scope @param {AbortSignal} signal */
  keep(scope, signal) {
    const release = () =>
      this.kept === scope && this.#set(this.#ticks.value, this.#everything.value);
    if (signal.aborted) return;
    signal.addEventListener("abort", release);
    this.kept = scope;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Tick} tick @returns {"true" | "false" | "mixed"} */
  stateOf({ id, ancestors }) {
    if (this.ticks.some((tick) => tick.id === id || ancestors.includes(tick.id))) return "true";
    return this.ticks.some((tick) => tick.ancestors.includes(id)) ? "mixed" : "false";
  }

  /** A tick stands for everything below it. @param {Tick[]} ticks */
  add(ticks) {
    const added = new Set(ticks.map((tick) => tick.id));
    const kept = this.ticks.filter(
      ({ id, ancestors }) => ![id, ...ancestors].some((n) => added.has(n)),
    );
    const plain = ticks.map(({ id, documentId, ancestors, title }) => ({
      id,
      documentId,
      ancestors,
      title,
    }));
    this.#set([...kept, ...plain]);
  }

  /** Untick a document or a section, with what is below it. @param {string} id */
  forget(id) {
    const kept = this.ticks.filter((tick) => tick.id !== id && !tick.ancestors.includes(id));
    this.#set(kept, this.everything);
  }

  /** @param {Api.Document} doc @param {Api.Node} node @param {string[]} ancestors below the root */
  only(doc, node, ancestors) {
    const place = node.parent_id
      ? { id: node.id, ancestors: [doc.id, ...ancestors] }
      : { id: doc.id, ancestors: [] };
    this.#set([{ ...place, documentId: doc.id, title: node.title }]);
  }

  /** The scope, as fields of a request. @param {AbortSignal} signal */
  async fields(signal) {
    if (this.kept) return { ...this.kept, filter: this.kept.filter ?? {} };
    // An empty filter says that everything is meant, where no scope at all may mean plain chat.
    if (this.everything) return { collection: chosenCollection.value || undefined, filter: {} };
    const isWhole = (/** @type {Tick} */ tick) => tick.id === tick.documentId;
    if (this.ticks.every(isWhole)) return { document_ids: this.ticks.map((tick) => tick.id) };
    // Document ids and node ids intersect, so beside sections a whole document goes as its root.
    const rootOf = async (/** @type {string} */ id) =>
      (await getOutline(await getDocument(id, signal), signal)).root.id;
    return {
      node_ids: await Promise.all(
        this.ticks.map((tick) => (isWhole(tick) ? rootOf(tick.id) : tick.id)),
      ),
    };
  }

  /** @param {Tick[]} ticks */
  #set(ticks, everything = false) {
    this.kept = null;
    this.#ticks.value = ticks;
    this.#everything.value = everything;
    this.dispatchEvent(new Event("change"));
  }
}

export const selection = new Selection();
