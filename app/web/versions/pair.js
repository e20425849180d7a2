/** The two versions that are compared, each a menu above its column. */

import { versionsLink } from "../routes.js";
import { iconButton, menu, setChoices } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { t } from "../words/language.js";
import { SIDES } from "./changes.js";
import { formatDay, standingOf } from "./days.js";

/** @import { Side } from "./changes.js" */
/** @import { Kept } from "./history.js" */

export class Pair {
  #ids = { old: "", new: "" };
  #menus = {
    old: menu(t.redline.old, [], "", () => this.#compare("old", "new")),
    new: menu(t.redline.new, [], "", () => this.#compare("old", "new")),
  };
  element = h(
    "div",
    { class: "pair", hidden: true },
    this.#menus.old,
    iconButton("swap", t.redline.swap, () => this.#compare("new", "old")),
    this.#menus.new,
  );

  /** @param {Record<Side, Kept>} kept @param {Record<Side, number | null>} chosen */
  show(kept, chosen) {
    const isOneDocument = kept.old.doc.id === kept.new.doc.id;
    for (const side of SIDES) {
      const { doc, versions } = kept[side];
      const choices = versions
        .filter((version) => version.error === null)
        .map((version) => [
          `${version.version}`,
          [!isOneDocument && doc.filename, ...facts(version, versions)].filter(Boolean).join(" · "),
        ]);
      const value = `${chosen[side]}`;
      if (!choices.some(([number]) => number === value)) choices.unshift(["", t.redline.choose]);
      setChoices(this.#menus[side], choices, value);
      this.#ids[side] = doc.id;
    }
    this.element.hidden = isOneDocument && kept.new.versions.length < 2;
  }

  /** @param {Side} left @param {Side} right */
  #compare(left, right) {
    const [against, id] = [this.#ids[left], this.#ids[right]];
    const [from, to] = [this.#menus[left].value, this.#menus[right].value];
    location.hash = versionsLink(id, { against: against !== id && against, from, to });
  }
}

/** @param {Api.Version} version @param {Api.Version[]} versions */
function facts(version, versions) {
  return [
    t.version.number(version.version),
    version.effective_from && formatDay(version.effective_from),
    t.history.standing[standingOf(version, versions)],
  ];
}
