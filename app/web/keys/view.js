/** The admin's view: issue and revoke keys. */

import { h } from "../ui/dom.js";

/** @import { View, Visit } from "../routes.js" */

/** @param {Visit} _visit @returns {View} */
export function keysView(_visit) {
  return { element: h("div") };
}
