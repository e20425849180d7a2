/** A diff as the changes that a reader steps through: one for each sentence, row or heading. */

import { relocations } from "./paths.js";

/** @typedef {Api.SectionDiff["status"]} Kind */
/** @typedef {"old" | "new"} Side */
/** @typedef {{ section: Api.SectionDiff, kinds: Kind[], edits: Api.Edit[] }} Change
 * Only a heading's change can be of two kinds: renamed and moved. */

export const SIDES = /** @type {const} */ (["old", "new"]);
export const KINDS = /** @type {const} */ (["added", "changed", "removed", "renamed", "moved"]);

/** @param {Api.Diff} diff @returns {Change[]} */
export function changesOf(diff) {
  const relocationOf = relocations(
    diff.sections.flatMap(({ before, after }) => (before && after ? { before, after } : [])),
  );
  return diff.sections.flatMap((section) => {
    const { status, before, after, edits } = section;
    if (before === null || after === null) return { section, kinds: [status], edits };
    const found = isOpening(section, diff) ? [] : relocationOf({ before, after });
    const kinds = KINDS.filter((kind) => kind !== "changed" && [status, ...found].includes(kind));
    return [
      ...(kinds.length ? [{ section, kinds, edits: [] }] : []),
      ...grouped(edits).map((own) => ({ section, kinds: [kindOf(own)], edits: own })),
    ];
  });
}

/** A sentence, a row or a column that one side lacks is added or removed, as a section is.
 * @param {Api.Edit[]} edits @returns {Kind} */
function kindOf(edits) {
  const [isNew, isGone] = SIDES.map((side) =>
    edits.every((edit) => !edit[side] && !edit[`${side}_context`] && !isCell(edit)),
  );
  return isNew ? "added" : isGone ? "removed" : "changed";
}

/** @param {Api.Edit} edit */
function isCell(edit) {
  return edit.row !== null && edit.column !== null;
}

/** Whether it is the text before the first heading, whose path is the document's name.
 * @param {Api.SectionDiff} section @param {Api.Diff} diff */
export function isOpening({ before, after }, diff) {
  return before === diff.old.filename && after === diff.new.filename;
}

/** Whether a table has gained or lost the column. @param {Api.Edit} edit */
export function isWholeColumn(edit) {
  const isOneSided = !edit.old_context_range || !edit.new_context_range;
  return edit.column !== null && edit.row === null && isOneSided;
}

/** @param {Api.Edit[]} edits */
function grouped(edits) {
  /** @type {Api.Edit[][]} */
  const groups = [];
  edits.forEach((edit, n) => {
    if (n && belongTogether(edits[n - 1], edit)) groups[groups.length - 1].push(edit);
    else groups.push([edit]);
  });
  return groups;
}

/** @param {Api.Edit} first @param {Api.Edit} second */
function belongTogether(first, second) {
  if (isWholeColumn(first) || isWholeColumn(second) || first.row !== second.row) return false;
  const contexts = SIDES.map((side) =>
    [first, second].map((edit) => edit[`${side}_context_range`]),
  );
  // A sheet's rows beyond `max_rows` are compared, but are not in the text.
  if (!contexts.flat().some(Boolean)) return isCell(first) && isCell(second);
  return contexts.some(([a, b]) => a && b && a[0] < b[1] && b[0] < a[1]);
}
