/** The address that begins a conversation about one table or document. */

import { unlabelled } from "./scope.js";
import { selection } from "./selection.js";

const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const NO_ID = "00000000-0000-0000-0000-000000000000";
const VERSION = /^[1-9]\d{0,8}$/;

/** @param {URLSearchParams} query */
export function pickFromAddress(query) {
  // An id that was mangled on its way is one that nothing has, and is reported as such.
  const idOf = (/** @type {string} */ name) => query.get(name)?.match(ID)?.[0] ?? NO_ID;
  const documentId = idOf("document");
  const tick = query.has("table")
    ? unlabelled("table", idOf("table"), documentId)
    : unlabelled("document", documentId);
  selection.pick(tick, Number(query.get("version")?.match(VERSION)) || null);
}
