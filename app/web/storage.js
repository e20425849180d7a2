/** Values kept in the browser. Where storage is blocked or full, they last until the page closes. */

/** @template T */
export class Stored {
  #area;
  #name;
  /** @type {T} */
  #value;

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {string} name
   * @param {T} initial
   */
  constructor(area, name, initial) {
    this.#area = area;
    this.#name = `mulu.${name}`;
    this.#value = initial;
    try {
      this.#value = JSON.parse(window[area].getItem(this.#name) ?? "null") ?? initial;
    } catch {
      // The initial value stands.
    }
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    try {
      window[this.#area].setItem(this.#name, JSON.stringify(value));
    } catch {
      // The copy in memory serves.
    }
  }
}

/** The collection that the library, Ask and Search look at; empty for all. */
export const chosenCollection = new Stored("localStorage", "collection", "");
