/** Files on their way to the server. The queue outlives the view, so the user can go on working. */

import { ApiError, upload } from "../api/client.js";
import { toast } from "../ui/feedback.js";
import { t } from "../words/language.js";

/** @typedef {object} Upload Never changed, but replaced, so that a list can tell what to redraw.
 * @property {string} id
 * @property {File} file
 * @property {string} collection
 * @property {number | null} sent the fraction; null while it waits
 * @property {ApiError} [error]
 */

const AT_ONCE = 3;

class UploadQueue extends EventTarget {
  /** @type {Map<string, Upload>} */
  #uploads = new Map();
  #added = 0;

  /** Those not yet accepted. `change` announces any change, and `accepted` the new document. */
  get items() {
    return [...this.#uploads.values()];
  }

  get unfinished() {
    return this.items.filter((item) => !item.error);
  }

  /** @param {File[]} files @param {string} collection @param {number} limitMb */
  add(files, collection, limitMb) {
    for (const file of files) {
      const id = `upload-${this.#added++}`;
      // A server that stops reading in the middle of a body looks like a lost connection.
      const isTooLarge = file.size > limitMb * 2 ** 20;
      const error = isTooLarge ? new ApiError(413, "", t.library.tooLarge(limitMb)) : undefined;
      this.#uploads.set(id, { id, file, collection, sent: null, error });
    }
    this.#advance();
  }

  /** @param {Upload} item */
  retry(item) {
    this.#uploads.set(item.id, { ...item, sent: null, error: undefined });
    this.#advance();
  }

  /** @param {Upload} item */
  dismiss(item) {
    this.#uploads.delete(item.id);
    this.#advance();
  }

  #advance() {
    for (const item of this.unfinished.slice(0, AT_ONCE)) if (item.sent === null) this.#send(item);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Upload} item */
  async #send(item) {
    const report = (/** @type {number} */ sent) => {
      this.#uploads.set(item.id, { ...item, sent });
      this.dispatchEvent(new Event("change"));
    };
    report(0);
    try {
      const { file, collection } = item;
      const { status, doc } = await upload(
        "POST",
        "/documents/upload",
        { file, collection },
        report,
      );
      this.#uploads.delete(item.id);
      if (status === 200 && doc.status === "ready") toast("info", t.library.alreadyThere);
      this.dispatchEvent(new CustomEvent("accepted", { detail: doc }));
    } catch (error) {
      this.#uploads.set(item.id, { ...item, error: /** @type {ApiError} */ (error) });
    }
    this.#advance();
  }
}

export const uploads = new UploadQueue();

addEventListener("beforeunload", (event) => {
  if (uploads.unfinished.length) event.preventDefault();
});
