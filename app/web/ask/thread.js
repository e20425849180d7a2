/** One conversation: its stored turns, and the one being answered. */

import { ApiError, interruption, isAbort, json } from "../api/client.js";
import { events } from "../api/events.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, loadInto } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { resumeScope } from "./resuming.js";
import { selection } from "./selection.js";
import { TurnView } from "./turn.js";

/** @import { Passage } from "../reader/passage.js" */
/** @import { Exchange } from "./turn.js" */

const NEAR_END = 120; // pixels; a user who has scrolled further up is not pulled down again

export class Thread {
  #turns = h("div", { class: "turns", role: "log" });
  element = h("div", { class: "thread" }, this.#turns);
  #onOpen;
  #loaded = Promise.resolve();

  /** @param {string} id empty for a new conversation
   * @param {(passage: Passage) => void} onOpen @param {AbortSignal} signal */
  constructor(id, onOpen, signal) {
    this.id = id;
    this.#onOpen = onOpen;
    if (id)
      this.#loaded = loadInto(this.#turns, () => this.#stored(signal)).then(() =>
        this.#scrollToEnd(),
      );
    else this.#welcome();
  }

  /**
   * Stream an answer. Whatever text has come stays, also if the answer is stopped or breaks off.
   * @param {string} question
   * @param {object} options fields of the request
   * @param {AbortSignal} signal
   * @returns {Promise<{ isAnswered: boolean, error?: unknown }>}
   */
  async ask(question, options, signal) {
    await this.#loaded; // or the stored turns would replace this one
    const view = new TurnView(question, this.#onOpen);
    /** @type {Exchange} */
    const turn = {
      question,
      answer: "",
      mode: "rag",
      grade: "answer",
      steps: [],
      nearest: null,
      short_answer: null,
      computation: null,
      citations: [],
      unsupported: [],
      notices: [],
    };
    if (selection.isEmpty) turn.mode = "chat";
    view.showDraft(turn, selection.isEmpty ? t.ask.writing : t.ask.searching);
    this.#turns.querySelector(".empty")?.remove();
    this.#turns.append(view.element);
    this.#scrollToEnd();
    const known = this.id;
    try {
      const body = { question, stream: true, conversation_id: known || undefined, ...options };
      await this.#receive({ ...body, ...(await selection.fields(signal)) }, turn, view, signal);
      this.#following(() => view.show({ ...turn, sources: [] }));
      return { isAnswered: true };
    } catch (error) {
      const stopped = isAbort(error);
      if (turn.answer) {
        const message = stopped ? t.ask.stopped : t.ask.brokeOff;
        this.#following(() => view.show({ ...turn, notices: [{ code: "", message }] }));
      } else {
        this.id = known; // the server may have dropped a conversation that got no answer
        view.element.remove();
        if (!this.#turns.hasChildNodes()) this.#welcome();
      }
      return stopped ? { isAnswered: Boolean(turn.answer) } : { isAnswered: false, error };
    }
  }

  /** @param {object} body @param {Exchange} turn @param {TurnView} view @param {AbortSignal} signal */
  async #receive(body, turn, view, signal) {
    let frame = 0;
    try {
      for await (const { name, data } of events("/chat/ask", body, signal)) {
        if (name === "error") throw new ApiError(data.status, data.code, data.detail);
        if (name === "text") turn.answer += data.text;
        else if (name === "reset") turn.answer = "";
        else if (name === "step") turn.steps = [...(turn.steps ?? []), data];
        else Object.assign(turn, data); // the other events each bring some fields of the reply
        if (name === "done") return;
        if (name === "sources") this.id = data.conversation_id ?? "";
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(() =>
          this.#following(() => view.showDraft(turn, t.ask.writing)),
        );
      }
      throw interruption(signal);
    } finally {
      cancelAnimationFrame(frame);
    }
  }

  /** @param {AbortSignal} signal */
  async #stored(signal) {
    try {
      /** @type {Api.Transcript} */
      const { turns } = await json(`/conversations/${this.id}`, { signal });
      await resumeScope(turns, signal);
      return turns.map((turn) => new TurnView(turn.question, this.#onOpen).show(turn).element);
    } catch (error) {
      if (!(error instanceof ApiError && [404, 422].includes(error.status))) throw error;
      this.id = "";
      return emptyState(t.ask.missing);
    }
  }

  #welcome() {
    fill(this.#turns, emptyState(t.ask.welcome, h("p", {}, t.ask.welcomeHelp)));
  }

  /** @param {() => void} change */
  #following(change) {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    change();
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) this.#scrollToEnd();
  }

  #scrollToEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }
}
