/** One caller for all the browser's tabs. A change of caller loads each afresh, which drops
 * everything that the last key had fetched. */

import { uploads } from "../library/uploads.js";
import { handOver, isOutlived } from "../storage.js";
import { confirmed } from "../ui/dialog.js";
import { t } from "../words/language.js";

const NOBODY = "";
// A question that a revoked key could not ask is still wanted, by whoever then enters another.
const ENTERED_BY_HAND = ["key", "draft"];

/** @param {Api.Info} info @returns {boolean} false if the page must be loaded afresh first */
export function admit(info) {
  const mustReload = handOver(info.key_id ?? "admin", ENTERED_BY_HAND);
  if (mustReload) leave();
  return !mustReload;
}

export async function signOut() {
  const unsent = uploads.items.length;
  if (unsent && !(await confirmed(t.key.leaveTitle, t.key.unsent(unsent), t.key.leave))) return;
  handOver(NOBODY);
  startOver();
}

export function followOtherTabs() {
  for (const name of ["storage", "pageshow"])
    addEventListener(name, () => isOutlived() && startOver());
}

/** Without the address, which may hold a query. */
function startOver() {
  history.replaceState(null, "", location.pathname);
  leave();
}

function leave() {
  // Unfinished work would ask to stay on the page, and so keep it signed in.
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), { capture: true });
  document.body.hidden = true;
  location.reload();
}
