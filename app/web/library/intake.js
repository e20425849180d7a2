/** Take in files, whichever view is open, and keep watch until each has arrived. */

import { pause } from "../api/client.js";
import { poll } from "../api/documents.js";
import { chosenCollection } from "../storage.js";
import { fill, h } from "../ui/dom.js";
import { attempt, toast } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { arrivals, newId } from "./arrivals.js";
import { destination } from "./collections.js";
import { watchDrops } from "./drop.js";
import { missingFiles } from "./missing.js";
import { withinFolder } from "./namesakes.js";
import { uploads } from "./uploads.js";

/** @import { Visit } from "../routes.js" */
/** @import { Arrival } from "./arrivals.js" */
/** @import { Found } from "./drop.js" */
/** @import { Upload } from "./uploads.js" */

const CHECKED_AT_ONCE = 100; // the page stands still while it asks the disk for a file's size

/** The part of the frame that takes drops, and names the files that did not arrive.
 * @param {Visit} visit */
export function intake({ route, info, signal }) {
  const isLibrary = !route.name;
  const target = h("div", { class: "drop-target", hidden: true, "aria-hidden": "true" });
  const onHover = (/** @type {boolean} */ isOver) => {
    if (target.hidden === !isOver) return;
    const words = info.can_write ? t.library.dropNow(destination(info)) : t.library.emptyReadOnly;
    fill(target, h("p", {}, icon("upload"), words)).hidden = !isOver;
  };
  const onDrop = async (/** @type {Found[]} */ found) => {
    const taken = await takeIn(found, info);
    if (taken && !isLibrary) toast("info", t.library.adding(taken, destination(info)));
  };
  watchDrops({ onHover, onDrop }, signal);
  attempt(() => arrivals.check("failed", signal)); // it may have been retried or deleted since
  poll(() => arrivals.check("indexing", signal), signal);
  return [missingFiles(isLibrary, signal), target];
}

/** Queue the files that can be sent, and record why the others cannot.
 * @param {Found[]} found @param {Api.Info} info @returns {Promise<number>} how many were queued */
export async function takeIn(found, info) {
  const collection = destination(info);
  const anywhere = !chosenCollection.value; // the user is looking at all the collections
  /** @type {Upload[]} */
  const batch = [];
  /** @type {Arrival[]} */
  const missed = [];
  const { compare } = new Intl.Collator(t.locale, { numeric: true });
  for (const [n, each] of found.toSorted((a, b) => compare(a.path, b.path)).entries()) {
    if (n && n % CHECKED_AT_ONCE === 0) await pause(0);
    const place = { id: newId(), path: each.path.normalize("NFC"), collection };
    const reason = objection(each, info);
    if (reason) missed.push({ ...place, state: "missed", reason });
    else if ("file" in each)
      batch.push({ ...place, anywhere, file: each.file, sourcePath: sourcePath(place) });
  }
  const paths = new Set([...batch, ...missed].map(({ path }) => path));
  const outdated = arrivals.missing.filter(
    (old) => [collection, ""].includes(old.collection) && paths.has(old.path),
  );
  arrivals.record(missed);
  arrivals.dismiss(outdated);
  uploads.add(batch);
  return batch.length;
}

/** Why a file is not to be sent. Of a loose one, the server judges the kind by its content.
 * @param {Found} found @param {Api.Info} info @returns {Api.Notice | undefined} */
function objection(found, { can_write, file_types, max_upload_mb }) {
  const because = (/** @type {string} */ code) => ({ code, message: "" });
  if (!can_write) return because("read_only");
  if ("cause" in found) return because(found.cause);
  const { path, file } = found;
  const isReadable = file_types.some((suffix) => path.toLowerCase().endsWith(suffix));
  if (path !== file.name && !isReadable) return because("unsupported");
  if (!file.size) return because("empty");
  // A server that stops reading in the middle of a body looks like a lost connection.
  if (file.size > max_upload_mb * 2 ** 20)
    return { code: "", message: t.library.tooLarge(max_upload_mb) };
}

/** In a collection that is named after the folder, paths start inside it, as those of `mulu sync` do.
 * @param {{ path: string, collection: string }} place */
function sourcePath({ path, collection }) {
  if (!path.includes("/")) return "";
  return path.startsWith(`${collection}/`) ? withinFolder(path) : path;
}
