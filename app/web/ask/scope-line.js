/** Says what a question or a search will look in, and keeps that true while it is shown. */

import { ApiError, isAbort } from "../api/client.js";
import { chosenCollection } from "../storage.js";
import { button, iconButton } from "../ui/controls.js";
import { showForm, submitButton } from "../ui/dialog.js";
import { fill, h, keepingFocus, latestOnly } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { struckPlainly, struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import {
  asOfDay,
  firstFew,
  fullName,
  limitNames,
  lossSentences,
  shortName,
} from "./scope-words.js";
import { isLost } from "./scope.js";
import { selection } from "./selection.js";

/** @import { Scope, Tick } from "./scope.js" */

const CHECK_EVERY = 5000;

/** @param {string} whenEmpty what it means that nothing is ticked @param {AbortSignal} signal */
export function scopeLine(whenEmpty, signal) {
  const line = h("div", { class: "scope-line", "aria-live": "polite" });
  const draw = () => keepingFocus(line, () => fill(line, describe(selection.scope, whenEmpty)));
  selection.addEventListener("change", draw, { signal });
  draw();
  keepChecking(signal);
  return line;
}

/** What is ticked can be deleted anywhere. A check that fails is left to the next one.
 * @param {AbortSignal} signal */
function keepChecking(signal) {
  const nextCheck = latestOnly(signal);
  const check = async () => {
    try {
      if (!document.hidden) await selection.check(nextCheck());
    } catch (error) {
      if (!(error instanceof ApiError || isAbort(error))) throw error;
    }
  };
  const timer = setInterval(check, CHECK_EVERY);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", check, { signal });
  selection.addEventListener("change", check, { signal });
  check();
}

/** @param {Scope} scope @param {string} whenEmpty */
function describe(scope, whenEmpty) {
  const { ticks, limits, losses } = scope;
  const widen = link(t.scope.useEverything, () => selection.setEverything(true));
  const why = struckThrough(lossSentences(losses));
  if (isLost(scope)) {
    const none = link(t.scope.useNone, () => selection.setEverything(false));
    const ways = h("div", { class: "row" }, widen, none);
    return [note("warning", why, " ", t.scope.noneLeft, ways), scope.asOf && timeControl(scope)];
  }
  if (ticks?.length === 0) return [h("span", { class: "plain-chat" }, whenEmpty), widen];
  const dismiss = link(t.scope.dismiss, () => selection.dismissLosses());
  const collection = limits ? "" : chosenCollection.value;
  const everything = t.scope.fromEverything(collection);
  const named = limitNames(limits);
  const isWider = !ticks && !collection && chosenCollection.value && !limits?.collections;
  return [
    losses.length > 0 && note("warning", why, " ", dismiss),
    h("span", {}, ticks ? t.scope.fromTicked : everything),
    ...firstFew(ticks ?? [], tickChip),
    isWider && h("span", { class: "limit" }, t.scope.inEveryCollection),
    ...named.map((name) => h("span", { class: "limit" }, name)),
    (ticks || named.length > 0) && widen,
    timeControl(scope),
  ];
}

/** @param {Tick} tick */
function tickChip(tick) {
  const name = shortName(tick);
  return h(
    "span",
    { class: "chip", title: struckPlainly(fullName(tick)) },
    tick.kind === "table" && icon("table"),
    h("span", {}, struckThrough(name)),
    iconButton("close", t.scope.untick(struckPlainly(name)), () => selection.untick(tick.id)),
  );
}

/** @param {Scope} scope */
function timeControl({ asOf, version }) {
  const look = /** @type {const} */ ({ class: "quiet small when", title: t.scope.chooseDay });
  const today = iconButton("close", t.scope.useToday, () => selection.setDay(null));
  const shown = asOf ? asOfDay(asOf) : version && t.scope.version(version);
  if (!shown) return button(t.scope.asOfWhen, chooseDay, { ...look, icon: "calendar" });
  const change = button(shown, chooseDay, { ...look, icon: asOf ? "calendar" : "history" });
  return h("span", { class: "other-time" }, change, today);
}

async function chooseDay() {
  const value = selection.scope.asOf;
  const input = h("input", { type: "date", required: true, max: "9999-12-31", value });
  const content = h(
    "div",
    { class: "stacked" },
    h("label", { class: "stacked" }, t.scope.day, input),
    h("p", { class: "muted" }, t.scope.dayHelp),
  );
  if (await showForm(t.scope.chooseDay, content, submitButton(t.scope.useDay)))
    selection.setDay(input.value);
}

/** @param {string} label @param {() => void} onclick */
function link(label, onclick) {
  return h("button", { class: "link", type: "button", onclick }, label);
}
