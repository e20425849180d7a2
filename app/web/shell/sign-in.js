/** The form that asks for an API key. */

import { isUnauthorized, send, useKey } from "../api/client.js";
import { setTitle } from "../routes.js";
import { fill, h } from "../ui/dom.js";
import { explain, note } from "../ui/feedback.js";
import { t } from "../words/language.js";

/** @param {() => void} onAccepted @param {boolean} isRevoked the last key was accepted once, and is no more */
export function signIn(onAccepted, isRevoked) {
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "off",
  });
  const remember = h("input", { type: "checkbox" });
  const problem = h("div");

  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const secret = key.value.trim();
    // Other characters cannot go in a header, and fetch would fail as if the server were away.
    if (!/^[ -~]+$/.test(secret)) return fill(problem, note("error", t.key.wrong));
    useKey(secret, remember.checked);
    try {
      await send("/info");
      onAccepted();
    } catch (error) {
      useKey("");
      fill(problem, note("error", isUnauthorized(error) ? t.key.wrong : explain(error)));
      key.select();
    }
  };

  setTitle(t.key.title);
  return h(
    "form",
    { class: "sign-in card", onsubmit },
    h("h1", {}, t.key.title),
    isRevoked ? note("error", t.key.revoked) : h("p", { class: "muted" }, t.key.help),
    h("label", { class: "stacked" }, t.key.label, key),
    h("label", { class: "check" }, remember, t.key.remember),
    problem,
    h("button", { class: "button primary" }, t.key.submit),
  );
}
