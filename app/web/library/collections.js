/** The menu that chooses a collection. The choice holds for every view. */

import { getCollections } from "../api/documents.js";
import { chosenCollection } from "../storage.js";
import { menu, setChoices } from "../ui/controls.js";
import { t } from "../words/language.js";

/** @import { Visit } from "../routes.js" */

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

  /** Where new files go. */
  get destination() {
    return chosenCollection.value || this.#visit.info.collections?.[0] || "default";
  }

  async refresh() {
    // The list of documents beside the menu reports what is wrong.
    this.#collections = await getCollections(this.#visit.signal).catch(() => this.#collections);
    setChoices(this.element, this.#choices(), chosenCollection.value);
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
