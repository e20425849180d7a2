/** The tree in which documents and sections are ticked. */

import { isAbort } from "../api/client.js";
import { getDocuments, getOutline, isBusy, poll } from "../api/documents.js";
import { Pager } from "../api/pager.js";
import { CollectionMenu } from "../library/collections.js";
import { statusLabel } from "../library/status.js";
import { uploads } from "../library/uploads.js";
import { chosenCollection } from "../storage.js";
import { filterField } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { attempt, failure } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { treeEntry } from "../ui/tree-entry.js";
import { Tree } from "../ui/tree.js";
import { t } from "../words/language.js";
import { documentTick, versionRead } from "./scope.js";
import { selection } from "./selection.js";

/** @import { Visit } from "../routes.js" */
/** @import { Tick } from "./scope.js" */
/** @typedef {{ id: string, tick: Tick, doc: Api.Document, parent: Choice | null, children: Choice[] | null }} Choice */

const FOLLOWED = 50; // the oldest, which are read first

export class Picker {
  /** @type {Map<string, Choice>} */
  #documents = new Map();
  /** @type {Pager<Api.Document> | null} */
  #pager = null;
  #name = "";
  #message = h("div", { class: "panel-message" });
  #nextList;
  #visit;
  /** @type {Tree<Choice>} */
  #tree;

  /** @param {Visit} visit */
  constructor(visit) {
    const { signal } = visit;
    this.#visit = signal;
    this.#nextList = latestOnly(signal);
    this.#tree = new Tree({
      label: t.ask.sources,
      rowHeight: 32,
      content: (choice) => [
        h("span", { class: "tick" }, icon("check")),
        treeEntry(choice.tick.title, !choice.doc.searchable && statusLabel(choice.doc)),
      ],
      state: (choice) => ({
        "aria-checked": selection.stateOf(choice.tick),
        "aria-disabled": !choice.doc.searchable && "true",
      }),
      onChoose: flip,
      loadChildren: (choice) => loadSections(choice, signal),
      onNearEnd: () => this.#message.hasChildNodes() || this.#more(),
    });
    this.#tree.element.ariaMultiSelectable = "true";
    const collections = new CollectionMenu(visit, () => {
      selection.dropLimits();
      return this.#load();
    });
    const onchange = () => selection.setEverything(everything.checked);
    /** @type {HTMLInputElement} */
    const everything = h("input", { type: "checkbox", checked: selection.isEverything, onchange });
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
    let shown = selection.scope;
    const redraw = () => {
      const [before, now] = [shown, selection.scope];
      shown = now;
      everything.checked = selection.isEverything;
      this.#tree.show();
      if (now.losses.length > before.losses.length)
        this.#load(); // the list is out of date too
      else if (now.asOf !== before.asOf || now.version !== before.version)
        this.#reloadSections(this.#documents.values());
    };
    selection.addEventListener("change", redraw, { signal });
    uploads.addEventListener("accepted", () => this.#load(), { signal });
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
      this.#show(pager.items);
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
    if (pager === this.#pager) this.#show(pager.items);
  }

  /** A document keeps the sections fetched for it, until it changes. @param {Api.Document[]} docs */
  #show(docs) {
    const choices = docs.map((doc) => {
      const known = this.#documents.get(doc.id);
      if (known?.doc.searchable && known.doc.updated_at === doc.updated_at) return known;
      const children = doc.searchable ? null : [];
      const choice = { id: doc.id, tick: documentTick(doc), doc, parent: null, children };
      this.#reloadSections([choice]);
      return choice;
    });
    this.#documents = new Map(choices.map((choice) => [choice.id, choice]));
    this.#tree.show(choices);
  }

  /** @param {Iterable<Choice>} choices documents that may have other sections now */
  #reloadSections(choices) {
    for (const choice of choices) {
      if (!choice.doc.searchable) continue;
      if (!this.#tree.isOpen(choice.id)) choice.children = null;
      else attempt(() => loadSections(choice, this.#visit).then(() => this.#tree.show()));
    }
  }
}

/** Those of the version that a question would read. @param {Choice} choice @param {AbortSignal} signal */
async function loadSections(choice, signal) {
  const version = await versionRead(selection.scope, choice.doc, signal);
  const outline = version ? await getOutline({ ...choice.doc, version }, signal) : null;
  choice.children = outline?.root.children.map((node) => sectionChoice(node, choice)) ?? [];
}

/** @param {Api.Node} node @param {Choice} parent */
function sectionChoice({ id, title, children }, parent) {
  const ancestors = [...parent.tick.ancestors, parent.id];
  /** @type {Choice} */
  const choice = {
    ...parent,
    id,
    tick: { ...parent.tick, kind: "section", id, title, ancestors },
    parent,
  };
  choice.children = children.map((child) => sectionChoice(child, choice));
  return choice;
}

/** Unticking part of something ticked leaves its other parts ticked. @param {Choice} choice */
function flip(choice) {
  if (!choice.doc.searchable) return;
  if (selection.stateOf(choice.tick) !== "true") return selection.tick(choice.tick);
  const others = [];
  while (choice.parent && selection.stateOf(choice.parent.tick) === "true") {
    others.push((choice.parent.children ?? []).filter((sibling) => sibling !== choice));
    choice = choice.parent;
  }
  selection.untick(
    choice.id,
    others.flat().map(({ tick }) => tick),
  );
}
