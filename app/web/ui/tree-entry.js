/** A section as a line of a table of contents. */

import { h } from "./dom.js";
import { struckPlainly, struckThrough } from "./struck.js";

/** @import { Child } from "./dom.js" */

/** @param {string} title @param {Child} aside at the end of a dotted leader @param {Child} [summary] */
export function treeEntry(title, aside, summary) {
  return h(
    "div",
    { class: "entry" },
    h(
      "div",
      { class: "entry-line" },
      h("span", { class: "entry-title", title: struckPlainly(title) }, struckThrough(title)),
      aside && [h("span", { class: "leader" }), h("span", { class: "entry-aside" }, aside)],
    ),
    summary && h("div", { class: "entry-summary" }, summary),
  );
}
