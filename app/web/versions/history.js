/** A document's versions, newest first, and what can be done with each. */

import { json, send } from "../api/client.js";
import { isBusy } from "../api/documents.js";
import { documentStatus, problems, withCommands } from "../library/status.js";
import { documentLink, versionsLink } from "../routes.js";
import { button, iconButton } from "../ui/controls.js";
import { confirmed, showForm, submitButton } from "../ui/dialog.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { downloadOriginal } from "../ui/download.js";
import { Drawer } from "../ui/drawer.js";
import { formatSize, t } from "../words/language.js";
import { dayField, periodOf, standingOf } from "./days.js";
import { restoreVersion } from "./sending.js";

/** @import { Child } from "../ui/dom.js" */
/** @typedef {{ doc: Api.Document, versions: Api.Version[] }} Kept */

const AT_A_TIME = 30;
const TONES = {
  inForce: "good",
  upcoming: "moved",
  unreadable: "removed",
  superseded: "",
};

export class History {
  #list = h("ol", { class: "history" });
  #shown = AT_A_TIME;
  #canWrite;
  #onChanged;
  drawer = new Drawer(t.history.name, h("h2", {}, t.history.name), this.#list);

  /** @param {boolean} canWrite @param {() => Promise<void>} onChanged */
  constructor(canWrite, onChanged) {
    this.#canWrite = canWrite;
    this.#onChanged = onChanged;
  }

  /** @param {Kept} record */
  show(record) {
    const { doc, versions } = record;
    const entries = versions.slice(0, this.#shown).flatMap((version, n) => {
      const next = versions[n + 1]?.version ?? 0;
      const isGap = next < version.version - 1;
      return [this.#entry(version, record), isGap && gap(next + 1, version.version - 1)];
    });
    const showMore = () => {
      this.#shown += AT_A_TIME;
      this.show(record);
    };
    const more = versions.length > this.#shown && h("li", {}, button(t.history.more, showMore));
    keepingFocus(this.#list, () => fill(this.#list, this.#update(doc), entries, more));
  }

  /** A file that is on its way, or that failed and so became no version. @param {Api.Document} doc */
  #update(doc) {
    const hasFailed = doc.status === "failed" && doc.error !== null;
    if (!hasFailed && !isBusy(doc)) return null;
    const retry = () => this.#act(() => json(`/documents/${doc.id}/retry`, { method: "POST" }));
    return h(
      "li",
      {},
      documentStatus(doc),
      hasFailed && h("p", {}, withCommands(problems(doc)[0].text)),
      hasFailed &&
        this.#canWrite &&
        h("div", { class: "history-actions" }, button(t.retry, retry, { class: "small" })),
    );
  }

  /** @param {Api.Version} version @param {Kept} record */
  #entry(version, record) {
    const { version: number, filename, size, created_at, created_by, error } = version;
    const standing = standingOf(version, record.versions);
    const name = t.version.number(number);
    const href = documentLink(record.doc.id, { version: number });
    const sentAt = new Date(created_at).toLocaleString(t.locale, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const period = periodOf(version);
    return h(
      "li",
      { "aria-label": name },
      h(
        "div",
        { class: "row" },
        h("h3", {}, error === null ? h("a", { href, title: t.history.open }, name) : name),
        h("span", { class: `tag ${TONES[standing]}` }, t.history.standing[standing]),
      ),
      period && h("p", {}, period),
      error && h("p", {}, withCommands(error)),
      h("p", { class: "muted" }, `${filename} · ${formatSize(size)}`),
      h("p", { class: "muted" }, t.history.sent(sentAt, created_by)),
      h("div", { class: "history-actions" }, this.#actions(version, record)),
    );
  }

  /** @param {Api.Version} version @param {Kept} record @returns {Child} */
  #actions(version, { doc, versions }) {
    const { version: number, in_force, error } = version;
    const [isNewest, isReadable] = [number === doc.version, error === null];
    const earlier = versions.find((each) => each.version < number && each.error === null);
    const href = versionsLink(doc.id, { from: earlier?.version, to: number });
    const onclick = () => this.drawer.close();
    const save = () => downloadOriginal(doc.id, number);
    const restore = () => this.#act(() => restoreVersion(doc.id, version));
    const redate = () => this.#act(() => changeDate(doc.id, version));
    const drop = () => this.#act(() => forget(doc.id, number));
    const canRevise = this.#canWrite && isReadable;
    return [
      isReadable && earlier && h("a", { class: "button small", href, onclick }, t.history.changes),
      canRevise &&
        !(isNewest && in_force) &&
        button(t.history.restore, restore, { class: "small" }),
      iconButton("download", t.document.download, save, { class: "at-end" }),
      canRevise && iconButton("calendar", t.history.redate, redate),
      this.#canWrite && !isNewest && !in_force && iconButton("trash", t.history.forget, drop),
    ];
  }

  /** A refusal may mean that the history has changed elsewhere, so it is read again then too.
   * @param {() => Promise<unknown>} action */
  async #act(action) {
    try {
      await action();
    } finally {
      await this.#onChanged();
      // The button that opened a report has been drawn anew, so the focus cannot return to it.
      const report = document.querySelector("dialog[open]");
      report?.addEventListener("close", () => this.drawer.element.focus());
    }
  }
}

/** Versions that were forgotten, or that a release without a history replaced.
 * @param {number} first @param {number} last */
function gap(first, last) {
  return h("li", { class: "muted" }, t.history.notKept(first, last));
}

/** @param {string} id @param {Api.Version} version */
function changeDate(id, { version, effective_from }) {
  const { element, input } = dayField(t.history.undated(version), effective_from);
  const save = () =>
    json(`/documents/${id}/versions/${version}`, {
      method: "PATCH",
      body: { effective_from: input.value || null },
    });
  return showForm(t.history.redateTitle(version), element, submitButton(t.save), save);
}

/** @param {string} id @param {number} number */
async function forget(id, number) {
  if (await confirmed(t.history.forgetTitle(number), t.history.forgetMeans, t.history.forget))
    await send(`/documents/${id}/versions/${number}`, { method: "DELETE" });
}
