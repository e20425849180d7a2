/** A form's fields for the name and the aliases of one document, or of many. */

import { ApiError } from "../api/client.js";
import { fill, h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { isUnread } from "./status.js";

const MAX_NAME = 255;
const MAX_ALIASES = 20;
const MAX_ALIAS = 100;
const PREVIEWED = 4;

/** `read` gives the fields of a patch, and throws why it cannot. @param {Api.Document} doc */
export function nameFields(doc) {
  const disabled = isUnread(doc);
  const name = h("input", { value: doc.filename, maxlength: MAX_NAME, disabled });
  const aliases = aliasField(t.editing.aliases, doc.aliases, disabled);
  const isRenamed = doc.original_filename && doc.original_filename !== doc.filename;
  const hint = disabled ? t.editing.unread : isRenamed && t.editing.sentAs(doc.original_filename);
  return {
    element: h(
      "div",
      { class: "form-fields" },
      h(
        "div",
        { class: "stacked" },
        labelled(t.editing.name, name),
        hint && h("p", { class: "hint" }, hint),
      ),
      aliases.element,
    ),
    read: () => ({
      ...(name.value.trim() !== doc.filename && { filename: checkedName(name.value) }),
      ...(aliases.read().join("\n") !== doc.aliases.join("\n") && { aliases: aliases.read() }),
    }),
  };
}

/** `read` gives the documents that change, and the patch for one as it is listed and as it is now.
 * @param {Api.Document[]} docs */
export function renamingFields(docs) {
  const [sought, replacement, prefix] = [0, 1, 2].map(() =>
    h("input", { maxlength: MAX_NAME, oninput: drawPreview }),
  );
  const shared = docs[0].aliases.filter((alias) =>
    docs.every((doc) => doc.aliases.includes(alias)),
  );
  const aliases = aliasField(t.bulk.sharedAliases, shared, false);
  const preview = h("div", { class: "rename-preview", role: "status" });

  /** @param {Api.Document} doc */
  function renamed({ filename }) {
    return (
      prefix.value +
      (sought.value ? filename.split(sought.value).join(replacement.value) : filename)
    );
  }

  /** @param {Api.Document} doc */
  function isRenamed(doc) {
    return renamed(doc) !== doc.filename;
  }

  function drawPreview() {
    const changed = docs.filter(isRenamed);
    const lines = changed
      .slice(0, PREVIEWED)
      .map((doc) => h("p", {}, h("span", { class: "muted" }, `${doc.filename} → `), renamed(doc)));
    fill(preview, h("strong", {}, t.bulk.willRename(changed.length)), lines);
  }

  function read() {
    for (const doc of docs) checkedName(renamed(doc));
    const wanted = aliases.read();
    const isKept = (/** @type {string} */ alias) =>
      wanted.includes(alias) || !shared.includes(alias);
    const haveNewAliases = wanted.join("\n") !== shared.join("\n");
    /** @param {Api.Document} listed @param {Api.Document} now */
    const patchFor = (listed, now) => ({
      ...(isRenamed(listed) && { filename: renamed(listed) }),
      ...(haveNewAliases && { aliases: [...new Set([...now.aliases.filter(isKept), ...wanted])] }),
    });
    return { changing: haveNewAliases ? docs : docs.filter(isRenamed), patchFor };
  }

  drawPreview();
  const element = h(
    "div",
    { class: "form-fields" },
    h(
      "div",
      { class: "field-pair" },
      labelled(t.bulk.find, sought),
      labelled(t.bulk.replaceWith, replacement),
    ),
    labelled(t.bulk.prefix, prefix),
    preview,
    aliases.element,
  );
  return { element, read };
}

/** @param {string} label @param {HTMLElement} control */
function labelled(label, control) {
  return h("label", { class: "stacked" }, label, control);
}

/** @param {string} text */
function checkedName(text) {
  const name = text.trim();
  if (!name || [...name].length > MAX_NAME || /[/\\]/.test(name))
    throw new ApiError(422, "", t.editing.badName(MAX_NAME));
  return name;
}

/** @param {string} label @param {string[]} aliases @param {boolean} disabled */
function aliasField(label, aliases, disabled) {
  const area = h(
    "textarea",
    { rows: 2, disabled, placeholder: t.editing.aliasHint },
    aliases.join("\n"),
  );
  const read = () => {
    const lines = [...new Set(area.value.split("\n").map((line) => line.trim()))].filter(Boolean);
    if (lines.length > MAX_ALIASES || lines.some((line) => [...line].length > MAX_ALIAS))
      throw new ApiError(422, "", t.editing.badAliases(MAX_ALIASES, MAX_ALIAS));
    return lines;
  };
  return { element: labelled(label, area), read };
}
