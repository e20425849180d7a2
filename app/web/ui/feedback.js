/** Tell the user what happened: notes in place, and toasts. */

import { ApiError, connection, isAbort, isUnauthorized } from "../api/client.js";
import { lookUp, t } from "../words/language.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */
/** @typedef {"info" | "good" | "warning" | "error"} Tone */

const TOAST_TIME = { info: 4000, good: 4000, warning: 9000, error: 9000 };
const ICONS = /** @type {const} */ ({
  info: "info",
  good: "check",
  warning: "alert",
  error: "alert",
});

/** Codes whose message adds nothing to their own sentence, or only an id. */
const SAID_IN_FULL = ["document_not_found", "stopped"];

export const toasts = h("div", { class: "toasts", popover: "manual", "aria-live": "polite" });

/** @param {Tone} tone @param {...Child} content */
export function note(tone, ...content) {
  const role = tone === "error" && "alert";
  return h("div", { class: `note ${tone}`, role }, icon(ICONS[tone]), h("div", {}, ...content));
}

/** The server explains in English, so a sentence in the user's language leads where there is one.
 * @param {Api.Notice} notice */
export function wording({ code, message }) {
  const own = lookUp(t.codes, code);
  return own && SAID_IN_FULL.includes(code) ? own : [own, message].filter(Boolean).join(" ");
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError) return wording(error);
  console.error(error);
  return t.unexpected;
}

/** @param {Tone} tone @param {string} text */
export function toast(tone, text) {
  if ([...toasts.children].some((shown) => shown.textContent === text)) return;
  const shown = toasts.appendChild(note(tone, text));
  // Showing it anew puts it above any dialog that has opened since.
  toasts.togglePopover(false);
  toasts.togglePopover(true);
  setTimeout(() => shown.remove(), TOAST_TIME[tone]);
}

/** Run an action, and say so if it fails. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!isAbort(error) && !isUnauthorized(error)) toast("error", explain(error));
  }
}

/** An error with a way to try again, which is also taken when the connection comes back.
 * @param {unknown} error @param {() => unknown} retry */
export function failure(error, retry) {
  const again = h("button", { type: "button", class: "link", onclick: retry }, t.retry);
  const element = note("error", explain(error), " ", again);
  connection.addEventListener("online", () => element.isConnected && retry(), { once: true });
  return element;
}

/** Fill `place` with what `load` makes; meanwhile with a spinner, and on failure with the reason.
 * @param {HTMLElement} place @param {() => Promise<Child>} load */
export async function loadInto(place, load) {
  const waiting = spinner();
  fill(place, waiting);
  const content = await load().catch((error) =>
    isAbort(error) ? null : failure(error, () => loadInto(place, load)),
  );
  if (waiting.parentNode === place) fill(place, content); // else a later load has taken over
}

export function spinner() {
  return h("div", { class: "spinner", role: "status", "aria-label": t.loading });
}

/** @param {string} title @param {...Child} content */
export function emptyState(title, ...content) {
  return h("div", { class: "empty" }, h("h2", {}, title), ...content);
}
