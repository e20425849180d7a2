/** A table's downloads: the whole of it from the server, and chosen rows as CSV. */

import { button } from "../ui/controls.js";
import { download, saveFile } from "../ui/download.js";
import { t } from "../words/language.js";

const FORMATS = /** @type {const} */ (["csv", "xlsx"]);
const MAX_NAME = 40; // characters of a caption, in a file's name
const OPENS_FORMULA = /^\s*[=+\-@＝＋－＠]/;
const SIGNED_FIGURE = /^(?:[-+][$¥€£]?[\d.,]+(?:[eE][-+]?\d+)?%?|-+)$/; // or dashes alone

/** @param {Api.Document} doc @param {string} id @param {string} caption @param {string} [look] */
export function downloadButtons(doc, id, caption, look = "") {
  return FORMATS.map((format) => {
    const name = `${stem(doc, caption)}.${format}`;
    const save = () =>
      download(`/documents/${doc.id}/tables/${id}`, name, { format, version: doc.version });
    const kind = t.table.formats[format];
    return button(kind, save, { icon: "download", class: look, title: t.table.save(kind) });
  });
}

/** The byte order mark is what makes Excel read the file as UTF-8.
 * @param {Api.Document} doc @param {string} caption @param {string[][]} lines */
export function saveRows(doc, caption, lines) {
  const text = lines.map((line) => `${line.map(field).join(",")}\r\n`).join("");
  saveFile(`\ufeff${text}`, `${stem(doc, caption)} - ${t.table.selection}.csv`);
}

/** Text that a spreadsheet program would run as a formula gets an apostrophe, as in the API's files.
 * @param {string} text */
function field(text) {
  const inert = OPENS_FORMULA.test(text) && !SIGNED_FIGURE.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

/** @param {Api.Document} doc @param {string} caption */
function stem(doc, caption) {
  const label = [...caption.replace(/~~|[:：]$/g, "")].slice(0, MAX_NAME).join("") || t.table.name;
  return `${doc.filename.replace(/\.\w+$/, "")} - ${label}`;
}
