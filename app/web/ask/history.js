/** Past conversations. */

import { send } from "../api/client.js";
import { Pager } from "../api/pager.js";
import { iconButton } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { attempt, loadInto } from "../ui/feedback.js";
import { VirtualList } from "../ui/virtual-list.js";
import { formatDate, t } from "../words/language.js";
import { abandon, activity, stateOf } from "./background.js";

export class HistoryList {
  element = h("div", { class: "history" });
  /** @type {Pager<Api.Conversation>} */
  #pager;
  /** @type {VirtualList<Api.Conversation>} */
  #list;
  #nextPager;
  #options;

  /**
   * @param {object} options
   * @param {() => string} options.currentId
   * @param {() => void} options.onReopen the current one is chosen, which changes no address
   * @param {AbortSignal} signal
   */
  constructor(options, signal) {
    this.#options = options;
    this.#nextPager = latestOnly(signal);
    this.#pager = new Pager("/conversations", {}, this.#nextPager());
    const onNearEnd = () => this.#pager.isComplete || attempt(() => this.#more());
    this.#list = new VirtualList(
      { role: "list", "aria-label": t.ask.history },
      { rowHeight: 54, render: (conversation) => this.#render(conversation), onNearEnd },
    );
    activity.addEventListener("change", () => attempt(() => this.#refresh()), { signal });
    loadInto(this.element, () => this.#more().then(() => null));
  }

  /** Draw the rows again, since which is current, or how one stands, has changed. */
  redraw() {
    this.#list.show(this.#pager.items.map((conversation) => ({ ...conversation })));
  }

  #refresh() {
    this.#pager = new Pager("/conversations", {}, this.#nextPager());
    return this.#more();
  }

  async #more() {
    await this.#pager.more();
    this.#show();
  }

  #show() {
    if (!this.#pager.items.length)
      fill(this.element, h("p", { class: "panel-message" }, t.ask.noHistory));
    else if (this.#list.element.parentNode !== this.element) fill(this.element, this.#list.element);
    this.redraw();
  }

  /** @param {Api.Conversation} conversation */
  #render(conversation) {
    const { id, title, updated_at } = conversation;
    const isCurrent = id === this.#options.currentId();
    const state = stateOf(id);
    const onclick = isCurrent && this.#options.onReopen;
    return h(
      "div",
      { class: "conversation", role: "listitem" },
      h(
        "a",
        { href: `#/ask/${id}`, title, "aria-current": isCurrent && "page", onclick },
        h("span", {}, title),
        state
          ? h("small", { class: state }, t.ask.states[state])
          : h("time", {}, formatDate(updated_at)),
      ),
      iconButton("trash", t.delete, () => this.#remove(conversation)),
    );
  }

  /** @param {Api.Conversation} conversation */
  async #remove({ id, title }) {
    if (!(await confirmed(t.ask.deleteTitle, t.ask.deleteWarning(title), t.delete))) return;
    await send(`/conversations/${id}`, { method: "DELETE" }).catch((error) => {
      if (error.code !== "conversation_not_found") throw error;
    });
    abandon(id);
    this.#pager.items = this.#pager.items.filter((other) => other.id !== id);
    this.#show();
    if (id === this.#options.currentId()) location.hash = "#/ask";
  }
}
