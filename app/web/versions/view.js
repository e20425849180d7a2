/** A document's history, and the redline of two versions. */

import { h } from "../ui/dom.js";

/** @import { View, Visit } from "../routes.js" */

/** @param {Visit} _visit @returns {View} */
export function versionsView(_visit) {
  return { element: h("div") };
}
