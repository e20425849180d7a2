/** The names and addresses of the places that references join. */

import { documentLink } from "../routes.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { jumping } from "./jump.js";

/** @import { Origin } from "./jump.js" */

const MAX_LIT = 1500; // code points; a longer target would be a wall of colour
const LISTED_AT_ONCE = 100;

/** Its number if that tells enough, and otherwise its section's title too.
 * @param {Pick<Api.LinkEnd, "node_path" | "label" | "clause">} place */
export function nameOf({ node_path, label, clause }) {
  const title = node_path.split(" > ").at(-1) ?? "";
  if (!label || title.startsWith(label)) return title;
  const isEnough = (clause !== null && /\D/.test(label)) || label.includes(".");
  return isEnough ? label : `${title} · ${label.replace("[^", "[")}`;
}

/** Offsets hold only in their version, so it is named.
 * @param {Api.LinkEnd} place @param {{ start: number, end?: number }} range */
function addressOf({ document_id, version }, range) {
  return documentLink(document_id, { ...range, version });
}

/** @param {Api.Link} link @param {Api.LinkEnd} target */
export function targetAddress({ kind }, target) {
  const { char_start: start, char_end: end } = target;
  const isLit = end - start <= MAX_LIT && !["document", "table"].includes(kind);
  return addressOf(target, isLit ? { start, end } : { start });
}

/** Where references stand, each a link to its words.
 * @param {Api.Document} doc @param {Api.Link[]} links @param {Origin} [origin] */
export function sourceList(doc, links, origin) {
  const item = (/** @type {Api.Link} */ { source, text, char_start: start, char_end: end }) =>
    h(
      "li",
      {},
      h(
        "a",
        jumping(addressOf(source, { start, end }), origin),
        h("strong", {}, struckThrough(nameOf(source))),
        source.document_id !== doc.id && h("span", { class: "place-file" }, source.filename),
        h("span", { class: "muted" }, struckThrough(t.references.words(text))),
      ),
    );
  const list = h("ul", { class: "places" });
  const grow = () => {
    const shown = list.children.length;
    const items = links.slice(shown, shown + LISTED_AT_ONCE).map(item);
    list.append(...items);
    if (shown) items[0].querySelector("a")?.focus();
    more.hidden = list.children.length === links.length;
  };
  const more = button(t.references.showMore, grow, { class: "small" });
  grow();
  return [list, more];
}
