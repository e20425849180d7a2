/** Beside each clause, the places that cite it. */

import { landmarkAt, offsetOf } from "../reader/landmarks.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { nameOf, sourceList } from "./places.js";

/** @import { Range } from "../reader/ranges.js" */
/** @import { Card } from "./card.js" */
/** @typedef {Api.Link & { target: Api.LinkEnd }} Citing */

/** @param {Api.Document} doc @param {Api.Link[]} incoming @param {HTMLElement} text
 * @param {Range} range what `text` shows @param {Card} card */
export function addCitedBy(doc, incoming, text, range, card) {
  const citing = incoming.filter(cites);
  const ofClauses = citing.filter((link) => link.kind === "clause" && link.target.clause !== null);
  const articles = Map.groupBy(
    ofClauses.map((link) => link.target),
    (target) => target.clause,
  );
  const startOf = (/** @type {Citing} */ { target }) => widest(target, articles.get(target.clause));
  const here = citing.filter((link) => startOf(link) >= range.start && startOf(link) < range.end);
  for (const [holder, links] of Map.groupBy(here, (link) => holderOf(text, startOf(link)))) {
    if (!holder) continue;
    const place = holder.matches("li") ? holder.lastElementChild : holder;
    place?.prepend(badge(doc, links, `cited${offsetOf(holder)}`, card));
  }
}

/** The use of a term cites nothing, and neither does a clause that speaks of its own parts.
 * @param {Api.Link} link @returns {link is Citing} */
function cites(link) {
  const { kind, source, target, char_start } = link;
  if (!target || kind === "term") return false;
  if (source.document_id !== target.document_id) return true;
  const isWithin = char_start >= target.char_start && char_start < target.char_end;
  const isOwnPart = source.char_start <= target.char_start && target.char_end <= source.char_end;
  return !isWithin && !(kind === "clause" && isOwnPart);
}

/** Where the widest cited part of an article that holds a place starts, so that what cites an item
 * is counted with the article. @param {Api.LinkEnd} place @param {Api.LinkEnd[]} [parts] */
function widest({ char_start, char_end }, parts = []) {
  const holding = parts.filter((part) => part.char_end >= char_end);
  return holding.reduce((start, part) => Math.min(start, part.char_start), char_start);
}

/** @param {HTMLElement} text @param {number} offset */
function holderOf(text, offset) {
  return landmarkAt(text, offset)?.closest("li[data-start], .block");
}

/** @param {Api.Document} doc @param {Citing[]} links @param {string} control @param {Card} card */
function badge(doc, links, control, card) {
  const bySource = Map.groupBy(links, ({ source }) => `${source.document_id} ${source.char_start}`);
  const sources = [...bySource.values()].map(([first]) => first);
  const label = t.references.citedBy(sources.length);
  const origin = { name: nameOf(links[0].target), control };
  const load = async () => [
    h("p", { class: "muted" }, t.references.citing),
    ...sourceList(doc, sources, origin),
  ];
  /** @type {HTMLElement} */
  const element = h(
    "button",
    {
      class: "cited-by",
      type: "button",
      "aria-haspopup": "dialog",
      "data-origin": control,
      onclick: () => card.hold(element, { label, load }),
    },
    label,
  );
  return element;
}
