/** Values kept in the browser. Where storage is blocked or full, they last until the page closes.
 * All but a few belong to the caller, of whom a browser has one at a time. */

/** @typedef {"localStorage" | "sessionStorage"} Area */

const PREFIX = "mulu.";
const PREFERENCES = ["language", "theme", "summaries"]; // the browser's own, whoever signs in

/** @param {Area} area @param {string} name */
function read(area, name) {
  try {
    return JSON.parse(window[area].getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Area} area @param {string} name @param {unknown} value */
function write(area, name, value) {
  try {
    window[area].setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // The copy in memory serves.
  }
}

/** @param {Area} area @param {string[]} spared */
function empty(area, spared = []) {
  const kept = [...PREFERENCES, ...spared].map((name) => PREFIX + name);
  try {
    for (const name of Object.keys(window[area]))
      if (name.startsWith(PREFIX) && !kept.includes(name)) window[area].removeItem(name);
  } catch {
    // Nothing was stored.
  }
}

/** Whose values this page has read. Null until the browser's first caller. @type {string | null} */
let owner = read("localStorage", "caller");

// A tab that was asleep or closed when the caller changed has not been told.
if (read("sessionStorage", "caller") !== owner) {
  empty("sessionStorage");
  write("sessionStorage", "caller", owner);
}

/** Whether the browser has had another caller since this page read its values. */
export function isOutlived() {
  return (read("localStorage", "caller") ?? owner) !== owner;
}

/** Make this the browser's caller, and drop what any other left.
 * @param {string} caller @param {string[]} [spared] names of values that are the new caller's
 * @returns {boolean} whether this page still holds another's values, and so must be loaded afresh */
export function handOver(caller, spared) {
  owner ??= caller;
  for (const area of /** @type {const} */ (["sessionStorage", "localStorage"])) {
    if (caller !== owner) empty(area, spared);
    write(area, "caller", caller);
  }
  return caller !== owner;
}

/** @template T */
export class Stored {
  #area;
  #name;
  /** @type {T} */
  #value;

  /** @param {Area} area @param {string} name @param {T} initial */
  constructor(area, name, initial) {
    this.#area = area;
    this.#name = name;
    this.#value = read(area, name) ?? initial;
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    if (!isOutlived()) write(this.#area, this.#name, value);
  }
}

/** The collection that the library, Ask and Search look at; empty for all. */
export const chosenCollection = new Stored("localStorage", "collection", "");
