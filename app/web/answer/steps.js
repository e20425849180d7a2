/** The tools that the model called, each in a line. */

import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { formatSpan, t } from "../words/language.js";
import { arithmetic } from "./computation.js";

/** @import { IconName } from "../ui/icons.js" */
/** @import { Child } from "../ui/dom.js" */
/** @typedef {{ icon: IconName, about: (step: Api.Step) => Child }} Look */

const ID = /^[0-9a-f]{8}-[0-9a-f-]{27}/;

/** @type {(step: Api.Step) => Child} */
const itsSubject = ({ subject }) => struckThrough(subject ?? "");

/** @type {Record<string, Look>} */
const TOOLS = {
  search: { icon: "search", about: (step) => `“${step.arguments.query}”` },
  find: { icon: "search", about: (step) => `“${step.arguments.text}”` },
  links: { icon: "link", about: (step) => `${step.arguments.clause} · ${step.subject}` },
  diff_versions: { icon: "compare", about: itsSubject },
  get_outline: { icon: "outline", about: itsSubject },
  read_section: { icon: "summary", about: itsSubject },
  read_pages: { icon: "summary", about: pagesRead },
  list_tables: { icon: "table", about: itsSubject },
  query_tables: { icon: "table", about: (step) => h("code", {}, `${step.arguments.sql}`) },
  calculate: { icon: "plus", about: (step) => arithmetic(step.summary) },
};

/** It is open while the model works, and then folds away, unless the user has had a hand in it. */
export class StepList {
  #summary = h("summary");
  #list = h("ol");
  element = h("details", { class: "tool-steps", hidden: true }, this.#summary, this.#list);
  #isTouched = false;

  constructor() {
    for (const name of ["pointerdown", "focusin"])
      this.element.addEventListener(name, () => (this.#isTouched = true));
  }

  /** @param {Api.Step[]} steps @param {boolean} isWorking */
  show(steps, isWorking) {
    const added = steps.slice(this.#list.children.length);
    this.#list.append(...added.map(stepLine));
    if (added.length) fill(this.#summary, t.answer.steps(steps.length));
    this.element.hidden = !steps.length;
    if (!this.#isTouched) this.element.open = isWorking;
  }
}

/** @param {Api.Step} step */
function stepLine(step) {
  const look = Object.hasOwn(TOOLS, step.tool) ? TOOLS[step.tool] : undefined;
  const [name, counted] = (look && t.answer.tools[step.tool]) || [step.tool];
  const isKnown = look && !step.failed && (!counted || typeof step.count === "number");
  const outcome = isKnown ? counted?.(step.count ?? 0) : asReported(step);
  return h(
    "li",
    { class: step.failed && "failed" },
    icon(step.failed ? "alert" : (look?.icon ?? "info")),
    h(
      "div",
      {},
      h("strong", {}, name),
      " ",
      h("span", { class: "tool-arguments" }, isKnown ? look.about(step) : givenValues(step)),
      " ",
      outcome && h("span", { class: "tool-outcome" }, struckThrough(outcome)),
    ),
  );
}

/** @param {Api.Step} step */
function pagesRead({ arguments: { page_start, page_end }, subject }) {
  const span = formatSpan(Number(page_start), page_end ? Number(page_end) : null);
  return `${t.page(span)} · ${subject}`;
}

/** Without ids, which tell a reader nothing. @param {Api.Step} step */
function givenValues(step) {
  const values = Object.values(step.arguments).flat();
  const texts = values.map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
  return texts.filter((text) => text !== "null" && !ID.test(text)).join(" · ");
}

/** @param {Api.Step} step */
function asReported({ failed, summary }) {
  return failed ? t.answer.stepFailed(summary.replace(/^Error: /, "")) : summary;
}
