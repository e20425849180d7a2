/** A scope, as a value that is never changed: where a question looks, and in which versions. */

import { ApiError, json } from "../api/client.js";
import { getDocument, getOutline } from "../api/documents.js";
import { chosenCollection } from "../storage.js";
import { t } from "../words/language.js";

/** @typedef {"document" | "section" | "table"} Kind */
/** @typedef {object} Tick
 * @property {Kind} kind
 * @property {string} id
 * @property {string} documentId
 * @property {string[]} ancestors ids, from the document's down
 * @property {string} title empty until it has been looked up, as are the two below
 * @property {string} filename
 * @property {string} collection
 */
/** @typedef {{ kind: Kind, title: string, reason: "deleted" | "moved" | "absent" }} Loss
 * A tick that went by itself. What is `absent` is not in the version that the scope reads. */
/** @typedef {Pick<Api.Selection, "collections" | "filter">} Limits */
/** @typedef {object} Scope
 * @property {Tick[] | null} ticks null for all documents; none is plain chat
 * @property {Limits | null} limits a conversation's own, in place of the chosen collection
 * @property {string | null} asOf a day, as 2027-01-15
 * @property {number | null} version
 * @property {Loss[]} losses
 */

const MAX_TICKS = 1000; // the API's limit

/** @type {Scope} */
export const EVERYTHING = { ticks: null, limits: null, asOf: null, version: null, losses: [] };

/** Whether all that was ticked has gone, which is not the user's wish for plain chat.
 * @param {Scope} scope */
export function isLost({ ticks, losses }) {
  return ticks?.length === 0 && losses.length > 0;
}

/** @param {Kind} kind @param {string} id @returns {Tick} */
export function unlabelled(kind, id, documentId = kind === "document" ? id : "") {
  return { kind, id, documentId, ancestors: [], title: "", filename: "", collection: "" };
}

/** @param {{ id: string, filename: string, collection: string }} doc @returns {Tick} */
export function documentTick({ id, filename, collection }) {
  return { ...unlabelled("document", id), title: filename, filename, collection };
}

/** The limits that all documents have while a collection is chosen. @returns {Limits} */
export function chosenLimits() {
  return { collections: chosenCollection.value ? [chosenCollection.value] : null, filter: null };
}

/** The scope as a conversation keeps it, whichever collection is chosen later.
 * @param {Scope} scope @returns {Scope} */
export function pinned(scope) {
  if (scope.ticks?.length === 0) return { ...EVERYTHING, ticks: [] };
  return { ...scope, limits: scope.limits ?? (scope.ticks ? null : chosenLimits()), losses: [] };
}

