/** Search, and why each result is there. The query lives in the address, so it can be shared. */

import { noticeNotes } from "../answer/notices.js";
import { json } from "../api/client.js";
import { chosenModel, modelMenu, strategyMenu } from "../ask/options.js";
import { scopeLine } from "../ask/scope-line.js";
import { selection } from "../ask/selection.js";
import { SourcePanel } from "../reader/source-panel.js";
import { queryString, replaceAddress, setTitle } from "../routes.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { emptyState, loadInto } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { lookUp, t } from "../words/language.js";
import { excerpts, revealMatches } from "./excerpts.js";
import { hitCard } from "./hit.js";
import { matched } from "./matches.js";
import { RoutingPanel } from "./routing.js";

/** @import { View, Visit } from "../routes.js" */

const RESULTS = 10;

/** @param {Visit} visit @returns {View} */
export function searchView({ route, info, signal }) {
  const nextSearch = latestOnly(signal);
  const routing = new RoutingPanel(signal);
  const source = new SourcePanel(signal);
  const results = h("div", { class: "results" });
  const texts = { "aria-label": t.search.query, placeholder: t.search.placeholder };
  const query = h("input", {
    ...texts,
    type: "search",
    maxlength: 4000,
    autofocus: true,
    value: route.query.get("q"),
  });
  const strategy = strategyMenu(route.query.get("strategy") ?? "hybrid", run);
  const rerank = h("input", {
    type: "checkbox",
    checked: route.query.has("rerank"),
    onchange: run,
  });

  function run() {
    const searching = nextSearch();
    const asked = { query: query.value.trim(), strategy: strategy.value, rerank: rerank.checked };
    source.close();
    routing.clear();
    if (!asked.query)
      return fill(results, emptyState(t.search.welcome, h("p", {}, t.search.welcomeHelp)));
    replaceAddress(
      `#/search${queryString({ q: asked.query, strategy: asked.strategy, rerank: asked.rerank })}`,
    );
    return loadInto(results, async () => {
      const body = {
        ...asked,
        top_k: RESULTS,
        model_id: chosenModel(info),
        ...(await selection.fields(searching)),
      };
      /** @type {Api.SearchResult} */
      const search = await json("/search", { body, signal: searching });
      routing.show(search);
      const found = await list(search, searching);
      requestAnimationFrame(() => revealMatches(results));
      return [...noticeNotes(search.notices), ...found];
    });
  }

  /** @param {Api.SearchResult} search @param {AbortSignal} searching */
  async function list(search, searching) {
    const hits = search.results;
    if (!hits.length) return [emptyState(t.search.nothing)];
    const texts = await excerpts(hits.map(matched), searching);
    const cards = hits.map((hit, n) =>
      hitCard(hit, hits, texts[n], {
        onOpen: () => source.open(matched(hit)),
        onLocate: () => {
          source.close();
          routing.drawer.open();
          return routing.locate(search, hit);
        },
      }),
    );
    const used = lookUp(t.strategies, search.strategy) ?? search.strategy;
    const tally = t.search.tally(hits.length, used, search.total_llm_calls);
    return [h("p", { class: "muted", role: "status" }, tally), h("ol", { class: "hits" }, cards)];
  }

  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    run();
  };
  const form = h(
    "form",
    { class: "search-form", role: "search", onsubmit },
    h("h1", { class: "unseen" }, t.nav.search),
    h(
      "div",
      { class: "row" },
      h("div", { class: "field" }, icon("search"), query),
      h("button", { class: "button primary" }, t.nav.search),
    ),
    h(
      "div",
      { class: "row" },
      strategy,
      modelMenu(info),
      h("label", { class: "check" }, rerank, t.search.rerank),
      routing.drawer.opener,
    ),
    scopeLine(t.search.nothingTicked, signal),
  );
  selection.addEventListener("change", run, { signal });
  setTitle(t.nav.search);
  run();
  const pane = h("div", { class: "pane" }, form, results);
  return { element: h("div", { class: "search" }, pane, routing.drawer.element, source.element) };
}
