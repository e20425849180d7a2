/** Choose a collection: the one that every view looks at, or one to move documents to. */

import { ApiError } from "../api/client.js";
import { getCollections } from "../api/documents.js";
import { chosenCollection } from "../storage.js";
import { menu, setChoices } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @import { Visit } from "../routes.js" */

export const MAX_NAME = 100;
const BAD_SPACING = /[^\S ]| {2}|[\p{Cc}\p{Cs}\u00ad\ufffe\uffff]/u;

/** Where new files go. @param {Api.Info} info */
export function destination({ collections }) {
  const isAllowed = collections?.includes(chosenCollection.value) ?? true;
  return (isAllowed && chosenCollection.value) || collections?.[0] || "default";
}

/** Throw why a trimmed text cannot name a collection. @param {string} name */
export function checkCollectionName(name) {
  if (!name || [...name].length > MAX_NAME || BAD_SPACING.test(name))
    throw new ApiError(422, "", t.collection.badName(MAX_NAME));
}

/** A form's field for one of the key's collections, or a new one if the key may make it.
 * @param {Api.Info} info @param {string} current empty if there is none yet */
export async function collectionField(info, current) {
  const existing = info.collections ?? (await getCollections()).map(({ name }) => name);
  const NEW = " "; // no name starts with a space
  const choices = [
    ...(current ? [] : [["", t.collection.choose]]),
    ...existing.map((name) => [name, name]),
    ...(info.collections ? [] : [[NEW, `${t.collection.create}…`]]),
  ];
  const texts = { "aria-label": t.collection.newName, placeholder: t.collection.newName };
  const input = h("input", { maxlength: MAX_NAME, hidden: true, ...texts });
  const select = menu(
    t.collection.label,
    choices,
    current,
    (name) => (input.hidden = name !== NEW),
  );
  select.required = true;
  return {
    element: h(
      "div",
      { class: "stacked" },
      h("label", { class: "stacked" }, t.collection.label, select),
      input,
    ),
    read() {
      if (select.value !== NEW) return select.value;
      checkCollectionName(input.value.trim());
      return input.value.trim();
    },
  };
}

export class CollectionMenu {
  /** @type {Api.Collection[]} */
  #collections = [];
  #visit;

  /** @param {Visit} visit @param {() => unknown} onChange */
  constructor(visit, onChange) {
    this.#visit = visit;
    const allowed = visit.info.collections;
    if (allowed && !allowed.includes(chosenCollection.value)) chosenCollection.value = "";
    this.element = menu(t.collection.label, this.#choices(), chosenCollection.value, (name) => {
      chosenCollection.value = name;
      return onChange();
    });
  }

  /** The number of documents in the choice. */
  get documents() {
    const chosen = this.#collections.filter(({ name }) =>
      [name, ""].includes(chosenCollection.value),
    );
    return chosen.reduce((sum, collection) => sum + collection.documents, 0);
  }

  async refresh() {
    // The list of documents beside the menu reports what is wrong.
    this.#collections = await getCollections(this.#visit.signal).catch(() => this.#collections);
    const choices = this.#choices();
    const shown = [...this.element.options].map(({ value }) => value);
    // New options would close a menu that is open.
    if (shown.join("\n") === choices.map(([name]) => name).join("\n"))
      this.element.value = chosenCollection.value;
    else setChoices(this.element, choices, chosenCollection.value);
  }

  /** The API lists only collections that hold documents. */
  #choices() {
    const names = new Set([
      ...this.#collections.map(({ name }) => name),
      ...(this.#visit.info.collections ?? []),
      chosenCollection.value,
    ]);
    names.delete("");
    return [["", t.collection.all], ...[...names].map((name) => [name, name])];
  }
}
