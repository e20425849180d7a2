/** A reply that is no answer: the nearest passage, or nothing at all. */

import { quoted } from "../reader/passage.js";
import { h } from "../ui/dom.js";
import { wording } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { lookUp, t } from "../words/language.js";

/** @import { Exchange } from "../ask/turn.js" */
/** @import { Passage } from "../reader/passage.js" */

/** The refusal's own text says these. */
const SAID = ["no_answer", "nothing_relevant", "none_found", "no_change", "version_not_kept"];
const REASONS = [
  "clause_not_found",
  "clause_only_cited",
  "code_not_found",
  "not_in_source",
  "not_worked_out",
  "phrase_not_found",
  "struck_out",
];

/** Whether the refusal tells of it, so that it needs no note. @param {Api.Notice} notice */
export function isOfRefusal({ code }) {
  return SAID.includes(code) || REASONS.includes(code);
}

/** The nearest passage has a plain link, and none of a citation's number, colour or card.
 * @param {Exchange} turn @param {HTMLElement} text @param {(passage: Passage) => void} onOpen */
export function refusal({ nearest, notices }, text, onOpen) {
  const grade = nearest ? "nearest" : "nothing";
  const finding = notices.map(({ code }) => lookUp(t.answer.findings, code)).find(Boolean);
  const reasons = notices
    .filter(({ code }) => REASONS.includes(code))
    .map((notice) => h("p", { class: "refusal-reason" }, wording(notice)));
  const help = nearest ? whereItIs(quoted(nearest), onOpen) : !finding && t.answer.nothingHelp;
  return h(
    "div",
    { class: `refusal ${grade}` },
    h("h3", {}, icon(nearest ? "alert" : "search"), finding ?? t.answer.grades[grade]),
    nearest ? [...reasons, text] : [text, ...reasons],
    help && h("p", { class: "refusal-help" }, help),
  );
}

/** @param {Passage} passage @param {(passage: Passage) => void} onOpen */
function whereItIs(passage, onOpen) {
  const onclick = () => onOpen(passage);
  return [
    h("button", { class: "link", type: "button", onclick }, t.answer.seeNearest),
    ` ${passage.chunk.filename} · `,
    h("span", {}, struckThrough(passage.label)),
  ];
}
