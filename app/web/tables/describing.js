/** What is said about a table: its name, its place, its columns' names, and any doubt. */

import { h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { struckPlainly } from "../ui/struck.js";
import { formatSpan, t } from "../words/language.js";

/** @param {Api.Table} table @param {string} [otherwise] for one with no caption and no sheet */
export function tableName({ caption, sheet }, otherwise = t.table.title) {
  return struckPlainly(caption.replace(/[:：]$/, "") || sheet || otherwise);
}

/** Its pages, and the end of its section's path, unless that is the whole document.
 * @param {Api.Document} doc @param {Api.Table} table */
export function tablePlace({ filename }, { node_path, page_start, page_end }) {
  const pages = formatSpan(page_start, page_end);
  const section = node_path.split(" > ").slice(-2).join(" > ");
  return [pages && t.page(pages), node_path !== filename && struckPlainly(section)];
}

/** @param {{ doubt?: string | null }} table */
export function doubtNote({ doubt }) {
  return doubt && note("warning", t.table.inDoubt, " ", h("span", { lang: "en" }, doubt));
}

/** @param {Api.Table} table @param {number} column */
export function columnName({ columns }, column) {
  return struckPlainly(columns[column].label) || t.table.column(column + 1);
}
