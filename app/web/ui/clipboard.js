/** Copy text for the user. */

import { t } from "../words/language.js";
import { showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { toast } from "./feedback.js";

/** Browsers keep the clipboard from pages on plain HTTP, so there the text is shown, selected.
 * @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("good", t.copied);
  } catch {
    const field = h("textarea", { readonly: true, rows: 4, "aria-label": t.copy }, text);
    showDialog(t.copy, field);
    field.focus();
    field.select();
  }
}
