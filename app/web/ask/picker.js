/** The tree in which documents and sections are ticked. */

import { isAbort } from "../api/client.js";
import { getDocuments, getOutline, isBusy, poll } from "../api/documents.js";
import { Pager } from "../api/pager.js";
import { CollectionMenu } from "../library/collections.js";
import { chosenCollection } from "../storage.js";
import { filterField } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { failure } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { treeEntry } from "../ui/tree-entry.js";
import { Tree } from "../ui/tree.js";
import { t } from "../words/language.js";
import { selection } from "./selection.js";

/** @import { Visit } from "../routes.js" */
/** @import { Tick } from "./selection.js" */
/** @typedef {Tick & { doc: Api.Document, parent: Choice | null, children: Choice[] | null }} Choice */

const FOLLOWED = 50; // the oldest, which are read first

export class Picker {
  /** @type {Map<string, Choice>} */
  #documents = new Map();
  /** @type {Pager<Api.Document> | null} */
  #pager = null;
  #name = "";
  #message = h("div", { class: "panel-message" });
  #nextList;
  /** @type {Tree<Choice>} */
  #tree;

  /** @param {Visit} visit */
  constructor(visit) {
    const { signal } = visit;
    this.#nextList = latestOnly(signal);
    this.#tree = new Tree({
      label: t.ask.sources,
      rowHeight: 32,
      content: (choice) => [
        h("span", { class: "tick" }, icon("check")),
        treeEntry(choice.title, !choice.doc.searchable && t.status[choice.doc.status]),
      ],
      state: (choice) => ({
        "aria-checked": selection.stateOf(choice),
        "aria-disabled": !choice.doc.searchable && "true",
      }),
      onChoose: flip,
      loadChildren: async (choice) => {
        const { root } = await getOutline(choice.doc, signal);
        choice.children = root.children.map((node) => sectionChoice(node, choice));
      },
      onNearEnd: () => this.#message.hasChildNodes() || this.#more(),
    });
    this.#tree.element.ariaMultiSelectable = "true";
    const collections = new CollectionMenu(visit, () => {
      if (selection.kept) selection.setEverything(true);
      else selection.dispatchEvent(new Event("change"));
      return this.#load();
    });
    const onchange = () => selection.setEverything(everything.checked);
    /** @type {HTMLInputElement} */
    const everything = h("input", { type: "checkbox", checked: selection.everything, onchange });
    const filter = filterField(t.library.filter, "", (name) => {
      this.#name = name;
      return this.#load();
    });
    this.element = h(
      "div",
      { class: "picker" },
      h("div", { class: "picker-head" }, collections.element, filter),
      h("label", { class: "check" }, everything, t.ask.everything),
      this.#message,
      this.#tree.element,
    );
    const redraw = () => {
      everything.checked = selection.everything;
      this.#tree.show();
    };
    selection.addEventListener("change", redraw, { signal });
    poll(() => this.#followUnread(signal), signal);
    collections.refresh();
    this.#load();
  }

  #load() {
    const query = { collection: chosenCollection.value, name: this.#name };
    this.#pager = new Pager("/documents", query, this.#nextList());
    return this.#more();
  }

  async #more() {
    const pager = this.#pager;
    if (!pager || pager.isComplete) return;
    try {
      await pager.more();
      const add = !this.#name && h("a", { href: "#/" }, t.ask.toLibrary);
      fill(
        this.#message,
        !pager.items.length && [h("p", {}, this.#name ? t.library.noMatch : t.library.empty), add],
      );
      this.#tree.show(pager.items.map((doc) => this.#documentChoice(doc)));
    } catch (error) {
      if (!isAbort(error))
        fill(
          this.#message,
          failure(error, () => this.#more()),
        );
    }
  }

  /** A document can be ticked as soon as it has been read. @param {AbortSignal} signal */
  async #followUnread(signal) {
    const pager = this.#pager;
    const unread = pager?.items.filter((doc) => !doc.searchable && isBusy(doc)).slice(-FOLLOWED);
    if (!pager || !unread?.length) return;
    const fresh = await getDocuments(
      unread.map((doc) => doc.id),
      signal,
    );
    pager.items = pager.items.map((doc) => fresh.get(doc.id) ?? doc);
    if (pager === this.#pager) this.#tree.show(pager.items.map((doc) => this.#documentChoice(doc)));
  }

  /** The same object each time, so that a document keeps the sections fetched for it.
   * @param {Api.Document} doc */
  #documentChoice(doc) {
    const { id, filename: title } = doc;
    const known = this.#documents.get(id);
    /** @type {Choice} */
    const choice = known?.doc.searchable
      ? known
      : {
          id,
          documentId: id,
          ancestors: [],
          title,
          doc,
          parent: null,
          children: doc.searchable ? null : [],
        };
    this.#documents.set(id, choice);
    return choice;
  }
}

/** @param {Api.Node} node @param {Choice} parent */
function sectionChoice(node, parent) {
  /** @type {Choice} */
  const choice = {
    ...parent,
    id: node.id,
    title: node.title,
    parent,
    ancestors: [...parent.ancestors, parent.id],
  };
  choice.children = node.children.map((child) => sectionChoice(child, choice));
  return choice;
}

/** Unticking part of something ticked leaves its other parts ticked. @param {Choice} choice */
function flip(choice) {
  if (!choice.doc.searchable) return;
  if (selection.stateOf(choice) !== "true") return selection.add([choice]);
  const others = [];
  while (choice.parent && selection.stateOf(choice.parent) === "true") {
    others.push((choice.parent.children ?? []).filter((sibling) => sibling !== choice));
    choice = choice.parent;
  }
  selection.forget(choice.id);
  selection.add(others.flat());
}
