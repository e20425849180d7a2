/** Find in a document. The browser's own sees only the text that is drawn. */

import { versionToName } from "../routes.js";
import { tableLink } from "../tables/links.js";
import { button, filterField, iconButton, toggle } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { attempt, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { MatchList } from "./match-list.js";
import { Matches } from "./matches.js";

/** @import { Reader } from "../reader/reader.js" */

export class Find {
  /** What is looked for; empty if nothing is. */
  text = "";
  /** @type {{ doc: Api.Document, reader: Reader } | null} */
  #within = null;
  /** @type {Promise<Matches | null>} */
  #search = Promise.resolve(null);
  #index = -1;
  #count = h("span", { class: "find-count", role: "status" });
  #caveat = h("div", { class: "find-caveat" });
  #list = new MatchList((index) => this.#move(async () => index));
  #input;
  #steps;
  #listToggle;
  #onChange;
  #signal;

  /** @param {(text: string) => void} onChange @param {AbortSignal} signal */
  constructor(onChange, signal) {
    this.#onChange = onChange;
    this.#signal = signal;
    const field = filterField(t.find.label, "", (text) => this.bar.hidden || this.#take(text));
    this.#input = /** @type {HTMLInputElement} */ (field.querySelector("input"));
    this.#input.enterKeyHint = "search";
    const step = (/** @type {number} */ by) => () => void attempt(() => this.#step(by));
    this.#steps = [
      iconButton("up", t.find.previous, step(-1)),
      iconButton("down", t.find.next, step(1)),
    ];
    const showList = (/** @type {boolean} */ shown) => {
      this.#within?.reader.holdingStill(() => (this.list.hidden = !shown));
      this.#list.select(this.#index);
    };
    this.#listToggle = toggle(t.find.list, false, showList, {
      icon: "summary",
      class: "quiet icon-only",
    });
    const onkeydown = (/** @type {KeyboardEvent} */ event) => this.#onKey(event);
    const controls = h(
      "div",
      { class: "find-bar" },
      field,
      this.#count,
      this.#steps,
      this.#listToggle,
      iconButton("close", t.find.close, () => this.#close()),
    );
    /** @type {HTMLElement} */
    this.bar = h("div", { role: "search", hidden: true, onkeydown }, controls, this.#caveat);
    this.list = this.#list.element;
    this.list.addEventListener("keydown", onkeydown);
    this.opener = button(t.find.open, () => this.#open(), {
      icon: "search",
      class: "shrinks",
      title: t.find.label,
      "aria-keyshortcuts": "Control+F Meta+F",
    });
    document.addEventListener("keydown", (event) => this.#onShortcut(event), { signal });
    this.#tell(null);
  }

  /** Look in this text from now on. @param {Api.Document} doc @param {Reader} reader */
  lookIn(doc, reader) {
    this.#within = { doc, reader };
    fill(this.#caveat, unsearchedRows(doc));
    if (this.text) attempt(() => this.#look(this.text));
  }

  /** Light the words that an address names. @param {string} text @param {boolean} goesToFirst */
  async show(text, goesToFirst) {
    this.bar.hidden = false;
    this.#input.value = text;
    if (text !== this.text) await this.#look(text);
    if (goesToFirst) await this.#move(async () => 0);
  }

  #open() {
    this.bar.hidden = false;
    this.#input.focus();
    this.#input.select();
    return this.#take(this.#input.value.trim());
  }

  #close() {
    if (!this.list.hidden) this.#listToggle.click();
    this.bar.hidden = true;
    this.#within?.reader.element.focus();
    this.#onChange("");
    return this.#look("");
  }

  /** In the field, the keys are left to the browser's own Find. @param {KeyboardEvent} event */
  #onShortcut(event) {
    const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
    if (key?.toLowerCase() !== "f" || !(ctrlKey || metaKey) || altKey || shiftKey) return;
    if (!this.#within || target === this.#input || document.querySelector(":modal")) return;
    event.preventDefault();
    attempt(() => this.#open());
  }

  /** Safari tells of composing by the key's code alone. @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.isComposing || event.keyCode === 229) return;
    const isEnter = event.key === "Enter" && event.target === this.#input;
    if (!isEnter && event.key !== "Escape") return;
    event.preventDefault();
    const text = this.#input.value.trim();
    if (!isEnter) attempt(() => this.#close());
    else
      attempt(() => (text === this.text ? this.#step(event.shiftKey ? -1 : 1) : this.#take(text)));
  }

  /** Take up what the user has typed. @param {string} text */
  async #take(text) {
    if (text === this.text) return;
    this.#onChange(text);
    await this.#look(text);
    if (text === this.text && this.#index < 0) await this.#step(1);
  }

  /** @param {string} text */
  async #look(text) {
    if (!this.#within) return;
    const { doc, reader } = this.#within;
    const search = text ? Matches.of(doc, text, this.#signal) : Promise.resolve(null);
    [this.text, this.#search, this.#index] = [text, search, -1];
    /** @type {Matches | null} */
    let matches = null;
    try {
      matches = await search;
    } finally {
      if (search === this.#search) {
        if (!matches) this.text = ""; // so that Enter tries again
        this.#list.show(matches);
        this.#tell(matches);
        reader.light(matches);
      }
    }
  }

  /** The first step starts from the place in view. @param {number} by */
  #step(by) {
    return this.#move(async (matches, reader) => {
      if (this.#index >= 0) return this.#index + by;
      return (await matches.firstFrom(reader.inView.start)) + Math.min(by, 0);
    });
  }

  /** @param {(matches: Matches, reader: Reader) => Promise<number>} choose an index, which wraps */
  async #move(choose) {
    const [search, reader] = [this.#search, this.#within?.reader];
    const matches = await search;
    if (!matches?.total || !reader) return;
    const index = ((await choose(matches, reader)) + matches.total) % matches.total;
    if (search !== this.#search) return;
    this.#index = index;
    this.#tell(matches);
    this.#list.select(index);
    const { char_start } = await matches.at(index);
    if (search === this.#search && index === this.#index) await reader.showMatch(char_start);
  }

  /** @param {Matches | null} matches */
  #tell(matches) {
    const total = matches?.total ?? 0;
    const count = this.#index < 0 ? t.find.count(total) : t.find.position(this.#index + 1, total);
    fill(this.#count, matches && (total ? count : t.find.none));
    for (const step of this.#steps) step.ariaDisabled = String(!total);
  }
}

/** Or "No matches" would deny the rows that `max_rows` kept out of the text.
 * @param {Api.Document} doc */
function unsearchedRows(doc) {
  if (!doc.warnings.some(({ code }) => code === "rows_truncated")) return null;
  const href = tableLink(doc.id, { version: versionToName(doc) });
  return note("info", t.find.firstRowsOnly, " ", h("a", { href }, t.find.filterInstead));
}
