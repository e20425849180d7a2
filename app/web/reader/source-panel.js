/** The panel that shows a passage in its source: on the PDF page, in the text, or in a sheet's rows. */

import { ApiError } from "../api/client.js";
import { atVersion, getDocument, getOutline } from "../api/documents.js";
import { markdown } from "../markdown/blocks.js";
import { documentLink, versionsLink } from "../routes.js";
import { tableLink } from "../tables/links.js";
import { iconButton, switcher } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { struckThrough, withWholeStrikes } from "../ui/struck.js";
import { t } from "../words/language.js";
import { pagesOf } from "./page-image.js";
import { blocksOfPassage } from "./passage.js";
import { Reader } from "./reader.js";

/** @import { IconName } from "../ui/icons.js" */
/** @import { Passage } from "./passage.js" */
/** @import { Range } from "./ranges.js" */
/** @typedef {{ element: HTMLElement, arrive: () => unknown }} Shown `arrive` scrolls to what is lit. */

const MAX_BOXED = 30; // ranges on a printed page; each takes a request

export class SourcePanel {
  #renew;
  /** @type {Element | null} */
  #opener = null;
  #returnFocus = () => {};

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#renew = latestOnly(signal);
    const onkeydown = (/** @type {KeyboardEvent} */ event) =>
      event.key === "Escape" && this.close();
    const attributes = {
      class: "source",
      "aria-label": t.source.title,
      tabindex: -1,
      hidden: true,
    };
    this.element = h("aside", { ...attributes, onkeydown });
  }

  /** @param {Passage} passage */
  open(passage) {
    const signal = this.#renew();
    const body = h("div", { class: "source-body" });
    const name = h("h2", {}, struckThrough(passage.label));
    const head = h(
      "header",
      { class: "panel-head" },
      h("div", { class: "source-name" }, name, h("p", {}, passage.chunk.filename)),
      linksTo(passage),
      iconButton("close", t.close, () => this.close()),
    );
    this.#opener?.classList.remove("opened");
    this.#opener = document.activeElement?.closest("button") ?? null;
    this.#opener?.classList.add("opened");
    this.#returnFocus = wayBackTo(this.#opener);
    fill(this.element, head, body).hidden = false;
    this.element.focus();
    loadInto(body, () => evidence(passage, signal));
  }

  /** The focus goes back to what opened it, unless the user has since put it elsewhere. */
  close() {
    if (this.element.hidden) return;
    this.#renew();
    fill(this.element);
    const hasFocus = [this.element, document.body].some((each) => each === document.activeElement);
    this.element.hidden = true;
    this.#opener?.classList.remove("opened");
    if (hasFocus) this.#returnFocus();
  }
}

/** An answer may lose a marker when it is checked. Its twin, or a neighbour, then takes the focus.
 * @param {Element | null} opener */
function wayBackTo(opener) {
  const turn = opener?.closest("article");
  return () => {
    const others = [...(turn?.querySelectorAll("button") ?? [])];
    const twin = others.find((other) => other.textContent === opener?.textContent);
    const heir = opener?.isConnected ? opener : (twin ?? others.at(0));
    if (heir instanceof HTMLElement) heir.focus();
  };
}

/** @param {Passage} passage @returns {Range[]} */
function litRanges(passage) {
  return passage.focus?.length ? passage.focus : [passage];
}

/** @param {Passage} passage */
function linksTo(passage) {
  const { chunk, state, table } = passage;
  if (state === "deleted") return [];
  /** @type {(name: IconName, title: string, href: string) => HTMLElement} */
  const link = (name, title, href) =>
    h(
      "a",
      { class: "button quiet icon-only", href, title },
      icon(name),
      h("span", { class: "label" }, title),
    );
  const [{ start, end }] = litRanges(passage);
  const place = state === "unchanged" ? { start, end, version: chunk.version } : undefined;
  return [
    table &&
      place &&
      link("table", t.source.openTable, tableLink(chunk.document_id, { table, ...place })),
    link("open", t.source.open, documentLink(chunk.document_id, { node: chunk.node_id, ...place })),
  ];
}

/** @param {Passage} passage @param {AbortSignal} signal */
async function evidence(passage, signal) {
  if (passage.state === "deleted") return asItWas(passage, "deleted");
  const newest = await getDocument(passage.chunk.document_id, signal).catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
  if (!newest) return asItWas(passage, "deleted");
  const doc = await atVersion(newest, passage.chunk.version, signal);
  if (!doc || !(await blocksOfPassage(passage, signal))) return asItWas(passage, "changed");

  const view = h("div", { class: "source-view" });
  const show = (/** @type {"page" | "text"} */ form) =>
    loadInto(view, async () => {
      const { element, arrive } = await (form === "page" ? onPages : inText)(doc, passage, signal);
      requestAnimationFrame(arrive);
      return element;
    });
  const isPdf = doc.format === "pdf";
  show(isPdf ? "page" : "text");
  return [
    doc.version !== doc.version_in_force && otherVersion(doc, passage),
    isPdf &&
      switcher(
        [
          ["page", t.source.page],
          ["text", t.source.text],
        ],
        "page",
        show,
      ),
    view,
  ];
}

/** @param {Api.Document} doc @param {Passage} passage @param {AbortSignal} signal
 * @returns {Promise<Shown>} */
async function onPages(doc, passage, signal) {
  const pages = await pagesOf(doc, litRanges(passage).slice(0, MAX_BOXED), signal);
  const kind = passage.focus?.length ? "pages pinpointed" : "pages";
  const element = h("div", { class: kind, tabindex: 0 }, pages);
  const arrive = () => element.querySelector(".box")?.scrollIntoView({ block: "center" });
  return { element, arrive };
}

/** @param {Api.Document} doc @param {Passage} passage @param {AbortSignal} signal
 * @returns {Promise<Shown>} */
async function inText(doc, passage, signal) {
  const [first, ...others] = litRanges(passage);
  const highlights = [
    ...others.map(({ start, end }) => ({ start, end, kind: "quote" })),
    ...(passage.matches ?? []).map(({ start, end }) => ({ start, end, kind: "match" })),
  ];
  const reader = new Reader(doc, await getOutline(doc, signal), { signal, highlights });
  const arrive = async () => {
    await reader.goTo(first.start, first.end);
    // The reader goes to a row, which may be taller than the panel.
    if (passage.matches)
      reader.element.querySelector("mark.quote")?.scrollIntoView({ block: "nearest" });
  };
  return { element: reader.element, arrive };
}

/** @param {Api.Document} doc @param {Passage} passage */
function otherVersion({ id, version, version_in_force: current }, { chunk }) {
  const caveat = chunk.in_force ? t.source.replaced : t.source.notInForce;
  const [from, to] = [version, current ?? version].sort((a, b) => a - b);
  const changes =
    from < to && h("a", { href: versionsLink(id, { from, to }) }, t.source.seeChanges);
  return note("warning", caveat(version), " ", changes);
}

/** @param {Passage} passage @param {"changed" | "deleted"} state */
function asItWas({ chunk, start, end }, state) {
  const quote = markdown(withWholeStrikes(chunk, start, end), { dialect: "extracted" });
  return h(
    "div",
    { class: "source-stale" },
    note("warning", t.source.stale[state]),
    h("blockquote", { class: "prose" }, quote),
  );
}
