/** Files on their way to the server. The queue outlives the view, so the user can go on working. */

import { ApiError, upload } from "../api/client.js";
import { arrivals } from "./arrivals.js";
import { findNamesakes } from "./namesakes.js";
import { askAboutVersions } from "./version-question.js";

/** @import { Arrival } from "./arrivals.js" */
/** @typedef {object} Upload Never changed, but replaced, so that a list can tell what to redraw.
 * @property {string} id
 * @property {File} file
 * @property {string} path as it was dropped
 * @property {string} sourcePath as it is stored; empty for a file that came in no folder
 * @property {string} collection
 * @property {boolean} anywhere whether a document in another collection may be its namesake
 * @property {Plan} [plan] missing until its name has been looked up
 * @property {number} [sent] the fraction; missing while it waits
 */
/** @typedef {{ isVersion?: boolean, of?: Api.Document }} Plan
 * `of` is the document that it is a new version of, or else the same file as. */

const AT_ONCE = 3;

/** Announces any `change`, and each `accepted` document. */
class UploadQueue extends EventTarget {
  /** @type {Map<string, Upload>} */
  #uploads = new Map();
  /** Those that did not arrive, but may at another try. @type {Map<string, Upload>} */
  #spare = new Map();

  get items() {
    return [...this.#uploads.values()];
  }

  /** Send files to one collection. Those that need no question do not wait for its answer.
   * @param {Upload[]} batch */
  async add(batch) {
    if (!batch.length) return;
    const names = new Set(batch.map(({ file }) => file.name));
    const ahead = this.items.filter(({ file }) => names.has(file.name));
    arrivals.record(batch.map((item) => arrivalOf(item, { state: "sending" })));
    this.#put(batch);
    // A file of the same name that is still on its way can be found only once it has arrived.
    while (ahead.some(({ id }) => this.#uploads.has(id)))
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    const found = await findNamesakes(batch).catch((error) => this.#fail(batch, error));
    if (!found) return;
    const { clear = [], doubtful = [] } = Object.groupBy(
      found.filter(({ upload }) => this.#uploads.has(upload.id)),
      ({ candidates, same }) => (candidates.length && !same ? "doubtful" : "clear"),
    );
    this.#put(clear.map(({ upload, same }) => ({ ...upload, plan: { of: same } })));
    if (doubtful.length) await this.#ask(doubtful);
  }

  /** Take a file that still waits out of the queue. @param {Upload} item */
  withdraw(item) {
    arrivals.dismiss([arrivalOf(item, { state: "sending" })]);
    this.#remove([item]);
  }

  /** @param {Arrival} arrival */
  canRetry({ id }) {
    return this.#spare.has(id);
  }

  /** @param {Arrival[]} missed */
  retry(missed) {
    const items = missed.flatMap(({ id }) => this.#spare.get(id) ?? []);
    for (const { id } of items) this.#spare.delete(id);
    for (const batch of Map.groupBy(items, (item) => item.collection).values()) this.add(batch);
  }

  /** @param {import("./namesakes.js").Namesakes[]} doubtful */
  async #ask(doubtful) {
    const answers = await askAboutVersions(doubtful);
    const skipped = doubtful.flatMap(({ upload }, n) => (answers[n] === "skip" ? upload : []));
    this.#miss(skipped, { code: "skipped", message: "" }, true);
    this.#put(
      doubtful.flatMap(({ upload }, n) => {
        const of = answers[n];
        return of === "skip"
          ? []
          : { ...upload, plan: of === "both" ? {} : { isVersion: true, of } };
      }),
    );
  }

  /** @param {Upload[]} items */
  #put(items) {
    for (const item of items) this.#uploads.set(item.id, item);
    this.#advance();
  }

  /** @param {Upload[]} items */
  #remove(items) {
    for (const { id } of items) this.#uploads.delete(id);
    this.#advance();
  }

  #advance() {
    const planned = this.items.filter(({ plan }) => plan);
    const next = planned.find(({ sent }) => sent === undefined);
    const underWay = planned.filter(({ sent }) => sent !== undefined);
    if (next && underWay.length < AT_ONCE) this.#send(next);
    else this.dispatchEvent(new Event("change"));
  }

  /** @param {Upload} item */
  async #send(item) {
    const report = (/** @type {number} */ sent) => this.#put([{ ...item, sent }]);
    report(0);
    try {
      const { doc, isKnown } = await transmit(item, report);
      /** @type {Pick<Arrival, "state" | "reason">} */
      const outcome = isKnown
        ? { state: "missed", reason: { code: "duplicate", message: "" } }
        : { state: "indexing" };
      arrivals.record([arrivalOf(item, { ...outcome, documentId: doc.id })]);
      this.dispatchEvent(new CustomEvent("accepted", { detail: doc }));
      this.#remove([item]);
    } catch (error) {
      this.#fail([item], error);
    }
  }

  /** @param {Upload[]} items @param {unknown} error */
  #fail(items, error) {
    const { status, code, message } = /** @type {ApiError} */ (error);
    const isFinal = [413, 415, 422].includes(status) || code === "unreadable";
    this.#miss(items, { code, message }, !isFinal);
  }

  /** @param {Upload[]} items @param {Api.Notice} reason @param {boolean} mayPassLater */
  #miss(items, reason, mayPassLater) {
    if (mayPassLater)
      for (const item of items) this.#spare.set(item.id, { ...item, plan: undefined });
    arrivals.record(items.map((item) => arrivalOf(item, { state: "missed", reason })));
    this.#remove(items);
  }
}

/** @param {Upload} item @param {Omit<Arrival, "id" | "path" | "collection">} progress
 * @returns {Arrival} */
function arrivalOf({ id, path, collection }, progress) {
  return { id, path, collection, ...progress };
}

/** Send a file as planned, and tell whether the library had it already.
 * @param {Upload} item @param {(fraction: number) => void} onProgress */
async function transmit(
  { file, sourcePath, collection, plan: { isVersion, of } = {} },
  onProgress,
) {
  // One that has moved or changed since it was dropped would look like a lost connection.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new ApiError(0, "unreadable", "")));
  const fields = { file, source_path: of?.source_path ?? sourcePath };
  const place = { collection: of?.collection ?? collection };
  const { status, doc } =
    isVersion && of
      ? await upload("PUT", `/documents/${of.id}/file`, fields, onProgress)
      : await upload("POST", "/documents/upload", { ...fields, ...place }, onProgress);
  const isSame = isVersion ? doc.latest_sha256 === of?.latest_sha256 : status === 200;
  return { doc, isKnown: isSame && of?.status !== "failed" };
}

export const uploads = new UploadQueue();

addEventListener("beforeunload", (event) => {
  if (uploads.items.length) event.preventDefault();
});
