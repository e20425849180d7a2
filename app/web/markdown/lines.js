/** Lines that remember where in the source they are. */

/** @typedef {{ text: string, start: number }} Line `start` is a UTF-16 index. */

/** The lines between two UTF-16 indices.
 * @param {string} source @param {number} from @param {number} to @returns {Line[]} */
export function linesBetween(source, from, to) {
  let next = from;
  return source
    .slice(from, to)
    .split("\n")
    .map((text) => {
      const start = next;
      next += text.length + 1;
      return { text, start };
    });
}

/** @param {Line} line */
export function endOf(line) {
  return line.start + line.text.length;
}

/** @param {Line} line */
export function indentOf(line) {
  return line.text.length - line.text.trimStart().length;
}

/** A line without its first characters. @param {Line} line @param {number} count @returns {Line} */
export function behead(line, count) {
  return { text: line.text.slice(count), start: line.start + count };
}
