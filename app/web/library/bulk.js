/** Do one thing to many documents: show how far it has come, and name those that it failed for. */

import { ApiError } from "../api/client.js";
import { isGone } from "../api/documents.js";
import { button, progressBar } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { explain, note, toast } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { pathOf } from "./status.js";

/** @import { News } from "./matches.js" */
/** @import { Shelf } from "./shelf.js" */
/** @typedef {object} Task
 * @property {string} title
 * @property {(doc: Api.Document) => Promise<Api.Document | null>} act gives it as it is afterwards
 * @property {(count: number) => string} done
 */
/** @typedef {{ doc: Api.Document, error: unknown }} Failure */

const AT_ONCE = 4;
const MAX_LISTED = 100;
const HOPELESS = [0, 401, 429]; // statuses that the rest would meet too

/** Those for which it was not done stay ticked, for another try.
 * @param {Api.Document[]} docs @param {Shelf} shelf @param {Task} task */
export async function applyToEach(docs, shelf, { title, act, done }) {
  /** @type {News} */
  const news = new Map();
  /** @type {Failure[]} */
  const failures = [];
  let [succeeded, isHalted] = [0, false];
  const progress = h("div", { class: "stacked" });
  const stop = button(t.bulk.stop, () => (isHalted = true));
  const dialog = showDialog(title, progress, h("footer", {}, stop));
  const drawProgress = () => {
    const tried = succeeded + failures.length;
    fill(
      progress,
      h("p", {}, t.bulk.progress(tried, docs.length)),
      progressBar(tried / docs.length, title),
    );
  };
  drawProgress();

  const work = async (/** @type {Iterable<Api.Document>} */ queue) => {
    for (const doc of queue) {
      if (isHalted || !dialog.open) return;
      try {
        news.set(doc.id, await act(doc));
        succeeded++;
      } catch (error) {
        failures.push({ doc, error });
        if (isGone(error)) news.set(doc.id, null);
        isHalted ||= error instanceof ApiError && HOPELESS.includes(error.status);
      }
      drawProgress();
    }
  };
  addEventListener("beforeunload", askToStay);
  for (const level of containersFirst(docs)) {
    const queue = level.values();
    await Promise.all(Array.from({ length: AT_ONCE }, () => work(queue)));
  }
  removeEventListener("beforeunload", askToStay);

  dialog.close();
  const untried = docs.length - succeeded - failures.length;
  shelf.ticks.keepOnly(docs.filter(({ id }) => !news.has(id)));
  const shown = shelf.learn(news);
  if (failures.length || untried)
    report(title, succeeded > 0 && done(succeeded), failures, untried);
  else toast("good", done(succeeded));
  await shown;
}

/** @param {Event} event */
function askToStay(event) {
  event.preventDefault();
}

/** A file that is moved before its zip would leave it. @param {Api.Document[]} docs */
function containersFirst(docs) {
  const levels = Map.groupBy(docs, (doc) => doc.member_path?.split("/").length ?? 0);
  return [...levels].sort(([a], [b]) => a - b).map(([, level]) => level);
}

/** @param {string} title @param {string | false} success @param {Failure[]} failures
 * @param {number} untried */
function report(title, success, failures, untried) {
  const lines = failures
    .toSorted((a, b) => pathOf(a.doc).localeCompare(pathOf(b.doc)))
    .slice(0, MAX_LISTED)
    .map(({ doc, error }) =>
      h("li", {}, h("strong", {}, pathOf(doc)), h("span", { class: "muted" }, explain(error))),
    );
  const rest = failures.length - MAX_LISTED;
  showDialog(
    title,
    success && note("good", success),
    untried > 0 && note("warning", t.bulk.untried(untried)),
    failures.length > 0 && [
      note("error", t.bulk.failed(failures.length)),
      h(
        "ul",
        { class: "failures", tabindex: 0, "aria-label": t.bulk.failed(failures.length) },
        lines,
      ),
      rest > 0 && h("p", { class: "muted" }, t.library.andMore(rest)),
    ],
  );
}
