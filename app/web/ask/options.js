/** The choices of chat model and search strategy, which Ask and Search share. */

import { Stored } from "../storage.js";
import { menu } from "../ui/controls.js";
import { t } from "../words/language.js";

const model = new Stored("localStorage", "model", "");

/** @param {Api.Info} info */
export function chosenModel(info) {
  return info.chat_models.includes(model.value) ? model.value : info.chat_models.at(0);
}

/** Null where there is no chat model. @param {Api.Info} info */
export function modelMenu(info) {
  const chosen = chosenModel(info);
  const choices = info.chat_models.map((name) => [name, name]);
  return chosen ? menu(t.ask.model, choices, chosen, (name) => (model.value = name)) : null;
}

/** @param {string} chosen @param {(strategy: string) => unknown} onChange */
export function strategyMenu(chosen, onChange) {
  return menu(t.ask.strategy, Object.entries(t.strategies), chosen, onChange);
}
