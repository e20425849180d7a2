/** The strip above a document's text: its name, its state and what can be done with it. */

import { json } from "../api/client.js";
import { isBusy } from "../api/documents.js";
import { canRetry, documentStatus, problems } from "../library/status.js";
import { documentLink } from "../routes.js";
import { button, chooseFiles } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { note } from "../ui/feedback.js";
import { formatSize, t } from "../words/language.js";
import { showChanges, uploadVersion } from "./versions.js";

/** @param {Api.Document} doc */
export function nameplate(doc) {
  const { changes } = doc;
  const origin = doc.member_path;
  const facts = [
    doc.collection,
    origin,
    doc.total_pages && t.pages(doc.total_pages),
    formatSize(doc.size),
  ];
  const version = t.version.number(doc.version);
  const onclick = () => changes && showChanges(changes);
  return [
    h(
      "div",
      {},
      h("h1", { title: doc.filename }, doc.filename),
      h(
        "p",
        { class: "muted" },
        `${facts.filter(Boolean).join(" · ")} · `,
        changes
          ? h("button", { class: "link", title: t.version.lastChanges, onclick }, version)
          : version,
      ),
    ),
    doc.status !== "ready" && documentStatus(doc),
  ];
}

/** @param {Api.Document} doc @param {Api.Info} info @param {() => unknown} onChanged */
export function problemNotes(doc, info, onChanged) {
  const retry = async () => {
    await json(`/documents/${doc.id}/retry`, { method: "POST" });
    await onChanged();
  };
  const offer = info.can_write && canRetry(doc) && button(t.retry, retry, { class: "small" });
  // The first is the gravest, and the coverage report has them all.
  return problems(doc)
    .slice(0, 1)
    .map(({ tone, text }) => note(tone, text, " ", offer));
}

/** For a document that an earlier release read, which kept less of its structure.
 * @param {Api.Document} doc @param {Api.Info} info @param {() => unknown} onChanged */
export function reindexNote(doc, info, onChanged) {
  if (!doc.versions || doc.versions.reader >= info.versions.reader || isBusy(doc)) return null;
  const reindex = async () => {
    await json(`/documents/${doc.id}/reindex`, { method: "POST" });
    await onChanged();
  };
  const offer = info.can_write && button(t.document.reindex, reindex, { class: "small" });
  return note("info", t.document.needsReindex, " ", offer);
}

/** Says which version is shown, unless it is both the newest and the one in force.
 * @param {Api.Document} newest @param {number} shown */
export function versionNote(newest, shown) {
  const [isNewest, isInForce] = [shown === newest.version, shown === newest.version_in_force];
  if (!newest.searchable || (isNewest && isInForce)) return null;
  const href = documentLink(newest.id, { version: newest.version });
  return note(
    isInForce ? "info" : "warning",
    (isInForce ? t.version.inForce : t.version.notInForce)(shown),
    !isNewest && [" ", t.version.readOnly, " ", h("a", { href }, t.version.openNewest)],
  );
}

/** @param {() => { newest: Api.Document, shown: Api.Document }} current
 * @param {Api.Info} info @param {() => unknown} onChanged */
export function fileButtons(current, info, onChanged) {
  const replace = () =>
    chooseFiles({ multiple: false, types: info.file_types }, async ([file]) => {
      await uploadVersion(current().newest, file, info.max_upload_mb);
      await onChanged();
    });
  const save = () => {
    const { id, filename, searchable, version } = current().shown;
    return download(`/documents/${id}/file`, filename, searchable ? { version } : {});
  };
  const look = (/** @type {string} */ title) => ({ class: "shrinks", title });
  return [
    button(t.document.download, save, {
      icon: "download",
      ...look(t.document.download),
    }),
    info.can_write &&
      button(t.version.upload, replace, { icon: "upload", ...look(t.version.upload) }),
  ];
}
