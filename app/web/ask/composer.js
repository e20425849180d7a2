/** Where a question is typed. It is kept, across reloads too, until it has been answered. */

import { Stored } from "../storage.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { chosenModel, modelMenu, strategyMenu } from "./options.js";
import { scopeLine } from "./scope-line.js";

/** @import { Visit } from "../routes.js" */

const MAX_QUESTION = 4000;

const draft = new Stored("sessionStorage", "draft", "");
const strategy = new Stored("localStorage", "strategy", "hybrid");

export class Composer {
  /** The question that was sent and has no answer yet. */
  #unanswered = "";
  #problem = h("div");
  #info;
  #visit;
  #input;
  #send;
  #stop;

  /** @param {Visit} visit @param {{ onAsk: (question: string) => unknown, onStop: () => void }} events */
  constructor({ info, signal }, { onAsk, onStop }) {
    this.#info = info;
    this.#visit = signal;
    const submit = () => {
      const question = this.#take();
      if (question) onAsk(question);
    };
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      // Enter also accepts a candidate of an input method, which Safari reports only as key 229.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229)
        return;
      event.preventDefault();
      submit();
    };
    const texts = { "aria-label": t.ask.question, placeholder: t.ask.placeholder };
    const oninput = () => this.#save();
    this.#input = h(
      "textarea",
      { ...texts, rows: 2, maxlength: MAX_QUESTION, autofocus: true, onkeydown, oninput },
      draft.value,
    );
    this.#send = button(t.ask.send, submit, { icon: "send", class: "primary" });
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
    return { model_id: chosenModel(this.#info), strategy: strategy.value };
  }

  /** The question was answered, or its answer was stopped part way. */
  settle() {
    this.#unanswered = "";
    this.#setBusy(false);
  }

  /** Put the question back in the box. @param {unknown} [error] why it was not answered */
  restore(error) {
    this.#input.value = this.#kept();
    if (error) fill(this.#problem, note("error", explain(error), " ", t.ask.kept));
    this.settle();
  }

  #take() {
    const question = this.#input.value.trim();
    if (!question || this.#unanswered) return "";
    this.#unanswered = question;
    this.#input.value = "";
    fill(this.#problem);
    this.#setBusy(true);
    return question;
  }

  /** @param {boolean} busy */
  #setBusy(busy) {
    if (this.element.querySelector("button:focus")) this.#input.focus();
    this.#send.hidden = busy;
    this.#stop.hidden = !busy;
    this.#save();
  }

  #kept() {
    return [this.#unanswered, this.#input.value].filter(Boolean).join("\n");
  }

  #save() {
    if (!this.#visit.aborted) draft.value = this.#kept(); // else the draft is a later view's
  }
}
