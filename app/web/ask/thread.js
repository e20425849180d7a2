/** A conversation's turns, drawn as they change. */

import { fill, h } from "../ui/dom.js";
import { emptyState, loadInto } from "../ui/feedback.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { caption } from "./scope-words.js";
import { isSame } from "./scope.js";
import { TurnView } from "./turn.js";

/** @import { Passage } from "../reader/passage.js" */
/** @import { Conversation, Entry, Phase } from "./conversation.js" */
/** @import { Scope } from "./scope.js" */
/** @typedef {{ element: HTMLElement, view: TurnView, phase?: Phase }} Drawn */

const NEAR_END = 120; // pixels; a user who has scrolled further up is not pulled down again

export class Thread {
  #turns = h("div", { class: "turns", role: "log" });
  element = h("div", { class: "thread" }, this.#turns);
  /** @type {Map<Entry, Drawn>} */
  #drawn = new Map();
  #frame = 0;
  #conversation;
  #onOpen;

  /** @param {Conversation} conversation @param {(passage: Passage) => void} onOpen */
  constructor(conversation, onOpen) {
    this.#conversation = conversation;
    this.#onOpen = onOpen;
  }

  /** Load the conversation, and follow it until the signal aborts.
   * @param {AbortSignal} signal @returns {Promise<void>} once it has loaded, at whichever try */
  show(signal) {
    const onChange = () => {
      cancelAnimationFrame(this.#frame);
      // Text comes faster than frames, but the end of an answer is also drawn in a hidden tab.
      if (this.#conversation.isBusy) this.#frame = requestAnimationFrame(() => this.#draw());
      else this.#draw();
    };
    return new Promise((resolve) => {
      loadInto(this.#turns, async () => {
        await this.#conversation.load(signal);
        signal.throwIfAborted();
        this.#conversation.addEventListener("change", onChange, { signal });
        this.#draw();
        requestAnimationFrame(() => this.#scrollToEnd()); // a new view is not in the page yet
        resolve();
        return null;
      });
    });
  }

  #draw() {
    const { entries, isMissing } = this.#conversation;
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END;
    const hasGrown = entries.some((entry) => !this.#drawn.has(entry));
    for (const [entry, { element }] of this.#drawn) {
      if (entries.includes(entry)) continue;
      element.remove();
      this.#drawn.delete(entry);
    }
    if (!this.#drawn.size) fill(this.#turns, !entries.length && welcome(isMissing));
    entries.forEach((entry, n) => this.#drawEntry(entry, entries[n - 1]));
    if (isAtEnd || hasGrown) this.#scrollToEnd();
  }

  /** @param {Entry} entry @param {Entry | undefined} before */
  #drawEntry(entry, before) {
    const drawn = this.#drawn.get(entry) ?? this.#append(entry, before);
    const { turn, phase } = entry;
    if (phase === "done" || phase === "unchecked") {
      if (drawn.phase !== phase) drawn.view.show(phase === "done" ? turn : unchecked(turn));
    } else drawn.view.showDraft(turn, t.ask.phases[phase]);
    drawn.phase = phase;
  }

  /** @param {Entry} entry @param {Entry | undefined} before */
  #append(entry, before) {
    const { turn, scope } = entry;
    const isNews = before ? !isSame(scope, before.scope) : isNarrowed(scope);
    const view = new TurnView(turn.question, this.#onOpen);
    /** @type {Drawn} */
    const drawn = { element: h("div", {}, isNews && scopeCaption(scope), view.element), view };
    this.#turns.append(drawn.element);
    this.#drawn.set(entry, drawn);
    return drawn;
  }

  #scrollToEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }
}

/** @param {boolean} isMissing */
function welcome(isMissing) {
  if (isMissing) return emptyState(t.ask.missing);
  return emptyState(t.ask.welcome, h("p", {}, t.ask.welcomeHelp));
}

/** @param {Entry["turn"]} turn */
function unchecked(turn) {
  const message = [t.ask.brokeOff, turn.mode === "chat" ? "" : t.ask.unchecked].join(" ").trim();
  return { ...turn, notices: [{ code: "unchecked", message }] };
}

/** @param {Scope} scope */
function isNarrowed({ ticks, limits, asOf, version }) {
  return Boolean(ticks || limits?.collections || limits?.filter || asOf || version);
}

/** @param {Scope} scope */
function scopeCaption(scope) {
  return h("p", { class: "turn-scope" }, h("span", {}, struckThrough(caption(scope))));
}
