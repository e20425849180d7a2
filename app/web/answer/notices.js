/** The notices of an answer or a search. */

import { note, wording } from "../ui/feedback.js";

/** These only say how the result came about. Any other is a reason to trust it less. */
const HARMLESS = [
  "citation_removed",
  "intent_failed",
  "model_ignored",
  "one_of_several",
  "prefilter_failed",
  "quoted_by_words",
  "rerank_unavailable",
  "row_not_in_text",
  "stopped",
  "table_cut",
  "tools_unavailable",
  "tree_search_fallback",
  "version_chosen",
];

/** Warnings come first. @param {Api.Notice[]} notices */
export function noticeNotes(notices) {
  const { warning = [], info = [] } = Object.groupBy(notices, ({ code }) =>
    HARMLESS.includes(code) ? "info" : "warning",
  );
  return [
    ...warning.map((notice) => note("warning", wording(notice))),
    ...info.map((notice) => note("info", wording(notice))),
  ];
}
