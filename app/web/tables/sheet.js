/** A whole table, a page of rows at a time, with the controls that sort and filter it. */

import { button, filterField, iconButton, menu } from "../ui/controls.js";
import { fill, h, keepingFocus } from "../ui/dom.js";
import { emptyState, note } from "../ui/feedback.js";
import { t } from "../words/language.js";
import { rowsApart, rowsAsFiled } from "./body.js";
import { failsToCompare } from "./comparing.js";
import { columnName } from "./describing.js";
import { saveRows } from "./files.js";
import { headerRows } from "./header.js";
import { Records } from "./records.js";

/** @import { Query } from "../routes.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Lit } from "./body.js" */
/** @import { Arrangement } from "./records.js" */

const MAX_ROWS = 100;
const MAX_CELLS = 2500; // on one page, so a wide table has fewer rows to it

export class Sheet {
  #head = h("thead");
  #body = h("tbody");
  #frame = h(
    "div",
    { class: "table-frame", role: "group", "aria-label": t.table.title, tabindex: 0 },
    h("table", {}, this.#head, this.#body),
  );
  #count = h("span", { class: "muted", role: "status" });
  #actions = h("div", { class: "row at-end" });
  #notes = h("div", { class: "sheet-notes" });
  #howToCompare = h("p", {}, t.table.howToCompare);
  #nothing = emptyState(t.table.noneMatch, this.#howToCompare);
  #pager = h("nav", { class: "sheet-pager", "aria-label": t.table.pages });
  /** Null while the rows are as the file has them.
   * @type {{ rows: number[], totals: number[] } | null} */
  #arranged = null;
  #doc;
  #records;
  #lit;
  #onChange;
  #arrangement;
  #pageSize;
  #page;
  #filter;

  /**
   * @param {Api.Document} doc
   * @param {Api.TableGrid} grid
   * @param {object} options
   * @param {URLSearchParams} options.query the address, whose columns and pages count from 1
   * @param {Lit} options.lit
   * @param {(query: Query) => void} options.onChange is given what the address should now say
   */
  constructor(doc, grid, { query, lit, onChange }) {
    this.#doc = doc;
    this.#records = new Records(grid);
    this.#lit = lit;
    this.#onChange = onChange;
    this.#pageSize = Math.min(MAX_ROWS, Math.ceil(MAX_CELLS / grid.columns.length));
    this.#arrangement = arrangementIn(query, grid);
    const { filter, within } = this.#arrangement;
    this.#filter = filterField(t.table.filterHints.text, filter, (text) =>
      this.#change({ filter: text }),
    );
    const choices = grid.columns.map((_, n) => [`${n}`, columnName(grid, n)]);
    const columns = menu(
      t.table.filterIn,
      [["", t.table.anyColumn], ...choices],
      `${within ?? ""}`,
      (value) => this.#change({ within: value ? Number(value) : null }),
    );
    this.element = h(
      "div",
      { class: "sheet" },
      h("div", { class: "sheet-tools row" }, this.#filter, columns, this.#count, this.#actions),
      this.#notes,
      this.#frame,
      this.#nothing,
      this.#pager,
    );
    this.#arrange();
    const litAt = Math.max(0, this.#listed.indexOf(lit.at(0)?.row ?? -1));
    const asked = Math.trunc(Number(query.get("page")));
    this.#page = asked > 0 ? asked - 1 : Math.floor(litAt / this.#pageSize);
    this.#drawPage();
  }

  /** Scroll to what is lit, once the sheet is on the screen. */
  reveal() {
    this.#body.querySelector(".lit")?.scrollIntoView({ block: "center", inline: "center" });
  }

  get #listed() {
    return this.#arranged ? [...this.#arranged.rows, ...this.#arranged.totals] : this.#records.all;
  }

  get #input() {
    return /** @type {HTMLInputElement} */ (this.#filter.querySelector("input"));
  }

