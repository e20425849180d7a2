/** Build elements. Strings only ever become text nodes and attribute values, never markup. */

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Value */
/** @typedef {Record<string, Value>} Attributes
 * `onclick` and the like are listeners, and `--name` is a CSS variable. False leaves one out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/** Replace an element's children. @template {Element} E @param {E} element @param {...Child} children */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** Run `redraw`, and give the focus back to the control that takes the place of the focused one.
 * @param {Element} container @param {() => void} redraw */
export function keepingFocus(container, redraw) {
  const controls = () => [...container.querySelectorAll("a, button, input")];
  const index = controls().findIndex((control) => control === document.activeElement);
  redraw();
  if (index < 0 || container.contains(document.activeElement)) return;
  const heir = controls()[index] ?? controls().at(-1);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** Each call of the result aborts the signal that the call before returned. @param {AbortSignal} outer */
export function latestOnly(outer) {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return AbortSignal.any([outer, controller.signal]);
  };
}
