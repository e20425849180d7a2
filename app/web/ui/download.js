/** Files, saved to the user's disk. */

import { blob, interruption, send } from "../api/client.js";
import { h } from "./dom.js";

/** One that the API holds.
 * @param {string} path @param {string} name @param {import("../routes.js").Query} [query] */
export async function download(path, name, query) {
  saveFile(await blob(path, { query }), name);
}

/** A document's own file. The server names it, as a name that a user gave may lack its suffix.
 * @param {string} id @param {number} [version] */
export async function downloadOriginal(id, version) {
  const reply = await send(`/documents/${id}/file`, { query: { version } });
  const name = reply.headers.get("Content-Disposition")?.split("UTF-8''")[1] ?? "";
  const content = await reply.blob().catch(() => Promise.reject(interruption()));
  saveFile(content, decodeURIComponent(name));
}

/** Typed as plain bytes, so that an uploaded web page can never be opened as one of this site's.
 * @param {BlobPart} content @param {string} name */
export function saveFile(content, name) {
  const bytes = new Blob([content], { type: "application/octet-stream" });
  const href = URL.createObjectURL(bytes);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
