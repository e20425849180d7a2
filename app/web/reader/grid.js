/** The rows of a document's table, with their cells merged as in the file. */

import { inline } from "../markdown/inline.js";
import { linesBetween } from "../markdown/lines.js";
import { over, Pen } from "../markdown/pen.js";
import { framedTable, pipedCells, tableCell } from "../markdown/table.js";
import { laidOut } from "../tables/spans.js";
import { h } from "../ui/dom.js";
import { struckThrough } from "../ui/struck.js";
import { t } from "../words/language.js";
import { showPage } from "./printed-page.js";

/** @import { Highlight, Style } from "../markdown/pen.js" */
/** @typedef {(rows: Api.BlockRow[], tag: "th" | "td") => HTMLElement[][]} Cells Those of each row. */

/** @param {Api.Document} doc @param {Api.Block} block @param {Api.BlockTable} table
 * @param {Style} style */
export function grid(doc, block, table, style) {
  const quotes = (style.highlights ?? []).filter((highlight) => highlight.kind === "quote");
  const cells = table.id ? storedCells(block, table, style, quotes) : piped(block, table, style);
  const isNumbered = table.rows.some((row) => row.sheet_row !== null);
  const number = (/** @type {number | null} */ n) =>
    isNumbered && h(n ? "th" : "td", { class: "row-number", scope: n && "row" }, `${n ?? ""}`);

  /** @param {Api.BlockRow[]} rows @param {"th" | "td"} tag */
  const drawn = (rows, tag) =>
    cells(rows, tag).map((own, n) => {
      const { char_start, char_end, sheet_row } = rows[n];
      const isQuoted = over(quotes, char_start, char_end).length > 0;
      return h(
        "tr",
        { class: isQuoted && "quoted", "data-start": tag === "td" && char_start },
        number(sheet_row),
        own,
      );
    });

  const body = table.rows.slice(table.header_rows);
  const group = unsaidGroup(table, body.at(0));
  const name = h("th", { colspan: table.column_count, scope: "rowgroup" }, struckThrough(group));
  const width = (table.column_count || widthOfRule(table.head)) + Number(isNumbered);
  // A cell that is merged over the turn of a page is cut there, as it is in print.
  const printed = Map.groupBy(body, (row) => (doc.format === "pdf" ? row.page : null));
  const pages = [...printed].flatMap(([page, rows], n) => {
    const turns = page !== null && (n > 0 || page !== block.page);
    return [...(turns ? [pageStart(doc, page, width)] : []), ...drawn(rows, "td")];
  });
  return framedTable(drawn(table.rows.slice(0, table.header_rows), "th"), [
    ...(group ? [h("tr", { class: "row-group" }, number(null), name)] : []),
    ...pages,
  ]);
}

/** The columns that the rule under a Markdown header has. @param {string} head */
function widthOfRule(head) {
  return head.split("\n")[1]?.match(/-+/g)?.length ?? 1;
}

/** @param {Api.Document} doc @param {number} page @param {number} width */
function pageStart(doc, page, width) {
  const label = t.page(`${page}`);
  const onclick = () => showPage(doc, page);
  const mark = h(
    "button",
    { type: "button", class: "link in-view", title: t.reader.showPage, onclick },
    label,
  );
  return h("tr", { class: "page-start", "data-page": page }, h("td", { colspan: width }, mark));
}

/** The group of the first row that is shown, unless that row names it.
 * @param {Api.BlockTable} table @param {Api.BlockRow | undefined} first */
function unsaidGroup({ cells }, first) {
  if (!first) return "";
  const isNamed = cells.some((cell) => cell.row === first.row && cell.text.includes(first.group));
  return isNamed ? "" : first.group;
}

/** @param {Api.Block} block @param {Api.BlockTable} table @param {Style} style
 * @param {Highlight[]} quotes @returns {Cells} */
function storedCells(block, table, style, quotes) {
  const found = (style.highlights ?? []).filter((highlight) => highlight.kind === "found");
  const repeated = table.cells.flatMap((cell) => movedFromRepeats(cell, [...quotes, ...found]));
  const highlights = [...(style.highlights ?? []), ...repeated];
  const blockPen = new Pen(block.text, { ...style, highlights });

  /** @param {Api.BlockCell} cell */
  function text({ text, char_start, char_end }) {
    const isAbove = char_start < block.char_start;
    const pen = isAbove
      ? new Pen(text, { ...style, highlights: [...repeated, ...found], offset: char_start })
      : blockPen;
    return inline(pen, pen.index(char_start), pen.index(char_end));
  }

  /** @param {Api.BlockCell} cell */
  const isLit = ({ char_start, char_end, repeats }) =>
    [char_start, ...repeats].some((at) =>
      quotes.some(({ start, end }) => at <= start && end <= at + char_end - char_start),
    );

  return (rows, tag) => {
    const area = { first: rows.at(0)?.row ?? 0, count: rows.length, columns: table.column_count };
    return laidOut(table.cells, area, (cell, attributes) => {
      const element = tableCell(tag, attributes, text(cell));
      element.classList.toggle("lit", isLit(cell));
      return element;
    });
  };
}

/** What is quoted or found of a label where the Markdown repeats it, moved onto the label's one cell.
 * @param {Api.BlockCell} cell @param {Highlight[]} highlights @returns {Highlight[]} */
function movedFromRepeats({ repeats, char_start, char_end }, highlights) {
  return repeats.flatMap((at) =>
    over(highlights, at, at + char_end - char_start).map(({ kind, start, end }) => ({
      kind: kind === "quote" ? "quote-repeated" : kind,
      start: Math.max(char_start, char_start + start - at),
      end: Math.min(char_end, char_start + end - at),
    })),
  );
}

/** An earlier release kept only the Markdown of each row.
 * @param {Api.Block} block @param {Api.BlockTable} table @param {Style} style @returns {Cells} */
function piped(block, table, style) {
  const blockPen = new Pen(block.text, style);
  const headPen = new Pen(table.head, { dialect: style.dialect, offset: table.char_start });
  return (rows, tag) =>
    rows.map(({ char_start, char_end }) => {
      const pen = char_start < block.char_start ? headPen : blockPen;
      const [line] = linesBetween(pen.source, pen.index(char_start), pen.index(char_end));
      return pipedCells(pen, line, tag);
    });
}
