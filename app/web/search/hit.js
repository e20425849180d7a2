/** A search result, with the scores that put it there. */

import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { matched } from "./matches.js";
import { reason } from "./reason.js";

/** @import { Child } from "../ui/dom.js" */
/** @typedef {"vector_score" | "keyword_score" | "node_score" | "exact_bonus" | "rerank_score"
 *   | "fused_score"} Signal */

const RELEVANT = 0.5;

/**
 * @param {Api.Hit} hit
 * @param {Api.Hit[]} hits all of the results
 * @param {Child} excerpt
 * @param {{ onLocate: () => unknown, onOpen: () => unknown }} events
 */
export function hitCard(hit, hits, excerpt, { onLocate, onOpen }) {
  /** @type {Signal[]} */
  const signals = ["vector_score", "keyword_score", "node_score"];
  if (hits.some((other) => other.exact_bonus)) signals.push("exact_bonus");
  signals.push("fused_score");
  if (hit.rerank_score !== null) signals.push("rerank_score");
  const passage = matched(hit);
  const relevance = {
    class: hit.score >= RELEVANT ? "tag good" : "tag",
    title: t.search.relevanceHelp,
  };
  return h(
    "li",
    { class: "hit card" },
    h(
      "header",
      {},
      h("span", { class: "marker" }, `${hits.indexOf(hit) + 1}`),
      h(
        "div",
        {},
        h("h2", {}, struckThrough(passage.label)),
        h("p", { class: "muted" }, hit.filename),
      ),
      h("span", relevance, `${t.search.relevance} ${hit.score.toFixed(2)}`),
    ),
    excerpt,
    reason(hit, passage, hits),
    h(
      "dl",
      { class: "scores" },
      signals.map((signal) => score(signal, hit, hits)),
    ),
    h(
      "footer",
      { class: "row" },
      button(t.search.open, onOpen, { icon: "open", class: "small quiet" }),
      button(t.search.locate, onLocate, { icon: "outline", class: "small quiet" }),
    ),
  );
}

/** The signals have scales of their own, so a bar compares with the best among the results.
 * @param {Signal} signal @param {Api.Hit} hit @param {Api.Hit[]} hits */
function score(signal, hit, hits) {
  const value = hit[signal];
  const best = Math.max(...hits.map((other) => other[signal] ?? 0));
  const [name, help] = t.search.signals[signal];
  const boost = signal === "node_score" && hit.node_boost > 0 && ` (+${hit.node_boost.toFixed(3)})`;
  return h(
    "div",
    { class: signal, title: help },
    h("dt", {}, name),
    h(
      "dd",
      {},
      value === null || (signal === "exact_bonus" && !value)
        ? "–"
        : value.toFixed(Math.abs(value) < 10 ? 3 : 1),
      boost,
    ),
    h("dd", { class: "bar", "--fill": best > 0 ? Math.max(0, value ?? 0) / best : 0 }),
  );
}
