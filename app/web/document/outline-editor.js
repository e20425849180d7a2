/** Corrections of the outline. */

import { ApiError, json } from "../api/client.js";
import { getDocument } from "../api/documents.js";
import { button, toggle } from "../ui/controls.js";
import { askForText, confirmed, showDialog, showForm, submitButton } from "../ui/dialog.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { attempt, toast } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { correctionList, correctionText, getCorrections } from "./corrections.js";

/** @typedef {(seen: { tree_id?: string, version?: number }) => Promise<Api.Document>} Request */

const MAX_TITLE = 200;

export class OutlineEditor {
  /** @type {Api.Node | null} */
  #section = null;
  /** @type {string | undefined} */
  #treeId;
  /** @type {Promise<Api.MadeEdit[]> | null} */
  #corrections = null;
  /** The request under way, and the version that it was made on if it succeeds.
   * @type {Promise<number | null> | null} */
  #pending = null;
  #list = h("div", { tabindex: -1 });
  #id;
  #path;
  #onEdited;
  #buttons;

  /**
   * @param {string} documentId
   * @param {object} events
   * @param {(editing: boolean) => void} events.onMode
   * @param {(doc: Api.Document, offset?: number) => Promise<void>} events.onEdited
   */
  constructor(documentId, { onMode, onEdited }) {
    this.#id = documentId;
    this.#path = `/documents/${documentId}/outline`;
    this.#onEdited = onEdited;
    const act = (/** @type {string} */ action) => () =>
      this.#edit({ action, node_id: this.#section?.id });
    this.#buttons = {
      rename: button(t.edit.rename, () => this.#rename(), { icon: "edit", class: "small" }),
      promote: button(t.edit.promote, act("promote"), { icon: "promote", class: "small" }),
      demote: button(t.edit.demote, act("demote"), { icon: "demote", class: "small" }),
      makeBody: button(t.edit.makeBody, act("make_body"), { icon: "body", class: "small" }),
      undo: button(t.edit.undo, () => this.#undoLast(), { icon: "undo", class: "small" }),
      list: button(t.edit.list, () => this.#showList(), { class: "small" }),
      reset: button(t.edit.reset, () => this.#reset(), { class: "small" }),
    };
    const buttons = Object.values(this.#buttons);
    this.tools = h(
      "div",
      { class: "edit-tools", hidden: true },
      h("p", {}, t.edit.help),
      h("div", { class: "row" }, buttons.slice(0, -3)),
      h("div", { class: "row" }, buttons.slice(-3)),
    );
    const setMode = (/** @type {boolean} */ editing) => {
      this.tools.hidden = !editing;
      onMode(editing);
      return editing && this.#showCorrections();
    };
    this.toggle = toggle(t.edit.start, false, setMode, { icon: "edit", class: "quiet icon-only" });
  }

  /** Of the outline in view, which an edit is meant for. @param {string} treeId */
  set treeId(treeId) {
    if (treeId === this.#treeId) return;
    this.#treeId = treeId;
    this.#corrections = null;
    if (!this.tools.hidden) attempt(() => this.#showCorrections());
  }

  /** Only the newest version can be corrected. @param {boolean} offered */
  set isOffered(offered) {
    if (!offered && !this.tools.hidden) this.toggle.click();
    this.toggle.hidden = !offered;
  }

  /** The buttons are not `disabled`, which would take the focus from the one just pressed.
   * @param {Api.Node} node */
  set section(node) {
    this.#section = node;
    const { rename, promote, demote, makeBody } = this.#buttons;
    rename.ariaDisabled = makeBody.ariaDisabled = String(node.node_level === 0);
    promote.ariaDisabled = String(node.node_level <= 1);
    demote.ariaDisabled = String(node.node_index === 0);
  }

  /** For a block that is short enough to be a heading. @param {Api.Block} block */
  makeHeadingButton({ kind, char_start, char_end }) {
    if (!["paragraph", "list"].includes(kind) || char_end - char_start > MAX_TITLE) return null;
    const promote = () => this.#edit({ action: "make_heading", char_start }, char_start);
    return button(t.edit.makeHeading, promote, { icon: "heading", class: "small make-heading" });
  }

  async #rename() {
    const section = this.#section;
    const field = { label: t.edit.title, value: section?.title, maxLength: MAX_TITLE };
    const title = await askForText(t.edit.rename, field);
    if (title && title !== section?.title)
      await this.#edit({ action: "rename", node_id: section?.id, title });
  }

  /** @param {object} body @param {number} [offset] where to look afterwards */
  #edit(body, offset) {
    return this.#submit((seen) => json(this.#path, { body: { ...body, ...seen } }), offset);
  }

  async #undoLast() {
    await this.#pending;
    const last = (await this.#getCorrections()).at(-1);
    if (last && (await this.#undo(last.id))) toast("good", t.edit.undone(correctionText(last)));
  }

  /** @param {number} id */
  #undo(id) {
    return this.#drop(`${this.#path}/edits/${id}`);
  }

  async #reset() {
    if (await confirmed(t.edit.resetTitle, t.edit.resetWarning, t.edit.reset))
      await this.#drop(this.#path);
  }

  /** @param {string} path */
  #drop(path) {
    return this.#submit(({ tree_id }) => json(path, { method: "DELETE", query: { tree_id } }));
  }

  /** Requests wait their turn, or one's own last correction would put the next out of date.
   * @param {Request} request @param {number} [offset] @returns {Promise<boolean>} if it was made */
  async #submit(request, offset) {
    const before = this.#pending;
    const run = async () => {
      const version = before ? await before : undefined;
      if (version === null) return null;
      const doc = await request({ tree_id: this.#treeId, version });
      await this.#onEdited(doc, offset);
      return doc.version;
    };
    const running = run();
    const pending = (this.#pending = running.catch(() => null));
    try {
      return (await running) !== null;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "out_of_date")) throw error;
      await this.#offerReload();
      return false;
    } finally {
      if (this.#pending === pending) this.#pending = null;
    }
  }

  async #offerReload() {
    const reason = h("p", {}, t.edit.outOfDateMeans);
    if (await showForm(t.edit.outOfDate, reason, submitButton(t.edit.reload)))
      await this.#onEdited(await getDocument(this.#id));
  }

  /** Fetched once for each outline. */
  #getCorrections() {
    return (this.#corrections ??= getCorrections(this.#id).catch((error) => {
      this.#corrections = null;
      throw error;
    }));
  }

  async #showCorrections() {
    const treeId = this.#treeId;
    const corrections = await this.#getCorrections();
    if (treeId !== this.#treeId) return;
    const { undo, reset } = this.#buttons;
    undo.ariaDisabled = reset.ariaDisabled = String(!corrections.length);
    const list = correctionList(corrections, (id) => this.#undo(id));
    const hadFocus = this.#list.contains(document.activeElement);
    keepingFocus(this.#list, () => fill(this.#list, list));
    if (hadFocus && !corrections.length) this.#list.focus();
  }

  async #showList() {
    await this.#showCorrections();
    showDialog(t.edit.list, this.#list);
  }
}
