/** A side panel that, on a narrow screen, slides over the view when asked for. */

import { t } from "../words/language.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

export class Drawer {
  /** @param {string} label @param {Child} head @param {...Child} content */
  constructor(label, head, ...content) {
    const onkeydown = (/** @type {KeyboardEvent} */ event) =>
      event.key === "Escape" && this.close();
    const closer = iconButton("close", t.close, () => this.close(), { class: "drawer-control" });
    this.element = h(
      "aside",
      { class: "drawer", "aria-label": label, tabindex: -1, onkeydown },
      h("div", { class: "panel-head" }, head, closer),
      ...content,
    );
    this.opener = button(label, () => this.open(), { icon: "outline", class: "drawer-control" });
  }

  open() {
    this.element.classList.add("open");
    this.element.focus();
  }

  close() {
    if (!this.element.classList.contains("open")) return;
    this.element.classList.remove("open");
    this.opener.focus();
  }
}
