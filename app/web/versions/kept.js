/** The versions that are kept of a document. */

import { Pager } from "../api/pager.js";

/** Newest first. @param {string} id @param {AbortSignal} [signal] */
export async function getVersions(id, signal = new AbortController().signal) {
  /** @type {Pager<Api.Version>} */
  const versions = new Pager(`/documents/${id}/versions`, { limit: 1000 }, signal);
  while (!versions.isComplete) await versions.more();
  return versions.items;
}
