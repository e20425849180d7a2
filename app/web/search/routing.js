/** Where a search looked: the routed sections lit in the tree, and a tree search's path. */

import { getDocument, getOutline } from "../api/documents.js";
import { documentLink } from "../routes.js";
import { menu } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { Drawer } from "../ui/drawer.js";
import { loadInto } from "../ui/feedback.js";
import { struckPlainly, struckThrough } from "../ui/struck.js";
import { treeEntry } from "../ui/tree-entry.js";
import { Tree } from "../ui/tree.js";
import { t } from "../words/language.js";

export class RoutingPanel {
  #path = h("section", { class: "path" });
  #chooser = h("div", { class: "routing-head" });
  #tree = h("div", { class: "side" });
  #nextTree;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#nextTree = latestOnly(signal);
    const title = h("h2", {}, t.search.routing);
    this.drawer = new Drawer(t.search.routing, title, this.#path, this.#chooser, this.#tree);
    this.clear();
  }

  clear() {
    this.#nextTree();
    fill(this.#path);
    fill(this.#chooser);
    fill(this.#tree, h("p", { class: "panel-message" }, t.search.routingHelp));
  }

  /** @param {Api.SearchResult} search */
  show(search) {
    this.clear();
    const steps = search.path.map((visit, n) =>
      h(
        "li",
        {},
        h(
          "button",
          {
            type: "button",
            title: struckPlainly(visit.node_path),
            onclick: () => this.locate(search, visit),
          },
          h("span", { class: "step" }, `${n + 1}`),
          h("span", { class: "step-name" }, struckThrough(visit.node_path)),
          h("span", { class: "muted" }, visit.score.toFixed(2)),
        ),
      ),
    );
    if (steps.length) fill(this.#path, h("h3", {}, t.search.path), h("ol", {}, steps));
    const first = search.results.at(0) ?? search.routed.at(0);
    if (first) this.locate(search, first);
  }

  /** Show the tree of a document, at one of its sections.
   * @param {Api.SearchResult} search @param {{ document_id: string, node_id?: string }} place */
  async locate(search, { document_id, node_id }) {
    const signal = this.#nextTree();
    let arrive = () => {};
    await loadInto(this.#tree, async () => {
      const doc = await getDocument(document_id, signal);
      const outline = await getOutline(doc, signal);
      const tree = litTree(search, doc, node_id);
      const touched = [...search.results, ...search.routed, ...search.path];
      tree.open([outline.root.id, ...touched.flatMap((place) => outline.ancestors(place.node_id))]);
      tree.show([outline.root]);
      arrive = () => tree.moveTo(node_id ?? outline.root.id);
      this.#offerDocuments(search, doc);
      return tree.element;
    });
    arrive();
  }

  /** @param {Api.SearchResult} search @param {Api.Document} doc */
  #offerDocuments(search, doc) {
    const names = new Map(search.results.map((hit) => [hit.document_id, hit.filename]));
    names.set(doc.id, doc.filename);
    const hadFocus = this.#chooser.contains(document.activeElement);
    const documents = menu(t.search.document, [...names], doc.id, (id) =>
      this.locate(search, { document_id: id }),
    );
    const legend = h(
      "p",
      { class: "legend" },
      h("span", {}, h("span", { class: "swatch" }), t.search.legendRouted),
      h("span", {}, h("span", { class: "marker" }, "1"), t.search.legendHit),
      search.path.length > 0 &&
        h("span", {}, h("span", { class: "step" }, "1"), t.search.legendStep),
    );
    fill(this.#chooser, documents, legend);
    if (hadFocus) documents.focus();
  }
}

/** @param {Api.SearchResult} search @param {Api.Document} doc @param {string} [currentId]
 * @returns {Tree<Api.Node>} */
function litTree({ results, routed, path }, doc, currentId) {
  const best = Math.max(...routed.map((visit) => visit.score));
  const scoreOf = (/** @type {Api.Node} */ node) =>
    routed.find((v) => v.node_id === node.id)?.score;
  /** @type {(places: { node_id: string }[], node: Api.Node, kind: string) => HTMLElement[]} */
  const numbers = (places, node, kind) =>
    places
      .flatMap((place, n) =>
        place.node_id === node.id ? h("span", { class: kind }, `${n + 1}`) : [],
      )
      .slice(0, 3);
  return new Tree({
    label: t.search.routing,
    rowHeight: 32,
    content: (node) => {
      const score = scoreOf(node)?.toFixed(3);
      const aside = [...numbers(path, node, "step"), ...numbers(results, node, "marker"), score];
      return treeEntry(node.title, aside.some(Boolean) && aside);
    },
    state: (node) => {
      const score = scoreOf(node);
      const glow = score !== undefined && {
        "data-routed": true,
        "--glow": best > 0 ? score / best : 0,
      };
      return { "aria-selected": String(node.id === currentId), ...glow };
    },
    onChoose: (node) => (location.hash = documentLink(doc.id, { node: node.id })),
  });
}
