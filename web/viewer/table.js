// A sortable table that makes its rows a page at a time.
import { formatCount } from "../common/quantity.js";
import { el, fill } from "./dom.js";
import { enter, makeOneStop } from "./focus.js";
import { go, stateOf } from "./state.js";
import { emptyNote } from "./widgets.js";
/** @import { Child } from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child | Child[]} cell
 * @property {(row: Row) => number | string} [order] Numbers are sorted largest first, and text from A.
 * @property {string} [style]
 * @property {string} [hint]
 */

const PAGE_ROWS = 100;
const collator = new Intl.Collator("en", { numeric: true });

/** @template Row */
export class Table {
  /** @type {Row[]} */
  #given = [];
  /** @type {Row[]} */
  #sorted = [];
  /** @type {string | undefined} */
  #sorting;
  /** @type {Map<Row, HTMLElement>} */
  #shown = new Map();
  /** @type {(row: Row) => boolean} */
  #isSelected = () => false;
  #more = el("button", { class: "more" });

  /**
   * @param {string} key Of its order in the URL.
   * @param {Column<Row>[]} columns
   * @param {{style?: string, empty?: string, isOneStop?: boolean, under?: (row: Row) => HTMLElement[]}} options
   *   `under` gives further lines that belong to a row.
   */
  constructor(key, columns, { style, empty = "Nothing matches.", isOneStop = false, under } = {}) {
    this.key = key;
    this.columns = columns;
    this.isOneStop = isOneStop;
    this.under = under;
    this.headings = columns.map(({ title, order, style: own, hint }) => {
      const button = order && el("button", {}, title);
      if (button) button.onclick = () => go({ [key]: stateOf(key) === title ? `-${title}` : title });
      return el("th", { class: own, title: hint, scope: "col" }, button ?? title);
    });
    this.table = el("table", { class: style }, el("thead", {}, el("tr", {}, ...this.headings)));
    this.empty = emptyNote(empty);
    this.element = el("div", { class: "table" }, this.table, this.empty, this.#more);
    this.#more.onclick = () => {
      const first = this.#shown.size;
      this.#extend(Math.max(PAGE_ROWS, first));
      enter(this.table.tBodies[first]);
    };
  }

  /** @param {Row} row */
  lineOf(row) {
    const cells = this.columns.map(({ title, cell, style }) => el("td", { class: style, "data-title": title }, ...[cell(row)].flat()));
    return el("tr", {}, ...cells);
  }

  /**
   * As the table would show them.
   * @param {Row[]} rows
   */
  inOrder(rows) {
    return this.#sort(rows, stateOf(this.key));
  }

  /**
   * @param {Row[]} rows In the order that they have until a column is chosen.
   * @param {(row: Row) => boolean} [isSelected]
   */
  show(rows, isSelected) {
    const sorting = stateOf(this.key);
    if (isSelected) this.#isSelected = isSelected;
    if (rows !== this.#given || sorting !== this.#sorting) {
      this.#given = rows;
      this.#sorting = sorting;
      this.#sorted = this.#sort(rows, sorting);
      for (const body of this.#shown.values()) body.remove();
      this.#shown.clear();
      this.empty.hidden = rows.length > 0;
      this.#extend(PAGE_ROWS);
    }
    for (const [row, body] of this.#shown) body.classList.toggle("selected", this.#isSelected(row));
    return this.element;
  }

  /**
   * @param {Row[]} rows
   * @param {string} sorting A column's title, after a minus for the reverse order.
   */
  #sort(rows, sorting) {
    const sign = sorting.startsWith("-") ? -1 : 1;
    const index = this.columns.findIndex(({ title }) => title === sorting.replace(/^-/, ""));
    const order = this.columns[index]?.order;
    for (const heading of this.headings) heading.ariaSort = null;
    if (!order) return rows;
    const keyed = rows.map((row) => ({ row, by: order(row) }));
    const isText = typeof keyed[0]?.by === "string";
    this.headings[index].ariaSort = isText === sign > 0 ? "ascending" : "descending";
    keyed.sort((a, b) => sign * (isText ? collator.compare(String(a.by), String(b.by)) : Number(b.by) - Number(a.by)));
    return keyed.map(({ row }) => row);
  }

  /** @param {number} count */
  #extend(count) {
    for (const row of this.#sorted.slice(this.#shown.size, this.#shown.size + count)) {
      const body = el("tbody", { class: this.#isSelected(row) && "selected" }, this.lineOf(row), ...(this.under?.(row) ?? []));
      this.#shown.set(row, body);
      this.table.append(body);
    }
    if (this.isOneStop) makeOneStop(this.table);
    const left = this.#sorted.length - this.#shown.size;
    this.#more.hidden = left === 0;
    fill(this.#more, [`Show more (${formatCount(left)} left)`]);
  }
}

/**
 * A table whose rows never change, as a view.
 * @template Row
 * @param {string} key
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function fixedTable(key, columns, rows) {
  const table = new Table(key, columns, { style: "compact", empty: "Nothing was recorded." });
  return { element: table.element, update: () => void table.show(rows) };
}
