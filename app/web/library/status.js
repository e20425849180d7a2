/** Where a document came from, how far it has come, and what went wrong. */

import { isBusy } from "../api/documents.js";
import { progressBar } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { wording } from "../ui/feedback.js";
import { lookUp, t } from "../words/language.js";

/** @import { Tone } from "../ui/feedback.js" */

/** @param {string} kind @param {string} label @param {number | null} [fraction] for work under way */
export function statusBadge(kind, label, fraction) {
  const percent = typeof fraction === "number" && h("span", {}, `${Math.floor(100 * fraction)}%`);
  return h(
    "div",
    { class: `status ${kind}` },
    h("div", { class: "status-line" }, h("span", {}, label), percent),
    fraction !== undefined && progressBar(fraction, label),
  );
}

/** @param {Api.Document} doc */
export function documentStatus(doc) {
  const { stage, done, total } = doc.progress;
  if (doc.status === "indexing") {
    return statusBadge(
      "indexing",
      lookUp(t.stages, stage) ?? t.status.indexing,
      total ? done / total : null,
    );
  }
  return statusBadge(isStopped(doc) ? "stopped" : doc.status, statusLabel(doc));
}

/** @param {Api.Document} doc */
export function statusLabel(doc) {
  if (isStopped(doc)) return t.library.stopped;
  return doc.status === "failed" && doc.searchable ? t.library.updateFailed : t.status[doc.status];
}

/** The API calls it failed or partial. @param {Api.Document} doc */
export function isStopped(doc) {
  return doc.error_code === "cancelled" && !isBusy(doc);
}

/** Its name, after the folders, zips and mails that it came in. @param {Api.Document} doc */
export function pathOf(doc) {
  return [folderOf(doc.member_path ?? doc.source_path), doc.filename].filter(Boolean).join("/");
}

/** @param {string | null} path */
export function folderOf(path) {
  return path?.split("/").slice(0, -1).join("/") ?? "";
}

/** A message, with what it has between backticks as code. @param {string} text */
export function withCommands(text) {
  const parts = text.split(/`([^`]+)`/);
  return parts.map((part, n) => (n % 2 ? h("code", { class: "command" }, part) : part));
}

/** The error first, then the warnings.
 * @param {Api.Document} doc @returns {{ tone: Tone, text: string }[]} */
export function problems(doc) {
  const warnings = doc.warnings.map((w) => ({
    tone: /** @type {const} */ ("warning"),
    text: wording(w),
  }));
  if (!doc.error) return warnings;
  if (isStopped(doc)) return [{ tone: "info", text: stoppedText(doc) }, ...warnings];
  const text = wording({ code: doc.error_code ?? "", message: doc.error });
  const isFatal = doc.status !== "partial" && !isBusy(doc);
  return [{ tone: isFatal ? "error" : "warning", text }, ...warnings];
}

/** @param {Api.Document} doc */
function stoppedText({ status, searchable }) {
  if (status === "partial") return t.library.stoppedPartWay;
  return searchable ? t.library.stoppedUpdate : t.library.stoppedUnread;
}

/** Whether no file of it could be read. Only one that was can be renamed. @param {Api.Document} doc */
export function isUnread(doc) {
  return doc.status === "failed" && !doc.searchable;
}

/** @param {Api.Document} doc */
export function canRetry(doc) {
  return doc.status === "failed" || doc.status === "partial";
}
