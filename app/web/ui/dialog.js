/** Modal dialogs. The browser traps the focus in them, and closes them on Escape. */

import { t } from "../words/language.js";
import { button, iconButton } from "./controls.js";
import { fill, h } from "./dom.js";
import { explain, note, toast } from "./feedback.js";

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
 * @param {() => unknown} [save] If it fails, the form stays open and says why.
 * @returns {Promise<boolean>} whether it was submitted */
export function showForm(title, content, submit, save) {
  const cancel = button(t.cancel, () => dialog.close());
  const fault = h("div", { class: "form-fault" });
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    try {
      await save?.();
      dialog.close("yes");
    } catch (error) {
      if (dialog.open)
        fill(fault, note("error", explain(error))).scrollIntoView({ block: "nearest" });
      else toast("error", explain(error));
    }
    submit.ariaBusy = null;
  };
  const form = h("form", { onsubmit }, content, fault, h("footer", {}, cancel, submit));
  const dialog = showDialog(title, form);
  dialog.classList.add("small");
  /** @type {HTMLElement} */ (form.querySelector("input, select, textarea") ?? cancel).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

/** Ask before something that cannot be undone.
 * @param {string} title @param {string} consequence @param {string} verb */
export function confirmed(title, consequence, verb) {
  const submit = h("button", { class: "button danger" }, verb);
  return showForm(title, h("p", {}, consequence), submit);
}

/** @param {string} label */
export function submitButton(label) {
  return h("button", { class: "button primary" }, label);
}

/** @param {string} title @param {{ label: string, value?: string, maxLength: number }} field
 * @param {(text: string) => unknown} [check] throws why the text will not do
 * @returns {Promise<string>} empty if the user cancelled */
export async function askForText(title, { label, value, maxLength }, check) {
  const input = h("input", { value, required: true, pattern: ".*\\S.*", maxlength: maxLength });
  const field = h("label", { class: "stacked" }, label, input);
  const submitted = showForm(title, field, submitButton(t.save), () => check?.(input.value.trim()));
  input.select();
  return (await submitted) ? input.value.trim() : "";
}
