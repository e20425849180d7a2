/** The card that opens beside a reference: for a glance on hover and focus, to stay on a click. */

import { h } from "../ui/dom.js";
import { loadInto } from "../ui/feedback.js";
import { placeBy } from "../ui/popover.js";

/** @import { Child } from "../ui/dom.js" */
/** @typedef {{ label: string, load: (signal: AbortSignal) => Promise<Child> }} Content */

// Milliseconds. The pointer may cross a link without opening it, and the gap to the card.
const OPEN_AFTER = 300;
const CLOSE_AFTER = 250;

let cards = 0;

export class Card {
  /** @type {{ trigger: HTMLElement, element: HTMLElement, closed: AbortController } | null} */
  #open = null;
  #timer = 0;
  #host;

  /** @param {HTMLElement} host the text that scrolls @param {AbortSignal} signal */
  constructor(host, signal) {
    this.#host = host;
    host.addEventListener("scroll", () => this.keepUp(), { capture: true });
    host.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.#open) return;
      event.preventDefault();
      event.stopPropagation();
      if (this.#isHeld) this.#open.trigger.focus();
      this.close();
    });
    signal.addEventListener("abort", () => this.close());
  }

  /** @param {HTMLElement} trigger @param {Content} content */
  onGlance(trigger, content) {
    trigger.addEventListener("pointerenter", ({ pointerType }) => {
      if (pointerType !== "touch") this.#soon(() => this.#show(trigger, content), OPEN_AFTER);
    });
    trigger.addEventListener("pointerleave", () => this.#soon(() => this.close(), CLOSE_AFTER));
    trigger.addEventListener("focus", () => {
      if (trigger.matches(":focus-visible")) this.#show(trigger, content);
    });
    trigger.addEventListener("blur", (event) => this.#onBlur(event));
  }

  /** Open it with the focus in it. @param {HTMLElement} trigger @param {Content} content */
  hold(trigger, content) {
    this.#show(trigger, content).focus({ preventScroll: true });
  }

  /** Stay beside the trigger, or close if that has left the screen. */
  keepUp() {
    if (!this.#open) return;
    const { trigger, element } = this.#open;
    const [own, screen] = [trigger, this.#host].map((each) => each.getBoundingClientRect());
    if (own.bottom > screen.top && own.top < screen.bottom) placeBy(element, trigger);
    else if (trigger !== document.activeElement) this.close();
  }

  close() {
    clearTimeout(this.#timer);
    const open = this.#open;
    if (!open) return;
    this.#open = null;
    open.closed.abort();
    open.trigger.removeAttribute("aria-describedby");
    open.element.remove();
  }

  get #isHeld() {
    return this.#open?.element.contains(document.activeElement) ?? false;
  }

  /** The pointer does not take away a card that has the focus.
   * @param {() => unknown} action @param {number} delay */
  #soon(action, delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#isHeld || action(), delay);
  }

  /** @param {FocusEvent} event */
  #onBlur({ relatedTarget: next }) {
    if (!(next instanceof Node) || next === this.#open?.trigger) return;
    if (!this.#open?.element.contains(next)) this.close();
  }

  /** @param {HTMLElement} trigger @param {Content} content */
  #show(trigger, { label, load }) {
    const open = this.#open;
    if (open?.trigger === trigger && open.element.matches(":popover-open")) return open.element;
    this.close();
    const body = h("div", { id: `reference-card${cards++}`, class: "card-body" });
    /** @type {HTMLElement} */
    const element = h("div", {
      class: "popover reference-card",
      popover: "auto",
      role: "dialog",
      "aria-label": label,
      tabindex: -1,
      onpointerenter: () => clearTimeout(this.#timer),
      onpointerleave: () => this.#soon(() => this.close(), CLOSE_AFTER),
      onfocusout: (event) => this.#onBlur(event),
      onclick: ({ target }) => target.closest("a") && this.close(),
      ontoggle: ({ newState }) =>
        newState === "closed" && this.#open?.element === element && this.close(),
    });
    if (!trigger.isConnected) return element;
    const closed = new AbortController();
    this.#open = { trigger, element, closed };
    trigger.setAttribute("aria-describedby", body.id);
    this.#host.appendChild(element).showPopover();
    element.append(body);
    loadInto(body, () => load(closed.signal)).then(() => this.keepUp());
    placeBy(element, trigger);
    return element;
  }
}
