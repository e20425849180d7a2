/** The panel that shows a passage in its source: on the PDF page, in the text, or in a sheet's rows. */

import { ApiError } from "../api/client.js";
import { atVersion, getDocument, getOutline } from "../api/documents.js";
import { markdown } from "../markdown/blocks.js";
import { documentLink } from "../routes.js";
import { iconButton, switcher } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { loadInto, note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { pagesOf } from "./page-image.js";
import { blocksOfPassage } from "./passage.js";
import { Reader } from "./reader.js";

/** @import { Passage } from "./passage.js" */

export class SourcePanel {
  #renew;
  /** @type {Element | null} */
  #opener = null;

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
    const { chunk, start, end, state } = passage;
    const place =
      state === "unchanged"
        ? { node: chunk.node_id, start, end, version: chunk.version }
        : { node: chunk.node_id };
    const link = h(
      "a",
      {
        class: "button quiet icon-only",
        href: documentLink(chunk.document_id, place),
        title: t.source.open,
      },
      icon("open"),
      h("span", { class: "label" }, t.source.open),
    );
    const body = h("div", { class: "source-body" });
    const head = h(
      "header",
      { class: "panel-head" },
      h("div", { class: "source-name" }, h("h2", {}, passage.label), h("p", {}, chunk.filename)),
      state !== "deleted" && link,
      iconButton("close", t.close, () => this.close()),
    );
    this.#opener = document.activeElement;
    fill(this.element, head, body).hidden = false;
    this.element.focus();
    loadInto(body, () => evidence(passage, signal));
  }

  close() {
    if (this.element.hidden) return;
    this.#renew();
    fill(this.element).hidden = true;
    if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }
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
  const isInForce = doc.version === newest.version_in_force;
  const caveat = passage.chunk.in_force ? t.source.replaced : t.source.notInForce;

  const view = h("div", { class: "source-view" });
  const show = async (/** @type {"page" | "text"} */ form) => {
    let arrive = () => {};
    await loadInto(view, async () => {
      if (form === "page") {
        arrive = () => view.querySelector(".box")?.scrollIntoView({ block: "center" });
        return h("div", { class: "pages", tabindex: 0 }, await pagesOf(doc, [passage], signal));
      }
      const reader = new Reader(doc, await getOutline(doc, signal), { signal });
      arrive = () => reader.goTo(passage.start, passage.end);
      return reader.element;
    });
    arrive();
  };
  const isPdf = doc.format === "pdf";
  show(isPdf ? "page" : "text");
  return [
    !isInForce && note("warning", caveat(doc.version)),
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

/** @param {Passage} passage @param {"changed" | "deleted"} state */
function asItWas(passage, state) {
  return h(
    "div",
    { class: "source-stale" },
    note("warning", t.source.stale[state]),
    h("blockquote", { class: "prose" }, markdown(passage.text, { dialect: "extracted" })),
  );
}
