/** Files that the API holds, saved to the user's disk. */

import { blob } from "../api/client.js";
import { h } from "./dom.js";

/** Typed as plain bytes, so that an uploaded web page can never be opened as one of this site's.
 * @param {string} path @param {string} name @param {import("../routes.js").Query} [query] */
export async function download(path, name, query) {
  const bytes = new Blob([await blob(path, { query })], { type: "application/octet-stream" });
  const href = URL.createObjectURL(bytes);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
