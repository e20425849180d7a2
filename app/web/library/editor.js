/** The form that renames one document, moves it and edits its metadata. */

import { json } from "../api/client.js";
import { getDocument, isGone } from "../api/documents.js";
import { showForm, submitButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { collectionField } from "./collections.js";
import { metadataFields } from "./metadata.js";
import { nameFields } from "./names.js";

/** Only what the user changes is sent. Throws if the document is gone.
 * @param {string} id @param {Api.Info} info
 * @returns {Promise<Api.Document | null>} as it is now; null if the user cancelled */
export async function editDocument(id, info) {
  let doc = await getDocument(id);
  const names = nameFields(doc);
  const place = await collectionField(info, doc.collection);
  const metadata = metadataFields([doc]);
  const ownKeys = Object.keys(doc.metadata).filter((key) => !Object.hasOwn(doc.user_metadata, key));
  const hint = (/** @type {string} */ text) => h("p", { class: "hint" }, text);
  const content = h(
    "div",
    { class: "form-fields" },
    names.element,
    h(
      "div",
      { class: "stacked" },
      place.element,
      Boolean(doc.members || doc.parent_id) && hint(t.editing.membersMove),
    ),
    h(
      "div",
      { class: "stacked" },
      metadata.element,
      ownKeys.length > 0 && hint(t.editing.ownKeys(ownKeys.join(t.library.comma))),
    ),
  );

  let absence;
  const save = async () => {
    const collection = place.read();
    const body = {
      ...names.read(),
      ...(collection !== doc.collection && { collection }),
      ...metadata.read(),
    };
    try {
      doc = await json(`/documents/${id}`, { method: "PATCH", body });
    } catch (error) {
      if (!isGone(error)) throw error;
      absence = error;
    }
  };
  const isSaved = await showForm(t.editing.edit, content, submitButton(t.save), save);
  if (absence) throw absence;
  if (!isSaved) return null;
  const warnings = doc.warnings.filter(({ code }) => code !== "name_shared");
  if (warnings.length < doc.warnings.length) toast("warning", t.editing.nameShared(doc.filename));
  else toast("good", t.editing.saved);
  return { ...doc, warnings };
}
