/** The library: add files, watch them being indexed, and find a document. */

import { json } from "../api/client.js";
import { queryString, replaceAddress, setTitle } from "../routes.js";
import { chosenCollection } from "../storage.js";
import { button, chooseFiles, filterField, iconButton, menu } from "../ui/controls.js";
import { askForText } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emptyState } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { CollectionMenu } from "./collections.js";
import { acceptDrops } from "./drop.js";
import { Shelf } from "./shelf.js";
import { uploads } from "./uploads.js";

/** @import { View, Visit } from "../routes.js" */

/** @param {Visit} visit @returns {View} */
export function libraryView(visit) {
  const { route, info, signal } = visit;
  const filter = { name: route.query.get("name") ?? "", status: route.query.get("status") ?? "" };
  const count = h("span", { class: "muted" });
  const dropHint = h("span");
  const collections = new CollectionMenu(visit, load);
  const shelf = new Shelf(visit, { whenEmpty, onCountChanged: recount });

  function load(change = {}) {
    Object.assign(filter, change);
    replaceAddress(`#/${queryString(filter)}`);
    fill(dropHint, t.library.dropInto(collections.destination));
    return Promise.all([shelf.load({ ...filter, collection: chosenCollection.value }), recount()]);
  }

  async function recount() {
    await collections.refresh();
    fill(count, collections.documents > 0 && t.documents(collections.documents));
  }

  /** @param {File[]} files */
  function add(files) {
    uploads.add(files, collections.destination, info.max_upload_mb);
  }

  function addButton() {
    const choose = () => chooseFiles({ multiple: true, types: info.file_types }, add);
    return button(t.library.add, choose, { icon: "upload", class: "primary" });
  }

  async function addExamples() {
    await json("/examples", { method: "POST", query: { collection: collections.destination } });
    await load();
  }

  async function newCollection() {
    const name = await askForText(t.collection.create, {
      label: t.collection.name,
      maxLength: 100,
    });
    if (!name) return;
    await json("/documents", { query: { collection: name, limit: 1 } }); // refuses a bad name
    chosenCollection.value = name;
    await load();
  }

  function whenEmpty() {
    if (filter.name || filter.status) return emptyState(t.library.noMatch);
    if (!info.can_write) return emptyState(t.library.empty, h("p", {}, t.library.emptyReadOnly));
    return emptyState(
      t.library.empty,
      h("p", {}, t.library.emptyHelp(info.max_upload_mb)),
      h("div", { class: "row" }, addButton(), button(t.library.addExamples, addExamples)),
    );
  }

  const statuses = [["", t.library.anyStatus], ...Object.entries(t.status)];
  const element = h(
    "div",
    { class: "library" },
    h("header", {}, h("h1", {}, t.nav.library), count, info.can_write && addButton()),
    h(
      "div",
      { class: "row filters" },
      filterField(t.library.filter, filter.name, (name) => load({ name })),
      menu(t.library.statusLabel, statuses, filter.status, (status) => load({ status })),
      collections.element,
      info.can_write && !info.collections && iconButton("plus", t.collection.create, newCollection),
    ),
    shelf.element,
    info.can_write && h("p", { class: "drop-hint" }, icon("upload"), dropHint),
  );

  const onAccepted = (/** @type {Event} */ event) => {
    /** @type {Api.Document} */
    const doc = /** @type {CustomEvent} */ (event).detail;
    if ([doc.collection, ""].includes(chosenCollection.value)) shelf.add(doc);
  };
  uploads.addEventListener("accepted", onAccepted, { signal });
  uploads.addEventListener("change", () => uploads.unfinished.length || recount(), { signal });
  if (info.can_write) acceptDrops(element, add);
  setTitle(t.nav.library);
  load();
  return { element };
}
