/** A table in running text keeps its header and its scroll bar in view, and shows what is lit. */

import { h } from "../ui/dom.js";

const MARGIN = 28; // pixels beside what is revealed, which show that the table goes on
const MAX_HEADER_SHARE = 0.4; // of the screen's height; a taller header would hide its rows

/** Where each scroller was put by another, so that its own scroll event is no news.
 * @type {WeakMap<Element, number>} */
const followed = new WeakMap();

/**
 * A header cannot stick to the screen from within a frame that scrolls sideways. So a style sheet
 * moves it in step with the text's scrolling, by as much as is measured here.
 * @param {HTMLElement} frame
 * @param {string} key the same for all parts of one table, which scroll sideways together
 */
export function followingScroll(frame, key) {
  const bar = h("div", { class: "table-scrollbar", tabindex: -1, "aria-hidden": "true" });
  const element = h("div", { class: "table-scroller", "data-table": key }, frame, bar);
  const table = /** @type {HTMLTableElement} */ (frame.firstElementChild);
  /** @type {number | undefined} */
  let placedAtWidth;
  const observer = new ResizeObserver(() => {
    if (!frame.clientWidth) return;
    const header = table.tHead?.offsetHeight ?? 0;
    const travel = header > innerHeight * MAX_HEADER_SHARE ? 0 : table.offsetHeight - header;
    const overhang = frame.scrollWidth - frame.clientWidth;
    element.style.setProperty("--header-travel", `${travel}px`);
    element.style.setProperty("--overhang", `${overhang}px`);
    bar.hidden = overhang <= 0;
    if (placedAtWidth === frame.clientWidth) return;
    placedAtWidth = frame.clientWidth;
    const lit = frame.querySelector(".lit") ?? frame.querySelector("mark");
    if (lit) revealSideways(frame, lit);
    else follow(frame, scrollersOf(element).find((other) => other.scrollLeft > 0) ?? frame);
  });
  observer.observe(frame);
  for (const scroller of [frame, bar]) {
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollLeft === followed.get(scroller)) return;
      followed.delete(scroller);
      for (const other of scrollersOf(element)) if (other !== scroller) follow(other, scroller);
    });
  }
  return element;
}

/** Scroll no further than it takes, so that the rows' names stay in view if they can.
 * @param {Element} frame @param {Element} part */
function revealSideways(frame, part) {
  const [outer, inner] = [frame.getBoundingClientRect(), part.getBoundingClientRect()];
  if (inner.left >= outer.left && inner.right <= outer.right) return;
  frame.scrollLeft += Math.min(inner.right - outer.right + MARGIN, inner.left - outer.left);
}

/** The frames and scroll bars of all parts of a table. @param {HTMLElement} part */
function scrollersOf(part) {
  const text = part.closest(".prose") ?? part;
  return [...text.querySelectorAll(`[data-table="${part.dataset.table}"] > *`)];
}

/** @param {Element} scroller @param {Element} leader */
function follow(scroller, leader) {
  scroller.scrollLeft = leader.scrollLeft;
  followed.set(scroller, scroller.scrollLeft);
}
