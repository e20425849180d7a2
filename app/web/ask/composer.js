/** Where a question is typed. It is kept, across reloads too, until it has been answered. */

import { ApiError } from "../api/client.js";
import { Stored } from "../storage.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { ScopeChanged } from "./conversation.js";
import { draft } from "./draft.js";
import { chosenModel, modelMenu, strategyMenu } from "./options.js";
import { scopeLine } from "./scope-line.js";

/** @import { Conversation } from "./conversation.js" */
/** @import { Visit } from "../routes.js" */

const MAX_QUESTION = 4000;
const TICK_GONE = ["document_not_found", "section_not_found", "table_not_found"];

const strategy = new Stored("localStorage", "strategy", "hybrid");

export class Composer {
  #problem = h("div");
  #info;
  #input;
  #send;
  #stop;

  /** @param {Visit} visit @param {{ onAsk: () => unknown, onStop: () => void }} events */
  constructor({ info, signal }, { onAsk, onStop }) {
    this.#info = info;
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      // Enter also accepts a candidate of an input method, which Safari reports only as key 229.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229)
        return;
      event.preventDefault();
      onAsk();
    };
    const texts = { "aria-label": t.ask.question, placeholder: t.ask.placeholder };
    const oninput = () => (draft.typed = this.#input.value);
    this.#input = h(
      "textarea",
      { ...texts, rows: 2, maxlength: MAX_QUESTION, autofocus: true, onkeydown, oninput },
      draft.typed,
    );
    this.#send = button(t.ask.send, () => void onAsk(), { icon: "send", class: "primary" });
    this.#stop = button(t.ask.stop, onStop, { icon: "stop", hidden: true });
    const models =
      modelMenu(info) ?? h("span", { class: "tag", title: t.ask.noModelHelp }, t.ask.noModel);
    const strategies = strategyMenu(strategy.value, (name) => (strategy.value = name));
    this.element = h(
      "div",
      { class: "composer" },
      this.#problem,
      scopeLine(info.chat_models.length ? t.ask.plainChat : t.ask.plainChatNoModel, signal),
      h(
        "div",
        { class: "composer-box card" },
        this.#input,
        h("div", { class: "row" }, models, strategies, this.#send, this.#stop),
      ),
    );
  }

  /** The chosen options, as fields of a request. */
  get fields() {
    return { model_id: chosenModel(this.#info), strategy: strategy.value, without_scope: "search" };
  }

  focus() {
    this.#input.focus();
  }

  /** Empty the box, and return the question in it, if there is one. */
  take() {
    const question = this.#input.value.trim();
    if (question) this.#write("");
    return question;
  }

  /** Offer Stop while the conversation is answered, and take back a question that was not.
   * @param {Conversation} conversation @param {AbortSignal} signal */
  follow(conversation, signal) {
    const label = /** @type {Element} */ (this.#stop.querySelector(".label"));
    const update = () => {
      const { isBusy, isChecking } = conversation;
      if (isBusy !== this.#send.hidden) this.#setBusy(isBusy);
      this.#stop.ariaDisabled = String(isChecking);
      label.textContent = isChecking ? t.ask.phases.checking : t.ask.stop;
      const unanswered = !isBusy && conversation.takeUnanswered();
      if (!unanswered) return;
      const { question, error } = unanswered;
      this.#write([question, this.#input.value].filter(Boolean).join("\n"));
      if (error) fill(this.#problem, note("error", reasonOf(error), " ", t.ask.kept));
    };
    conversation.addEventListener("change", update, { signal });
    fill(this.#problem);
    update();
  }

  /** @param {boolean} busy */
  #setBusy(busy) {
    if (this.#send.matches(":focus") || this.#stop.matches(":focus")) this.focus();
    if (busy) fill(this.#problem);
    this.#send.hidden = busy;
    this.#stop.hidden = !busy;
  }

  /** @param {string} text */
  #write(text) {
    this.#input.value = draft.typed = text;
  }
}

/** @param {unknown} error */
function reasonOf(error) {
  if (error instanceof ScopeChanged) return t.ask.notSent;
  const code = error instanceof ApiError ? error.code : "";
  if (code === "conversation_not_found") return t.ask.deleted;
  return TICK_GONE.includes(code) ? t.ask.notSent : explain(error);
}
