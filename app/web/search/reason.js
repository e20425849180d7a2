/** Why a hit ranks where it does, in words. */

import { h } from "../ui/dom.js";
import { t } from "../words/language.js";

/** @import { Passage } from "../reader/passage.js" */

const NAMED_WORDS = 5;
const MAX_WORDS = 40; // characters of a run of matching words
const LEADING = 0.9; // of the best score among the results

/** @param {Api.Hit} hit @param {Passage} passage @param {Api.Hit[]} hits all of the results */
export function reason(hit, passage, hits) {
  const { reasons } = t.search;
  const exact = (hit.exact_matches ?? []).map((kind) => reasons.exact[kind]);
  const words = distinctWords(passage);
  const leads = (/** @type {"vector_score" | "node_score"} */ signal) => {
    const best = Math.max(...hits.map((other) => other[signal] ?? 0));
    return best > 0 && (hit[signal] ?? 0) >= LEADING * best;
  };
  const others = [
    words.length ? reasons.words(words) : Boolean(hit.keyword_score) && reasons.labels,
    hit.vector_score !== null && (leads("vector_score") || !hit.keyword_score) && reasons.meaning,
    hit.node_boost > 0 && (leads("node_score") || !hit.keyword_score) && reasons.section,
    hit.rerank_score !== null && reasons.reranked,
    hit.copies.length > 0 && reasons.copies(hit.copies.length),
  ];
  return h(
    "p",
    { class: "hit-reason" },
    exact.length > 0 && h("strong", {}, reasons.bonus(exact, formatBonus(hit.exact_bonus ?? 0))),
    others.flatMap((sentence) => (sentence ? h("span", {}, sentence) : [])),
  );
}

/** @param {number} bonus */
function formatBonus(bonus) {
  return bonus.toLocaleString(t.locale, { maximumFractionDigits: 2 });
}

/** @param {Passage} passage */
function distinctWords({ focus = [], matches = [], start, text }) {
  const characters = [...text];
  const all = [...focus, ...matches].map((match) => {
    const own = characters.slice(match.start - start, match.end - start);
    return own.slice(0, MAX_WORDS).join("") + (own.length > MAX_WORDS ? "…" : "");
  });
  const distinct = [...new Map(all.map((words) => [words.toLowerCase(), words]))];
  const isPart = (/** @type {string} */ key) =>
    distinct.some(([other]) => other !== key && other.includes(key));
  return distinct.flatMap(([key, words]) => (isPart(key) ? [] : words)).slice(0, NAMED_WORDS);
}
