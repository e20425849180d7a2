/** Ask whether files that have the names of documents are new versions of them. */

import { menu } from "../ui/controls.js";
import { showForm, submitButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { formatDate, t } from "../words/language.js";
import { pathOf } from "./status.js";

/** @import { Namesakes } from "./namesakes.js" */
/** @typedef {"version" | "both" | "skip"} Policy */

const MAX_LISTED = 100; // the rest follow the answer for all

/** One answer serves for all, and each file can have its own. Cancelling skips them all.
 * @param {Namesakes[]} files
 * @returns {Promise<(Api.Document | "both" | "skip")[]>} for each, in order */
export async function askAboutVersions(files) {
  /** @type {Policy} */
  let policy = "version";
  // Where several documents have the name, only the user can say which is meant.
  const answerFor = (/** @type {Namesakes} */ { candidates }) =>
    policy !== "version" ? policy : candidates.length === 1 ? candidates[0].id : "";
  const isSimple = files.length === 1 && files[0].candidates.length === 1;
  const listed = files.toSorted((a, b) => b.candidates.length - a.candidates.length);
  const menus = new Map(
    listed
      .slice(0, isSimple ? 0 : MAX_LISTED)
      .map((file) => [file, answerMenu(file, answerFor(file))]),
  );
  const choose = (/** @type {Policy} */ chosen) => {
    policy = chosen;
    for (const [file, select] of menus) select.value = answerFor(file);
  };
  const rows = [...menus].map(([{ upload }, select]) =>
    h("li", {}, h("span", {}, upload.path), select),
  );
  const collections = new Set(
    files.flatMap((file) => file.candidates.map((doc) => doc.collection)),
  );
  const places = new Intl.ListFormat(t.locale).format([...collections].map((name) => `“${name}”`));
  const content = h(
    "div",
    { class: "form-fields" },
    h(
      "p",
      {},
      files.length === 1
        ? t.namesakes.one(files[0].upload.path, places)
        : t.namesakes.many(files.length, places),
    ),
    policyChoice(choose),
    !isSimple && h("ul", { class: "namesakes" }, rows),
    files.length > MAX_LISTED &&
      h("p", { class: "muted" }, t.library.andMore(files.length - MAX_LISTED)),
  );
  const title = t.namesakes.title(files.length);
  const isAnswered = await showForm(title, content, submitButton(t.namesakes.proceed));
  return files.map((file) => {
    const answer = isAnswered ? (menus.get(file)?.value ?? answerFor(file)) : "skip";
    return file.candidates.find(({ id }) => id === answer) ?? (answer === "both" ? "both" : "skip");
  });
}

/** @param {(policy: Policy) => void} onChange */
function policyChoice(onChange) {
  const choices = /** @type {const} */ (["version", "both", "skip"]).map((policy, n) => {
    const onchange = () => onChange(policy);
    return h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "policy", checked: n === 0, onchange }),
      h("strong", {}, t.namesakes[policy]),
      h("span", { class: "muted" }, t.namesakes.effects[policy]),
    );
  });
  return h("div", { role: "radiogroup", "aria-label": t.namesakes.question }, choices);
}

/** @param {Namesakes} file @param {string} answer */
function answerMenu({ upload, candidates }, answer) {
  const versions =
    candidates.length === 1
      ? [[candidates[0].id, t.namesakes.version]]
      : [
          ["", t.namesakes.which],
          ...candidates.map((doc) => [
            doc.id,
            t.namesakes.versionOf(
              [pathOf(doc), doc.collection, formatDate(doc.updated_at)].join(" · "),
            ),
          ]),
        ];
  const choices = [...versions, ["both", t.namesakes.both], ["skip", t.namesakes.skip]];
  return Object.assign(
    menu(upload.path, choices, answer, () => {}),
    { required: true },
  );
}
