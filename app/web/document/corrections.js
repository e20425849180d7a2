/** The corrections that have been made to an outline, as a list. */

import { json } from "../api/client.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { struckPlainly } from "../ui/struck.js";
import { t } from "../words/language.js";

/** Oldest first. @param {string} id @returns {Promise<Api.MadeEdit[]>} */
export async function getCorrections(id) {
  return (await json(`/documents/${id}/outline/edits`)).items;
}

/** @param {Api.MadeEdit} correction */
export function correctionText({ action, wording, title }) {
  return t.edit.made[action ?? "other"](struckPlainly(wording), struckPlainly(title ?? ""));
}

/** Newest first. @param {Api.MadeEdit[]} corrections @param {(id: number) => unknown} undo */
export function correctionList(corrections, undo) {
  if (!corrections.length) return h("p", { class: "muted" }, t.edit.none);
  const items = corrections.toReversed().map((correction) => {
    const text = correctionText(correction);
    const lapsed = !correction.applies && h("span", { class: "tag warning" }, t.edit.lapsed);
    const look = { class: "small", "aria-label": `${t.edit.undo}: ${text}` };
    const undoer = button(t.edit.undo, () => undo(correction.id), { icon: "undo", ...look });
    return h("li", {}, h("div", {}, text, " ", lapsed), undoer);
  });
  return h("ul", { class: "ruled corrections" }, items);
}
