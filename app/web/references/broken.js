/** The list of a document's references that lead nowhere. */

import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { getLinks } from "./links.js";
import { sourceList } from "./places.js";

/** @param {Api.Document} doc @param {AbortSignal} signal */
export function showBroken(doc, signal) {
  const onclick = (/** @type {{ target: Element }} */ { target }) =>
    target.closest("a") && dialog.close();
  const place = h("div", { class: "report broken-references", onclick });
  const dialog = showDialog(t.references.brokenList, place);
  loadInto(place, async () => {
    const links = await getLinks(doc, { broken: true }, signal);
    const phrases = [...new Map(links.map((link) => [link.char_start, link])).values()];
    const outside = h("p", { class: "muted" }, t.references.outsideNotListed);
    if (!phrases.length) return [note("good", t.references.noneBroken), outside];
    return [
      h("p", {}, t.references.brokenCount(phrases.length)),
      ...sourceList(doc, phrases),
      outside,
    ];
  });
}
