/** Ask: tick sources, put a question, and open the evidence beside the answer. */

import { SourcePanel } from "../reader/source-panel.js";
import { replaceAddress, setTitle } from "../routes.js";
import { button, switcher } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { Drawer } from "../ui/drawer.js";
import { t } from "../words/language.js";
import { askIn, findFollowed, markInView, stateOf } from "./background.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { HistoryList } from "./history.js";
import { Picker } from "./picker.js";
import { selection } from "./selection.js";
import { Thread } from "./thread.js";
import { pickFromAddress } from "./topic.js";

/** @import { Route, View, Visit } from "../routes.js" */

/** The one in view, or to come back to. */
let conversation = new Conversation("");
/** Whether the selection has been set from it. After that it is the user's to change. */
let isResumed = true;

selection.addEventListener("topic", () => choose(""));

/** A stored one is fetched again, since its sources may have changed. @param {string} address */
function choose(address) {
  const chosen = findFollowed(address) ?? new Conversation(address);
  const isSame = chosen === conversation || address === conversation.id;
  isResumed = !address || (isResumed && isSame);
  conversation = chosen;
}

/** A collection or a filter that the last one brought does not outlast it. */
function chooseNew() {
  choose("");
  if (selection.scope.limits) selection.dropLimits();
}

/** @param {Visit} visit @returns {View} */
export function askView(visit) {
  const nextThread = latestOnly(visit.signal);
  const nextSide = latestOnly(visit.signal);
  const { id, query } = visit.route;
  if (query.has("document")) pickFromAddress(query);
  else if (id || conversation.id) choose(id || conversation.id);

  const source = new SourcePanel(visit.signal);
  const picker = new Picker(visit);
  const composer = new Composer(visit, { onAsk: ask, onStop: () => conversation.stop() });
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
  /** @type {HistoryList | null} */
  let historyList = null;
  /** @type {HTMLElement} */
  let threadElement = h("div");
  /** Settles once the conversation has loaded, and its scope is the selection. */
  let opening = Promise.resolve();
  let address = "";

  function open() {
    const signal = nextThread();
    const thread = new Thread(conversation, (passage) => source.open(passage));
    threadElement.replaceWith(thread.element);
    threadElement = thread.element;
    address = location.hash;
    source.close();
    drawer.close();
    opening = thread.show(signal).then(() => {
      if (!isResumed) resume();
      showAddress();
    });
    conversation.addEventListener("change", showAddress, { signal });
    markInView(conversation, signal);
    composer.follow(conversation, signal);
    historyList?.redraw();
  }

  function resume() {
    if (conversation.scope) selection.resume(conversation.scope);
    isResumed = true;
  }

  function showAddress() {
    const own = conversation.id ? `#/ask/${conversation.id}` : "#/ask";
    // Any other address is one that the user has just gone to, and the view has yet to follow.
    if (location.hash === address && own !== address) replaceAddress((address = own));
  }

  /** @param {string} tab */
  function showSide(tab) {
    const signal = nextSide();
    const onReopen = () => {
      resume();
      drawer.close();
    };
    const options = { currentId: () => conversation.id, onReopen };
    historyList = tab === "history" ? new HistoryList(options, signal) : null;
    fill(side, (historyList ?? picker).element);
  }

  async function ask() {
    const asked = conversation;
    await opening;
    const question = asked === conversation && !asked.isBusy && composer.take();
    if (question) await askIn(asked, question, composer.fields);
  }

  /** @param {Route} route */
  function follow({ id, query }) {
    if (query.has("document")) pickFromAddress(query);
    else if (id) choose(id);
    else if (stateOf(conversation.id) !== "answering") chooseNew();
    open();
    return true;
  }

  function startAnew() {
    history.pushState(null, "", "#/ask");
    chooseNew();
    open();
    composer.focus();
  }

  const head = h(
    "header",
    { class: "panel-head" },
    h("h1", { class: "unseen" }, t.nav.ask),
    drawer.opener,
    button(t.ask.fresh, startAnew, { icon: "plus", class: "quiet at-end" }),
  );
  const pane = h("div", { class: "pane" }, head, threadElement, composer.element);
  open();
  setTitle(t.nav.ask);
  return { element: h("div", { class: "ask" }, drawer.element, pane, source.element), follow };
}
