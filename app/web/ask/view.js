/** Ask: tick sources, put a question, and open the evidence beside the answer. */

import { SourcePanel } from "../reader/source-panel.js";
import { replaceAddress, setTitle } from "../routes.js";
import { button, switcher } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { Drawer } from "../ui/drawer.js";
import { t } from "../words/language.js";
import { Composer } from "./composer.js";
import { conversationList } from "./history.js";
import { Picker } from "./picker.js";
import { Thread } from "./thread.js";

/** @import { View, Visit } from "../routes.js" */

/** @param {Visit} visit @returns {View} */
export function askView(visit) {
  const nextAnswer = latestOnly(visit.signal);
  const nextThread = latestOnly(visit.signal);
  const source = new SourcePanel(visit.signal);
  const picker = new Picker(visit);
  const composer = new Composer(visit, { onAsk: ask, onStop: nextAnswer });
  const side = h("div", { class: "side" }, picker.element);
  const tabs = switcher(
    [
      ["sources", t.ask.sources],
      ["history", t.ask.history],
    ],
    "sources",
    showSide,
  );
  const drawer = new Drawer(t.ask.sidePanel, tabs, side);
  let tab = "sources";
  let thread = openThread(visit.route.id);

  /** @param {string} id */
  function openThread(id) {
    return new Thread(id, (passage) => source.open(passage), nextThread());
  }

  function showSide(chosen = tab) {
    tab = chosen;
    if (tab === "history") fill(side, conversationList(thread.id, visit.signal));
    else if (!picker.element.isConnected) fill(side, picker.element);
  }

  /** @param {string} question */
  async function ask(question) {
    const asked = thread;
    const { isAnswered, error } = await asked.ask(question, composer.fields, nextAnswer());
    if (isAnswered) composer.settle();
    else composer.restore(error);
    if (visit.signal.aborted || asked !== thread) return;
    if (thread.id) replaceAddress(`#/ask/${thread.id}`);
    showSide();
  }

  /** @param {string} id */
  function switchTo(id) {
    nextAnswer();
    source.close();
    drawer.close();
    const previous = thread;
    thread = openThread(id);
    previous.element.replaceWith(thread.element);
    showSide();
  }

  function startAnew() {
    history.pushState(null, "", "#/ask");
    switchTo("");
    composer.element.querySelector("textarea")?.focus();
  }

  const head = h(
    "header",
    { class: "panel-head" },
    h("h1", { class: "unseen" }, t.nav.ask),
    drawer.opener,
    button(t.ask.fresh, startAnew, { icon: "plus", class: "quiet at-end" }),
  );
  const pane = h("div", { class: "pane" }, head, thread.element, composer.element);
  setTitle(t.nav.ask);
  return {
    element: h("div", { class: "ask" }, drawer.element, pane, source.element),
    follow(route) {
      switchTo(route.id);
      return true;
    },
  };
}
