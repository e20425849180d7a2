/** The words that refer, as links in the text. */

import { h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { jumping } from "./jump.js";
import { nameOf, targetAddress } from "./places.js";
import { preview } from "./preview.js";

/** @import { Anchor } from "../markdown/pen.js" */
/** @import { Range } from "../reader/ranges.js" */
/** @import { Card } from "./card.js" */
/** @import { Origin } from "./jump.js" */
/** @typedef {Range & { links: Api.Link[] }} Phrase The members of a range share their words. */

/** A defined term is underlined only where it first comes in the range.
 * @param {Api.Document} doc @param {Api.Link[]} links @param {Range} range @param {Card} card
 * @returns {Anchor[]} */
export function anchorsOf(doc, links, range, card) {
  const own = links.filter((link) => link.char_start >= range.start && link.char_start < range.end);
  const terms = new Set();
  return phrasesOf(own).map(({ start, end, links }) => {
    const [{ kind, target }] = links;
    const isRepeated = kind === "term" && terms.has(target?.label);
    if (kind === "term") terms.add(target?.label);
    const look = `reference to-${kind}${isRepeated ? " repeated" : ""}`;
    return { start, end, wrap: (words) => reference(doc, links, look, words, card) };
  });
}

/** A term within the words of another reference gives way to it. @param {Api.Link[]} links */
function phrasesOf(links) {
  /** @type {Phrase[]} */
  const phrases = [];
  const inOrder = links.toSorted((a, b) => a.char_start - b.char_start || b.char_end - a.char_end);
  for (const link of inOrder) {
    const last = phrases.at(-1);
    if (!last || link.char_start >= last.end)
      phrases.push({ start: link.char_start, end: link.char_end, links: [link] });
    else if (link.kind !== "term") last.links.push(link);
  }
  return phrases;
}

/** @param {Api.Document} doc @param {Api.Link[]} links @param {string} look
 * @param {(Node | string)[]} words @param {Card} card */
function reference(doc, links, look, words, card) {
  const [first] = links;
  const isBroken = links.some((link) => link.is_broken);
  if (!isBroken && !links.some((link) => link.target))
    return h("span", { class: "outside", title: t.references.outside }, words);

  const origin = { name: nameOf(first.source), control: `link${first.char_start}` };
  const content = {
    label: t.references.preview,
    load: (/** @type {AbortSignal} */ signal) => preview(doc, links, origin, signal),
  };
  const hold = (/** @type {Event} */ event) => {
    event.preventDefault();
    card.hold(element, content);
  };
  const attributes = { class: isBroken ? `${look} broken` : look, "data-origin": origin.control };
  /** @type {HTMLElement} */
  const element =
    first.target && links.length === 1
      ? link(targetAddress(first, first.target), origin, attributes, hold)
      : chooser(attributes, hold, isBroken);
  element.append(...words);
  card.onGlance(element, content);
  return element;
}

/** A finger cannot hover, so its tap opens the card, which has the link.
 * @param {string} href @param {Origin} origin
 * @param {Record<string, string>} attributes @param {(event: Event) => void} hold */
function link(href, origin, attributes, hold) {
  const { onclick } = jumping(href, origin);
  let isTouched = false;
  return h("a", {
    ...attributes,
    href,
    onpointerdown: ({ pointerType }) => (isTouched = pointerType === "touch"),
    onclick: (event) => (isTouched && event.detail ? hold(event) : onclick(event)),
  });
}

/** For words that lead to several places, or to none. A button would not break across lines.
 * @param {Record<string, string>} attributes @param {(event: Event) => void} hold
 * @param {boolean} isBroken */
function chooser(attributes, hold, isBroken) {
  return h("span", {
    ...attributes,
    role: "button",
    tabindex: 0,
    "aria-haspopup": "dialog",
    "aria-description": isBroken && t.references.broken,
    onclick: hold,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && hold(event),
  });
}
