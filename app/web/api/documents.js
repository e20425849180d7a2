/** Documents and their outlines. */

import { ApiError, isAbort, json, pause } from "./client.js";
import { Pager } from "./pager.js";

const KEPT_OUTLINES = 8;
const POLL_EVERY = 1000;

/** @type {Map<string, Outline>} */
const outlines = new Map();

export class Outline {
  /** In reading order, the root first. @type {Api.Node[]} */
  nodes = [];

  /** @param {Api.Tree} tree */
  constructor(tree) {
    this.treeId = tree.tree_id;
    this.root = tree.root;
    const add = (/** @type {Api.Node} */ node) => {
      this.nodes.push(node);
      node.children.forEach(add);
    };
    add(tree.root);
    this.byId = new Map(this.nodes.map((node) => [node.id, node]));
  }

  /** The innermost section that holds an offset. @param {number} offset */
  at(offset) {
    return this.nodes.findLast((node) => node.char_start <= offset) ?? this.root;
  }

  /** Ids from the root down to the section's parent. @param {string} id @returns {string[]} */
  ancestors(id) {
    const parent = this.byId.get(id)?.parent_id;
    return parent ? [...this.ancestors(parent), parent] : [];
  }
}

/** @param {string} id @param {AbortSignal} [signal] @returns {Promise<Api.Document>} */
export function getDocument(id, signal) {
  return json(`/documents/${id}`, { signal });
}

/** Those that are kept, newest first.
 * @param {string} id @param {AbortSignal} [signal] @returns {Promise<Api.Version[]>} */
export function getVersions(id, signal) {
  return new Pager(`/documents/${id}/versions`, { limit: 1000 }, signal).all();
}

/** The document as one of its versions has it, or null if that is not kept.
 * @param {Api.Document} doc @param {number | null} number @param {AbortSignal} signal
 * @returns {Promise<Api.Document | null>} */
export async function atVersion(doc, number, signal) {
  if (number === doc.version) return doc;
  const found = (await getVersions(doc.id, signal)).find((each) => each.version === number);
  if (!found) return null;
  const { version, format, size, changes } = found;
  return { ...doc, version, format, size, changes, total_pages: null };
}

/** Those that still exist, by id. @param {string[]} ids @param {AbortSignal} signal */
export async function getDocuments(ids, signal) {
  /** @type {Api.Listing<Api.Document>} */
  const { items } = await json("/documents", { query: { id: ids, limit: ids.length }, signal });
  return new Map(items.map((doc) => [doc.id, doc]));
}

/** @param {Api.Document} doc @param {AbortSignal} [signal] */
export async function getOutline(doc, signal) {
  const key = `${doc.id} ${doc.version} ${doc.updated_at}`;
  const outline =
    outlines.get(key) ??
    new Outline(
      await json(`/documents/${doc.id}/tree`, { query: { version: doc.version }, signal }),
    );
  outlines.set(key, outline);
  for (const old of [...outlines.keys()].slice(0, -KEPT_OUTLINES)) outlines.delete(old);
  return outline;
}

/** @param {AbortSignal} [signal] @returns {Promise<Api.Collection[]>} */
export async function getCollections(signal) {
  return (await json("/collections", { query: { limit: 1000 }, signal })).items;
}

/** Whether a request failed because its document has been deleted. @param {unknown} error */
export function isGone(error) {
  return error instanceof ApiError && error.code === "document_not_found";
}

/** @param {Api.Document} doc */
export function isBusy(doc) {
  return doc.status === "queued" || doc.status === "indexing";
}

/** Look again and again while the tab is in view. A look that fails is left to the next one.
 * @param {() => Promise<void>} look @param {AbortSignal} signal */
export async function poll(look, signal) {
  while (!signal.aborted) {
    try {
      await pause(POLL_EVERY, signal);
      if (!document.hidden) await look();
    } catch (error) {
      if (!(error instanceof ApiError || isAbort(error))) throw error;
    }
  }
}

/** Wait until the latest version is the one that serves, or has failed.
 * @param {Api.Document} doc @param {AbortSignal} [signal] */
export async function published(doc, signal) {
  while (isBusy(doc) && ["queued", "reading"].includes(doc.progress.stage)) {
    await pause(500, signal);
    doc = await getDocument(doc.id, signal);
  }
  return doc;
}
