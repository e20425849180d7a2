/** Upload a new version of a document, and show what changed. */

import { upload } from "../api/client.js";
import { published } from "../api/documents.js";
import { problems, statusBadge } from "../library/status.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { t } from "../words/language.js";

const MAX_LISTED = 200;

/** @param {Api.Document} old @param {File} file @param {number} limitMb */
export async function uploadVersion(old, file, limitMb) {
  const place = h("div", { class: "report", "aria-live": "polite" });
  const refuse = (/** @type {string} */ reason) =>
    fill(place, note("error", reason), old.searchable && h("p", {}, t.version.oldServes));
  showDialog(t.version.upload, place);
  if (file.size > limitMb * 2 ** 20) return refuse(t.library.tooLarge(limitMb));
  try {
    const report = (/** @type {number} */ sent) =>
      fill(place, statusBadge("indexing", t.library.uploading, sent));
    const accepted = await upload("PUT", `/documents/${old.id}/file`, { file }, report);
    fill(place, statusBadge("indexing", t.stages.reading, null));
    const doc = await published(accepted.doc);
    if (doc.status === "failed") refuse(problems(doc)[0].text);
    else if (old.searchable && doc.version === old.version)
      fill(place, note("info", t.version.same));
    else
      fill(
        place,
        note("good", t.version.live(doc.version)),
        doc.changes && changeList(doc.changes),
      );
  } catch (error) {
    refuse(explain(error));
  }
}

/** @param {Api.Changes} changes */
export function showChanges(changes) {
  showDialog(t.version.lastChanges, h("div", { class: "report" }, changeList(changes)));
}

/** @param {Api.Changes} changes */
function changeList(changes) {
  const groups = /** @type {const} */ (["added", "changed", "removed"]).flatMap((kind) => {
    const paths = changes[kind];
    if (!paths.length) return [];
    const items = paths.slice(0, MAX_LISTED).map((path) => h("li", {}, path));
    const rest = paths.length > MAX_LISTED && h("li", {}, "…");
    const title = h("h3", {}, `${t.version[kind]} · ${paths.length}`);
    return h(
      "section",
      { class: `changes ${kind}` },
      title,
      h("ul", { class: "ruled" }, items, rest),
    );
  });
  return [
    ...(groups.length ? groups : [h("p", {}, t.version.noSections)]),
    h("p", { class: "muted" }, t.version.chunks(changes.embedded, changes.reused)),
  ];
}
