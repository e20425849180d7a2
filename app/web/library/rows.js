/** The rows of the library: documents, and files that are still on their way. */

import { json, send } from "../api/client.js";
import { isBusy } from "../api/documents.js";
import { documentLink } from "../routes.js";
import { selection } from "../ask/selection.js";
import { iconButton } from "../ui/controls.js";
import { confirmed, showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { oneLine } from "../ui/one-line.js";
import { formatDate, formatSize, t } from "../words/language.js";
import { canRetry, documentStatus, problems, statusBadge } from "./status.js";
import { uploads } from "./uploads.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Upload } from "./uploads.js" */
/** @typedef {{ replace: (doc: Api.Document) => void, remove: (id: string) => void }} Owner */

/** @param {string} filename
 * @param {Record<"name" | "detail" | "collection" | "facts" | "status" | "actions", Child>} cells */
function row(filename, { name, detail, collection, facts, status, actions }) {
  const suffix = /\.(\w{1,4})\w*$/.exec(filename)?.[1].toLowerCase() ?? "";
  return h(
    "div",
    { class: "file-row", role: "listitem" },
    h("span", { class: "file-type", "data-type": suffix, "aria-hidden": "true" }, suffix),
    h("div", { class: "file-main" }, name, detail),
    h("span", { class: "file-collection" }, collection),
    h("span", { class: "file-facts" }, facts),
    status,
    h("div", { class: "file-actions" }, actions),
  );
}

/** One line, which opens the whole story.
 * @param {string} filename @param {ReturnType<typeof problems>} found */
function problemLine(filename, found) {
  const onclick = () =>
    showDialog(
      filename,
      found.map(({ tone, text }) => note(tone, text)),
    );
  const [{ tone, text }] = found;
  const label = found.length > 1 ? `(${found.length}) ${text}` : text;
  return h("button", { class: `file-detail ${tone}`, type: "button", title: text, onclick }, label);
}

/** @param {Api.Document} doc @param {Owner | null} owner null if the key can only read */
export function documentRow(doc, owner) {
  const found = problems(doc);
  const { filename } = doc;
  const extent = doc.total_pages ? t.pages(doc.total_pages) : formatSize(doc.size);
  const path = doc.member_path || filename;
  return row(filename, {
    name: h("a", { class: "file-name", href: documentLink(doc.id), title: path }, filename),
    detail: found.length
      ? problemLine(filename, found)
      : doc.summary && h("span", { class: "file-detail" }, oneLine(doc.summary)),
    collection: doc.collection,
    facts: `${extent} · ${formatDate(doc.updated_at)}`,
    status: documentStatus(doc),
    actions: owner && actions(doc, owner),
  });
}

/** @param {Api.Document} doc @param {Owner} owner */
function actions(doc, owner) {
  const post = (/** @type {string} */ verb) => async () =>
    owner.replace(await json(`/documents/${doc.id}/${verb}`, { method: "POST" }));
  const remove = async () => {
    if (!(await confirmed(t.library.deleteTitle, t.library.deleteWarning(doc.filename), t.delete)))
      return;
    await send(`/documents/${doc.id}`, { method: "DELETE" });
    selection.forget(doc.id);
    owner.remove(doc.id);
  };
  return [
    canRetry(doc) && iconButton("retry", t.retry, post("retry")),
    isBusy(doc) && iconButton("stop", t.library.cancelIndexing, post("cancel")),
    iconButton("trash", t.delete, remove),
  ];
}

/** @param {Upload} item */
export function uploadRow(item) {
  const { file, error, sent } = item;
  const mayPassLater =
    error && (error.status < 400 || [401, 429].includes(error.status) || error.status >= 500);
  const waiting = statusBadge("queued", t.library.waiting);
  const underWay = sent === null ? waiting : statusBadge("indexing", t.library.uploading, sent);
  return row(file.name, {
    name: h("span", { class: "file-name", title: file.name }, file.name),
    detail: error && problemLine(file.name, [{ tone: "error", text: explain(error) }]),
    collection: item.collection,
    facts: formatSize(file.size),
    status: error ? statusBadge("failed", t.library.notAdded) : underWay,
    actions: [
      mayPassLater && iconButton("retry", t.retry, () => uploads.retry(item)),
      sent === null && iconButton("close", t.library.dismiss, () => uploads.dismiss(item)),
    ],
  });
}
