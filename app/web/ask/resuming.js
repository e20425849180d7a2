/** Select again what a conversation last asked about. */

import { getDocuments, getOutline } from "../api/documents.js";
import { chosenCollection } from "../storage.js";
import { selection } from "./selection.js";

/** @import { Tick } from "./selection.js" */

const MAX_DOCUMENTS = 100; // that are looked up to be ticked

/** A scope that ticks cannot show, such as a filter, is kept as it is until the signal aborts.
 * @param {Api.Turn[]} turns @param {AbortSignal} signal */
export async function resumeScope(turns, signal) {
  const scope = turns.at(-1)?.scope;
  if (!scope) return;
  const { document_ids, node_ids, collections, filter } = scope;
  const isFiltered = Object.keys(filter ?? {}).length > 0;
  if (!document_ids && !node_ids && !isFiltered) {
    const chosen = chosenCollection.value ? [chosenCollection.value] : null;
    if (JSON.stringify(collections ?? null) === JSON.stringify(chosen))
      return selection.setEverything(true);
  }
  if (document_ids?.length === 0) return selection.setEverything(false);
  selection.keep(scope, signal);
  if (isFiltered || collections) return;
  const ticks = await ticksOf(scope, turns, signal).catch(() => []);
  if (ticks.length && selection.kept === scope) selection.replace(ticks);
}

/** None unless every section is found. They are looked for in the documents that were quoted.
 * @param {Api.Selection} scope @param {Api.Turn[]} turns @param {AbortSignal} signal
 * @returns {Promise<Tick[]>} */
async function ticksOf({ document_ids, node_ids }, turns, signal) {
  const quoted = turns.flatMap(({ citations, nearest }) => (nearest ? [nearest] : citations));
  const ids = document_ids ?? (node_ids ? quoted.map((quote) => quote.document_id) : []);
  const distinct = [...new Set(ids)];
  if (!distinct.length || distinct.length > MAX_DOCUMENTS) return [];
  const documents = [...(await getDocuments(distinct, signal)).values()];
  const whole = (/** @type {Api.Document} */ { id, filename }) => ({
    id,
    documentId: id,
    ancestors: [],
    title: filename,
  });
  if (!node_ids) return documents.map(whole);
  const ticks = [];
  for (const doc of documents) {
    const outline = await getOutline(doc, signal);
    for (const { id, parent_id, title } of outline.nodes.filter((n) => node_ids.includes(n.id))) {
      const ancestors = [doc.id, ...outline.ancestors(id).slice(1)];
      ticks.push(parent_id ? { id, documentId: doc.id, ancestors, title } : whole(doc));
    }
  }
  return ticks.length === new Set(node_ids).size ? ticks : [];
}
