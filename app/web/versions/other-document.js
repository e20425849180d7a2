/** Choose another document to compare with. */

import { json } from "../api/client.js";
import { versionsLink } from "../routes.js";
import { filterField } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { loadInto } from "../ui/feedback.js";
import { t } from "../words/language.js";

const LISTED = 30;

/** @param {string} id of the document that takes the new side */
export function chooseOtherDocument(id) {
  const found = h("div");
  const onclick = () => dialog.close();
  const list = (/** @type {string} */ name) =>
    loadInto(found, async () => {
      /** @type {Api.Listing<Api.Document>} */
      const { items, next_cursor } = await json("/documents", { query: { name, limit: LISTED } });
      const rows = items
        .filter((doc) => doc.id !== id && doc.searchable)
        .map((doc) => {
          const link = h(
            "a",
            { href: versionsLink(id, { against: doc.id }), onclick },
            doc.filename,
          );
          return h("li", {}, link, h("span", { class: "muted" }, ` · ${doc.collection}`));
        });
      const remark = next_cursor ? t.redline.narrow : !rows.length && t.redline.noOther;
      return [h("ul", { class: "ruled" }, rows), remark && h("p", { class: "muted" }, remark)];
    });
  const field = filterField(t.redline.findOther, "", list);
  const dialog = showDialog(t.redline.against, h("p", {}, t.redline.againstMeans), field, found);
  field.querySelector("input")?.focus();
  list("");
}
