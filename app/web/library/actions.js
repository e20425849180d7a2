/** What can be done with documents from the list, one or many at a time. */

import { ApiError, json, send } from "../api/client.js";
import { getDocument, isGone } from "../api/documents.js";
import { confirmed, showForm, submitButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { applyToEach } from "./bulk.js";
import { collectionField } from "./collections.js";
import { editDocument } from "./editor.js";
import { metadataFields } from "./metadata.js";
import { renamingFields } from "./names.js";
import { isUnread } from "./status.js";

/** @import { IconName } from "../ui/icons.js" */
/** @import { Shelf } from "./shelf.js" */
/** @typedef {(docs: Api.Document[], shelf: Shelf) => Promise<unknown>} BulkAction */

/** @param {Api.Document} doc @param {Shelf} shelf @param {"retry" | "cancel"} verb */
export function order(doc, shelf, verb) {
  return onOne(doc, shelf, () =>
    json(`/documents/${doc.id}/${verb}`, { method: "POST" }).catch(
      (/** @type {ApiError} */ error) => {
        if (error.code !== `nothing_to_${verb}`) throw error;
        toast("info", t.library.movedOn(doc.filename));
        return getDocument(doc.id);
      },
    ),
  );
}

/** @param {Api.Document} doc @param {Shelf} shelf */
export function edit(doc, shelf) {
  return onOne(doc, shelf, async () => (await editDocument(doc.id, shelf.info)) ?? doc);
}

/** @param {Api.Document} doc @param {Shelf} shelf */
export async function remove(doc, shelf) {
  const warning = [t.library.deleteWarning(doc.filename), doc.members && t.bulk.membersGo];
  if (await confirmed(t.library.deleteTitle, warning.filter(Boolean).join(" "), t.delete))
    await onOne(doc, shelf, () => deleteDocument(doc));
}

/** @param {Api.Document} doc @param {Shelf} shelf
 * @param {() => Promise<Api.Document | null>} action gives the document as it is afterwards */
async function onOne(doc, shelf, action) {
  const after = await action().catch((error) => {
    if (!isGone(error)) throw error;
    toast("info", t.library.gone(doc.filename));
    return null;
  });
  if (after !== doc) await shelf.learn(new Map([[doc.id, after]]));
}

/** @param {Api.Document} doc */
async function deleteDocument({ id }) {
  await send(`/documents/${id}`, { method: "DELETE" });
  return null;
}

/** @param {Api.Document} doc @param {object} body @returns {Promise<Api.Document>} */
function patch({ id }, body) {
  return json(`/documents/${id}`, { method: "PATCH", query: { wait: "none" }, body });
}

/** Ask what is to change, and return it; undefined if the user cancelled.
 * @template T @param {string} title @param {string} verb
 * @param {{ element: HTMLElement, read: () => T }} fields @param {string | false} [remark] */
async function ask(title, verb, { element, read }, remark) {
  const content = h(
    "div",
    { class: "form-fields" },
    element,
    remark && h("p", { class: "muted" }, remark),
  );
  return (await showForm(title, content, submitButton(verb), read)) ? read() : undefined;
}

/** @type {BulkAction} */
async function move(docs, shelf) {
  const title = t.bulk.moveTitle(docs.length);
  const remark = docs.some((doc) => doc.members || doc.parent_id) && t.editing.membersMove;
  const collection = await ask(title, t.bulk.move, await collectionField(shelf.info, ""), remark);
  if (!collection) return;
  const done = (/** @type {number} */ count) => t.bulk.moved(count, collection);
  await applyToEach(docs, shelf, { title, done, act: (doc) => patch(doc, { collection }) });
}

/** @type {BulkAction} */
async function rename(docs, shelf) {
  if (docs.length === 1) return edit(docs[0], shelf);
  const title = t.bulk.renameTitle(docs.length);
  const plan = await ask(title, t.bulk.rename, renamingFields(docs));
  if (!plan?.changing.length) return;
  const act = async (/** @type {Api.Document} */ doc) => {
    const now = await getDocument(doc.id); // aliases are replaced as a whole
    if (isUnread(now)) throw new ApiError(409, "", t.editing.unread);
    return patch(doc, plan.patchFor(doc, now));
  };
  await applyToEach(plan.changing, shelf, { title, done: t.bulk.changed, act });
}

/** @type {BulkAction} */
async function describe(docs, shelf) {
  const title = t.bulk.metadataTitle(docs.length);
  const change = await ask(
    title,
    t.save,
    metadataFields(docs),
    docs.length > 1 && t.bulk.untouched,
  );
  if (!change || !Object.keys(change).length) return;
  await applyToEach(docs, shelf, { title, done: t.bulk.changed, act: (doc) => patch(doc, change) });
}

/** @type {BulkAction} */
async function removeAll(docs, shelf) {
  if (docs.length === 1) return remove(docs[0], shelf);
  const title = t.bulk.deleteTitle(docs.length);
  const warning = [t.bulk.deleteWarning, docs.some((doc) => doc.members) && t.bulk.membersGo];
  if (!(await confirmed(title, warning.filter(Boolean).join(" "), t.delete))) return;
  // One that is gone already, perhaps with its zip, is as the user wants it.
  const act = (/** @type {Api.Document} */ doc) =>
    deleteDocument(doc).catch((error) => (isGone(error) ? null : Promise.reject(error)));
  await applyToEach(docs, shelf, { title, done: t.bulk.deleted, act });
}

/** @type {{ name: "move" | "rename" | "metadata" | "delete", icon: IconName, run: BulkAction }[]} */
export const BULK_ACTIONS = [
  { name: "move", icon: "folder", run: move },
  { name: "rename", icon: "edit", run: rename },
  { name: "metadata", icon: "tag", run: describe },
  { name: "delete", icon: "trash", run: removeAll },
];
