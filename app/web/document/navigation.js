/** Keeps the address, the browser's history and the place in view in step. */

import { closePages, printedPages, showPage, startOfPage } from "../reader/printed-page.js";
import { Find } from "../references/find.js";
import { beforeJump, jump } from "../references/jump.js";
import { currentRoute, documentLink, replaceAddress, versionToName } from "../routes.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { attempt, toast } from "../ui/feedback.js";
import { struckPlainly } from "../ui/struck.js";
import { t } from "../words/language.js";

/** @import { Outline } from "../api/documents.js" */
/** @import { PageEvent } from "../reader/printed-page.js" */
/** @import { Reader, Spot } from "../reader/reader.js" */
/** @import { Departure, Origin } from "../references/jump.js" */
/** @import { Contents } from "./contents.js" */
/** @typedef {{ doc: Api.Document, outline: Outline, contents: Contents, reader: Reader }} Open */
/** @typedef {object} Entry What an entry of the browser's history holds.
 * @property {Departure} [from] where the jump that made it started
 * @property {Spot & { version: number, control?: string }} [spot] where it was left
 */

const SCROLL_PAUSE = 300; // milliseconds; Safari refuses to have its history written more often

export class Navigation {
  /** Leads to where the last jump started. */
  wayBack = h("div", { class: "way-back" });
  #address = location.hash;
  #arrivals = 0;
  #isArriving = true;
  #timer = 0;
  #open;
  #signal;

