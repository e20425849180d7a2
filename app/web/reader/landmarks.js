/** The drawn elements that know their offset in the text: blocks, list items and table rows. */

/** In reading order. @param {Element} text */
export function landmarksOf(text) {
  return [...text.querySelectorAll("[data-start]")];
}

/** @param {Element} landmark */
export function offsetOf(landmark) {
  return Number(landmark.getAttribute("data-start"));
}

/** The last that starts at or before an offset; of several that start together, the outermost.
 * @param {Element} text @param {number} offset */
export function landmarkAt(text, offset) {
  const landmarks = landmarksOf(text);
  const last = landmarks.findLast((landmark) => offsetOf(landmark) <= offset);
  return last && landmarks.find((landmark) => offsetOf(landmark) === offsetOf(last));
}
