/** One table, whole: to sort, filter, download and ask about. */

import { h } from "../ui/dom.js";

/** @import { View, Visit } from "../routes.js" */

/** @param {Visit} _visit @returns {View} */
export function tablesView(_visit) {
  return { element: h("div") };
}
