/** Past conversations. */

import { send } from "../api/client.js";
import { Pager } from "../api/pager.js";
import { iconButton } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt, loadInto } from "../ui/feedback.js";
import { VirtualList } from "../ui/virtual-list.js";
import { formatDate, t } from "../words/language.js";

/** @param {string} currentId @param {AbortSignal} signal */
export function conversationList(currentId, signal) {
  /** @type {Pager<Api.Conversation>} */
  const pager = new Pager("/conversations", {}, signal);

  /** @param {Api.Conversation} conversation */
  async function remove({ id, title }) {
    if (!(await confirmed(t.ask.deleteTitle, t.ask.deleteWarning(title), t.delete))) return;
    await send(`/conversations/${id}`, { method: "DELETE" });
    pager.items = pager.items.filter((other) => other.id !== id);
    list.show(pager.items);
    if (id === currentId) location.hash = "#/ask";
  }

  /** @param {Api.Conversation} conversation */
  function render(conversation) {
    const { id, title, updated_at } = conversation;
    return h(
      "div",
      { class: "conversation", role: "listitem" },
      h(
        "a",
        { href: `#/ask/${id}`, title, "aria-current": id === currentId && "page" },
        h("span", {}, title),
        h("time", {}, formatDate(updated_at)),
      ),
      iconButton("trash", t.delete, () => remove(conversation)),
    );
  }

  async function more() {
    await pager.more();
    list.show(pager.items);
  }

  const onNearEnd = () => pager.isComplete || attempt(more);
  const list = new VirtualList(
    { role: "list", "aria-label": t.ask.history },
    { rowHeight: 54, render, onNearEnd },
  );
  const element = h("div", { class: "history" });
  loadInto(element, async () => {
    await more();
    return pager.items.length ? list.element : h("p", { class: "panel-message" }, t.ask.noHistory);
  });
  return element;
}
