/** The strip above a document's text: its name, its state and what can be done with it. */

import { json } from "../api/client.js";
import { isBusy } from "../api/documents.js";
import { editDocument } from "../library/editor.js";
import { canRetry, documentStatus, problems, withCommands } from "../library/status.js";
import { documentLink, versionsLink } from "../routes.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { downloadOriginal } from "../ui/download.js";
import { note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { showChanges } from "../versions/report.js";
import { uploadButton } from "../versions/sending.js";
import { formatSize, t } from "../words/language.js";
import { closable, isClosed } from "./closable.js";

/** @param {Api.Document} doc @param {Api.Info} info @param {() => unknown} onChanged */
export function nameplate(doc, info, onChanged) {
  const edit = () => editDocument(doc.id, info).finally(onChanged);
  const origin = doc.member_path;
  const facts = [
    doc.collection,
    origin,
    doc.total_pages && t.pages(doc.total_pages),
    formatSize(doc.size),
  ];
  const version = t.version.number(doc.version);
  const report = { title: t.version.changesIn(doc.version), onclick: () => showChanges(doc) };
  const isInForce = !doc.searchable || doc.version === doc.version_in_force;
  return [
    h(
      "div",
      {},
      h(
        "div",
        { class: "document-name" },
        h("h1", { title: doc.filename }, doc.filename),
        info.can_write && iconButton("edit", t.editing.edit, edit),
      ),
      h(
        "p",
        { class: "muted" },
        doc.version > 1 && doc.changes
          ? h("button", { class: "link", ...report }, version)
          : version,
        !isInForce && h("strong", { class: "not-in-force" }, ` · ${t.version.notInForceTag}`),
        ` · ${facts.filter(Boolean).join(" · ")}`,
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
  const subjects = problemSubjects(doc);
  return problems(doc)
    .filter((_, n) => !isClosed(subjects[n]))
    .slice(0, 1)
    .map(({ tone, text }) => closable(note(tone, withCommands(text), " ", offer), ...subjects));
}

/** What each of a document's problems is about. Another file's failure is another failure.
 * @param {Api.Document} doc */
function problemSubjects({ id, version, latest_sha256, error, warnings }) {
  const messages = warnings.map((warning) => warning.message);
  if (error) messages.unshift(`${latest_sha256} ${error}`);
  return messages.map((message) => `${id} ${version} ${message}`);
}

/** For a document that an earlier release read, which kept less of its structure.
 * @param {Api.Document} doc @param {Api.Info} info @param {() => unknown} onChanged */
export function reindexNote(doc, info, onChanged) {
  if (!doc.versions || doc.versions.reader >= info.versions.reader || isBusy(doc)) return null;
  const subject = `${doc.id} reader ${info.versions.reader}`;
  if (isClosed(subject)) return null;
  const reindex = async () => {
    await json(`/documents/${doc.id}/reindex`, { method: "POST" });
    await onChanged();
  };
  const offer = info.can_write && button(t.document.reindex, reindex, { class: "small" });
  return closable(note("info", t.document.needsReindex, " ", offer), subject);
}

/** Says which version is shown, unless it is both the newest and the one in force.
 * @param {Api.Document} newest @param {number} shown */
export function versionNote(newest, shown) {
  const [isNewest, isInForce] = [shown === newest.version, shown === newest.version_in_force];
  const subject = `${newest.id} shown ${shown} ${newest.version} ${newest.version_in_force}`;
  if (!newest.searchable || (isNewest && isInForce) || isClosed(subject)) return null;
  const href = documentLink(newest.id, { version: newest.version });
  const banner = note(
    isInForce ? "info" : "warning",
    (isInForce ? t.version.inForce : t.version.notInForce)(shown),
    !isNewest && [" ", t.version.readOnly, " ", h("a", { href }, t.version.openNewest)],
  );
  return closable(banner, subject);
}

/** @param {() => { newest: Api.Document, shown: Api.Document }} current
 * @param {Api.Info} info @param {() => unknown} onChanged */
export function fileButtons(current, info, onChanged) {
  const { id } = current().newest;
  const save = () => {
    const { searchable, version } = current().shown;
    return downloadOriginal(id, searchable ? version : undefined);
  };
  const history = { class: "button shrinks", href: versionsLink(id), title: t.history.name };
  return [
    button(t.document.download, save, {
      icon: "download",
      class: "shrinks",
      title: t.document.download,
    }),
    h("a", history, icon("history"), h("span", { class: "label" }, t.history.name)),
    info.can_write && uploadButton(id, info, onChanged),
  ];
}
