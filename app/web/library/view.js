/** The library: add files, watch them being indexed, and find and arrange documents. */

import { json } from "../api/client.js";
import { queryString, replaceAddress, setTitle } from "../routes.js";
import { chosenCollection } from "../storage.js";
import { button, chooseFiles, filterField, iconButton, menu } from "../ui/controls.js";
import { askForText } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, toast } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { checkCollectionName, CollectionMenu, destination, MAX_NAME } from "./collections.js";
import { chosen } from "./drop.js";
import { takeIn } from "./intake.js";
import { Shelf } from "./shelf.js";

/** @import { View, Visit } from "../routes.js" */

const MAX_FILTER = 255;

/** @param {Visit} visit @returns {View} */
export function libraryView(visit) {
  const { route, info } = visit;
  const filter = filterIn(route.query);
  const count = h("span", { class: "muted library-count" });
  const dropHint = h("span");
  const collections = new CollectionMenu(visit, load);
  const wanted = () => ({ ...filter, collection: chosenCollection.value });
  const shelf = new Shelf(visit, wanted(), { whenEmpty, onDraw: drawCount, onChange: recount });

  function load(change = {}) {
    Object.assign(filter, change);
    replaceAddress(`#/${queryString(filter)}`);
    fill(dropHint, t.library.dropInto(destination(info)));
    return Promise.all([shelf.load(wanted()), recount()]);
  }

  async function recount() {
    await collections.refresh();
    drawCount();
  }

  /** A list that is complete is counted itself, so the number is never ahead of it or behind. */
  function drawCount() {
    const { items, isComplete } = shelf.matches;
    if (!items.length && !isComplete) return;
    const isFiltered = Boolean(filter.name || filter.status);
    const total =
      isComplete && !isFiltered ? items.length : Math.max(items.length, collections.documents);
    const onTheirWay = shelf.uploads.length;
    const parts = [
      total &&
        (isFiltered ? t.library.matching(items.length, !isComplete, total) : t.documents(total)),
      onTheirWay && t.library.onTheirWay(onTheirWay),
    ];
    fill(count, parts.filter(Boolean).join(" · "));
  }

  /** @param {boolean} folder */
  function choose(folder) {
    chooseFiles({ multiple: true, types: folder ? [] : info.file_types, folder }, (files) =>
      files.length ? takeIn(chosen(files), info) : toast("info", t.arrivals.causes.empty_folder),
    );
  }

  function addButton() {
    return button(t.library.add, () => choose(false), { icon: "upload", class: "primary" });
  }

  async function addExamples() {
    await json("/examples", { method: "POST", query: { collection: destination(info) } });
    await load();
  }

  async function newCollection() {
    const field = { label: t.collection.name, maxLength: MAX_NAME };
    const name = await askForText(t.collection.create, field, checkCollectionName);
    if (!name) return;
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

  const statuses = Object.entries({
    "": t.library.anyStatus,
    ...t.status,
    failed: t.library.failedOrStopped,
  });
  const folderLook = /** @type {const} */ ({
    icon: "folder",
    class: "add-folder",
    title: t.library.addFolder,
  });
  const element = h(
    "div",
    { class: "library" },
    h(
      "header",
      {},
      h("div", {}, h("h1", {}, t.nav.library), count),
      info.can_write && [button(t.library.addFolder, () => choose(true), folderLook), addButton()],
    ),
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

  setTitle(t.nav.library);
  load();
  return { element };
}

/** An address can hold what the server would refuse. @param {URLSearchParams} query */
function filterIn(query) {
  const status = query.get("status") ?? "";
  const name = [...(query.get("name") ?? "")].slice(0, MAX_FILTER).join("");
  return { name, status: Object.hasOwn(t.status, status) ? status : "" };
}
