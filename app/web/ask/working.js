/** How an answer came about: the tools that the model called, and its arithmetic. */

import { h } from "../ui/dom.js";
import { lookUp, t } from "../words/language.js";

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {Api.Step[]} steps @param {boolean} isOpen */
export function stepList(steps, isOpen) {
  if (!steps.length) return undefined;
  const items = steps.map(({ tool, arguments: given, summary }) => {
    const values = Object.values(given).filter((value) => value !== null);
    const shown = values.map(asText).join(", ");
    return h(
      "li",
      {},
      h("strong", {}, lookUp(t.answer.tools, tool) ?? tool),
      !summary.startsWith(shown) && h("span", { class: "tool-arguments" }, shown),
      h("span", {}, summary),
    );
  });
  return h(
    "details",
    { class: "tool-steps", open: isOpen },
    h("summary", {}, t.answer.steps(steps.length)),
    h("ol", {}, items),
  );
}

/** @param {Api.Computation} computation @param {(index: number) => HTMLElement | undefined} marker */
export function computationCard({ expression, result, inputs }, marker) {
  const figures = inputs.map(({ text, citation }) =>
    h("li", {}, text, " ", citation === null ? t.answer.fromQuestion : marker(citation)),
  );
  return h(
    "div",
    { class: "computation" },
    h("span", {}, t.answer.computed),
    h("code", {}, `${expression} = ${asText(result)}`),
    figures.length > 0 && h("ul", {}, figures),
  );
}
