/** The working of a computed answer: its formula or query, and the inputs, which open their cells. */

import { framedTable } from "../markdown/table.js";
import { quoted } from "../reader/passage.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { struckThrough } from "../ui/struck.js";
import { lookUp, t } from "../words/language.js";

/** @import { Passage } from "../reader/passage.js" */

const QUERY = /^[\s(]*(?:select|with|from|pivot|unpivot|describe|summarize|--|\/\*)/i;
const SQL_CLAUSE = /('(?:[^']|'')*'|"[^"]*")|\s+(?=(?:from|where|having|(?:group|order) by)\s)/gi;
const ONLY_FIGURES = /^(?:[\d\s.,%()|^=+*/×−-]|round|abs|min|max|sum)+$/;
const SHOWN_ROWS = 8; // of a query's result
const DECIMALS = 4;

/** @param {Api.Computation} computation @param {Api.Citation[]} citations
 * @param {(passage: Passage) => void} onOpen */
export function computationCard({ expression, result, inputs }, citations, onOpen) {
  const isQuery = QUERY.test(expression);
  const lines = inputs.map((input) => {
    const citation = citations.find(({ index }) => index === input.citation);
    return h("li", {}, citation ? inputButton(input, citation, onOpen) : uncited(input));
  });
  return h(
    "div",
    { class: "computation" },
    h("h3", {}, isQuery ? t.answer.queried : t.answer.computed),
    isQuery && h("pre", {}, h("code", {}, clauseByClause(expression))),
    isQuery && Array.isArray(result)
      ? resultTable(result)
      : h("p", { class: "formula" }, !isQuery && arithmetic(expression), equalling(result)),
    lines.length > 0 && h("ul", { class: "inputs" }, lines),
  );
}

/** With the signs of print. A table's conditions are words, and keep their own.
 * @param {string} expression */
export function arithmetic(expression) {
  if (!ONLY_FIGURES.test(expression))
    return expression.replace(/^\w+(?=\()/, (name) => lookUp(t.answer.operations, name) ?? name);
  return expression
    .replaceAll("**", "^")
    .replace(/\s*\*\s*/g, " × ")
    .replace(/\s*\/\s*/g, " ÷ ")
    .replaceAll("-", "−")
    .replace(/= ([\d.]+)$/, (_, result) => withSign(result).join(" "));
}

/** @param {string} sql */
function clauseByClause(sql) {
  return sql.includes("\n") ? sql.trim() : sql.replace(SQL_CLAUSE, (_, text) => text ?? "\n");
}

/** A list is the answer itself, and is not given again. @param {unknown} result */
function equalling(result) {
  if (Array.isArray(result)) return [];
  const [sign, value] = withSign(result);
  return [` ${sign} `, h("strong", {}, value)];
}

/** A value for reading, after "=", or after "≈" if it had to be rounded. @param {unknown} value */
function withSign(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const isFigure = typeof value === "number" || /^-?\d+\.\d+$/.test(text);
  if (!isFigure) return ["=", text];
  const figure = /** @type {`${number}`} */ (text); // as a string, it keeps all its digits
  const shown = new Intl.NumberFormat(t.locale, {
    maximumFractionDigits: DECIMALS,
    maximumSignificantDigits: DECIMALS,
    roundingPriority: "morePrecision",
  }).format(figure);
  return [Number(shown.replaceAll(",", "")) === Number(text) ? "=" : "≈", shown.replace("-", "−")];
}

/** @param {unknown[]} rows */
function resultTable(rows) {
  const cell = (/** @type {unknown} */ value) =>
    h("td", {}, typeof value === "object" && value ? JSON.stringify(value) : `${value ?? ""}`);
  const shown = rows.slice(0, SHOWN_ROWS).map((row) => h("tr", {}, [row].flat().map(cell)));
  return h(
    "div",
    { class: "prose query-result" },
    framedTable([], shown),
    rows.length > SHOWN_ROWS && h("p", {}, t.answer.moreRows(rows.length - SHOWN_ROWS)),
  );
}

/** @param {Api.ComputationInput} input @param {Api.Citation} citation
 * @param {(passage: Passage) => void} onOpen */
function inputButton(input, citation, onOpen) {
  const focus = (input.ranges ?? []).map(([start, end]) => ({ start, end }));
  const passage = { ...quoted(citation), focus, table: input.table_id };
  return h(
    "button",
    { class: "input", type: "button", onclick: () => onOpen(passage) },
    h("span", { class: "input-value" }, valueOf(input)),
    h("span", { class: "input-label" }, struckThrough(input.label || passage.label)),
    icon("chevron"),
  );
}

/** @param {Api.ComputationInput} input */
function uncited(input) {
  return h(
    "div",
    { class: "input" },
    h("span", { class: "input-value" }, valueOf(input)),
    h("span", { class: "input-label" }, t.answer.fromQuestion),
  );
}

/** @param {Api.ComputationInput} input */
function valueOf({ kind, text, value }) {
  if (kind === "rows") return t.answer.rows(value);
  return kind === "result" ? withSign(value)[1] : struckThrough(text);
}
