/** Where a popover goes. */

const GAP = 6;
const EDGE = 8;

/** Put an open popover below its anchor, or above if only there is room, and within the screen.
 * @param {HTMLElement} popover @param {Element} anchor */
export function placeBy(popover, anchor) {
  const { top, bottom, left } = anchor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const [above, below] = [top, clientHeight - bottom].map((room) => room - GAP - EDGE);
  const isBelow = below >= popover.scrollHeight || below >= above;
  const x = Math.max(EDGE, Math.min(left, clientWidth - popover.offsetWidth - EDGE));
  popover.style.maxHeight = `${isBelow ? below : above}px`;
  popover.style.inset = isBelow
    ? `${bottom + GAP}px auto auto ${x}px`
    : `auto auto ${clientHeight - top + GAP}px ${x}px`;
}
