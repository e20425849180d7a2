/** The dialog that issues a key, and shows its secret once. */

import { json } from "../api/client.js";
import { getCollections } from "../api/documents.js";
import { copy } from "../ui/clipboard.js";
import { button } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { t } from "../words/language.js";

const MAX_NAME = 200;

/** @param {AbortSignal} signal @param {() => unknown} onIssued */
export async function issueKey(signal, onIssued) {
  const known = await getCollections(signal);
  const name = h("input", {
    name: "name",
    required: true,
    pattern: ".*\\S.*",
    maxlength: MAX_NAME,
    autocomplete: "off",
  });
  const others = h("textarea", { rows: 2 });
  const problem = h("div");
  const submit = h("button", { class: "button primary" }, t.keys.submit);

  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (submit.ariaBusy) return;
    const fields = new FormData(form);
    const typed = others.value.split("\n").flatMap((line) => line.trim() || []);
    const collections = [...new Set([...fields.getAll("collection"), ...typed])];
    if (!collections.length) return fill(problem, note("error", t.keys.needsCollection));
    submit.ariaBusy = "true";
    try {
      const body = { name: name.value.trim(), collections, access: fields.get("access") };
      const issued = await json("/keys", { body });
      dialog.close();
      showSecret(issued);
      onIssued();
    } catch (error) {
      fill(problem, note("error", explain(error)));
    }
    submit.ariaBusy = null;
  };

  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    { class: "key-form", onsubmit },
    h("label", { class: "stacked key-name" }, t.keys.name, name),
    group(
      t.keys.collections,
      h(
        "div",
        { class: "key-collections" },
        known.map(({ name }) =>
          choice(name, { type: "checkbox", name: "collection", value: name }),
        ),
      ),
      h("label", { class: "stacked muted" }, t.keys.otherCollections, others),
    ),
    group(
      t.keys.access,
      Object.entries(t.keys.may).map(([value, label]) =>
        choice(label, { type: "radio", name: "access", value, checked: value === "read" }),
      ),
    ),
    problem,
    h(
      "footer",
      {},
      button(t.cancel, () => dialog.close()),
      submit,
    ),
  );
  const dialog = showDialog(t.keys.issue, form);
  name.focus();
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
