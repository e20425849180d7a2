/** Take files and folders that are dropped on an element. */

import { attempt } from "../ui/feedback.js";

const CLUTTER = /^(\.|~\$)|^(Thumbs\.db|desktop\.ini)$/; // hidden files, and Office's lock files

/** @param {HTMLElement} target @param {(files: File[]) => void} onFiles */
export function acceptDrops(target, onFiles) {
  target.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) target.classList.add("dropping");
  });
  target.addEventListener("dragleave", (event) => {
    const isInside = event.relatedTarget instanceof Node && target.contains(event.relatedTarget);
    if (!isInside) target.classList.remove("dropping");
  });
  target.addEventListener("drop", (event) => {
    target.classList.remove("dropping");
    // The items can be read only during the event.
    const found = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    attempt(async () => onFiles((await Promise.all(found)).flat()));
  });
}

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [await new Promise((resolve, reject) => file.file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files.flat();
    files.push(
      ...(await Promise.all(batch.filter(({ name }) => !CLUTTER.test(name)).map(filesIn))),
    );
  }
}
