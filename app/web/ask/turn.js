/** A question with its answer and citations. */

import { markdown } from "../markdown/blocks.js";
import { quoted, wholeChunk } from "../reader/passage.js";
import { copy } from "../ui/clipboard.js";
import { iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { note, wording } from "../ui/feedback.js";
import { oneLine } from "../ui/one-line.js";
import { t } from "../words/language.js";

/** @import { Passage } from "../reader/passage.js" */
/** @typedef {Omit<Api.Turn, "usage" | "created_at"> & { sources?: Api.Hit[] }} Exchange
 * A turn, perhaps unfinished. `sources` stand in until the citations come. */

export class TurnView {
  #reply = h("div", { class: "reply" });
  #onOpen;

  /** @param {string} question @param {(passage: Passage) => void} onOpen */
  constructor(question, onOpen) {
    this.#onOpen = onOpen;
    this.element = h(
      "article",
      { class: "turn" },
      h("h2", { class: "question" }, question),
      this.#reply,
    );
  }

  /** @param {string} activity */
  wait(activity) {
    this.#reply.ariaBusy = "true";
    fill(this.#reply, h("p", { class: "waiting" }, activity));
  }

  /** @param {Exchange} turn */
  showDraft(turn) {
    fill(this.#reply, this.#answer(turn));
  }

  /** @param {Exchange} turn */
  show(turn) {
    const notices = turn.notices.filter((notice) => notice.code !== "unsupported_sentence");
    const isChat = turn.mode === "chat";
    this.#reply.ariaBusy = null;
    fill(
      this.#reply,
      this.#answer(turn),
      turn.unsupported.length > 0 && note("warning", t.ask.unsupported),
      notices.map((notice) => note("info", wording(notice))),
      turn.citations.length > 0 &&
        h(
          "ol",
          { class: "citations" },
          turn.citations.map((c) => h("li", {}, this.#citation(c, turn.mode))),
        ),
      h(
        "footer",
        {},
        iconButton("copy", t.ask.copyAnswer, () => copy(withReferences(turn))),
        (isChat || turn.citations.length > 0) && t.ask.modes[turn.mode],
      ),
    );
    return this;
  }

  /** @param {Exchange} turn */
  #answer({ answer, citations, sources, unsupported }) {
    const citation = (/** @type {number} */ index) => {
      const cited = citations.find((c) => c.index === index);
      const source = sources?.[index - 1];
      const passage = cited ? quoted(cited) : source && wholeChunk(source);
      if (!passage) return undefined;
      const onclick = () => this.#onOpen(passage);
      return h(
        "button",
        { class: "marker", type: "button", title: passage.label, onclick },
        `${index}`,
      );
    };
    const highlights = unsupported.map(({ start, end }) => ({ start, end, kind: "unsupported" }));
    return h(
      "div",
      { class: "prose answer" },
      markdown(answer, { dialect: "answer", highlights, citation }),
    );
  }

  /** An extractive answer is its quotes, so they are not shown twice.
   * @param {Api.Citation} citation @param {Api.Turn["mode"]} mode */
  #citation(citation, mode) {
    const passage = quoted(citation);
    const state = citation.source_state;
    return h(
      "button",
      { class: "citation", type: "button", onclick: () => this.#onOpen(passage) },
      h("span", { class: "marker" }, `${citation.index}`),
      h("span", { class: "citation-place" }, passage.label),
      state !== "unchanged" && h("span", { class: "tag warning" }, t.source.state[state]),
      h("span", { class: "citation-file" }, citation.filename),
      mode === "rag" && h("span", { class: "citation-quote" }, oneLine(citation.quote)),
    );
  }
}

/** @param {Exchange} turn */
function withReferences({ answer, citations }) {
  const references = citations.map((c) => `[${c.index}] ${c.filename} · ${quoted(c).label}`);
  return [answer, "", ...references].join("\n").trim();
}
