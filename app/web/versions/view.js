/** A document's history, and the redline of two versions. */

import { ApiError, isAbort, isAbsent, json } from "../api/client.js";
import { getDocument, getVersions, isBusy, poll } from "../api/documents.js";
import { currentRoute, documentLink, replaceAddress, setTitle, versionsLink } from "../routes.js";
import { button } from "../ui/controls.js";
import { fill, h, latestOnly } from "../ui/dom.js";
import { emptyState, failure, spinner } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { t } from "../words/language.js";
import { sideName } from "./change.js";
import { SIDES } from "./changes.js";
import { History } from "./history.js";
import { chooseOtherDocument } from "./other-document.js";
import { Pair } from "./pair.js";
import { Redline } from "./redline.js";
import { uploadButton } from "./sending.js";

/** @import { Route, View, Visit } from "../routes.js" */
/** @import { Side } from "./changes.js" */
/** @import { Kept } from "./history.js" */

/** @param {Visit} visit @returns {View} */
export function versionsView(visit) {
  return new VersionsView(visit);
}

/** @param {string} id @param {AbortSignal} signal @returns {Promise<Kept>} */
async function getKept(id, signal) {
  const [doc, versions] = await Promise.all([getDocument(id, signal), getVersions(id, signal)]);
  return { doc, versions };
}

class VersionsView {
  #name = h("h1", {}, t.history.name);
  #pair = new Pair();
  #body = h("div", { class: "comparison" }, spinner());
  #id;
  #history;
  #nextLoad;
  #nextDiff;
  #isBusy = false;
  /** What the body shows, so that it is left alone while only the history changes. */
  #compared = "";
  /** @type {Redline | null} */
  #redline = null;

  /** @param {Visit} visit */
  constructor({ route, info, signal }) {
    const load = () => this.#load();
    this.#id = route.id;
    this.#nextLoad = latestOnly(signal);
    this.#nextDiff = latestOnly(signal);
    this.#history = new History(info.can_write, load);
    const { drawer } = this.#history;
    const back = { href: documentLink(route.id), title: t.history.back };
    const against = () => chooseOtherDocument(route.id);
    const head = h(
      "header",
      { class: "panel-head" },
      h("a", { class: "button quiet icon-only", "aria-label": back.title, ...back }, icon("back")),
      h("div", { class: "nameplate" }, this.#name),
      drawer.opener,
      button(t.redline.against, against, {
        icon: "compare",
        class: "shrinks",
        title: t.redline.against,
      }),
      info.can_write && uploadButton(route.id, info, load),
    );
    const pane = h("div", { class: "pane" }, head, this.#pair.element, this.#body);
    this.element = h("div", { class: "versions" }, drawer.element, pane);
    addEventListener("keydown", (event) => this.#redline?.onKey(event), { signal });
    poll(async () => (this.#isBusy ? load() : undefined), signal);
    load();
  }

  /** @param {Route} route */
  follow(route) {
    if (route.id !== this.#id || !this.#body.isConnected) return false;
    this.#compared = "";
    this.#load();
    return true;
  }

  async #load() {
    const signal = this.#nextLoad();
    const against = currentRoute().query.get("against");
    /** @type {Kept | undefined} */
    let own;
    try {
      own = await getKept(this.#id, signal);
      this.#describe(own);
      const other = against ? await getKept(encodeURIComponent(against), signal) : own;
      this.#compare({ old: other, new: own });
    } catch (error) {
      if (isAbort(error)) return;
      this.#isBusy = false;
      this.#compared = "";
      if (!isAbsent(error)) this.#say(failure(error, () => this.#load()));
      else if (own) this.#say(emptyState(t.redline.otherMissing));
      else {
        const back = h("a", { class: "button", href: "#/" }, t.document.back);
        fill(this.element, emptyState(t.document.missing, back));
      }
    }
  }

  /** @param {Kept} own */
  #describe(own) {
    const { filename } = own.doc;
    this.#isBusy = isBusy(own.doc);
    setTitle(`${t.history.name} · ${filename}`);
    fill(this.#name, filename).title = filename;
    this.#history.show(own);
  }

  /** Show something in place of a redline. @param {HTMLElement} message */
  #say(message) {
    this.#nextDiff();
    this.#redline = null;
    fill(this.#body, message);
  }

  /** @param {Record<Side, Kept>} kept */
  async #compare(kept) {
    const { query } = currentRoute();
    const [from, to] = ["from", "to"].map((name) => Number(query.get(name)) || null);
    const asked = { old: from, new: to };
    const against = kept.old.doc.id === this.#id ? null : kept.old.doc.id;
    const state = SIDES.map((side) => kept[side].versions.map((v) => [v.version, v.in_force_from]));
    const compared = JSON.stringify([state, kept.new.doc.searchable || kept.new.doc.status]);
    if (compared === this.#compared) return;
    this.#compared = compared;
    this.#pair.show(kept, asked);
    const reason = obstacle(kept, asked);
    this.#say(reason ?? spinner());
    if (reason) return;
    try {
      const options = { query: { from, to, against }, signal: this.#nextDiff() };
      /** @type {Api.Diff} */
      const diff = await json(`/documents/${this.#id}/diff`, options);
      this.#pair.show(kept, { old: diff.old.version, new: diff.new.version });
      this.#draw(diff, against);
    } catch (error) {
      if (isAbort(error)) return;
      this.#compared = "";
      const hasNoPair = error instanceof ApiError && error.code === "version_not_found";
      this.#say(hasNoPair ? emptyState(t.redline.chooseTwo) : failure(error, () => this.#load()));
    }
  }

  /** @param {Api.Diff} diff @param {string | null} against */
  #draw(diff, against) {
    if (!diff.sections.length) {
      const same = t.redline.sameWords(sideName(diff, "old"), sideName(diff, "new"));
      return this.#say(emptyState(t.redline.same, h("p", {}, same)));
    }
    const compared = { against, from: diff.old.version, to: diff.new.version };
    // In the address, so that Back from a change's link returns to it.
    this.#redline = new Redline(diff, (position) =>
      replaceAddress(versionsLink(this.#id, { ...compared, ...position })),
    );
    const { query } = currentRoute();
    this.#redline.showIn(this.#body, {
      change: Math.round(Number(query.get("change"))) || 1,
      only: query.get("only") ?? undefined,
    });
  }
}

/** Why there is nothing to compare, if that is plain before asking.
 * @param {Record<Side, Kept>} kept @param {Record<Side, number | null>} asked */
function obstacle(kept, asked) {
  for (const side of SIDES) {
    const [{ doc, versions }, number] = [kept[side], asked[side]];
    if (!doc.searchable) return emptyState(isBusy(doc) ? t.document.beingRead : t.document.unread);
    if (number && !versions.some((each) => each.version === number && each.error === null))
      return emptyState(t.history.notKept(number, number), h("p", {}, t.redline.chooseTwo));
  }
  if (kept.old.doc.id !== kept.new.doc.id) return null;
  if (kept.new.versions.filter((each) => each.error === null).length < 2)
    return emptyState(t.redline.onlyOne, h("p", {}, t.redline.onlyOneMeans));
  return asked.old && asked.old === asked.new ? emptyState(t.redline.chooseTwo) : null;
}