/** @param {Scope} one @param {Scope} other */
export function isSame(one, other) {
  const [a, b] = [one, other].map(({ ticks, losses, ...rest }) => ({
    ...EVERYTHING,
    ...rest,
    ticks: ticks?.map((tick) => tick.id).sort(),
    losses: losses.length,
  }));
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The scope that a stored turn was asked in.
 * @param {Api.Selection} stored @param {AbortSignal} signal @returns {Promise<Scope>} */
export async function fromStored(stored, signal) {
  const { document_ids, node_ids, table_ids, collections, as_of, version } = stored;
  const ticks =
    table_ids?.map((id) => unlabelled("table", id)) ??
    node_ids?.map((id) => unlabelled("section", id)) ??
    document_ids?.map((id) => unlabelled("document", id)) ??
    null;
  const filter = Object.keys(stored.filter ?? {}).length ? stored.filter : null;
  const limits = ticks && !collections && !filter ? null : { collections, filter };
  const scope = { ticks, limits, asOf: as_of, version, losses: [] };
  if (!ticks?.length) return scope;
  const labels = await getLabels(scope, document_ids ?? [], signal);
  const documents = labels.documents.filter(({ id }) => document_ids?.includes(id) ?? true);
  return relabelled(scope, { ...labels, documents });
}

/** The scope with its ticks named as they are now, and without those that are gone.
 * @param {Scope} scope @param {AbortSignal} signal */
export async function checked(scope, signal) {
  if (!scope.ticks?.length) return scope;
  if (scope.ticks.length > MAX_TICKS) throw new ApiError(422, "", t.scope.tooMany(MAX_TICKS));
  return relabelled(scope, await getLabels(scope, documentIds(scope.ticks), signal));
}

/** The number of a document's version that the scope reads, or null if it has none then.
 * @param {Scope} scope @param {Api.Document} doc @param {AbortSignal} signal */
export async function versionRead({ ticks, asOf, version }, doc, signal) {
  if (version && ticks?.[0]?.documentId === doc.id) return version;
  if (!asOf) return doc.version_in_force;
  const { documents } = await getLabels({ ...EVERYTHING, asOf }, [doc.id], signal);
  return documents.at(0)?.version ?? null;
}

/** The scope, as fields of a request. @param {Scope} scope @param {AbortSignal} signal */
export async function requestFields(scope, signal) {
  const { ticks, limits, asOf, version } = pinned(scope);
  // With no filter at all, a follow-up would keep the scope of the turn before.
  const fields = { ...limits, filter: limits?.filter ?? {}, as_of: asOf, version };
  if (!ticks) return fields;
  // The documents are named beside their parts, or those of an earlier version are not found.
  const within = { ...fields, document_ids: documentIds(ticks) };
  if (ticks.every((tick) => tick.kind === "document")) return within;
  if (ticks[0].kind === "table") return { ...within, table_ids: idsOf(ticks, "table") };
  // Documents and sections intersect, so beside sections a whole document goes as its root.
  const roots = await Promise.all(idsOf(ticks, "document").map((id) => rootOf(scope, id, signal)));
  return { ...within, node_ids: [...idsOf(ticks, "section"), ...roots] };
}

/** @param {Scope} scope @param {string} id a document's @param {AbortSignal} signal */
async function rootOf(scope, id, signal) {
  const doc = await getDocument(id, signal);
  const version = (await versionRead(scope, doc, signal)) ?? doc.version;
  return (await getOutline({ ...doc, version }, signal)).root.id;
}

/** @param {Tick[]} ticks @param {Kind} kind */
function idsOf(ticks, kind) {
  return ticks.filter((tick) => tick.kind === kind).map((tick) => tick.id);
}

/** @param {Tick[]} ticks */
function documentIds(ticks) {
  return [...new Set(ticks.map((tick) => tick.documentId))];
}

/** @param {Scope} scope @param {string[]} document_ids @param {AbortSignal} signal
 * @returns {Promise<Api.Labels>} */
async function getLabels({ ticks, asOf, version }, document_ids, signal) {
  const parts = { node_ids: idsOf(ticks ?? [], "section"), table_ids: idsOf(ticks ?? [], "table") };
  const body = { document_ids, ...parts, as_of: asOf, version };
  return json("/labels", { body, signal });
}

/** @param {Scope} scope @param {Api.Labels} labels @returns {Scope} */
function relabelled(scope, labels) {
  const outcomes = (scope.ticks ?? []).map((tick) => relabelledTick(tick, scope, labels));
  const ticks = outcomes.filter((outcome) => "id" in outcome);
  const losses = [...scope.losses, ...outcomes.filter((outcome) => "reason" in outcome)];
  return { ...scope, ticks, losses, version: ticks.length ? scope.version : null };
}

/** @param {Tick} tick @param {Scope} scope @param {Api.Labels} labels @returns {Tick | Loss} */
function relabelledTick({ kind, id, title, ...known }, scope, labels) {
  const section = labels.sections.find((label) => label.id === id);
  const table = labels.tables.find((label) => label.id === id);
  const documentId = (section ?? table)?.document_id ?? known.documentId;
  const doc = labels.documents.find((label) => label.id === documentId);
  if (!doc) return { kind, title, reason: "deleted" };
  const hasMoved = ![doc.collection, ""].includes(known.collection);
  if (hasMoved && ![doc.collection, ""].includes(chosenCollection.value))
    return { kind, title, reason: "moved" };
  if (kind === "document" ? scope.version && !doc.version : !section && !table)
    return { kind, title, reason: "absent" };
  const whole = documentTick(doc);
  if (table)
    return { ...whole, kind, id, ancestors: [doc.id], title: table.caption || table.node_path };
  if (!section?.ancestor_ids.length) return whole;
  const ancestors = [doc.id, ...section.ancestor_ids.slice(1)];
  return { ...whole, kind, id, ancestors, title: section.title };
}
