/** A scope in words. */

import { t } from "../words/language.js";

/** @import { Limits, Loss, Scope, Tick } from "./scope.js" */

const MAX_NAMED = 4;

/** The first few, and a count of the rest.
 * @template Item, Shown @param {Item[]} items @param {(item: Item) => Shown} show */
export function firstFew(items, show) {
  const rest = items.length - MAX_NAMED;
  return [...items.slice(0, MAX_NAMED).map(show), ...(rest > 0 ? [t.scope.more(rest)] : [])];
}

/** @param {Tick} tick */
export function shortName({ kind, title }) {
  return title || t.scope.kinds[kind];
}

/** @param {Tick} tick */
export function fullName(tick) {
  const isPart = tick.kind !== "document" && tick.filename;
  return isPart ? t.scope.partOf(shortName(tick), tick.filename) : shortName(tick);
}

/** @param {string} day as 2027-01-15 */
export function asOfDay(day) {
  const date = new Date(day).toLocaleDateString(t.locale, { dateStyle: "medium", timeZone: "UTC" });
  return t.scope.asOf(date);
}

/** @param {Limits | null} limits */
export function limitNames(limits) {
  const { collections, filter } = limits ?? {};
  return [
    ...(collections ? [t.scope.inCollections(collections)] : []),
    ...(filter ? [t.scope.filtered(JSON.stringify(filter))] : []),
  ];
}

/** Why ticks went, a sentence each. @param {Loss[]} losses */
export function lossSentences(losses) {
  const sentences = losses.map(({ kind, title, reason }) =>
    t.scope.lost[reason](title ? t.scope.quoted(title) : t.scope.unnamed[kind]),
  );
  return firstFew([...new Set(sentences)], (sentence) => sentence).join(" ");
}

/** In one line, as a turn shows it. @param {Scope} scope */
export function caption({ ticks, limits, asOf, version, losses }) {
  if (ticks?.length === 0 && !losses.length) return t.scope.plainChat;
  const gone = losses.map(({ kind }) => t.scope.gone[kind]);
  const names = firstFew([...(ticks ?? []).map(fullName), ...gone], (name) => name);
  const parts = [
    ticks ? names.join(t.scope.comma) : t.ask.everything,
    ...limitNames(limits),
    asOf && asOfDay(asOf),
    version && t.scope.version(version),
  ];
  return t.scope.searched(parts.filter(Boolean).join(" · "));
}
