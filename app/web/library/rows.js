/** The rows of the library: documents, and files that are still on their way. */

import { isBusy } from "../api/documents.js";
import { documentLink } from "../routes.js";
import { iconButton } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { oneLine } from "../ui/one-line.js";
import { formatDate, formatSize, t } from "../words/language.js";
import { edit, order, remove } from "./actions.js";
import {
  canRetry,
  documentStatus,
  folderOf,
  pathOf,
  problems,
  statusBadge,
  withCommands,
} from "./status.js";
import { uploads } from "./uploads.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Shelf } from "./shelf.js" */
/** @import { Upload } from "./uploads.js" */
/** @typedef {"tick" | "name" | "origin" | "detail" | "collection" | "facts" | "status" | "actions"} Cell */

/** @param {string} filename as it was sent, which tells its type
 * @param {Partial<Record<Cell, Child>>} cells */
function row(filename, { tick, name, origin, detail, collection, facts, status, actions }) {
  const suffix = /\.(\w{1,4})\w*$/.exec(filename)?.[1].toLowerCase() ?? "";
  return h(
    "div",
    { class: "file-row", role: "listitem" },
    tick,
    h("span", { class: "file-type", "data-type": suffix, "aria-hidden": "true" }, suffix),
    h("div", { class: "file-main" }, name, h("div", { class: "file-line" }, origin, detail)),
    h("span", { class: "file-collection" }, collection),
    h("span", { class: "file-facts" }, facts),
    status,
    h("div", { class: "file-actions" }, actions),
  );
}

/** The folders, zips and mails that a file came in. @param {string | null} path */
function originLine(path) {
  const folder = folderOf(path);
  return (
    folder &&
    h("span", { class: "file-origin" }, icon("folder"), h("span", {}, h("bdi", {}, folder)))
  );
}

/** One line, which opens the whole story.
 * @param {string} filename @param {ReturnType<typeof problems>} found */
function problemLine(filename, found) {
  const onclick = () =>
    showDialog(
      filename,
      found.map(({ tone, text }) => note(tone, withCommands(text))),
    );
  const [{ tone, text }] = found;
  const label = withCommands(found.length > 1 ? `(${found.length}) ${text}` : text);
  return h("button", { class: `file-detail ${tone}`, type: "button", title: text, onclick }, label);
}

/** @param {Api.Document} doc @param {Shelf | null} shelf null if the key can only read */
export function documentRow(doc, shelf) {
  const found = problems(doc);
  const { filename } = doc;
  const extent = doc.total_pages ? t.pages(doc.total_pages) : formatSize(doc.size);
  const about = [
    doc.aliases.length > 0 && t.library.alsoCalled(doc.aliases.join(t.library.comma)),
    doc.members > 0 && t.library.holds(doc.members),
    doc.format !== "zip" && doc.summary && oneLine(doc.summary), // a zip's text only lists its files
  ].filter(Boolean);
  return row(doc.original_filename || filename, {
    tick: shelf?.ticks.box(doc),
    name: h("a", { class: "file-name", href: documentLink(doc.id), title: pathOf(doc) }, filename),
    origin: originLine(doc.member_path ?? doc.source_path),
    detail: found.length
      ? problemLine(filename, found)
      : h("span", { class: "file-detail" }, ...about.flatMap((part, n) => [n > 0 && " · ", part])),
    collection: doc.collection,
    facts: `${extent} · ${formatDate(doc.updated_at)}`,
    status: documentStatus(doc),
    actions: shelf && [
      canRetry(doc) && iconButton("retry", t.retry, () => order(doc, shelf, "retry")),
      isBusy(doc) &&
        iconButton("stop", t.library.cancelIndexing, () => order(doc, shelf, "cancel")),
      iconButton("edit", t.editing.edit, () => edit(doc, shelf)),
      iconButton("trash", t.delete, () => remove(doc, shelf)),
    ],
  });
}

/** @param {Upload} item */
export function uploadRow(item) {
  const { file, path, sent } = item;
  const isWaiting = sent === undefined;
  return row(file.name, {
    tick: h("span", { class: "file-tick" }),
    name: h("span", { class: "file-name", title: path }, file.name),
    origin: originLine(item.sourcePath),
    collection: item.collection,
    facts: formatSize(file.size),
    status: isWaiting
      ? statusBadge("queued", t.library.waiting)
      : statusBadge("indexing", t.library.uploading, sent),
    actions: isWaiting && iconButton("close", t.library.withdraw, () => uploads.withdraw(item)),
  });
}
