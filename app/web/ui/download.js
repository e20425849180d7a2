/** Files, saved to the user's disk. */

import { blob } from "../api/client.js";
import { h } from "./dom.js";

/** One that the API holds.
 * @param {string} path @param {string} name @param {import("../routes.js").Query} [query] */
export async function download(path, name, query) {
  saveFile(await blob(path, { query }), name);
}

/** Typed as plain bytes, so that an uploaded web page can never be opened as one of this site's.
 * @param {BlobPart} content @param {string} name */
export function saveFile(content, name) {
  const bytes = new Blob([content], { type: "application/octet-stream" });
  const href = URL.createObjectURL(bytes);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
