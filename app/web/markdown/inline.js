/** Markdown within a paragraph. HTML stays text, and no picture is loaded from an address. */

import { h } from "../ui/dom.js";

/** @import { Pen } from "./pen.js" */
/** @typedef {(Node | string)[]} Nodes */

const MAX_DEPTH = 4;

// Every repeat is bounded, so that no text makes matching quadratic.
const LABEL = String.raw`(?:\\.|[^\[\]\\\n]){0,500}`;
const TARGET = String.raw`(?:[^\s()]|\([^\s()]{0,200}\)){0,2000}`;
const SHARED = [
  String.raw`(?<newline>\n[ \t>]*)`,
  String.raw`(?<picture>!)?\[(?<label>${LABEL})\]\((?<target>${TARGET})(?: "[^"\n]{0,200}")?\)`,
  String.raw`^(?<note>\[\^[\w-]{1,20}\]:)`,
  String.raw`(?<noteMark>\[\^[\w-]{1,20}\])`,
  String.raw`\[(?<marker>\d{1,3})\]`,
];
const AUTHORED = [
  String.raw`(?<escape>\\[!-/:-@\[-\x60{-~])`,
  String.raw`(?<ticks>\x60{1,3})(?<code>[^\x60][^]{0,1000}?)\k<ticks>`,
  String.raw`<(?<address>https?://[^\s<>]{1,2000})>`,
  String.raw`(?<pair>\*{2,3}|~~|(?<!\w)__)(?<strong>[^\s*][^]{0,1000}?)(?<!\s)\k<pair>`,
  String.raw`(?<![\w*])(?<single>[*_])(?<stress>[^\s*_][^*\n]{0,500}?)(?<!\s)\k<single>(?!\w)`,
];
const AUTHORED_SYNTAX = new RegExp([...AUTHORED, ...SHARED].join("|"), "g");
const EXTRACTED_SYNTAX = new RegExp(
  [String.raw`(?<escape>\\[|#\x60~\[\]])`, ...SHARED].join("|"),
  "g",
);

/** @param {Pen} pen @param {number} start @param {number} end @returns {Nodes} */
export function inline(pen, start, end, depth = 0) {
  if (depth > MAX_DEPTH) return pen.text(start, end);
  const syntax = pen.style.dialect === "extracted" ? EXTRACTED_SYNTAX : AUTHORED_SYNTAX;
  const parts = [];
  let done = start;
  for (const match of pen.source.slice(start, end).matchAll(syntax)) {
    const from = start + match.index;
    parts.push(pen.text(done, from));
    done = from + match[0].length;
    parts.push(construct(pen, match.groups ?? {}, from, done, depth + 1));
  }
  return [...parts.flat(), ...pen.text(done, end)];
}

/** @param {Pen} pen @param {Record<string, string | undefined>} found
 * @param {number} start @param {number} end @param {number} depth @returns {Nodes} */
function construct(pen, found, start, end, depth) {
  const { newline, escape, ticks, pair, single, address, label, picture, target, marker } = found;
  const within = (/** @type {number} */ edge) => inline(pen, start + edge, end - edge, depth);
  if (newline) return pen.style.dialect === "markdown" ? pen.text(start, start + 1) : [h("br")];
  if (escape) return pen.text(start + 1, end);
  if (ticks) return [h("code", {}, pen.text(start + ticks.length, end - ticks.length))];
  if (pair === "~~" && pen.isDelimiter(start)) return within(2);
  if (pair) return [h(pair === "~~" ? "s" : "strong", {}, within(pair.length))];
  if (single) return [h("em", {}, within(1))];
  if (address) return link(address, pen.text(start + 1, end - 1));
  if (found.note) return [h("sup", {}, pen.text(start + 2, end - 2))];
  // One that is no reference may be a regular expression, such as [^a-z].
  if (found.noteMark && pen.isAnchor(start)) return [h("sup", {}, pen.text(start + 2, end - 1))];
  if (label !== undefined) {
    const from = start + (picture ? 2 : 1);
    const words = inline(pen, from, from + label.length, depth);
    if (!picture) return link(target ?? "", words);
    return label ? [h("span", { class: "alt" }, words)] : [];
  }
  const citation = marker && pen.style.citation?.(Number(marker));
  return citation ? [citation] : pen.text(start, end);
}

/** Only web and mail addresses become links. @param {string} href @param {Nodes} words */
function link(href, words) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return words;
  // A reference within the words would be a link within a link.
  const label = words.flatMap((word) => (isReference(word) ? [...word.childNodes] : [word]));
  return [h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, label)];
}

/** @param {Node | string} word @returns {word is Element} */
function isReference(word) {
  return word instanceof Element && word.matches(".reference");
}
