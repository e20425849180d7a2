/** A form's fields for the metadata of one document, or of many. Keys that the user leaves alone
 * are not sent, so their values stay exactly as they are. */

import { ApiError } from "../api/client.js";
import { button, iconButton, menu } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @typedef {"text" | "number" | "boolean" | "list" | "json"} Kind */
/** @typedef {{ key: string, kind: Kind, text: string, variety?: string }} Entry
 * `variety` stands in for the text where the documents differ. */

const MAX_KEYS = 100;
const COMMA = /[,，]/;

/** How each kind is read from its field. Undefined is a text that is not of the kind.
 * @type {Record<Kind, (text: string) => unknown>} */
const PARSERS = {
  text: (text) => text,
  number: (text) => {
    const number = Number(text.trim() || NaN);
    return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
  },
  boolean: (text) => (text ? text === "true" : undefined),
  list: (text) =>
    text
      .split(COMMA)
      .map((item) => item.trim())
      .filter(Boolean),
  json: (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  },
};

/** `read` gives the fields of a patch, and throws why it cannot. @param {Api.Document[]} docs */
export function metadataFields(docs) {
  const all = entriesOf(docs);
  const entries = all.slice(0, MAX_KEYS);
  const add = () => {
    const row = entryRow({ key: "", kind: "text", text: "" }, () => adder.focus());
    rows.push(row);
    adder.before(row.element);
    row.element.querySelector("input")?.focus();
  };
  const adder = button(t.metadata.add, add, { icon: "plus", class: "small" });
  const rows = entries.map((entry) => entryRow(entry, () => adder.focus()));
  const element = h(
    "fieldset",
    { class: "metadata" },
    h("legend", {}, t.metadata.title),
    rows.map((row) => row.element),
    adder,
    all.length > MAX_KEYS && h("p", { class: "hint" }, t.library.andMore(all.length - MAX_KEYS)),
  );

  function read() {
    const kept = rows.flatMap((row) => (element.contains(row.element) && row.read()) || []);
    const keys = kept.map(({ key }) => key);
    const twice = keys.find((key, n) => keys.indexOf(key) < n);
    if (twice) throw new ApiError(422, "", t.metadata.twice(twice));
    const given = kept.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]]));
    const removed = entries.map(({ key }) => key).filter((key) => !keys.includes(key));
    return {
      ...(given.length > 0 && { set_metadata: Object.fromEntries(given) }),
      ...(removed.length > 0 && { remove_metadata: removed }),
    };
  }

  return { element, read };
}

/** The keys that users gave, the commonest first. @param {Api.Document[]} docs @returns {Entry[]} */
function entriesOf(docs) {
  const pairs = docs.flatMap((doc) => Object.entries(doc.user_metadata));
  return [...Map.groupBy(pairs, ([key]) => key)]
    .sort(([a, some], [b, others]) => others.length - some.length || a.localeCompare(b))
    .map(([key, found]) => {
      const entry = { key, ...written(found[0][1]) };
      const values = new Set(found.map(([, value]) => JSON.stringify(value)));
      if (found.length === docs.length && values.size === 1) return entry;
      const variety =
        values.size > 1 ? t.metadata.differs : t.metadata.onlyIn(entry.text, found.length);
      return { ...entry, text: "", variety };
    });
}

/** A value in the simplest kind that reads back as the same. @param {unknown} value
 * @returns {{ kind: Kind, text: string }} */
function written(value) {
  if (typeof value === "number") return { kind: "number", text: String(value) };
  if (typeof value === "boolean") return { kind: "boolean", text: String(value) };
  const [kind, text] = Array.isArray(value)
    ? /** @type {const} */ (["list", value.join(", ")])
    : /** @type {const} */ (["text", typeof value === "string" ? value : ""]);
  const json = JSON.stringify(value);
  const isFaithful = !text.includes("\n") && JSON.stringify(PARSERS[kind](text)) === json;
  return isFaithful ? { kind, text } : { kind: "json", text: json };
}

/** `read` gives null for an empty new row, and no value for one that was left alone.
 * @param {Entry} entry @param {() => void} onRemove */
function entryRow(entry, onRemove) {
  const named = (/** @type {string} */ label) => (entry.key ? `${label}: ${entry.key}` : label);
  const key = h("input", {
    value: entry.key,
    readonly: Boolean(entry.variety),
    placeholder: t.metadata.key,
    "aria-label": named(t.metadata.key),
  });
  const valueField = (/** @type {string} */ kind, /** @type {string} */ text) => {
    const [label, blank] = [named(t.metadata.value), entry.variety ?? t.metadata.value];
    if (kind !== "boolean")
      return h("input", { value: text, placeholder: blank, "aria-label": label });
    return menu(
      label,
      [
        ["", blank],
        ["true", t.metadata.yes],
        ["false", t.metadata.no],
      ],
      text,
      () => {},
    );
  };
  let field = valueField(entry.kind, entry.text);
  const kinds = menu(named(t.metadata.kind), Object.entries(t.metadata.kinds), entry.kind, (kind) =>
    field.replaceWith((field = valueField(kind, field.value))),
  );
  const remove = () => {
    element.remove();
    onRemove();
  };
  const element = h(
    "div",
    { class: "metadata-row" },
    key,
    kinds,
    field,
    iconButton("close", named(t.metadata.remove), remove),
  );

  function read() {
    const [kind, text] = [/** @type {Kind} */ (kinds.value), field.value];
    if (!entry.key && !key.value.trim() && !text) return null;
    const isSame = key.value === entry.key && kind === entry.kind && text === entry.text;
    if (isSame) return { key: entry.key, value: undefined };
    const name = key.value === entry.key ? entry.key : key.value.trim();
    if (!name) throw new ApiError(422, "", t.metadata.noKey);
    if (entry.variety && !text) throw new ApiError(422, "", t.metadata.noValue(name));
    const value = PARSERS[kind](text);
    if (value === undefined)
      throw new ApiError(422, "", t.metadata.notOfKind(name, t.metadata.kinds[kind]));
    return { key: name, value };
  }

  return { element, read };
}
