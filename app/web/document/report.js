/** The coverage report: what was read from a file, and what was not. */

import { json } from "../api/client.js";
import { problems } from "../library/status.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { lookUp, t } from "../words/language.js";

/** @param {Api.Document} doc @param {number} sections */
export function showReport(doc, sections) {
  const place = h("div", { class: "report" });
  showDialog(t.report.title, place);
  loadInto(place, async () => {
    /** @type {Api.Coverage} */
    const coverage = await json(`/documents/${doc.id}/coverage`, {
      query: { version: doc.version },
    });
    const counts = { sections, chunks: doc.total_chunks, ...coverage.counts };
    const sources = coverage.outline.map((source) => lookUp(t.report.sources, source) ?? source);
    return [
      ...problems(doc).map(({ tone, text }) => note(tone, text)),
      tally(Object.entries(counts).map(([name, count]) => [countName(name), count])),
      h("p", {}, sources.length ? t.report.outlineFrom(sources) : t.report.noOutline),
      coverage.pages_estimated && h("p", {}, t.report.pagesEstimated),
      ...skipped(coverage.skipped),
      ...doubts(coverage.doubts ?? []),
      ...metadata(doc.metadata),
    ];
  });
}

/** @param {string} name */
function countName(name) {
  return lookUp(t.report.counts, name) ?? name.replaceAll("_", " ");
}

/** @param {[string, number][]} counts */
function tally(counts) {
  const tiles = counts.map(
    ([name, count]) =>
      count > 0 && h("div", {}, h("dt", {}, name), h("dd", {}, count.toLocaleString(t.locale))),
  );
  return h("dl", { class: "tally" }, tiles);
}

/** @param {Api.Skipped[]} entries */
function skipped(entries) {
  if (!entries.length) return [note("good", t.report.nothingSkipped)];
  return listed(t.report.skipped, entries);
}

/** @param {Api.Doubt[]} entries */
function doubts(entries) {
  const named = entries.map((d) => ({ ...d, what: lookUp(t.report.doubtKinds, d.kind) ?? d.kind }));
  return named.length ? listed(t.report.doubts, named) : [];
}

/** @param {string} title @param {Api.Skipped[]} entries */
function listed(title, entries) {
  const items = entries.map(({ what, place, reason }) =>
    h("li", {}, h("strong", {}, what), ` · ${place}`, h("p", { class: "muted" }, reason)),
  );
  return [h("h3", {}, title), h("ul", { class: "ruled" }, items)];
}

/** @param {Record<string, unknown>} fields */
function metadata(fields) {
  const items = Object.entries(fields).map(([name, value]) =>
    h(
      "li",
      {},
      h("strong", {}, name),
      ` · ${typeof value === "string" ? value : JSON.stringify(value)}`,
    ),
  );
  return items.length ? [h("h3", {}, t.report.metadata), h("ul", { class: "ruled" }, items)] : [];
}
