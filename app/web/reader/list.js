/** A document's list, nested by its items' levels and under their own markers. */

import { markdownLines } from "../markdown/blocks.js";
import { inline } from "../markdown/inline.js";
import { behead, indentOf, linesBetween } from "../markdown/lines.js";
import { h } from "../ui/dom.js";

/** @import { Pen } from "../markdown/pen.js" */
/** @import { Range } from "./ranges.js" */

const BULLETS = ["-", "*", "+"]; // Markdown's ways to spell one

/** The items that lie in a range, each cut to it.
 * @param {Api.ListItem[]} items @param {Pen} pen @param {Range} range */
export function list(items, pen, range) {
  const top = h("ul", { class: "items" });
  /** The items that are open, from the outermost. @type {{ level: number, body: HTMLElement }[]} */
  const open = [];
  for (const item of items) {
    if (item.char_end <= range.start || item.char_start >= range.end) continue;
    const content = itemText(item, pen, range);
    while (open.length && open[open.length - 1].level > item.level) open.pop();
    if (open.at(-1)?.level === item.level) {
      if (!item.marker) {
        open.at(-1)?.body.append(...content);
        continue;
      }
      open.pop();
    }
    const body = h("div", {}, content);
    const parent = open.at(-1)?.body;
    (parent ? nestedList(parent) : top).append(
      h("li", { "data-start": item.char_start }, marker(item, pen), body),
    );
    open.push({ level: item.level, body });
  }
  return top;
}

/** The list that ends an item, which is made if need be. @param {HTMLElement} body */
function nestedList(body) {
  const last = body.lastElementChild;
  return last?.matches(".items") ? last : body.appendChild(h("ul", { class: "items" }));
}

/** @param {Api.ListItem} item @param {Pen} pen */
function marker({ marker, char_start }, pen) {
  const start = pen.index(char_start);
  const shown = BULLETS.includes(marker) ? "•" : pen.text(start, start + marker.length);
  return h("span", { class: "item-marker" }, shown);
}

/** In an author's Markdown, an item may hold paragraphs, quotations and code.
 * @param {Api.ListItem} item @param {Pen} pen @param {Range} range */
function itemText(item, pen, range) {
  const start = pen.index(Math.max(item.text_start, range.start));
  const end = pen.index(Math.min(item.char_end, range.end));
  if (pen.style.dialect === "extracted") return [h("p", {}, inline(pen, start, end))];
  const textStart = pen.index(item.text_start);
  const margin = textStart - pen.source.lastIndexOf("\n", textStart - 1) - 1;
  const lines = linesBetween(pen.source, start, end);
  return markdownLines(
    pen,
    lines.map((line) => behead(line, Math.min(margin, indentOf(line)))),
  );
}
