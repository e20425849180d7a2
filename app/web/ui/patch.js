/** Change what is shown as little as may be, so that the focus and a selection stay where they are. */

/** Make an element's children like `wanted`. One that is kept also keeps its own listeners.
 * @param {Element} element @param {Node[]} wanted */
export function patch(element, wanted) {
  const shown = [...element.childNodes];
  wanted.forEach((node, n) => (shown[n] ? patchNode(shown[n], node) : element.append(node)));
  for (const extra of shown.slice(wanted.length)) extra.remove();
}

/** @param {ChildNode} shown @param {Node} wanted */
function patchNode(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  if (shown instanceof Text && wanted instanceof Text) patchText(shown, wanted.data);
  else if (
    shown instanceof Element &&
    wanted instanceof Element &&
    shown.tagName === wanted.tagName
  ) {
    for (const name of shown.getAttributeNames())
      if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
    for (const { name, value } of wanted.attributes) shown.setAttribute(name, value);
    patch(shown, [...wanted.childNodes]);
  } else shown.replaceWith(wanted);
}

/** @param {Text} shown @param {string} wanted */
function patchText(shown, wanted) {
  const { data } = shown;
  let same = 0;
  while (same < data.length && data[same] === wanted[same]) same++;
  shown.replaceData(same, data.length - same, wanted.slice(same));
}
