/** How far a document has come, and what went wrong. */

import { isBusy } from "../api/documents.js";
import { progressBar } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { wording } from "../ui/feedback.js";
import { lookUp, t } from "../words/language.js";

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
  const updateFailed = doc.status === "failed" && doc.searchable;
  return statusBadge(doc.status, updateFailed ? t.library.updateFailed : t.status[doc.status]);
}

/** The error first, then the warnings. @param {Api.Document} doc */
export function problems(doc) {
  const warnings = doc.warnings.map((w) => ({
    tone: /** @type {const} */ ("warning"),
    text: wording(w),
  }));
  if (!doc.error) return warnings;
  const text = wording({ code: doc.error_code ?? "", message: doc.error });
  const isFatal = doc.status !== "partial" && !isBusy(doc);
  return [
    { tone: /** @type {"error" | "warning"} */ (isFatal ? "error" : "warning"), text },
    ...warnings,
  ];
}

/** @param {Api.Document} doc */
export function canRetry(doc) {
  return doc.status === "failed" || doc.status === "partial";
}
