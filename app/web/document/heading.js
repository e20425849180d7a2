/** The strip above a document's text: its name, its state and what can be done with it. */

import { blob, json } from "../api/client.js";
import { canRetry, documentStatus, problems } from "../library/status.js";
import { button, chooseFiles } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { formatSize, t } from "../words/language.js";
import { showChanges, uploadVersion } from "./versions.js";

/** @param {Api.Document} doc */
export function nameplate(doc) {
  const { changes } = doc;
  const facts = [doc.collection, doc.total_pages && t.pages(doc.total_pages), formatSize(doc.size)];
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

/** @param {() => Api.Document} current @param {Api.Info} info @param {() => unknown} onChanged */
export function fileButtons(current, info, onChanged) {
  const replace = () =>
    chooseFiles({ multiple: false, types: info.file_types }, async ([file]) => {
      await uploadVersion(current(), file, info.max_upload_mb);
      await onChanged();
    });
  const look = (/** @type {string} */ title) => ({ class: "shrinks", title });
  return [
    button(t.document.download, () => download(current()), {
      icon: "download",
      ...look(t.document.download),
    }),
    info.can_write &&
      button(t.version.upload, replace, { icon: "upload", ...look(t.version.upload) }),
  ];
}

/** Typed as plain bytes, so that an uploaded web page can never be opened as one of this site's.
 * @param {Api.Document} doc */
async function download(doc) {
  const bytes = new Blob([await blob(`/documents/${doc.id}/file`)], {
    type: "application/octet-stream",
  });
  const href = URL.createObjectURL(bytes);
  h("a", { href, download: doc.filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
