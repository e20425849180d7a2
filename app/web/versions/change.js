/** One change, with the old on the left and the new on the right. */

import { documentLink } from "../routes.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { isOpening, isWholeColumn, SIDES } from "./changes.js";
import { MARK_TAGS, markedSide } from "./marked.js";
import { spelling, titlesOf } from "./paths.js";

/** @import { Change, Side } from "./changes.js" */

export const FIRST_SHOWN = 2500; // characters of a side; the rest comes when it is asked for
const PATHS = /** @type {const} */ ({ old: "before", new: "after" });

/** "Version 2", with the name if two documents are compared. @param {Api.Diff} diff @param {Side} side */
export function sideName(diff, side) {
  const version = t.version.number(diff[side].version);
  const isOneDocument = diff.old.document_id === diff.new.document_id;
  return isOneDocument ? version : `${diff[side].filename} · ${version}`;
}

/** @param {Api.SectionDiff} section @param {Api.Diff} diff */
export function sectionName(section, diff) {
  return isOpening(section, diff) ? t.redline.opening : (section.after ?? section.before ?? "");
}

/** @param {Change} change @param {number} number @param {Api.Diff} diff */
export function changeElement(change, number, diff) {
  const tags = change.kinds.map((kind) => h("span", { class: `tag ${kind}` }, t.version[kind]));
  return h(
    "article",
    { class: "change", tabindex: -1, "aria-label": t.redline.change(number) },
    h(
      "div",
      { class: "change-label" },
      h("b", {}, `${number}`),
      tags,
      h("span", {}, struckThrough(placeName(change) || "")),
    ),
    SIDES.map((side) => sideElement(change, side, diff)),
  );
}

/** Its clause, row or column. @param {Change} change */
function placeName({ section, kinds, edits: [edit] }) {
  if (!edit)
    return kinds.includes("moved") && section.before === section.after && t.version.reordered;
  if (section.status !== "changed") return null;
  if (isWholeColumn(edit)) return t.redline.column(edit.column ?? "");
  if (edit.row !== null) return t.redline.row(edit.row);
  return edit.column === null ? edit.clause : t.redline.header;
}

/** @param {Change} change @param {Side} side @param {Api.Diff} diff */
function sideElement(change, side, diff) {
  const { section, edits } = change;
  const hasHeading = section.status !== "changed" || !edits.length;
  const text = h("div", { class: "prose", tabindex: -1 });
  /** @type {(limit: number) => HTMLElement} */
  const draw = (limit) => {
    const { elements, isCut } = markedSide(edits, side, diff[side].format, limit);
    const showMore = () => draw(4 * limit).focus({ preventScroll: true });
    const more = isCut && button(t.redline.more, showMore, { class: "small" });
    return fill(text, hasHeading && markedPath(section, side), elements, more);
  };
  const name = sideName(diff, side);
  if (!draw(FIRST_SHOWN).hasChildNodes())
    return h("div", { class: `change-side ${side} absent` }, t.redline.absent(name));
  const [start, end] = rangeOf(change, side) ?? [];
  const href = documentLink(diff[side].document_id, { version: diff[side].version, start, end });
  const label = t.redline.openIn(name);
  const link = h(
    "a",
    { href, title: label, "aria-label": label },
    h("span", {}, name),
    icon("open"),
  );
  return h("div", { class: `change-side ${side}` }, link, text);
}

/** What a link to the change lights: its words, or else its sentence, or else its section.
 * @param {Change} change @param {Side} side */
function rangeOf({ section, edits }, side) {
  for (const name of /** @type {const} */ ([`${side}_range`, `${side}_context_range`])) {
    const ranges = edits.map((edit) => edit[name]).filter((range) => range !== null);
    if (ranges.length) return [ranges[0][0], ranges[ranges.length - 1][1]];
  }
  return section[`${PATHS[side]}_range`];
}

/** A section's path, with the titles that the other side lacks marked.
 * @param {Api.SectionDiff} section @param {Side} side */
function markedPath(section, side) {
  const [own, other] = [section[PATHS[side]], section[PATHS[side === "old" ? "new" : "old"]]];
  if (own === null) return null;
  const titles = other === null ? titlesOf(own).slice(-1) : titlesOf(own);
  const kept = new Set(titlesOf(other ?? "").map((title) => spelling(title)));
  const parts = titles.flatMap((title, n) => [
    n > 0 && " > ",
    h(kept.has(spelling(title)) ? "span" : MARK_TAGS[side], {}, struckThrough(title)),
  ]);
  return h("p", { class: "change-heading" }, parts);
}
