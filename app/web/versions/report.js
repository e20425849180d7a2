/** The short report of what a version changed in the outline. */

import { json } from "../api/client.js";
import { getVersions } from "../api/documents.js";
import { correctionText, getCorrections } from "../document/corrections.js";
import { versionsLink } from "../routes.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { KINDS } from "./changes.js";
import { relocations } from "./paths.js";

const MAX_LISTED = 200;

/** @param {Api.Document} doc as the version in question has it */
export function showChanges(doc) {
  showDialog(t.version.changesIn(doc.version), changeReport(doc));
}

/** @param {Api.Document} doc as the version in question has it */
export function changeReport(doc) {
  const place = h("div", { class: "report" });
  loadInto(place, async () => {
    const versions = await getVersions(doc.id);
    const own = versions.find((each) => each.version === doc.version);
    if (!own) return h("p", {}, t.history.notKept(doc.version, doc.version));
    const changes = own.changes ?? doc.changes;
    if (!changes) return null;
    const earlier = versions.find((each) => each.version < own.version && each.error === null);
    const compared = earlier && { from: earlier.version, to: own.version };
    const corrections = own === versions[0] ? await getCorrections(doc.id) : [];
    const lost = corrections
      .filter((correction) => isUnmatched(correction, doc))
      .map(correctionText);
    const sections = h("div", { class: "report" }, sectionLists(doc, changes, []));
    // Only the diff knows of a new order, and a long document's takes seconds.
    const complete = (/** @type {string[]} */ reordered) => {
      const lists = sectionLists(doc, changes, reordered);
      fill(sections, lists.length ? lists : h("p", {}, t.version.noSections));
    };
    if (earlier?.version !== own.version - 1) complete([]);
    else reorderedSections(doc.id, compared).then(complete, () => complete([]));
    return [
      compared && redlineLink(versionsLink(doc.id, compared)),
      lost.length > 0 && note("warning", t.version.notCarried(lost.length), listed(lost)),
      sections,
      h("p", { class: "muted" }, t.version.chunks(changes.embedded, changes.reused)),
    ];
  });
  return place;
}

/** A correction also ceases to apply when a later one makes its heading body text.
 * @param {Api.MadeEdit} correction @param {Api.Document} doc */
function isUnmatched({ applies, wording }, { warnings }) {
  return (
    !applies &&
    warnings.some(
      ({ code, message }) => code === "correction_unmatched" && message.includes(wording),
    )
  );
}

/** @param {string} href */
function redlineLink(href) {
  const onclick = () => link.closest("dialog")?.close();
  /** @type {HTMLElement} */
  const link = h("a", { class: "button", href, onclick }, icon("compare"), t.version.seeRedline);
  return h("div", {}, link);
}

/** @param {string} id @param {import("../routes.js").Query} [query] */
async function reorderedSections(id, query) {
  /** @type {Api.Diff} */
  const { sections } = await json(`/documents/${id}/diff`, { query });
  return sections.flatMap((s) => (s.status === "moved" && s.before === s.after && s.after) || []);
}

/** A section that only followed its chapter to another path is not listed.
 * @param {Api.Document} doc @param {Api.Changes} changes @param {string[]} reordered */
function sectionLists(doc, { added = [], changed = [], removed = [], moved = [] }, reordered) {
  const rootPaths = [doc.filename, doc.original_filename];
  const relocationOf = relocations(moved);
  const relocated = (/** @type {"renamed" | "moved"} */ kind) =>
    moved
      .filter((paths) => relocationOf(paths).includes(kind))
      .map(({ before, after }) => `${before} → ${after}`);
  const lists = {
    added,
    changed: changed.map((path) => (rootPaths.includes(path) ? t.redline.opening : path)),
    removed,
    renamed: relocated("renamed"),
    moved: [...relocated("moved"), ...reordered.map((path) => `${path} · ${t.version.reordered}`)],
  };
  return KINDS.filter((kind) => lists[kind].length).map((kind) =>
    h(
      "section",
      { class: `changes ${kind}` },
      h("h3", {}, `${t.version[kind]} · ${lists[kind].length}`),
      listed(lists[kind]),
    ),
  );
}

/** @param {string[]} lines */
function listed(lines) {
  const rest = lines.length - MAX_LISTED;
  const items = lines.slice(0, MAX_LISTED).map((line) => h("li", {}, struckThrough(line)));
  return h("ul", { class: "ruled" }, items, rest > 0 && h("li", {}, t.version.andMore(rest)));
}
