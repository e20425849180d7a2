/** The notice of the files that did not arrive. It stays until each is dismissed or added. */

import { documentLink } from "../routes.js";
import { copy } from "../ui/clipboard.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { wording } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { lookUp, t } from "../words/language.js";
import { arrivals } from "./arrivals.js";
import { withCommands } from "./status.js";
import { uploads } from "./uploads.js";

/** @import { Arrival } from "./arrivals.js" */

const MAX_LISTED = 100;
const HARMLESS = ["duplicate", "hidden", "skipped", "empty_folder"];

/** The user's wish, which holds in every view until the notice is empty. @type {boolean | null} */
let isUnfolded = null;

/** @param {boolean} hasRoom whether a fault may unfold the list unasked @param {AbortSignal} signal */
export function missingFiles(hasRoom, signal) {
  const element = h("section", { class: "missing", "aria-label": t.arrivals.label });
  const summary = h("span", { role: "status" });
  let drawn = "";

  function draw() {
    const { faults = [], harmless = [] } = Object.groupBy(arrivals.missing, (arrival) =>
      isHarmless(arrival) ? "harmless" : "faults",
    );
    const missing = [...faults, ...harmless];
    if (!missing.length) isUnfolded = null;
    const isOpen = isUnfolded ?? (hasRoom && faults.length > 0);
    const state = JSON.stringify([isOpen, missing]);
    if (state === drawn) return;
    drawn = state;
    if (!missing.length && element.contains(document.activeElement)) focusView();
    element.hidden = !missing.length;
    element.classList.toggle("faulty", faults.length > 0);
    const flip = () => {
      isUnfolded = !isOpen;
      draw();
    };
    const look = { class: "quiet small", "aria-expanded": String(isOpen) };
    const head = [
      icon(faults.length ? "alert" : "info"),
      summary,
      button(isOpen ? t.arrivals.hide : t.arrivals.show, flip, look),
      iconButton("close", t.arrivals.dismissAll, () => arrivals.dismiss(missing)),
    ];
    const { scrollTop = 0 } = element.querySelector(".missing-list") ?? {};
    keepingFocus(element, () =>
      fill(
        element,
        missing.length > 0 && h("div", { class: "missing-head" }, head),
        isOpen && missing.length > 0 && list(missing),
      ),
    );
    element.querySelector(".missing-list")?.scrollTo(0, scrollTop);
    fill(summary, missing.length > 0 && headline(missing));
  }

  arrivals.addEventListener("change", draw, { signal });
  draw();
  return element;
}

/** For when the control that has the focus is about to go. */
function focusView() {
  /** @type {HTMLElement | null} */ (document.querySelector("main :is(a, button, input)"))?.focus();
}

/** @param {Arrival} arrival */
function isHarmless({ reason }) {
  return HARMLESS.includes(reason?.code ?? "");
}

/** @param {Arrival[]} missing */
function headline(missing) {
  const names = missing.slice(0, 10).map(({ path, reason }) => {
    const name = path.slice(path.lastIndexOf("/") + 1);
    return reason?.code === "member_not_read" ? t.arrivals.inside(name) : name;
  });
  const isKnown = missing.every(({ reason }) => reason?.code === "duplicate");
  const count = (isKnown ? t.arrivals.known : t.arrivals.missed)(missing.length);
  return [
    h("strong", {}, count),
    " ",
    h("span", { class: "muted" }, [...new Set(names)].join(t.library.comma)),
  ];
}

/** @param {Arrival[]} missing */
function list(missing) {
  const again = missing.filter((arrival) => uploads.canRetry(arrival));
  const asText = () => missing.map((arrival) => `${arrival.path}\t${why(arrival)}`).join("\n");
  const rest = missing.length - MAX_LISTED;
  const footer = [
    rest > 0 && h("span", { class: "muted" }, t.library.andMore(rest)),
    again.length > 1 && button(t.arrivals.retryAll, () => uploads.retry(again), { class: "small" }),
    button(t.arrivals.copyList, () => copy(asText()), { class: "small" }),
  ];
  return h(
    "div",
    { class: "missing-list" },
    h("ul", {}, missing.slice(0, MAX_LISTED).map(line)),
    missing.length > 1 && h("div", { class: "row" }, footer),
  );
}

/** @param {Arrival} arrival */
function line(arrival) {
  const { path, documentId } = arrival;
  const href = documentId && documentLink(documentId);
  return h(
    "li",
    {},
    h(href ? "a" : "span", { class: "missing-name", href, title: path }, path),
    h("span", { class: "missing-reason" }, withCommands(why(arrival))),
    h(
      "div",
      { class: "file-actions" },
      uploads.canRetry(arrival) && iconButton("retry", t.retry, () => uploads.retry([arrival])),
      iconButton("close", t.library.dismiss, () => arrivals.dismiss([arrival])),
    ),
  );
}

/** @param {Arrival} arrival */
function why({ reason }) {
  return reason ? (lookUp(t.arrivals.causes, reason.code) ?? wording(reason)) : "";
}
