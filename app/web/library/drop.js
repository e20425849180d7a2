/** Gather the files that are dropped or chosen, with their paths, and name those that are left out. */

import { attempt } from "../ui/feedback.js";

/** @typedef {{ path: string, file: File } | { path: string, cause: string }} Found
 * The path starts with the folder that was dropped. The cause is a code, as in `t.arrivals.causes`. */

const HIDDEN = /^(\.|~\$)|^(__MACOSX|Thumbs\.db|desktop\.ini)$/; // as `mulu sync` has it

/** Take drops anywhere on the page.
 * @param {{ onHover: (isOver: boolean) => void, onDrop: (found: Found[]) => unknown }} listeners
 * @param {AbortSignal} signal */
export function watchDrops({ onHover, onDrop }, signal) {
  let isFromPage = false; // a picture that is dragged within the page is a file too
  const hasFiles = (/** @type {DragEvent} */ event) =>
    !isFromPage && Boolean(event.dataTransfer?.types.includes("Files"));
  const drop = (/** @type {DragEvent} */ event) => {
    onHover(false);
    if (!hasFiles(event)) return;
    // The items can be read only during the event.
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) return foundIn(entry, entry.name);
      return file ? { path: file.name, file } : { path: entry?.name ?? "?", cause: "unreadable" };
    });
    attempt(async () => onDrop((await Promise.all(found)).flat()));
  };
  addEventListener("dragstart", () => (isFromPage = true), { signal });
  addEventListener("dragend", () => (isFromPage = false), { signal });
  addEventListener("dragover", (event) => onHover(hasFiles(event)), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || onHover(false), { signal });
  addEventListener("drop", drop, { signal });
}

/** What the system's chooser gave. A hidden folder is named once, for all that is in it.
 * @param {File[]} files @returns {Found[]} */
export function chosen(files) {
  const hidden = new Set(/** @type {string[]} */ ([]));
  const found = files.flatMap((file) => {
    const path = file.webkitRelativePath || file.name;
    const steps = path.split("/");
    const first = steps.findIndex((step, n) => n > 0 && HIDDEN.test(step));
    if (first < 0) return { path, file };
    hidden.add(steps.slice(0, first + 1).join("/"));
    return [];
  });
  return [...found, ...[...hidden].map((path) => ({ path, cause: "hidden" }))];
}

/** @param {FileSystemEntry} entry @param {string} path @returns {Promise<Found[]>} */
async function foundIn(entry, path) {
  try {
    if (entry.isFile) {
      const source = /** @type {FileSystemFileEntry} */ (entry);
      return [{ path, file: await new Promise((resolve, reject) => source.file(resolve, reject)) }];
    }
    const entries = await entriesOf(/** @type {FileSystemDirectoryEntry} */ (entry));
    if (!entries.length) return [{ path, cause: "empty_folder" }];
    const found = entries.map((inner) => {
      const below = `${path}/${inner.name}`;
      return HIDDEN.test(inner.name) ? { path: below, cause: "hidden" } : foundIn(inner, below);
    });
    return (await Promise.all(found)).flat();
  } catch {
    return [{ path, cause: "unreadable" }];
  }
}

/** @param {FileSystemDirectoryEntry} folder */
async function entriesOf(folder) {
  const reader = folder.createReader();
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return entries;
    entries.push(...batch);
  }
}
