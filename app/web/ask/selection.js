/** The scope that the next question or search will have. Ask and Search share it. */

import { versionToName } from "../routes.js";
import { Stored } from "../storage.js";
import { checked, chosenLimits, documentTick, EVERYTHING, requestFields } from "./scope.js";

/** @import { Scope, Tick } from "./scope.js" */

/** Announces `change`, and `topic` when something is picked to begin a conversation about. */
class Selection extends EventTarget {
  #scope = new Stored("sessionStorage", "scope", EVERYTHING);

  get scope() {
    return this.#scope.value;
  }

  /** Whether it is all documents of the chosen collection. */
  get isEverything() {
    return !this.scope.ticks && !this.scope.limits;
  }

  get #ticks() {
    return this.scope.ticks ?? [];
  }

  /** @param {boolean} ticked */
  setEverything(ticked) {
    this.#setTicks(ticked ? null : []);
  }

  /** @param {Tick} tick @returns {"true" | "false" | "mixed"} */
  stateOf({ id, ancestors }) {
    if (this.#ticks.some((tick) => tick.id === id || ancestors.includes(tick.id))) return "true";
    return this.#ticks.some((tick) => tick.ancestors.includes(id)) ? "mixed" : "false";
  }

  /** A tick stands for everything below it. A table cannot be asked about beside other things.
   * @param {Tick} tick */
  tick(tick) {
    this.#setTicks([...this.#outside(tick.id).filter(({ kind }) => kind !== "table"), tick]);
  }

  /** @param {string} id @param {Tick[]} [rest] the parts of it that stay ticked */
  untick(id, rest = []) {
    this.#setTicks([...this.#outside(id), ...rest]);
  }

  /** Pick a section, as the version in view has it.
   * @param {Api.Document} doc @param {Api.Node} node @param {string[]} ancestors below the root */
  only(doc, { id, parent_id, title }, ancestors) {
    const whole = documentTick(doc);
    /** @type {Tick} */
    const section = { ...whole, kind: "section", id, title, ancestors: [doc.id, ...ancestors] };
    this.pick(parent_id ? section : whole, versionToName(doc));
  }

  /** Pick one thing to begin a conversation about. @param {Tick} tick @param {number | null} version */
  pick(tick, version) {
    this.#change({ ...EVERYTHING, ticks: [tick], version });
    this.dispatchEvent(new Event("topic"));
  }

  /** Read the versions in force on a day or, with null, today. @param {string | null} asOf */
  setDay(asOf) {
    this.#change({ asOf, version: null });
  }

  /** Take up a conversation's scope. @param {Scope} scope */
  resume(scope) {
    const isChosen =
      !scope.ticks && JSON.stringify(scope.limits) === JSON.stringify(chosenLimits());
    this.#change({ ...scope, limits: isChosen ? null : scope.limits });
  }

  /** Give up the limits that a conversation brought. */
  dropLimits() {
    this.#change({ limits: null, version: this.#ticks.length ? this.scope.version : null });
  }

  /** The user has taken note of the ticks that went. */
  dismissLosses() {
    this.#change({ losses: [] });
  }

  /** Bring the ticks up to date with the library. @param {AbortSignal} signal
   * @returns {Promise<Scope>} what has become of the scope as it was at the call */
  async check(signal) {
    const before = this.scope;
    const after = await checked(before, signal);
    if (this.scope === before && JSON.stringify(after) !== JSON.stringify(before))
      this.#change(after);
    return after;
  }

  /** The scope, as fields of a request. @param {AbortSignal} signal */
  async fields(signal) {
    return requestFields(await this.check(signal), signal);
  }

  /** @param {string} id */
  #outside(id) {
    return this.#ticks.filter((tick) => tick.id !== id && !tick.ancestors.includes(id));
  }

  /** A version holds only while the ticks stay within its document. @param {Tick[] | null} ticks */
  #setTicks(ticks) {
    const own = this.#ticks.at(0)?.documentId;
    const isWithin = ticks?.length && ticks.every((tick) => tick.documentId === own);
    const version = isWithin ? this.scope.version : null;
    this.#change({ ticks, version, limits: null, losses: [] });
  }

  /** @param {Partial<Scope>} changes */
  #change(changes) {
    this.#scope.value = { ...this.scope, ...changes };
    this.dispatchEvent(new Event("change"));
  }
}

export const selection = new Selection();
