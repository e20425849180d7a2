/** The drawn elements that know their offset in the text: blocks, list items and table rows. */

/** In reading order. @param {Element} text */
export function landmarksOf(text) {
  return [...text.querySelectorAll("[data-start]")];
}

/** @param {Element} landmark */
export function offsetOf(landmark) {
  return Number(landmark.getAttribute("data-start"));
}

/** The pixels of a table's header that is pinned above a row. @param {Element} landmark */
export function coverOf(landmark) {
  return landmark.closest("tbody")?.parentElement?.querySelector("thead")?.offsetHeight ?? 0;
}

/** The last that starts at or before an offset; of several that start together, the outermost.
 * @param {Element} text @param {number} offset */
export function landmarkAt(text, offset) {
  const landmarks = landmarksOf(text);
  const last = landmarks.findLast((landmark) => offsetOf(landmark) <= offset);
  return last && landmarks.find((landmark) => offsetOf(landmark) === offsetOf(last));
}