  /** @param {Partial<Arrangement>} change */
  #change(change) {
    if (!this.element.isConnected) return; // the filter waits for a pause, in which one may leave
    this.#arrangement = { ...this.#arrangement, ...change };
    this.#arrange();
    this.#turnTo(0);
  }

  /** Up, then down, then back to the file's order. @param {number} column */
  #sortBy(column) {
    const { sort, isDescending } = this.#arrangement;
    if (sort !== column) this.#change({ sort: column, isDescending: false });
    else this.#change({ sort: isDescending ? null : column, isDescending: !isDescending });
  }

  #reset() {
    this.#input.value = "";
    this.#change({ sort: null, filter: "" });
    this.#frame.focus();
  }

  /** @param {number} page */
  #turnTo(page) {
    this.#page = page;
    this.#drawPage();
    this.#frame.scrollTop = 0;
    const { sort, isDescending, filter, within } = this.#arrangement;
    this.#onChange({
      sort: sort !== null && sort + 1,
      order: sort !== null && isDescending && "desc",
      filter,
      in: within !== null && within + 1,
      page: (page > 0 || this.#lit.length > 0) && page + 1,
    });
  }

  #arrange() {
    const [records, arrangement] = [this.#records, this.#arrangement];
    const { grid, plain, totals } = records;
    const { sort, filter, within } = arrangement;
    this.#arranged = sort !== null || filter ? records.arranged(arrangement) : null;
    const before = [t.table.row, ...(this.#arranged && records.hasGroups ? [t.table.group] : [])];
    const header = headerRows(grid, before, arrangement, (column) => this.#sortBy(column));
    keepingFocus(this.#head, () => fill(this.#head, header));
    const type = within === null ? "text" : grid.columns[within].type;
    this.#input.placeholder = t.table.filterHints[type];
    this.#howToCompare.hidden = !failsToCompare(filter, grid.columns[within ?? -1]);
    const rows = this.#arranged?.rows ?? plain;
    const count = filter ? t.table.matching(rows.length, plain.length) : t.table.rows(rows.length);
    const shownTotals = this.#arranged?.totals.length ?? totals.size;
    fill(this.#count, count, shownTotals > 0 && ` · ${t.table.totals(shownTotals)}`);
    const save = () => saveRows(this.#doc, grid.caption, records.lines(rows, t.table.group));
    /** @param {string} label @param {IconName} icon @param {() => void} action */
    const brief = (label, icon, action) =>
      button(label, action, { class: "small quiet brief", icon, title: label });
    fill(
      this.#actions,
      !!this.#arranged && [
        rows.length > 0 && brief(t.table.saveShown, "download", save),
        brief(t.table.reset, "undo", () => this.#reset()),
      ],
    );
    const used = [...new Set([sort, filter ? within : null])].filter((column) => column !== null);
    const mixed = used.filter((column) => grid.columns[column].units.length > 1);
    const warnings = mixed.map((column) =>
      note("warning", t.table.mixedUnits(columnName(grid, column), grid.columns[column].units)),
    );
    fill(this.#notes, warnings);
  }

  #drawPage() {
    const [records, listed, size] = [this.#records, this.#listed, this.#pageSize];
    const last = Math.max(0, Math.ceil(listed.length / size) - 1);
    const page = (this.#page = Math.min(this.#page, last));
    const rows = listed.slice(page * size, (page + 1) * size);
    const drawn = (this.#arranged ? rowsApart : rowsAsFiled)(records, rows, this.#lit);
    const firstTotal = this.#arranged ? rows.findIndex((row) => records.totals.has(row)) : -1;
    if (firstTotal >= 0) {
      const colspan = 1 + Number(records.hasGroups) + records.grid.columns.length;
      const divider = h("td", { colspan }, h("span", { class: "in-view" }, t.table.totalsApart));
      drawn.splice(firstTotal, 0, h("tr", { class: "divider" }, divider));
    }
    fill(this.#body, drawn);
    this.#nothing.hidden = listed.length > 0 || !this.#arranged;
    this.#pager.hidden = last === 0;
    /** @param {IconName} name @param {string} label @param {number} to */
    const turner = (name, label, to) =>
      iconButton(name, label, () => this.#turnTo(to), {
        "aria-disabled": String(to === page || to < 0 || to > last),
      });
    const controls = [
      turner("first", t.table.firstPage, 0),
      turner("previous", t.table.previousPage, page - 1),
      h("span", {}, t.table.pageOf(page + 1, last + 1)),
      turner("chevron", t.table.nextPage, page + 1),
      turner("last", t.table.lastPage, last),
    ];
    keepingFocus(this.#pager, () => fill(this.#pager, controls));
  }
}

/** @param {URLSearchParams} query @param {Api.TableGrid} grid @returns {Arrangement} */
function arrangementIn(query, { columns }) {
  const column = (/** @type {string} */ name) => {
    const index = Number(query.get(name)) - 1;
    return index in columns ? index : null;
  };
  return {
    sort: column("sort"),
    isDescending: query.get("order") === "desc",
    filter: query.get("filter") ?? "",
    within: column("in"),
  };
}
