/** The dialog that issues a key, and shows its secret once. */

import { ApiError, json } from "../api/client.js";
import { getCollections } from "../api/documents.js";
import { checkCollectionName } from "../library/collections.js";
import { copy } from "../ui/clipboard.js";
import { button } from "../ui/controls.js";
import { showDialog, showForm, submitButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { note } from "../ui/feedback.js";
import { t } from "../words/language.js";

const MAX_NAME = 200;

/** @param {AbortSignal} signal @param {() => unknown} onIssued */
export async function issueKey(signal, onIssued) {
  const known = await getCollections(signal);
  const name = h("input", {
    required: true,
    pattern: ".*\\S.*",
    maxlength: MAX_NAME,
    autocomplete: "off",
  });
  const others = h("textarea", { rows: 2 });
  const fields = h(
    "div",
    { class: "form-fields" },
    h("label", { class: "stacked" }, t.keys.name, name),
    group(
      t.keys.collections,
      h(
        "div",
        { class: "key-collections" },
        known.map(({ name }) => choice(name, { type: "checkbox", value: name })),
      ),
      h("label", { class: "stacked muted" }, t.keys.otherCollections, others),
    ),
    group(
      t.keys.access,
      Object.entries(t.keys.may).map(([value, label]) =>
        choice(label, { type: "radio", name: "access", value, checked: value === "read" }),
      ),
    ),
  );

  /** @param {string} kind */
  const ticked = (kind) =>
    [...fields.querySelectorAll("input")]
      .filter((input) => input.type === kind && input.checked)
      .map((input) => input.value);
  /** @type {Api.IssuedKey | undefined} */
  let issued;
  await showForm(t.keys.issue, fields, submitButton(t.keys.submit), async () => {
    const typed = others.value.split("\n").flatMap((line) => line.trim() || []);
    typed.forEach(checkCollectionName);
    const collections = [...new Set([...ticked("checkbox"), ...typed])];
    if (!collections.length) throw new ApiError(422, "", t.keys.needsCollection);
    const body = { name: name.value.trim(), collections, access: ticked("radio")[0] };
    issued = await json("/keys", { body });
    onIssued();
  });
  if (issued) showSecret(issued);
}

/** @param {string} legend @param {...import("../ui/dom.js").Child} content */
function group(legend, ...content) {
  return h("fieldset", {}, h("legend", {}, legend), ...content);
}

/** @param {string} label @param {import("../ui/dom.js").Attributes} input */
function choice(label, input) {
  return h("label", { class: "check" }, h("input", input), label);
}

/** @param {Api.IssuedKey} issued */
function showSecret({ name, key }) {
  const secret = h("input", { readonly: true, value: key, "aria-label": t.key.label });
  showDialog(
    t.keys.issued(name),
    h(
      "div",
      { class: "secret row" },
      secret,
      button(t.copy, () => copy(key), { icon: "copy" }),
    ),
    note("warning", t.keys.shownOnce),
  );
  secret.focus();
  secret.select();
}
