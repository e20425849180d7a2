/** One conversation: its turns, and the one being answered. It does not need to be in view. */

import { ApiError, isAbort, isAbsent, json } from "../api/client.js";
import { Stored } from "../storage.js";
import { blankTurn, isOffline, receive, reconnection, storedTurn } from "./answering.js";
import { draft } from "./draft.js";
import { EVERYTHING, fromStored, isLost, pinned, requestFields } from "./scope.js";
import { selection } from "./selection.js";

/** @import { Scope } from "./scope.js" */
/** @import { Exchange } from "./turn.js" */
/** @typedef {"searching" | "writing" | "checking" | "unchecked" | "done"} Phase */
/** @typedef {{ turn: Exchange, scope: Scope, phase: Phase }} Entry */
/** @typedef {{ question: string, scope: Scope, earlier: number }} Asked
 * `earlier` turns were stored before it. */

/** By conversation, so that after a reload the page waits for the answer that it cut off. */
const awaited = new Stored("sessionStorage", "awaited", /** @type {Record<string, Asked>} */ ({}));

/** Something that was ticked has gone, and the user has yet to choose how to go on. */
export class ScopeChanged extends Error {}

/** Announces `change`. */
export class Conversation extends EventTarget {
  /** @type {Entry[]} */
  entries = [];
  /** That of the last question. @type {Scope | null} */
  scope = null;
  /** Whether it turned out to have been deleted. It then goes on as a new one. */
  isMissing = false;
  /** A question that got no answer, until the box takes it back.
   * @type {{ question: string, error?: unknown } | null} */
  unanswered = null;
  #stored = 0;
  #isLoaded;
  #line = new AbortController();

  /** @param {string} id empty for a new conversation */
  constructor(id) {
    super();
    this.id = id;
    this.#isLoaded = !id;
  }

  get isBusy() {
    return !this.entries.every(isOver);
  }

  /** Whether an answer that was cut off is with the server, to be checked. */
  get isChecking() {
    return this.entries.some(({ phase }) => phase === "checking");
  }

  /** Fetch the stored turns, unless they are here. @param {AbortSignal} signal */
  async load(signal) {
    if (this.#isLoaded) return;
    try {
      /** @type {Api.Transcript} */
      const { turns } = await json(`/conversations/${this.id}`, { signal });
      this.entries = await entriesOf(turns, signal);
      this.#stored = turns.length;
      this.scope = this.entries.at(-1)?.scope ?? null;
      this.#awaitCutOff(turns);
    } catch (error) {
      if (!isAbsent(error)) throw error;
      this.#lose();
    }
    this.#isLoaded = true;
  }

  /** Ask within the selection. @param {string} question @param {object} options of the request */
  async ask(question, options) {
    if (isLost(selection.scope)) {
      this.unanswered = { question, error: new ScopeChanged() };
      this.dispatchEvent(new Event("change"));
      return;
    }
    const known = this.id;
    const asked = { question, scope: pinned(selection.scope), earlier: this.#stored };
    this.#line = new AbortController();
    const { signal } = this.#line;
    const entry = this.#begin(asked);
    let isUnderWay = false;
    draft.hold(this, question);
    try {
      const scope = await requestFields(await confirmedScope(signal), signal);
      const body = { question, conversation_id: known || undefined, ...options, ...scope };
      for await (const id of receive(body, entry.turn, signal)) {
        this.id = id;
        if (!isUnderWay) this.#noteAwaited(asked);
        isUnderWay = true;
        this.#advance(entry, "writing");
      }
      this.#stored += 1;
      this.#noteAwaited(null);
      this.#conclude(entry, { ...entry.turn, sources: [] });
    } catch (error) {
      if (isAbort(error)) await this.#stopped(entry, isUnderWay ? asked : null);
      else if (isOffline(error) && isUnderWay) this.#brokeOff(entry, asked, error);
      else this.#failed(entry, known, error);
    }
  }

  /** Hang up. The server then checks the text so far, and stores it. */
  stop() {
    this.#line.abort();
  }

  takeUnanswered() {
    const { unanswered } = this;
    this.unanswered = null;
    if (unanswered) draft.release(this);
    return unanswered;
  }

  /** @param {Asked} asked */
  #begin({ question, scope }) {
    const isChat = scope.ticks?.length === 0;
    /** @type {Entry} */
    const entry = { turn: blankTurn(question, isChat ? "chat" : "rag"), scope, phase: "searching" };
    this.entries.push(entry);
    this.scope = scope;
    this.isMissing = false;
    this.#advance(entry, isChat ? "writing" : "searching");
    return entry;
  }

  /** @param {Entry} entry @param {Asked | null} asked null if the server had not begun */
  async #stopped(entry, asked) {
    if (!entry.turn.answer) this.unanswered = { question: entry.turn.question };
    if (!asked) return this.#conclude(entry, null);
    this.#advance(entry, "checking");
    await this.#recover(entry, asked);
  }

