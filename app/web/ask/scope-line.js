/** Says in a line what a question will be answered from. */

import { chosenCollection } from "../storage.js";
import { iconButton } from "../ui/controls.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { t } from "../words/language.js";
import { selection } from "./selection.js";

const MAX_CHIPS = 4;

/** @param {string} whenEmpty what it means that nothing is ticked @param {AbortSignal} signal */
export function scopeLine(whenEmpty, signal) {
  const line = h("div", { class: "scope-line", "aria-live": "polite" });
  const draw = () => keepingFocus(line, () => fill(line, describe(whenEmpty)));
  selection.addEventListener("change", draw, { signal });
  draw();
  return line;
}

/** @param {string} whenEmpty */
function describe(whenEmpty) {
  if (selection.everything) return t.ask.fromEverything(chosenCollection.value);
  const widen = h(
    "button",
    { class: "link", type: "button", onclick: () => selection.setEverything(true) },
    t.ask.useEverything,
  );
  if (selection.kept) return [h("span", {}, describeKept(selection.kept)), widen];
  if (selection.isEmpty) return [h("span", { class: "plain-chat" }, whenEmpty), widen];
  const chips = selection.ticks.slice(0, MAX_CHIPS).map(({ id, title }) =>
    h(
      "span",
      { class: "chip", title },
      h("span", {}, title),
      iconButton("close", t.ask.untick(title), () => selection.forget(id)),
    ),
  );
  const more = selection.ticks.length - MAX_CHIPS;
  return [t.ask.fromTicked, ...chips, more > 0 && `+${more}`, widen];
}

/** @param {Api.Selection} scope */
function describeKept({ document_ids, node_ids, collections, filter }) {
  const parts = [
    collections?.map((name) => `“${name}”`).join(", "),
    document_ids && t.ask.keptDocuments(document_ids.length),
    node_ids && t.ask.keptSections(node_ids.length),
    Object.keys(filter ?? {}).length > 0 && JSON.stringify(filter),
  ];
  return t.ask.fromKept(parts.filter(Boolean).join(" · ") || t.ask.everything);
}