  /** @param {() => Open} open what is in view @param {AbortSignal} signal */
  constructor(open, signal) {
    this.#open = open;
    this.#signal = signal;
    this.find = new Find((text) => this.#amend("find", text), signal);
    beforeJump((origin) => this.#depart(origin), signal);
    /** @param {string} name @param {(page: number | null) => unknown} act */
    const onPage = (name, act) =>
      printedPages.addEventListener(
        name,
        (event) => attempt(() => act(/** @type {PageEvent} */ (event).detail)),
        { signal },
      );
    onPage("turn", (page) => {
      this.#amend("page", `${page ?? ""}`);
      // Pages that an address has opened have no control to give the focus back to.
      if (page === null && !document.activeElement?.closest("main")) open().reader.focus();
    });
    onPage("leave", (page) => this.#goToTextOf(page ?? 1));
    const onScroll = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#remember(), SCROLL_PAUSE);
    };
    addEventListener("scroll", onScroll, { capture: true, signal });
    addEventListener("click", () => this.#remember(), { capture: true, signal });
    // Between two entries of one address, the browser tells of no change of address.
    addEventListener("popstate", () => this.#isCurrent && attempt(() => this.arrive()), { signal });
  }

  /** Show what the address names, or the very spot at which its entry was left. */
  async arrive() {
    const arrival = ++this.#arrivals;
    const { doc, reader } = this.#open();
    const { query } = currentRoute();
    /** @type {Entry} */
    const { from, spot: left } = history.state ?? {};
    const spot = left?.version === doc.version ? left : undefined;
    const page = wholeNumber(query, "page");
    const words = query.get("find")?.trim().slice(0, 255);
    [this.#address, this.#isArriving] = [location.hash, true];
    closePages();
    this.#offerWayBack(from);
    if (page && doc.format === "pdf") showPage(doc, page);
    if (!words && this.find.text) this.#amend("find", this.find.text);
    try {
      await this.#goTo(query, spot, arrival);
    } finally {
      if (arrival === this.#arrivals) this.#isArriving = false;
    }
    if (arrival !== this.#arrivals) return;
    if (from || spot?.control) reader.focus(spot?.control);
    const hasPlace = spot || ["node", "start", "page"].some((name) => query.has(name));
    if (words) await attempt(() => this.find.show(words, !hasPlace));
  }

  /** Another version has taken the place of the one that the address was made for. */
  forgetPlace() {
    if (!this.#isCurrent) return;
    replaceAddress(documentLink(this.#open().doc.id, { find: this.find.text }));
    this.#address = location.hash;
    this.#offerWayBack(undefined);
  }

  /** Go to a section that the user has chosen. @param {Api.Node} node */
  choose(node) {
    const { doc } = this.#open();
    const version = versionToName(doc);
    const link = documentLink(doc.id, { node: node.id, version, find: this.find.text });
    this.#remember();
    history[link === location.hash ? "replaceState" : "pushState"](null, "", link);
    this.#address = location.hash;
    this.#offerWayBack(undefined);
    return this.show(node);
  }

  /** @param {Api.Node} node */
  async show(node) {
    const { contents, reader } = this.#open();
    contents.select(node);
    await reader.goTo(node.char_start);
  }

  /** The address of the place in view. Offsets hold only in their version, so they name it.
   * @param {boolean} hasVersions */
  link(hasVersions) {
    const { doc, outline, contents, reader } = this.#open();
    const { start, end } = reader.inView;
    // The tree moves on to a section just before its heading reaches the top.
    const isSection = end === undefined && contents.current.char_start >= start;
    const node = isSection ? contents.current : outline.at(start);
    const version = hasVersions || !isSection ? doc.version : null;
    const range = isSection ? {} : { start, end };
    return documentLink(doc.id, { node: node.id, ...range, version, find: this.find.text });
  }

  /** @param {URLSearchParams} query @param {Spot | undefined} spot @param {number} arrival */
  async #goTo(query, spot, arrival) {
    const { doc, outline, contents, reader } = this.#open();
    const [asked, page] = [wholeNumber(query, "version"), wholeNumber(query, "page")];
    const hasOffsets = !asked || asked === doc.version;
    let start = hasOffsets ? wholeNumber(query, "start") : null;
    const end = wholeNumber(query, "end") ?? 0;
    const quote = start !== null && end > start ? { start, end } : undefined;
    if (spot) {
      contents.select(outline.at(spot.offset));
      return reader.returnTo(spot, quote);
    }
    if (page && outline.root.page_start !== null)
      start ??= await startOfPage(doc, page, this.#signal);
    if (arrival !== this.#arrivals) return;
    if (start !== null) {
      contents.select(outline.at(start));
      return reader.goTo(start, quote?.end);
    }
    const node = outline.byId.get(query.get("node") ?? outline.root.id);
    if (!node) toast("warning", t.document.sectionGone);
    return this.show(node ?? outline.root);
  }

  /** The text keeps up with the printed pages. @param {number} page */
  async #goToTextOf(page) {
    const { doc } = this.#open();
    const start = await startOfPage(doc, page, this.#signal);
    if (document.querySelector(":modal")) return;
    jump(documentLink(doc.id, { start, version: doc.version }));
  }

  /** Whether the browser's entry is still the one that is shown. */
  get #isCurrent() {
    return !this.#signal.aborted && location.hash === this.#address;
  }

  /** @param {string} [control] */
  #remember(control) {
    clearTimeout(this.#timer);
    if (!this.#isCurrent || this.#isArriving) return;
    const { doc, reader } = this.#open();
    this.#keep({ spot: { ...reader.spot, version: doc.version, control } });
  }

  /** @param {Entry} change */
  #keep(change) {
    history.replaceState({ ...history.state, ...change }, "");
  }

  /** @param {string} name @param {string} value empty to take it out of the address */
  #amend(name, value) {
    if (!this.#isCurrent) return;
    const { id, query } = currentRoute();
    query.set(name, value);
    history.replaceState(history.state, "", documentLink(id, Object.fromEntries(query)));
    this.#address = location.hash;
  }

  /** @param {Origin} origin @returns {Departure} */
  #depart({ name, control }) {
    const { doc, contents } = this.#open();
    this.#remember(control);
    return { documentId: doc.id, filename: doc.filename, name: name ?? contents.current.title };
  }

  /** @param {Departure | undefined} from */
  #offerWayBack(from) {
    if (!from) return void fill(this.wayBack);
    const { doc, reader } = this.#open();
    const name = from.documentId === doc.id ? struckPlainly(from.name) : from.filename;
    const dismiss = () => {
      this.#keep({ from: undefined });
      fill(this.wayBack);
      reader.focus();
    };
    const back = () => {
      this.#remember();
      history.back();
      reader.focus();
    };
    fill(
      this.wayBack,
      button(t.references.backTo(name), back, { icon: "back", class: "quiet" }),
      iconButton("close", t.references.stayHere, dismiss),
    );
  }
}

/** @param {URLSearchParams} query @param {string} name */
function wholeNumber(query, name) {
  const value = query.get(name) ?? "";
  return /^\d{1,9}$/.test(value) ? Number(value) : null;
}
