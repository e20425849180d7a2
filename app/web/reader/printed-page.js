/** Leaf through a PDF's pages as they were printed. */

import { json } from "../api/client.js";
import { getOutline } from "../api/documents.js";
import { jump } from "../references/jump.js";
import { documentLink } from "../routes.js";
import { copy } from "../ui/clipboard.js";
import { button, iconButton } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { pageImage, placesOf } from "./page-image.js";

/** @typedef {CustomEvent<number | null>} PageEvent */

/** Announces `turn` with the page in view, or with null once there is none; and `leave` with the
 * last page, if the user closes the pages at another than they were opened at. */
export const printedPages = new EventTarget();

/** @param {Api.Document} doc @param {number} page */
export function showPage(doc, page) {
  new PrintedPages(doc, page);
}

/** Close them because the address has changed, so with no announcement. */
export function closePages() {
  for (const dialog of document.querySelectorAll("dialog"))
    if (dialog.matches(".printed")) dialog.close("left");
}

/** The page of the text at an offset, or just before it if that is a blank line.
 * @param {Api.Document} doc @param {number} offset @param {AbortSignal} signal */
export async function pageAt(doc, offset, signal) {
  const places = await placesOf(doc, { start: Math.max(0, offset - 3), end: offset + 1 }, signal);
  return places.at(-1)?.page;
}

/** The offset at which a page's text starts, or that of the next page with any.
 * @param {Api.Document} doc @param {number} page @param {AbortSignal} signal */
export async function startOfPage(doc, page, signal) {
  const { nodes, root } = await getOutline(doc, signal);
  let low = nodes.findLast((node) => (node.page_start ?? page) < page)?.char_start ?? 0;
  let high = nodes.find((node) => (node.page_start ?? 0) >= page)?.char_start ?? root.char_end;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (((await pageAt(doc, middle, signal)) ?? 0) >= page) high = middle;
    else low = middle + 1;
  }
  return high;
}

/** @param {"turn" | "leave"} name @param {number | null} page */
function announce(name, page) {
  printedPages.dispatchEvent(new CustomEvent(name, { detail: page }));
}

class PrintedPages {
  #closed = new AbortController();
  #nextPage = latestOnly(this.#closed.signal);
  #sheet = h("div", { class: "pages", role: "group", "aria-label": t.printed.page, tabindex: 0 });
  #number = h("input", { type: "number", min: 1, required: true, "aria-label": t.printed.goTo });
  #ofTotal = h("span", { class: "muted" });
  #previous = iconButton("previous", t.printed.previous, () => this.#step(-1));
  #next = iconButton("chevron", t.printed.next, () => this.#step(1));
  #doc;
  #page;
  #total;
  #dialog;

  /** @param {Api.Document} doc @param {number} first */
  constructor(doc, first) {
    this.#doc = doc;
    this.#page = first;
    this.#total = doc.total_pages;
    this.#dialog = showDialog(doc.filename, this.#tools(), this.#sheet);
    this.#dialog.classList.add("large", "printed");
    this.#dialog.addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
      if (target === this.#number || altKey || metaKey) return;
      if (key === "ArrowLeft") this.#step(-1);
      if (key === "ArrowRight") this.#step(1);
    });
    this.#dialog.addEventListener("close", () => {
      this.#closed.abort();
      if (this.#dialog.returnValue) return;
      announce("turn", null);
      if (this.#page !== first) announce("leave", this.#page);
    });
    this.#sheet.focus();
    this.#turnTo(first);
  }

  #tools() {
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#turnTo(this.#number.valueAsNumber);
    };
    // A phone's keypad for numbers may have no Enter.
    this.#number.onchange = () => this.#number.form?.requestSubmit();
    this.#number.onfocus = () => this.#number.select();
    const copyLink = () => {
      const link = documentLink(this.#doc.id, { page: this.#page, version: this.#doc.version });
      return copy(new URL(link, location.href).href);
    };
    const look = (/** @type {string} */ title) => ({ class: "shrinks", title });
    return h(
      "div",
      { class: "page-tools" },
      h("form", { onsubmit }, this.#previous, this.#number, this.#ofTotal, this.#next),
      button(t.printed.text, () => this.#showText(), { icon: "body", ...look(t.printed.text) }),
      button(t.document.copyLink, copyLink, { icon: "link", ...look(t.document.copyLink) }),
    );
  }

  /** @param {number} by */
  #step(by) {
    const page = Math.min(this.#page + by, this.#total ?? Infinity);
    if (page >= 1 && page !== this.#page) this.#turnTo(page);
  }

  /** @param {number} page */
  #turnTo(page) {
    const signal = this.#nextPage();
    this.#page = page;
    this.#number.value = `${page}`;
    this.#previous.ariaDisabled = String(page === 1);
    announce("turn", page);
    loadInto(this.#sheet, async () => {
      const total = (this.#total ??= await this.#countPages(signal));
      this.#number.max = `${total}`;
      this.#next.ariaDisabled = String(page >= total);
      fill(this.#ofTotal, t.printed.of(total));
      if (page > total) return note("warning", t.printed.noSuchPage(page, total));
      return pageImage(this.#doc, page, [], signal);
    });
  }

  /** Only the newest version comes with its count. @param {AbortSignal} signal */
  async #countPages(signal) {
    const { id, version } = this.#doc;
    /** @type {Api.Coverage} */
    const { counts } = await json(`/documents/${id}/coverage`, { query: { version }, signal });
    return counts.pages;
  }

  async #showText() {
    const start = await startOfPage(this.#doc, this.#page, this.#closed.signal);
    announce("turn", null);
    this.#dialog.close("left");
    jump(documentLink(this.#doc.id, { start, version: this.#doc.version }));
  }
}
