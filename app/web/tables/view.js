/** One table, whole: to sort, filter, download and ask about. Or the list of a document's tables. */

import { isAbsent, json } from "../api/client.js";
import { getDocument } from "../api/documents.js";
import { documentLink, replaceAddress, setTitle, versionToName } from "../routes.js";
import { h } from "../ui/dom.js";
import { emptyState, loadInto, note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { doubtNote, tableName, tablePlace } from "./describing.js";
import { downloadButtons } from "./files.js";
import { askLink, tableLink } from "./links.js";
import { tableList } from "./list.js";
import { Sheet } from "./sheet.js";

/** @import { ApiError } from "../api/client.js" */
/** @import { Query, View, Visit } from "../routes.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Child } from "../ui/dom.js" */

const MAX_CELLS = 3_000_000; // empty ones included; the page holds them all, to sort them

/** @param {Visit} visit @returns {View} */
export function tablesView({ route, signal }) {
  const element = h("div", { class: "tables pane" });
  const version = Number(route.query.get("version")) || null;
  const id = encodeURIComponent(route.query.get("table") ?? "");
  setTitle(t.table.all);
  loadInto(element, async () => {
    const newest = await getDocument(route.id, signal).catch(ifAbsent(() => null));
    if (!newest) return notThere(t.table.noDocument, "#/", t.nav.library);
    const doc = { ...newest, version: version ?? newest.version_in_force ?? newest.version };
    return (id ? oneTable(doc, id, route.query, signal) : allTables(doc, signal)).catch(
      ifAbsent(({ code }) => {
        const why = id && code !== "version_not_found" ? t.table.noTable : t.table.noVersion;
        return notThere(why, tableLink(doc.id), t.table.all);
      }),
    );
  });
  return { element };
}

/** @template T @param {(error: ApiError) => T} handle */
function ifAbsent(handle) {
  return (/** @type {unknown} */ error) => {
    if (isAbsent(error)) return handle(error);
    throw error;
  };
}

/** @param {string} why @param {string} href @param {string} label */
function notThere(why, href, label) {
  return h("div", { class: "empty" }, h("h1", {}, why), h("a", { class: "button", href }, label));
}

/** @param {Api.Document} doc @param {AbortSignal} signal */
async function allTables(doc, signal) {
  const list = await tableList(doc, signal);
  setTitle(`${t.table.all} · ${doc.filename}`);
  return [heading(doc, {}, t.table.all, [doc.filename]), list];
}

/** @param {Api.Document} doc @param {string} id @param {URLSearchParams} query
 * @param {AbortSignal} signal */
async function oneTable(doc, id, query, signal) {
  const path = `/documents/${doc.id}/tables/${id}`;
  const [start, end] = ["start", "end"].map((name) => Number(query.get(name)) || 0);
  /** Without a range, it comes with no rows but its header's. @type {Api.TableCells} */
  const table = await json(path, { query: { start, end, version: doc.version }, signal });
  const lit = table.cells
    .filter((cell) => cell.char_start < end && cell.char_end > start)
    .map(({ row, column }) => ({ row: row - table.header_rows, column }));
  const range = lit.length ? { start, end } : {};
  const address = { table: id, version: query.get("version"), ...range };
  const onChange = (/** @type {Query} */ state) =>
    replaceAddress(tableLink(doc.id, { ...address, ...state }));

  const body = h("div", { class: "sheet" });
  loadInto(body, async () => {
    if (table.row_count * table.columns.length > MAX_CELLS) return emptyState(t.table.tooLarge);
    const grid = await json(`${path}/grid`, { query: { version: doc.version }, signal });
    const sheet = new Sheet(doc, grid, { query, lit, onChange });
    requestAnimationFrame(() => sheet.reveal());
    return sheet.element;
  });

  setTitle(`${tableName(table)} · ${doc.filename}`);
  const about = [table.unit && t.table.unit(table.unit), doc.filename, ...tablePlace(doc, table)];
  const list = tableLink(doc.id, { version: versionToName(doc) });
  const actions = [
    iconLink("outline", t.table.all, list),
    h(
      "div",
      { class: "row" },
      h("a", { class: "button primary", href: askLink(doc, id) }, icon("ask"), t.table.ask),
      downloadButtons(doc, id, table.caption),
    ),
  ];
  const notes = [doubtNote(table), !table.is_whole && note("warning", t.table.notWhole)];
  return [
    heading(doc, { start: table.char_start, ...range }, tableName(table), about, actions),
    h("div", { class: "sheet-notes" }, notes),
    body,
  ];
}

/** @param {Api.Document} doc @param {{ start?: number, end?: number }} place where its way back leads
 * @param {string} title @param {(string | false | null)[]} about @param {Child} [actions] */
function heading(doc, place, title, about, actions) {
  const version = versionToName(doc);
  const href = documentLink(doc.id, { ...place, version });
  const facts = about.filter((fact) => fact && fact !== title).join(" · ");
  const name = h(
    "div",
    { class: "table-name" },
    iconLink("back", t.table.back, href),
    h("div", {}, h("h1", { title }, title), h("p", { class: "muted", title: facts }, facts)),
    !!version && h("span", { class: "tag warning" }, t.table.version(version)),
  );
  return h("header", { class: "panel-head" }, name, actions);
}

/** @param {IconName} name @param {string} label @param {string} href */
function iconLink(name, label, href) {
  const words = h("span", { class: "label" }, label);
  return h("a", { class: "button quiet icon-only", href, title: label }, icon(name), words);
}
