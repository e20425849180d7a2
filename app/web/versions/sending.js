/** Make a new version, from a file or from an earlier one, and say what came of it. */

import { json, upload } from "../api/client.js";
import { getDocument, getVersions, published } from "../api/documents.js";
import { arrivals } from "../library/arrivals.js";
import { problems, statusBadge, withCommands } from "../library/status.js";
import { button, chooseFiles } from "../ui/controls.js";
import { showDialog, showForm, submitButton } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { explain, note, toast } from "../ui/feedback.js";
import { formatSize, t } from "../words/language.js";
import { dayField, formatDay, standingOf } from "./days.js";
import { changeReport } from "./report.js";

/** @import { Tone } from "../ui/feedback.js" */
/** @typedef {(day: string, onProgress: (fraction: number) => void) => Promise<Api.Document>} Send */

/** @param {string} id @param {Api.Info} info @param {() => unknown} onChanged */
export function uploadButton(id, info, onChanged) {
  const choose = () =>
    chooseFiles({ multiple: false, types: info.file_types }, async ([file]) => {
      if (file.size > info.max_upload_mb * 2 ** 20) {
        showDialog(t.version.upload, note("error", t.library.tooLarge(info.max_upload_mb)));
        return;
      }
      /** @type {Send} */
      const send = async (effective_from, onProgress) =>
        (await upload("PUT", `/documents/${id}/file`, { file, effective_from }, onProgress)).doc;
      const about = h("p", {}, h("strong", {}, file.name), ` · ${formatSize(file.size)}`);
      const form = { title: t.version.upload, about, verb: t.version.send };
      if (await makeVersion(id, file.name, form, send)) await onChanged();
    });
  const look = { icon: /** @type {const} */ ("upload"), class: "shrinks", title: t.version.upload };
  return button(t.version.upload, choose, look);
}

/** @param {string} id @param {Api.Version} version
 * @returns {Promise<boolean>} false if cancelled */
export function restoreVersion(id, { version: number, filename }) {
  /** @type {Send} */
  const send = (effective_from) =>
    json(`/documents/${id}/versions/${number}/restore`, {
      method: "POST",
      query: { effective_from, wait: "none" },
    });
  const about = h("p", {}, t.history.restoreMeans);
  const form = { title: t.history.restoreTitle(number), about, verb: t.history.restore };
  return makeVersion(id, filename, form, send);
}

/** If the user has closed the dialog by the end, a failure goes to the notice of missing files.
 * @param {string} id @param {string} filename
 * @param {{ title: string, about: HTMLElement, verb: string }} form @param {Send} send */
async function makeVersion(id, filename, { title, about, verb }, send) {
  const { element, input } = dayField(t.version.atOnce);
  if (!(await showForm(title, [about, element], submitButton(verb)))) return false;
  const place = h("div", { class: "report", "aria-live": "polite" });
  const dialog = showDialog(title, place);
  const wait = (/** @type {string} */ label, /** @type {number | null} */ fraction) =>
    fill(place, statusBadge("indexing", label, fraction));
  const refuse = (/** @type {string} */ reason, /** @type {boolean} */ oldServes) => {
    fill(place, note("error", withCommands(reason)), oldServes && h("p", {}, t.version.oldServes));
    if (!dialog.open) arrivals.miss(filename, reason);
  };
  /** @param {Tone} tone @param {string} text @param {HTMLElement} [report] */
  const tell = (tone, text, report) =>
    dialog.open ? fill(place, note(tone, text), report) : toast(tone, text);
  try {
    wait(t.loading, null);
    const old = await getDocument(id); // the view's copy may be out of date
    const accepted = await send(input.value, (sent) => wait(t.library.uploading, sent));
    wait(t.stages.reading, null);
    const doc = await published(accepted);
    if (doc.latest_sha256 !== accepted.latest_sha256) tell("warning", t.version.overtaken);
    else if (doc.status === "failed") refuse(problems(doc)[0].text, doc.searchable);
    else if (old.searchable && doc.version === old.version) tell("info", sameFile(input.value));
    else tell("good", await arrival(doc), changeReport(doc));
  } catch (error) {
    refuse(explain(error), false);
  }
  return true;
}

/** @param {string} day that came with the file, if any */
function sameFile(day) {
  return day ? t.version.sameRedated(formatDay(day)) : t.version.same;
}

/** @param {Api.Document} doc */
async function arrival({ id, version, version_in_force }) {
  if (version === version_in_force) return t.version.live(version);
  const versions = await getVersions(id);
  const own = versions.find((each) => each.version === version);
  return own?.in_force_from && standingOf(own, versions) === "upcoming"
    ? t.version.waits(version, formatDay(own.in_force_from))
    : t.version.filed(version);
}
