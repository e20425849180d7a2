/** The matches of Find, each under the name of its section. */

import { Pen } from "../markdown/pen.js";
import { fill, h } from "../ui/dom.js";
import { attempt } from "../ui/feedback.js";
import { struckThrough } from "../ui/struck.js";
import { VirtualList } from "../ui/virtual-list.js";
import { formatSpan, t } from "../words/language.js";
import { nameOf } from "./places.js";

/** @import { Matches } from "./matches.js" */
/** @typedef {{ id: string, index: number, matches: Matches }} Row */

const ROW_HEIGHT = 76;
const LEAD = /(?:(?<!\S)[ -~]{0,30}|[^]{0,12})$/u; // before a match: whole words, or a few characters
const OPENING_MARKUP = /^(?:#+|[-*+>|])\s+/;

export class MatchList {
  /** @type {VirtualList<Row>} */
  #list;
  #current = -1;

  /** @param {(index: number) => unknown} onChoose */
  constructor(onChoose) {
    this.#list = new VirtualList(
      { class: "match-list", role: "list", "aria-label": t.find.list, hidden: true },
      { rowHeight: ROW_HEIGHT, render: (row) => this.#render(row, onChoose) },
    );
    this.element = this.#list.element;
  }

  /** @param {Matches | null} matches */
  show(matches) {
    this.#current = -1;
    const indices = [...Array(matches?.total ?? 0).keys()];
    this.#list.show(matches ? indices.map((index) => ({ id: `${index}`, index, matches })) : []);
  }

  /** @param {number} index */
  select(index) {
    this.#current = index;
    this.#list.reveal(Math.max(index, 0));
    for (const row of this.element.querySelectorAll("button"))
      row.ariaCurrent = String(Number(row.value) === index);
  }

  /** @param {Row} row @param {(index: number) => unknown} onChoose */
  #render({ index, matches }, onChoose) {
    const attributes = {
      type: "button",
      value: index,
      "aria-current": String(index === this.#current),
      onclick: () => attempt(() => onChoose(index)),
    };
    const row = h("button", attributes, h("span", { class: "muted" }, t.loading));
    attempt(async () => fill(row, described(await matches.at(index))));
    return h("div", { role: "listitem" }, row);
  }
}

/** @param {Api.Occurrence} match */
function described(match) {
  const pages = formatSpan(match.page_start, match.page_end);
  const section = match.node_path.split(" > ").at(-1) ?? "";
  const name = nameOf(match);
  return [
    h(
      "span",
      { class: "match-place" },
      h("strong", {}, struckThrough(name)),
      h("span", {}, !name.startsWith(section) && struckThrough(section)),
      pages && h("span", {}, t.page(pages)),
    ),
    h("span", { class: "match-words" }, snippet(match)),
  ];
}

/** From just before the match. A table's bars become dots, which keeps the offsets.
 * @param {Api.Occurrence} match */
function snippet({ snippet, snippet_start: offset, marks, char_start: start, char_end: end }) {
  const text = snippet.replace(/ \|$/, "").replaceAll(" | ", " · ");
  const highlights = [{ start, end, kind: "found" }];
  const pen = new Pen(text, { dialect: "extracted", offset, marks, highlights });
  const before = text.slice(0, pen.index(start));
  const opening = OPENING_MARKUP.exec(before)?.[0].length ?? 0;
  const from = Math.max(opening, before.search(LEAD));
  return [from > opening && "…", ...pen.text(from, text.length)];
}
