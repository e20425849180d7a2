/** Go to a place in a document, and leave a way back in the browser's history. */

/** @typedef {object} Origin What a jump starts from.
 * @property {string} [name] of its clause or section
 * @property {string} [control] the `data-origin` of the control that gets the focus back
 */
/** @typedef {{ documentId: string, name: string, filename: string }} Departure */

/** @type {((origin: Origin) => Departure) | null} */
let depart = null;

/** The document in view is told of each jump first, and says where it is left.
 * @param {(origin: Origin) => Departure} listener @param {AbortSignal} signal */
export function beforeJump(listener, signal) {
  depart = listener;
  signal.addEventListener("abort", () => depart === listener && (depart = null));
}

/** Unlike a plain link, it also goes to the address that is already shown.
 * @param {string} href @param {Origin} [origin] */
export function jump(href, origin = {}) {
  history.pushState({ from: depart?.(origin) }, "", href);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The attributes of a link that jumps, unless it is opened in another tab.
 * @param {string} href @param {Origin} [origin] */
export function jumping(href, origin) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    jump(href, origin);
  };
  return { href, onclick };
}
