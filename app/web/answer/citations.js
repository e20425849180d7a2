/** The sources under an answer. */

import { quoted } from "../reader/passage.js";
import { h } from "../ui/dom.js";
import { oneLine } from "../ui/one-line.js";
import { struckPlainly, struckThrough, withWholeStrikes } from "../ui/struck.js";
import { t } from "../words/language.js";

/** @import { Passage } from "../reader/passage.js" */

const MOST_IN_VIEW = 4;

/** Many are folded away: a list of clauses or of changes has a marker on each of its lines.
 * @param {Pick<Api.Turn, "citations" | "mode">} turn @param {(passage: Passage) => void} onOpen */
export function citationList({ citations, mode }, onOpen) {
  if (!citations.length) return null;
  const items = citations.map((citation) => h("li", {}, card(citation, mode, onOpen)));
  const list = h("ol", { class: "citations" }, items);
  if (citations.length <= MOST_IN_VIEW) return list;
  const isStale = citations.some((citation) => quoted(citation).state !== "unchanged");
  const summary = h(
    "summary",
    {},
    t.answer.sources(citations.length),
    isStale && h("span", { class: "tag warning" }, t.answer.someStale),
  );
  return h("details", { class: "many-citations" }, summary, list);
}

/** An extractive answer is its quotes, so they are not shown twice.
 * @param {Api.Citation} citation @param {Api.Turn["mode"]} mode
 * @param {(passage: Passage) => void} onOpen */
function card(citation, mode, onOpen) {
  const passage = quoted(citation);
  const { state } = passage;
  const quote = withWholeStrikes(citation, passage.start, passage.end);
  return h(
    "button",
    { class: "citation", type: "button", onclick: () => onOpen(passage) },
    h("span", { class: "marker" }, `${citation.index}`),
    h("span", { class: "citation-place" }, struckThrough(passage.label)),
    state !== "unchanged" && h("span", { class: "tag warning" }, t.source.state[state]),
    h("span", { class: "citation-file" }, citation.filename),
    mode === "rag" && h("span", { class: "citation-quote" }, oneLine(quote)),
  );
}

/** The answer as text, with a line for each source.
 * @param {Pick<Api.Turn, "answer" | "citations">} turn */
export function withReferences({ answer, citations }) {
  const references = citations.map(
    (c) => `[${c.index}] ${c.filename} · ${struckPlainly(quoted(c).label)}`,
  );
  return [answer, "", ...references].join("\n").trim();
}
