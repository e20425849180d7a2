/** A document: its tree beside its text, the two scrolling together. */

import { isAbort, isAbsent } from "../api/client.js";
import { atVersion, getDocument, getOutline, isBusy, published } from "../api/documents.js";
import { pageAt, showPage } from "../reader/printed-page.js";
import { Reader } from "../reader/reader.js";
import { setTitle } from "../routes.js";
import { fill, h, keepingFocus, latestOnly } from "../ui/dom.js";
import { attempt, emptyState, failure, spinner, toast } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { MoreActions } from "./actions.js";
import { closable } from "./closable.js";
import { Contents } from "./contents.js";
import { fileButtons, nameplate, problemNotes, reindexNote, versionNote } from "./heading.js";
import { Navigation } from "./navigation.js";
import { OutlineEditor } from "./outline-editor.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { Route, View, Visit } from "../routes.js" */
/** @import { Open } from "./navigation.js" */

const POLL_EVERY = 1500;

/** @param {Visit} visit @returns {View} */
export function documentView(visit) {
  return new DocumentView(visit);
}

/** @param {Route} route */
function versionIn(route) {
  return Number(route.query.get("version")) || null;
}

class DocumentView {
  #name = h("div", { class: "nameplate" });
  #actions = h("div", { class: "row document-actions" });
  #notes = h("div", { class: "document-notes" });
  #text = h("div", { class: "document-text" }, spinner());
  element = h(
    "div",
    { class: "document" },
    h(
      "div",
      { class: "pane" },
      h("header", { class: "panel-head" }, this.#name, this.#actions),
      this.#notes,
      this.#text,
    ),
  );

  /** The document, and the same as the version in view has it.
   * @type {{ newest: Api.Document, shown: Api.Document } | null} */
  #doc = null;
  /** Null until the document has been read.
   * @type {(Open & { navigation: Navigation, more: MoreActions }) | null} */
  #open = null;
  #showsChunks = false;
  #poll = 0;
  #visit;
  #editor;
  #nextRefresh;
  #nextReader;

  /** @param {Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    this.#nextRefresh = latestOnly(visit.signal);
    this.#nextReader = latestOnly(visit.signal);
    const onMode = (/** @type {boolean} */ editing) =>
      this.#open?.reader.holdingStill(() => this.element.classList.toggle("editing", editing));
    const onEdited = this.#showEdit.bind(this);
    this.#editor = visit.info.can_write
      ? new OutlineEditor(visit.route.id, { onMode, onEdited })
      : null;
    this.#refresh();
  }

  /** @param {Route} route */
  follow(route) {
    if (route.id !== this.#visit.route.id || !this.#open) return false;
    const { doc, navigation } = this.#open;
    if ((versionIn(route) ?? doc.version_in_force ?? this.#doc?.newest.version) !== doc.version)
      return false;
    attempt(() => navigation.arrive());
    return true;
  }

  async #refresh() {
    const signal = this.#nextRefresh();
    clearTimeout(this.#poll);
    try {
      const newest = await getDocument(this.#visit.route.id, signal);
      const doc = await this.#versionToShow(newest, signal);
      const outline = doc.searchable ? await getOutline(doc, signal) : null;
      signal.throwIfAborted();
      this.#describe(newest, doc);
      if (outline) await this.#read(doc, outline);
      else fill(this.#text, emptyState(isBusy(doc) ? t.document.beingRead : t.document.unread));
      if (isBusy(doc)) this.#poll = setTimeout(() => this.#refresh(), POLL_EVERY);
    } catch (error) {
      if (!isAbort(error)) this.#fail(error);
    }
  }

  /** The version that the address names, or else the one in force, or else the newest.
   * A view of the one in force moves on with it, as when a new version is uploaded.
   * @param {Api.Document} newest @param {AbortSignal} signal */
  async #versionToShow(newest, signal) {
    const wasInForce = this.#doc && this.#doc.shown.version === this.#doc.newest.version_in_force;
    const asked = wasInForce ? null : versionIn(this.#visit.route);
    const named = asked && (await atVersion(newest, asked, signal));
    if (asked && !named && !this.#doc) toast("warning", t.version.notKept(asked));
    const usual = newest.version_in_force ?? newest.version;
    return named || (await atVersion(newest, usual, signal)) || newest;
  }

  get #showsNewest() {
    return this.#doc?.shown.version === this.#doc?.newest.version;
  }

  /** @param {unknown} error */
  #fail(error) {
    if (isAbsent(error)) {
      const back = h("a", { class: "button", href: "#/" }, t.document.back);
      fill(this.element, emptyState(t.document.missing, back));
      return;
    }
    fill(this.#notes, closable(failure(error, () => this.#refresh())));
    if (!this.#open) fill(this.#text);
  }

  /** @param {Api.Document} doc @param {Api.Document} shown */
  #describe(doc, shown) {
    const { info } = this.#visit;
    const refresh = () => this.#refresh();
    if (!this.#doc)
      fill(
        this.#actions,
        fileButtons(() => this.#doc ?? { newest: doc, shown }, info, refresh),
      );
    this.#doc = { newest: doc, shown };
    if (this.#editor) this.#editor.isOffered = this.#showsNewest;
    setTitle(doc.filename);
    keepingFocus(this.#name, () => fill(this.#name, nameplate(shown, info, refresh)));
    keepingFocus(this.#notes, () =>
      fill(
        this.#notes,
        versionNote(doc, shown.version),
        problemNotes(doc, info, refresh),
        reindexNote(doc, info, refresh),
      ),
    );
  }

  /** @param {Api.Document} doc @param {Outline} outline */
  async #read(doc, outline) {
    const before = this.#open;
    if (before?.outline === outline) return;
    if (this.#editor) this.#editor.treeId = outline.treeId;
    const { contents, navigation, more } = before ?? this.#layOut(doc, outline);
    contents.update(doc, outline);
    attempt(() => more.update(doc, outline));
    if (before?.outline.treeId === outline.treeId) {
      Object.assign(before, { doc, outline }); // only the summaries are new
      return;
    }
    const reader = new Reader(doc, outline, {
      signal: this.#nextReader(),
      citedBy: true,
      onScroll: (offset) => contents.follow(offset),
      tools: (block) => (this.#showsNewest ? this.#editor?.makeHeadingButton(block) : undefined),
    });
    const hadFocus = before?.reader.element.contains(document.activeElement);
    this.#open = { doc, outline, contents, reader, navigation, more };
    reader.showChunks(this.#showsChunks);
    const text = h("div", { class: "document-reader" }, reader.element, navigation.wayBack);
    fill(this.#text, text, navigation.find.list);
    if (hadFocus) reader.focus();
    if (before && before.doc.version !== doc.version) navigation.forgetPlace();
    navigation.find.lookIn(doc, reader);
    await (before ? reader.goTo(contents.current.char_start) : navigation.arrive());
  }

  /** Add what only a document that has been read has. @param {Api.Document} doc @param {Outline} outline */
  #layOut(doc, outline) {
    const { signal } = this.#visit;
    const editor = this.#editor;
    const open = () => /** @type {Open} */ (this.#open);
    const navigation = new Navigation(open, signal);
    const contents = new Contents(doc, outline, {
      onChoose: (node) => navigation.choose(node),
      onCurrent: (node) => editor && (editor.section = node),
      link: () => navigation.link((this.#doc?.newest.version ?? 1) > 1),
      editToggle: editor?.toggle,
      editTools: editor?.tools,
    });
    const onChunks = (/** @type {boolean} */ shown) => {
      this.#showsChunks = shown;
      open().reader.showChunks(shown);
    };
    const onPages = async () => {
      const { doc, reader } = open();
      showPage(doc, (await pageAt(doc, reader.inView.start, signal)) ?? 1);
    };
    const more = new MoreActions({ onChunks, onPages }, signal);
    this.element.prepend(contents.drawer.element);
    this.#actions.prepend(contents.drawer.opener, navigation.find.opener);
    this.#actions.append(more.element);
    this.#text.before(navigation.find.bar);
    return { contents, navigation, more };
  }

  /** @param {Api.Document} doc @param {number} [offset] */
  async #showEdit(doc, offset) {
    await published(doc, this.#visit.signal);
    await this.#refresh();
    if (offset !== undefined) await this.#open?.navigation.show(this.#open.outline.at(offset));
  }
}
