/** Tell from a section's two paths whether it was renamed, moved, or only followed its chapter. */

/** @typedef {{ before: string, after: string }} Paths */

const SEPARATOR = " > ";

/** @param {string} path */
export function titlesOf(path) {
  return path.split(SEPARATOR);
}

/** What titles are compared by: spacing and width are no difference. @param {string[]} titles */
export function spelling(...titles) {
  return titles.join(SEPARATOR).normalize("NFKC").replace(/\s/g, "");
}

/** @param {Paths[]} known the sections that may have another path now
 * @returns {(paths: Paths) => ("renamed" | "moved")[]} what happened to a section itself */
export function relocations(known) {
  const successors = new Map(known.map(({ before, after }) => [before, after]));

  /** Where some ancestors are now. @param {string[]} titles @returns {string[]} */
  function followed(titles) {
    if (!titles.length) return [];
    const successor = successors.get(titles.join(SEPARATOR));
    return successor ? [successor] : [...followed(titles.slice(0, -1)), ...titles.slice(-1)];
  }

  return ({ before, after }) => {
    const [was, now] = [titlesOf(before), titlesOf(after)];
    const isRenamed = spelling(...was.splice(-1)) !== spelling(...now.splice(-1));
    const isMoved = spelling(...followed(was)) !== spelling(...now);
    return /** @type {const} */ (["renamed", "moved"]).filter((_, n) => [isRenamed, isMoved][n]);
  };
}
