/** The admin's view: issue and revoke keys. */

import { send } from "../api/client.js";
import { Pager } from "../api/pager.js";
import { setTitle } from "../routes.js";
import { button } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, loadInto } from "../ui/feedback.js";
import { formatDate, t } from "../words/language.js";
import { issueKey } from "./issuing.js";

/** @import { View, Visit } from "../routes.js" */

const SET_ADMIN_KEY = 'echo "MULU_API_KEY=$(openssl rand -hex 24)" >> .env';

/** @param {Visit} visit @returns {View} */
export function keysView({ info, signal }) {
  const head = h(
    "header",
    {},
    h("div", {}, h("h1", {}, t.keys.title), h("p", { class: "muted" }, t.keys.help)),
  );
  const list = h("div", { class: "card" });
  const load = () => loadInto(list, async () => keyList(await allKeys(signal), reload));
  const issue = button(t.keys.issue, () => issueKey(signal, load), {
    icon: "plus",
    class: "primary",
  });
  const reload = () => {
    issue.focus(); // the button that was pressed is about to go
    return load();
  };

  if (!info.is_admin) fill(list, emptyState(t.keys.adminOnly));
  else if (!info.key_name) {
    const help = [h("p", {}, t.keys.noAdminKeyHelp), h("code", {}, SET_ADMIN_KEY)];
    fill(list, emptyState(t.keys.noAdminKey, help));
  } else {
    head.append(issue);
    load();
  }
  setTitle(t.keys.title);
  return { element: h("div", { class: "keys" }, head, list) };
}

/** The newest first, and revoked ones last. @param {AbortSignal} signal */
async function allKeys(signal) {
  /** @type {Api.Key[]} */
  const keys = await new Pager("/keys", {}, signal).all();
  return keys.toSorted(
    (a, b) =>
      Number(!!a.revoked_at) - Number(!!b.revoked_at) ||
      Date.parse(b.created_at) - Date.parse(a.created_at),
  );
}

/** @param {Api.Key[]} keys @param {() => unknown} onChanged */
function keyList(keys, onChanged) {
  if (!keys.length) return emptyState(t.keys.none);
  return h(
    "ul",
    { "aria-label": t.keys.title },
    keys.map((key) => keyRow(key, onChanged)),
  );
}

/** @param {Api.Key} key @param {() => unknown} onChanged */
function keyRow(key, onChanged) {
  const { id, name, revoked_at, conversations } = key;
  const remove = async (query = {}) => {
    await send(`/keys/${id}`, { method: "DELETE", query });
    await onChanged();
  };
  const revoke = async () =>
    (await confirmed(t.keys.revokeTitle(name), t.keys.revokeWarning, t.keys.revoke)) && remove();
  const deleteConversations = async () =>
    (await confirmed(t.keys.deleteTitle(name), t.keys.deleteWarning, t.delete)) &&
    remove({ delete_conversations: true });
  const facts = [
    key.collections.join(t.library.comma),
    t.keys.issuedOn(formatDate(key.created_at)),
    conversations && t.keys.conversations(conversations),
  ];
  const look = { class: "small", "aria-describedby": `key-${id}` };
  return h(
    "li",
    { class: "key" },
    h(
      "div",
      {},
      h(
        "div",
        { class: "row" },
        h("h2", { id: `key-${id}` }, name),
        h("code", { class: "muted" }, `${key.prefix}…`),
        revoked_at
          ? h("span", { class: "tag warning" }, t.keys.revokedOn(formatDate(revoked_at)))
          : h("span", { class: "tag good" }, t.keys.accessTags[key.access]),
      ),
      h("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    ),
    revoked_at
      ? conversations > 0 && button(t.keys.deleteConversations, deleteConversations, look)
      : button(t.keys.revoke, revoke, look),
  );
}
