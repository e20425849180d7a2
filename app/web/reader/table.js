/** A document's table, or some of its rows, with its caption and what can be done with it. */

import { versionToName } from "../routes.js";
import { doubtNote } from "../tables/describing.js";
import { downloadButtons } from "../tables/files.js";
import { askLink, tableLink } from "../tables/links.js";
import { followingScroll } from "../tables/scrolling.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { grid } from "./grid.js";

/** @import { Style } from "../markdown/pen.js" */

/**
 * @param {Api.Block} block
 * @param {Api.BlockTable} table
 * @param {Style} style
 * @param {{ doc: Api.Document, captioned?: boolean }} setting
 */
export function documentTable(block, table, style, { doc, captioned }) {
  // At a table's start, the paragraphs that its caption comes from are beside it.
  const needsCaption = captioned ?? block.char_start > table.char_start;
  return h(
    "div",
    { class: "document-table" },
    h(
      "div",
      { class: "table-bar row" },
      h("span", { class: "table-caption" }, needsCaption && struckThrough(title(table))),
      table.id ? tools(doc, table.id, table.caption) : h("span", {}, t.table.needsReindex),
    ),
    doubtNote(table),
    followingScroll(grid(doc, block, table, style), `${table.char_start}`),
  );
}

/** Its caption, with the unit unless that or the header says it. @param {Api.BlockTable} table */
function title({ caption, unit, head }) {
  const isSaid = !unit || caption.includes(unit) || head.includes(unit);
  return [caption, !isSaid && t.table.unit(unit)].filter(Boolean).join(" · ");
}

/** @param {Api.Document} doc @param {string} id @param {string} caption */
function tools(doc, id, caption) {
  const whole = tableLink(doc.id, { table: id, version: versionToName(doc) });
  const look = "button small quiet";
  return h(
    "span",
    { class: "table-tools" },
    h("a", { class: look, href: whole }, icon("table"), t.table.open),
    h(
      "a",
      { class: look, href: askLink(doc, id), "aria-label": t.table.ask, title: t.table.ask },
      icon("ask"),
      t.table.askBriefly,
    ),
    downloadButtons(doc, id, caption, "small quiet"),
  );
}
