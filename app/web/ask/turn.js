/** A question with its answer and citations. */

import { markdown } from "../markdown/blocks.js";
import { quoted, wholeChunk } from "../reader/passage.js";
import { copy } from "../ui/clipboard.js";
import { iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { note, wording } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { oneLine } from "../ui/one-line.js";
import { t } from "../words/language.js";
import { computationCard, stepList } from "./working.js";

/** @import { Passage } from "../reader/passage.js" */
/** @typedef {Omit<Api.Turn, "usage" | "created_at" | "scope"> & { sources?: Api.Hit[] }} Exchange
 * A turn, perhaps unfinished. `sources` stand in until the citations come. */

const SHOWN_OTHERWISE = ["unsupported_sentence", "nothing_relevant", "no_answer"];

/** @param {{ code: string }} notice */
const toneOf = ({ code }) => (code === "source_doubtful" ? "warning" : "info");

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

  /** @param {Exchange} turn @param {string} activity shown while there is no text */
  showDraft(turn, activity) {
    this.#reply.ariaBusy = "true";
    fill(
      this.#reply,
      stepList(turn.steps ?? [], true),
      turn.answer ? this.#answer(turn) : h("p", { class: "waiting" }, activity),
    );
  }

  /** @param {Exchange} turn */
  show(turn) {
    const notices = turn.notices.filter((notice) => !SHOWN_OTHERWISE.includes(notice.code));
    const grade = turn.grade ?? "answer";
    const hasMode = turn.mode === "chat" || turn.citations.length > 0;
    this.#reply.ariaBusy = null;
    fill(
      this.#reply,
      stepList(turn.steps ?? [], false),
      turn.short_answer && h("p", { class: "short-answer" }, turn.short_answer),
      grade === "answer" ? this.#answer(turn) : this.#refusal(turn, grade),
      turn.computation && computationCard(turn.computation, (n) => this.#marker(turn, n)),
      turn.unsupported.length > 0 && note("warning", t.answer.unsupported),
      notices.map((notice) => note(toneOf(notice), wording(notice))),
      turn.citations.length > 0 &&
        h(
          "ol",
          { class: "citations" },
          turn.citations.map((c) => h("li", {}, this.#citation(c, turn.mode))),
        ),
      h(
        "footer",
        {},
        iconButton("copy", t.answer.copyAnswer, () => copy(withReferences(turn))),
        hasMode && t.answer.modes[turn.mode],
      ),
    );
    return this;
  }

  /** @param {Exchange} turn */
  #answer(turn) {
    const citation = (/** @type {number} */ index) => this.#marker(turn, index);
    const highlights = turn.unsupported.map(({ start, end }) => ({
      start,
      end,
      kind: "unsupported",
    }));
    return h(
      "div",
      { class: "prose answer" },
      markdown(turn.answer, { dialect: "answer", highlights, citation }),
    );
  }

  /** The nearest passage has a plain link, and none of a citation's number, colour or card.
   * @param {Exchange} turn @param {"nearest" | "nothing"} grade */
  #refusal(turn, grade) {
    const passage = turn.nearest && quoted(turn.nearest);
    const place = passage && [
      h(
        "button",
        { class: "link", type: "button", onclick: () => this.#onOpen(passage) },
        t.answer.seeNearest,
      ),
      ` ${passage.chunk.filename} · ${passage.label}`,
    ];
    return h(
      "div",
      { class: `refusal ${grade}` },
      h("h3", {}, icon(grade === "nearest" ? "alert" : "search"), t.answer.grades[grade]),
      this.#answer(turn),
      h("p", { class: "refusal-help" }, place || t.answer.nothingHelp),
    );
  }

  /** @param {Exchange} turn @param {number} index */
  #marker({ citations, sources }, index) {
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
