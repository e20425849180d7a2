/** A document's table, or some of its rows, with its caption and its downloads. */

import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { t } from "../words/language.js";
import { grid } from "./grid.js";

/** @import { Style } from "../markdown/pen.js" */

const FORMATS = /** @type {const} */ (["csv", "xlsx"]);
const MAX_NAME = 40; // characters of a caption, in a file's name

/**
 * @param {Api.Block} block
 * @param {Api.BlockTable} table
 * @param {Style} style
 * @param {{ doc: Api.Document, captioned?: boolean }} setting
 */
export function documentTable(block, table, style, { doc, captioned }) {
  // At a table's start, the paragraphs that its caption comes from are beside it.
  const needsCaption = captioned ?? block.char_start > table.char_start;
  const tools = table.id
    ? FORMATS.map((format) => downloadButton(doc, table, format))
    : h("span", {}, t.table.needsReindex);
  return h(
    "div",
    { class: "document-table" },
    h(
      "div",
      { class: "table-bar row" },
      h("span", { class: "table-caption" }, needsCaption && title(table)),
      tools,
    ),
    grid(block, table, style),
  );
}

/** Its caption, with the unit unless that or the header says it. @param {Api.BlockTable} table */
function title({ caption, unit, head }) {
  const isSaid = !unit || caption.includes(unit) || head.includes(unit);
  return [caption, !isSaid && t.table.unit(unit)].filter(Boolean).join(" · ");
}

/** @param {Api.Document} doc @param {Api.BlockTable} table @param {"csv" | "xlsx"} format */
function downloadButton(doc, { id, caption }, format) {
  const label = [...caption].slice(0, MAX_NAME).join("") || t.table.name;
  const name = `${doc.filename.replace(/\.\w+$/, "")} - ${label}.${format}`;
  const save = () =>
    download(`/documents/${doc.id}/tables/${id}`, name, { format, version: doc.version });
  const kind = t.table.formats[format];
  return button(kind, save, { icon: "download", class: "small quiet", title: t.table.save(kind) });
}
