/** Buttons, menus and fields. */

import { fill, h } from "./dom.js";
import { attempt } from "./feedback.js";
import { icon } from "./icons.js";

/** @import { Attributes } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @typedef {Attributes & { icon?: IconName, class?: string }} Look */

const TYPING_PAUSE = 200;

/**
 * If the action fails, the user is told. While it runs, further clicks are ignored.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Look} [look]
 */
export function button(label, action, { icon: name, class: kind = "", ...attributes } = {}) {
  const onclick = async () => {
    if (element.ariaBusy || element.ariaDisabled === "true") return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  };
  const element = h(
    "button",
    { type: "button", class: `button ${kind}`, onclick, ...attributes },
    name && icon(name),
    h("span", { class: "label" }, label),
  );
  return element;
}

/** @param {IconName} name @param {string} label @param {() => unknown} action @param {Look} [look] */
export function iconButton(name, label, action, look = {}) {
  const kind = `quiet icon-only ${look.class ?? ""}`;
  return button(label, action, { title: label, ...look, icon: name, class: kind });
}

/** A button that stays pressed.
 * @param {string} label @param {boolean} pressed @param {(pressed: boolean) => unknown} onChange
 * @param {Look} [look] */
export function toggle(label, pressed, onChange, look = {}) {
  const flip = () => {
    pressed = !pressed;
    element.ariaPressed = String(pressed);
    return onChange(pressed);
  };
  const element = button(label, flip, { title: label, "aria-pressed": String(pressed), ...look });
  return element;
}

/** Buttons of which one is pressed.
 * @template {string} Key
 * @param {[Key, string][]} choices @param {Key} chosen @param {(key: Key) => unknown} onChange */
export function switcher(choices, chosen, onChange) {
  /** @type {HTMLElement[]} */
  const buttons = choices.map(([key, label], n) => {
    const choose = () => {
      buttons.forEach((other, m) => (other.ariaPressed = String(m === n)));
      return onChange(key);
    };
    return button(label, choose, { "aria-pressed": String(key === chosen) });
  });
  return h("div", { class: "switcher", role: "group" }, buttons);
}

/** @param {string} label @param {string[][]} choices value and label of each
 * @param {string} chosen @param {(value: string) => unknown} onChange */
export function menu(label, choices, chosen, onChange) {
  const onchange = () => attempt(() => onChange(element.value));
  /** @type {HTMLSelectElement} */
  const element = h("select", { "aria-label": label, title: label, onchange });
  return setChoices(element, choices, chosen);
}

/** @param {HTMLSelectElement} select @param {string[][]} choices @param {string} chosen */
export function setChoices(select, choices, chosen) {
  const options = choices.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return fill(select, options);
}

/** What an input method is still composing is not reported.
 * @param {string} label @param {string} value @param {(text: string) => unknown} onChange */
export function filterField(label, value, onChange) {
  let timer = 0;
  const oninput = (/** @type {InputEvent} */ event) => {
    clearTimeout(timer);
    if (event.isComposing) return;
    timer = setTimeout(() => attempt(() => onChange(input.value.trim())), TYPING_PAUSE);
  };
  const texts = { "aria-label": label, placeholder: label };
  const events = { oninput, oncompositionend: oninput };
  const input = h("input", { type: "search", maxlength: 255, value, ...events, ...texts });
  return h("div", { class: "field" }, icon("search"), input);
}

/** @param {number | null} fraction null if unknown @param {string} label */
export function progressBar(fraction, label) {
  const percent = fraction === null ? null : Math.round(100 * fraction);
  return h("div", {
    class: "bar",
    role: "progressbar",
    "aria-label": label,
    "aria-valuenow": percent,
    "--fill": fraction,
  });
}

/** Open the system's file chooser.
 * @param {{ multiple: boolean, types: string[], folder?: boolean }} kind
 * @param {(files: File[]) => unknown} onChosen */
export function chooseFiles({ multiple, types, folder = false }, onChosen) {
  const onchange = () => attempt(() => onChosen([...(input.files ?? [])]));
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "file", multiple, accept: types.join(","), onchange });
  input.webkitdirectory = folder;
  input.click();
}
