/** The addresses of a table, and of a question about it. */

import { queryString, versionToName } from "../routes.js";

/** @import { Query } from "../routes.js" */

/** With no `table`, the list of a document's tables. `start` and `end` light a cell.
 * @param {string} documentId @param {Query} [place] */
export function tableLink(documentId, place = {}) {
  return `#/tables/${documentId}${queryString(place)}`;
}

/** @param {Api.Document} doc @param {string} table */
export function askLink(doc, table) {
  return `#/ask${queryString({ document: doc.id, table, version: versionToName(doc) })}`;
}
