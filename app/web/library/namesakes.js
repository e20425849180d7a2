/** Find the documents of which a file may be a new version. */

import { Pager } from "../api/pager.js";

/** @import { Upload } from "./uploads.js" */
/** @typedef {{ upload: Upload, candidates: Api.Document[], same?: Api.Document }} Namesakes
 * `same` is the candidate that holds these very bytes. */

const NAMES_AT_ONCE = 20; // a proxy refuses a long address

/** @param {Upload[]} batch all for one collection @returns {Promise<Namesakes[]>} */
export async function findNamesakes(batch) {
  const filesNamed = Map.groupBy(batch, nameOf);
  const { collection } = batch[0];
  const isWide = batch.some(({ anywhere }) => anywhere);
  const known = await documentsNamed([...filesNamed.keys()], isWide ? "" : collection);
  const found = [];
  for (const upload of batch) {
    const name = nameOf(upload);
    const [docs, files] = [known.get(name) ?? [], filesNamed.get(name) ?? []];
    const own = docs.filter((doc) => doc.collection === collection);
    const near = candidatesFor(upload, own, files);
    const candidates = near.length || !upload.anywhere ? near : candidatesFor(upload, docs, files);
    const hash = candidates.length && (await sha256(upload.file));
    found.push({ upload, candidates, same: candidates.find((doc) => doc.latest_sha256 === hash) });
  }
  return found;
}

/** As the server stores it. @param {Upload} upload */
function nameOf({ file }) {
  return file.name.normalize("NFC").replace(/\s+/g, " ").trim();
}

/** By the name that they have or were sent under. The files in a zip belong to that.
 * @param {string[]} names @param {string} collection empty for all */
async function documentsNamed(names, collection) {
  /** @type {Map<string, Api.Document[]>} */
  const known = new Map();
  for (let n = 0; n < names.length; n += NAMES_AT_ONCE) {
    const filename = names.slice(n, n + NAMES_AT_ONCE);
    /** @type {Api.Document[]} */
    const listed = await new Pager("/documents", { collection, filename }).all();
    const docs = listed.filter((doc) => !doc.parent_id);
    for (const name of filename)
      known.set(
        name,
        docs.filter((doc) => doc.filename === name || doc.original_filename === name),
      );
  }
  return known;
}

/** A file from a folder goes by its path, and a loose one by its name.
 * @param {Upload} upload @param {Api.Document[]} docs of its name
 * @param {Upload[]} files of its name in the same drop, itself included */
function candidatesFor({ path, sourcePath }, docs, files) {
  if (!sourcePath) return docs;
  const at = (/** @type {string | null} */ place) => docs.filter((d) => d.source_path === place);
  const exact = [...new Set([...at(sourcePath), ...at(path)])];
  if (exact.length) return exact;
  // A document may lack the folder's own name, as `mulu sync` leaves it out, or have no path at all.
  const inside = withinFolder(path);
  const hasRival = files.some(
    (file) => file.path !== path && [file.path, withinFolder(file.path)].includes(inside),
  );
  if (at(inside).length && !hasRival) return at(inside);
  return files.length === 1 ? at(null) : [];
}

/** The path without the folder that it starts with. @param {string} path */
export function withinFolder(path) {
  return path.slice(path.indexOf("/") + 1);
}

/** Null where it cannot be had: a page on plain HTTP has no `crypto.subtle`. The user is then asked,
 * and the server tells whether the file differs. @param {File} file */
async function sha256(file) {
  try {
    const digest = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
    return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  } catch {
    return null;
  }
}
