/** A question with its reply. The reply is changed in place as it comes, and never drawn anew. */

import { citationList, withReferences } from "../answer/citations.js";
import { computationCard } from "../answer/computation.js";
import { noticeNotes } from "../answer/notices.js";
import { betweenPresses, holdWhilePressed } from "../answer/pressing.js";
import { isOfRefusal, refusal } from "../answer/refusal.js";
import { StepList } from "../answer/steps.js";
import { markdown } from "../markdown/blocks.js";
import { quoted, wholeChunk } from "../reader/passage.js";
import { versionsLink } from "../routes.js";
import { copy } from "../ui/clipboard.js";
import { iconButton } from "../ui/controls.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { patch } from "../ui/patch.js";
import { struckPlainly, struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";

/** @import { Passage } from "../reader/passage.js" */
/** @typedef {Omit<Api.Turn, "usage" | "created_at" | "scope" | "compared">
 *   & Partial<Pick<Api.Turn, "compared">> & { sources?: Api.Hit[] }} Exchange
 * A turn, perhaps unfinished. `sources` stand in until the citations come. */

export class TurnView {
  #lead = h("div", { class: "reply-part" });
  #text = h("div", { class: "prose answer" });
  #evidence = h("div", { class: "reply-part" });
  #steps = new StepList();
  #foot = h("div", { class: "reply-part" });
  #reply = h("div", { class: "reply" }, [
    this.#lead,
    this.#text,
    this.#evidence,
    this.#steps.element,
    this.#foot,
  ]);
  /** What each marker opens, as of the latest text. @type {Map<number, Passage>} */
  #passages = new Map();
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
    holdWhilePressed(this.element);
    this.#text.addEventListener("click", ({ target }) => {
      const marker = target instanceof Element && target.closest(".marker");
      const passage = marker && this.#passages.get(Number(marker.textContent));
      if (passage) onOpen(passage);
    });
  }

  /** @param {Exchange} turn @param {string} activity shown while there is no text */
  showDraft(turn, activity) {
    betweenPresses(this, () => {
      this.#reply.ariaBusy = "true";
      this.#write(turn);
      this.#steps.show(turn.steps ?? [], true);
      patch(this.#foot, turn.answer ? [] : [h("p", { class: "waiting" }, activity)]);
    });
  }

  /** @param {Exchange} turn */
  show(turn) {
    betweenPresses(this, () => {
      this.#reply.ariaBusy = null;
      this.#write(turn);
      this.#steps.show(turn.steps ?? [], false);
      keepingFocus(this.#reply, () => this.#finish(turn));
    });
    return this;
  }

  /** @param {Exchange} turn */
  #finish(turn) {
    const isRefusal = (turn.grade ?? "answer") !== "answer";
    const notices = turn.notices.filter(
      (notice) => !(isRefusal ? isOfRefusal(notice) : isShownOtherwise(notice, turn)),
    );
    const short =
      turn.short_answer && h("p", { class: "short-answer" }, struckThrough(turn.short_answer));
    fill(this.#lead, isRefusal ? refusal(turn, this.#text, this.#onOpen) : short);
    fill(
      this.#evidence,
      turn.unsupported.length > 0 && note("warning", t.answer.unsupported),
      noticeNotes(notices),
      turn.computation && computationCard(turn.computation, turn.citations, this.#onOpen),
      redlineLinks(turn.compared ?? []),
      citationList(turn, this.#onOpen),
    );
    fill(this.#foot, turn.answer && footer(turn));
  }

  /** @param {Exchange} turn */
  #write(turn) {
    const highlights = turn.unsupported.map(({ start, end }) => ({
      start,
      end,
      kind: "unsupported",
    }));
    const citation = (/** @type {number} */ index) => this.#marker(turn, index);
    const blocks = markdown(turn.answer, { dialect: "answer", highlights, citation });
    const shown = blocks.filter(
      (block, n) =>
        !(block.matches("ul") && listsItsInputs(turn)) && !(n === 0 && isShortAnswer(block, turn)),
    );
    keepingFocus(this.#text, () => patch(this.#text, shown));
  }

  /** @param {Exchange} turn @param {number} index */
  #marker({ citations, sources }, index) {
    const cited = citations.find((c) => c.index === index);
    const source = sources?.[index - 1];
    const passage = cited ? quoted(cited) : source && wholeChunk(source);
    if (!passage) return undefined;
    this.#passages.set(index, passage);
    return h(
      "button",
      { class: "marker", type: "button", title: struckPlainly(passage.label) },
      `${index}`,
    );
  }
}

/** Whether a line only repeats the short answer above it, with the marker of its one source.
 * @param {Element} block @param {Exchange} turn */
function isShortAnswer(block, { short_answer, citations }) {
  if (!short_answer || citations.length !== 1 || block.querySelector(".unsupported")) return false;
  const [said, repeated] = [block.textContent ?? "", `${short_answer}${citations[0].index}`];
  return said.replace(/\s/g, "") === repeated.replace(/\s/g, "");
}

/** An answer from a table lists the cells that its working shows too. @param {Exchange} turn */
function listsItsInputs({ mode, computation }) {
  const areCells = computation?.inputs.every(({ kind, label }) => kind === "figure" && label);
  return mode === "extractive" && areCells;
}

/** A list of changes cites earlier versions as a matter of course.
 * @param {Api.Notice} notice @param {Exchange} turn */
function isShownOtherwise({ code }, { mode, compared }) {
  const listsChanges = mode === "extractive" && compared?.length;
  return code === "unsupported_sentence" || (code === "other_version" && listsChanges);
}

/** @param {Api.Turn["compared"]} compared */
function redlineLinks(compared) {
  const links = compared.map(({ document_id, filename, from_version: from, to_version: to }) =>
    h(
      "a",
      { class: "button small", href: versionsLink(document_id, { from, to }), title: filename },
      icon("compare"),
      t.answer.redline(from, to),
    ),
  );
  return links.length > 0 && h("div", { class: "row" }, links);
}

/** @param {Exchange} turn */
function footer(turn) {
  const hasMode = turn.mode === "chat" || turn.citations.length > 0;
  const isFromTable = turn.mode === "extractive" && turn.computation;
  return h(
    "footer",
    {},
    iconButton("copy", t.answer.copyAnswer, () => copy(withReferences(turn))),
    hasMode && t.answer.modes[isFromTable ? "computed" : turn.mode],
  );
}
