/** Modal dialogs. The browser traps the focus in them, and closes them on Escape. */

import { t } from "../words/language.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @param {string} title @param {...Child} content */
export function showDialog(title, ...content) {
  const close = () => dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("header", {}, h("h2", {}, title), iconButton("close", t.close, close)),
    h("div", { class: "dialog-body" }, ...content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {Child} content @param {HTMLElement} submit
 * @returns {Promise<boolean>} whether it was submitted */
function showForm(title, content, submit) {
  const cancel = button(t.cancel, () => dialog.close());
  const form = h("form", { method: "dialog" }, content, h("footer", {}, cancel, submit));
  const dialog = showDialog(title, form);
  dialog.classList.add("small");
  (form.querySelector("input") ?? cancel).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/** Ask before something that cannot be undone.
 * @param {string} title @param {string} consequence @param {string} verb */
export function confirmed(title, consequence, verb) {
  const submit = h("button", { class: "button danger", value: "yes" }, verb);
  return showForm(title, h("p", {}, consequence), submit);
}

/** @param {string} title @param {{ label: string, value?: string, maxLength: number }} field
 * @returns {Promise<string>} empty if the user cancelled */
export async function askForText(title, { label, value, maxLength }) {
  const input = h("input", { value, required: true, pattern: ".*\\S.*", maxlength: maxLength });
  const submit = h("button", { class: "button primary", value: "yes" }, t.save);
  const submitted = showForm(title, h("label", { class: "stacked" }, label, input), submit);
  input.select();
  return (await submitted) ? input.value.trim() : "";
}
