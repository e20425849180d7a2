/** A document's table of contents, with the current section's summary and actions below it. */

import { selection } from "../ask/selection.js";
import { Stored } from "../storage.js";
import { copy } from "../ui/clipboard.js";
import { button, iconButton, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { Drawer } from "../ui/drawer.js";
import { oneLine } from "../ui/one-line.js";
import { struckThrough } from "../ui/struck.js";
import { treeEntry } from "../ui/tree-entry.js";
import { Tree } from "../ui/tree.js";
import { formatSpan, t } from "../words/language.js";

/** @import { Outline } from "../api/documents.js" */

const OPEN_UP_TO = 80; // sections; a larger tree starts with its chapters closed

const showsSummaries = new Stored("localStorage", "summaries", true);

/** A section with no text is summarised by its title. @param {Api.Node} node */
function summaryOf({ summary, title }) {
  return summary && summary !== title && oneLine(summary);
}

export class Contents {
  #doc;
  #outline;
  /** @type {Tree<Api.Node>} */
  #tree;
  #title = h("h3");
  #summary = h("p", { tabindex: 0 });
  #onCurrent;
  #link;

  /**
   * @param {Api.Document} doc
   * @param {Outline} outline
   * @param {object} options
   * @param {(node: Api.Node) => unknown} options.onChoose
   * @param {(node: Api.Node) => void} options.onCurrent
   * @param {() => string} options.link to the place in view
   * @param {HTMLElement} [options.editToggle]
   * @param {HTMLElement} [options.editTools]
   */
  constructor(doc, outline, { onChoose, onCurrent, link, editToggle, editTools }) {
    this.#doc = doc;
    this.#outline = outline;
    this.#onCurrent = onCurrent;
    this.#link = link;
    this.current = outline.root;
    const rowHeight = () => (showsSummaries.value ? 52 : 32);
    this.#tree = new Tree({
      label: t.document.contents,
      rowHeight: rowHeight(),
      content: (node) =>
        treeEntry(
          node.title,
          formatSpan(node.page_start, node.page_end),
          showsSummaries.value ? summaryOf(node) : "",
        ),
      state: (node) => ({ "aria-selected": String(node.id === this.current.id) }),
      onChoose: (node) => {
        this.drawer.close();
        return onChoose(node);
      },
    });
    const summarise = (/** @type {boolean} */ shown) => {
      showsSummaries.value = shown;
      this.#tree.rowHeight = rowHeight();
    };
    const head = [
      h("h2", {}, t.document.contents),
      toggle(t.document.summaries, showsSummaries.value, summarise, {
        icon: "summary",
        class: "quiet icon-only",
      }),
      iconButton("unfold", t.document.expandAll, () => this.#expandAll()),
      iconButton("fold", t.document.collapseAll, () => this.#collapseAll()),
      editToggle,
    ];
    /** @type {Drawer} */
    this.drawer = new Drawer(
      t.document.contents,
      head,
      editTools,
      this.#tree.element,
      this.#card(),
    );
    this.update(doc, outline);
  }

  /** Sections keep their ids across versions, so what is open stays open.
   * @param {Api.Document} doc @param {Outline} outline */
  update(doc, outline) {
    this.#doc = doc;
    this.#outline = outline;
    const open = outline.nodes.length <= OPEN_UP_TO ? outline.nodes : [outline.root];
    this.#tree.open(
      open.map((node) => node.id),
      { evenIfClosed: false },
    );
    this.#tree.show([outline.root]);
    this.select(outline.byId.get(this.current.id) ?? outline.at(this.current.char_start));
  }

  /** @param {Api.Node} node */
  select(node) {
    this.#tree.open(this.#outline.ancestors(node.id));
    this.#setCurrent(node);
  }

  /** Keep up with the text, without opening a branch that the user has closed. @param {number} offset */
  follow(offset) {
    const node = this.#outline.at(offset);
    const ancestors = this.#outline.ancestors(node.id);
    this.#tree.open(ancestors, { evenIfClosed: false });
    const closed = ancestors.find((id) => !this.#tree.isOpen(id));
    const visible = this.#outline.byId.get(closed ?? node.id) ?? node;
    if (visible !== this.current) this.#setCurrent(visible);
  }

  /** @param {Api.Node} node */
  #setCurrent(node) {
    this.current = node;
    this.#tree.moveTo(node.id);
    fill(this.#title, struckThrough(node.title));
    fill(this.#summary, summaryOf(node));
    this.#onCurrent(node);
  }

  #expandAll() {
    this.#tree.open(this.#outline.nodes.map((node) => node.id));
    this.#tree.moveTo(this.current.id);
  }

  #collapseAll() {
    this.#tree.closeAll();
    this.#tree.open([this.#outline.root.id]);
    this.#tree.moveTo(this.#outline.ancestors(this.current.id)[1] ?? this.current.id);
  }

  #card() {
    const address = () => new URL(this.#link(), location.href);
    const ask = () => {
      selection.only(this.#doc, this.current, this.#outline.ancestors(this.current.id).slice(1));
      location.hash = "#/ask";
    };
    return h(
      "section",
      { class: "section-card", "aria-label": t.document.currentSection },
      this.#title,
      this.#summary,
      h(
        "div",
        { class: "row" },
        button(t.document.askSection, ask, { icon: "ask", class: "small" }),
        button(t.document.copyLink, () => copy(address().href), { icon: "link", class: "small" }),
      ),
    );
  }
}
