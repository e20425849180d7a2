/** The list of a document's tables. */

import { Pager } from "../api/pager.js";
import { versionToName } from "../routes.js";
import { h } from "../ui/dom.js";
import { attempt, emptyState } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { VirtualList } from "../ui/virtual-list.js";
import { t } from "../words/language.js";
import { columnName, tableName, tablePlace } from "./describing.js";
import { tableLink } from "./links.js";

const ROW_HEIGHT = 84;

/** @param {Api.Document} doc @param {AbortSignal} signal */
export async function tableList(doc, signal) {
  /** @type {Pager<Api.Table>} */
  const tables = new Pager(`/documents/${doc.id}/tables`, { version: doc.version }, signal);
  await tables.more();
  if (!tables.items.length) return emptyState(t.table.none);
  /** @type {VirtualList<Api.Table>} */
  const list = new VirtualList(
    { class: "table-list", role: "list" },
    {
      rowHeight: ROW_HEIGHT,
      render: (table) => entry(doc, table, tables.items.indexOf(table) + 1),
      onNearEnd: () => tables.isComplete || attempt(showMore),
    },
  );
  async function showMore() {
    await tables.more();
    list.show(tables.items);
  }
  list.show(tables.items);
  return list.element;
}

/** @param {Api.Document} doc @param {Api.Table} table @param {number} number */
function entry(doc, table, number) {
  const href = tableLink(doc.id, { table: table.id, version: versionToName(doc) });
  const columns = table.columns.map((_, column) => columnName(table, column));
  const size = t.table.size(table.row_count, columns.length);
  const words = h(
    "span",
    { class: "table-entry" },
    h("strong", {}, tableName(table, t.table.numbered(number))),
    h("span", {}, columns.join(" · ")),
    h("span", { class: "muted" }, [size, ...tablePlace(doc, table)].filter(Boolean).join(" · ")),
  );
  const doubt = table.doubt && h("span", { class: "tag warning" }, t.table.toCheck);
  return h("div", { role: "listitem" }, h("a", { href }, icon("table"), words, doubt));
}