  /** @param {Entry} entry @param {Asked} asked @param {unknown} error */
  async #brokeOff(entry, asked, error) {
    this.unanswered = { question: asked.question, error };
    this.#conclude(entry, null);
    await reconnection();
    await this.#recover(entry, asked);
  }

  /** @param {Entry} entry @param {string} known the id before it @param {unknown} error */
  #failed(entry, known, error) {
    this.#noteAwaited(null);
    this.id = known; // the server drops a conversation whose first question fails
    this.unanswered = { question: entry.turn.question, error };
    if (error instanceof ApiError && error.code === "conversation_not_found") this.#lose();
    this.#conclude(entry, null);
  }

  /** Put what the server has stored in place of what was streamed.
   * @param {Entry} entry @param {Asked} asked */
  async #recover(entry, asked) {
    try {
      const found = this.id ? await storedTurn(this.id, asked.question, asked.earlier) : null;
      this.#stored = found?.total ?? this.#stored;
      this.#noteAwaited(null);
      this.#conclude(entry, found?.turn ?? null);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#conclude(entry, null);
      if (isOffline(error)) reconnection().then(() => this.#recover(entry, asked));
    }
  }

  /** @param {Api.Turn[]} turns */
  #awaitCutOff(turns) {
    const asked = awaited.value[this.id];
    if (!asked) return;
    if (turns.length > asked.earlier) return this.#noteAwaited(null);
    const entry = this.#begin(asked);
    this.#advance(entry, "checking");
    this.#recover(entry, asked);
  }

  /** @param {Asked | null} asked null once it needs no more waiting for */
  #noteAwaited(asked) {
    const { [this.id]: _, ...others } = awaited.value;
    awaited.value = asked ? { ...others, [this.id]: asked } : others;
  }

  /** @param {Entry} entry @param {Exchange | null} final without it, any text stays, unchecked */
  #conclude(entry, final) {
    if (final) entry.turn = final;
    else if (!entry.turn.answer) this.entries = this.entries.filter((other) => other !== entry);
    this.#advance(entry, final ? "done" : "unchecked");
    if (!this.isBusy && !this.unanswered) draft.release(this);
  }

  /** @param {Entry} entry @param {Phase} phase */
  #advance(entry, phase) {
    entry.phase = phase;
    this.dispatchEvent(new Event("change"));
  }

  #lose() {
    this.id = "";
    this.entries = [];
    this.isMissing = true;
    this.#stored = 0;
  }
}

/** @param {Entry} entry */
function isOver({ phase }) {
  return phase === "done" || phase === "unchecked";
}

/** The selection, provided that all of it is still there. @param {AbortSignal} signal */
async function confirmedScope(signal) {
  const known = selection.scope.losses.length;
  const scope = await selection.check(signal);
  if (scope.losses.length > known) throw new ScopeChanged();
  if (known) selection.dismissLosses();
  return scope;
}

/** @param {Api.Turn[]} turns @param {AbortSignal} signal @returns {Promise<Entry[]>} */
function entriesOf(turns, signal) {
  /** Most turns share theirs. @type {Map<string, Promise<Scope>>} */
  const scopes = new Map();
  const scopeOf = (/** @type {Api.Turn} */ { mode, scope }) => {
    if (mode === "chat") return { ...EVERYTHING, ticks: [] };
    const key = JSON.stringify(scope);
    const found = scopes.get(key) ?? fromStored(scope, signal);
    scopes.set(key, found);
    return found;
  };
  return Promise.all(
    turns.map(async (turn) => ({ turn, scope: await scopeOf(turn), phase: "done" })),
  );
}
