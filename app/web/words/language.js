/** The language of the page, and the way it writes numbers, dates and places. */

import { Stored } from "../storage.js";
import { en } from "./en.js";
import { zh } from "./zh.js";

/** @typedef {(text: string) => string} OfText */
/** @typedef {(count: number) => string} OfCount */

const chosen = new Stored("localStorage", "language", navigator.language.slice(0, 2));

/** The words of the current language. */
export let t = chosen.value === "zh" ? zh : en;

export function switchLanguage() {
  chosen.value = t === zh ? "en" : "zh";
  t = t === zh ? en : zh;
}

/** The words for a name that the server chose, if the page knows it.
 * @param {Record<string, string>} table @param {string} name */
export function lookUp(table, name) {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024 * 1024) return `${Math.ceil(bytes / 1024)} KB`;
  return `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

/** The time for today, else the date. @param {string} timestamp */
export function formatDate(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(t.locale, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** "3" or "3–5". @param {number | null} first @param {number | null} last */
export function formatSpan(first, last) {
  if (first === null) return "";
  return last === null || last === first ? `${first}` : `${first}–${last}`;
}
