/** Corrections of the outline. */

import { json } from "../api/client.js";
import { button, toggle } from "../ui/controls.js";
import { askForText, confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

const MAX_TITLE = 200;

export class OutlineEditor {
  /** @type {Api.Node | null} */
  #section = null;
  /** Of the outline in view, which an edit is meant for. @type {string | undefined} */
  treeId;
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
    this.#path = `/documents/${documentId}/outline`;
    this.#onEdited = onEdited;
    const act = (/** @type {string} */ action) => () =>
      this.#edit({ action, node_id: this.#section?.id });
    this.#buttons = {
      rename: button(t.edit.rename, () => this.#rename(), { icon: "edit", class: "small" }),
      promote: button(t.edit.promote, act("promote"), { icon: "promote", class: "small" }),
      demote: button(t.edit.demote, act("demote"), { icon: "demote", class: "small" }),
      makeBody: button(t.edit.makeBody, act("make_body"), { icon: "body", class: "small" }),
      reset: button(t.edit.reset, () => this.#reset(), { icon: "retry", class: "small" }),
    };
    this.tools = h(
      "div",
      { class: "edit-tools", hidden: true },
      h("p", {}, t.edit.help),
      h("div", { class: "row" }, Object.values(this.#buttons)),
    );
    const setMode = (/** @type {boolean} */ editing) => {
      this.tools.hidden = !editing;
      onMode(editing);
      return editing && this.#countCorrections();
    };
    this.toggle = toggle(t.edit.start, false, setMode, { icon: "edit", class: "quiet icon-only" });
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

  async #reset() {
    if (!(await confirmed(t.edit.resetTitle, t.edit.resetWarning, t.edit.reset))) return;
    await this.#onEdited(await json(this.#path, { method: "DELETE" }));
    await this.#countCorrections();
  }

  /** @param {object} body @param {number} [offset] where to look afterwards */
  async #edit(body, offset) {
    await this.#onEdited(
      await json(this.#path, { body: { ...body, tree_id: this.treeId } }),
      offset,
    );
    await this.#countCorrections();
  }

  async #countCorrections() {
    const { items } = await json(this.#path);
    this.#buttons.reset.ariaDisabled = String(items.length === 0);
  }
}
