/** The menu of what is seldom wanted of a document, which keeps its heading calm. */

import { ApiError, json } from "../api/client.js";
import { showBroken } from "../references/broken.js";
import { hasStructure } from "../references/links.js";
import { versionToName } from "../routes.js";
import { tableLink } from "../tables/links.js";
import { button, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { placeBy } from "../ui/popover.js";
import { t } from "../words/language.js";
import { showReport } from "./report.js";

/** @import { Outline } from "../api/documents.js" */

export class MoreActions {
  #menu = h("div", { class: "popover more-actions", popover: "auto" });
  #opener = h(
    "button",
    { class: "button icon-only", type: "button", title: t.document.more },
    icon("more"),
    h("span", { class: "label" }, t.document.more),
  );
  element = h("div", {}, this.#opener, this.#menu);
  #chunks;
  #pages;
  #signal;

  /** @param {{ onChunks: (shown: boolean) => unknown, onPages: () => unknown }} events
   * @param {AbortSignal} signal */
  constructor({ onChunks, onPages }, signal) {
    this.#signal = signal;
    this.#chunks = toggle(t.document.chunks, false, onChunks, { icon: "chunks", class: "quiet" });
    this.#pages = button(t.printed.open, onPages, { icon: "page", class: "quiet" });
    this.#opener.popoverTargetElement = this.#menu;
    this.#menu.addEventListener("beforetoggle", () =>
      requestAnimationFrame(() => placeBy(this.#menu, this.#opener)),
    );
    // Before the action, so that a dialog gives the focus back to a control that is still shown.
    const close = () => {
      this.#menu.hidePopover();
      this.#opener.focus();
    };
    this.#menu.addEventListener("click", close, { capture: true });
  }

  /** @param {Api.Document} doc @param {Outline} outline */
  async update(doc, outline) {
    const href = tableLink(doc.id, { version: versionToName(doc) });
    const look = { class: "button quiet", href, hidden: true };
    const tables = h("a", look, icon("table"), h("span", { class: "label" }, t.document.tables));
    const report = () => showReport(doc, outline.nodes.length - 1);
    const broken = () => showBroken(doc, this.#signal);
    fill(
      this.#menu,
      doc.format === "pdf" && this.#pages,
      tables,
      hasStructure(doc) &&
        button(t.references.brokenList, broken, { icon: "link", class: "quiet" }),
      button(t.document.coverage, report, { icon: "report", class: "quiet" }),
      this.#chunks,
    );
    tables.hidden = !(await hasTables(doc, this.#signal));
  }
}

/** @param {Api.Document} doc @param {AbortSignal} signal */
async function hasTables(doc, signal) {
  if (!hasStructure(doc)) return false;
  const query = { limit: 1, version: doc.version };
  try {
    /** @type {Api.Listing<Api.Table>} */
    const { items } = await json(`/documents/${doc.id}/tables`, { query, signal });
    return items.length > 0;
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
}
