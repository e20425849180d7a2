/** The day on which a version takes effect: asked for, and written out. */

import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @param {string} day YYYY-MM-DD, which is the same day in any time zone */
export function formatDay(day) {
  return new Date(day).toLocaleDateString(t.locale, { dateStyle: "medium", timeZone: "UTC" });
}

/** @param {string} hint what an empty field means @param {string | null} [value] */
export function dayField(hint, value) {
  const id = "effective-from-hint";
  const input = h("input", { type: "date", value, max: "9999-12-31", "aria-describedby": id });
  const element = h(
    "div",
    { class: "stacked day-field" },
    h("label", { class: "stacked" }, t.version.effectiveFrom, input),
    h("p", { id, class: "muted" }, hint),
  );
  return { element, input };
}

/** Where a version stands today. The one in force decides, since the server's day may be another.
 * @param {Api.Version} version @param {Api.Version[]} versions all of the document's */
export function standingOf(version, versions) {
  const { error, in_force, in_force_from: from } = version;
  if (error !== null) return "unreadable";
  if (in_force) return "inForce";
  const current = versions.find((each) => each.in_force);
  const latest = current ? (current.in_force_from ?? "") : new Date().toISOString().slice(0, 10);
  return from && from > latest ? "upcoming" : "superseded";
}

/** Its days in force, or "" if there is nothing to say. @param {Api.Version} version */
export function periodOf({ in_force_from: from, in_force_until: until, effective_from }) {
  if (from && until) return t.history.between(formatDay(from), formatDay(until));
  if (from) return t.history.from(formatDay(from));
  if (until) return t.history.until(formatDay(until));
  return effective_from ? t.history.dated(formatDay(effective_from)) : "";
}
