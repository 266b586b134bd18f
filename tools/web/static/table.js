import { linkWith, parameter } from "./address.js";
import { h } from "./dom.js";
import { count } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(Child | Child[])[]} Cells */
/** @typedef {{key: string | number, cells: Cells}} Row The key keeps a row, and the focus in it, with its subject. */

export const PAGE_LENGTH = 50;

/**
 * On a narrow screen each row becomes a block, whose cells are labelled.
 * @param {Child[]} headings
 * @param {(Row | Cells)[]} rows
 * @param {string} [kind]
 */
export function table(headings, rows, kind) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  const labels = headings.map((heading) => typeof heading === "string" && heading);
  const body = rows.map((row) => {
    const [key, cells] = Array.isArray(row) ? [undefined, row] : [String(row.key), row.cells];
    return h("tr", { "data-key": key }, ...cells.map((cell, index) => h("td", { "data-label": labels[index] }, cell)));
  });
  return h("table", { class: kind }, h("thead", {}, head), h("tbody", {}, body));
}

/**
 * A table without the columns that are empty in every row.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => string | number} keyOf
 * @param {Record<string, (item: T) => Child | Child[]>} columns By heading.
 * @param {string} [kind]
 */
export function tableOf(items, keyOf, columns, kind) {
  const filled = Object.entries(columns)
    .map(([heading, cellOf]) => ({ heading, cells: items.map(cellOf) }))
    .filter(({ cells }) => cells.flat().some(Boolean));
  const rows = items.map((item, row) => ({ key: keyOf(item, row), cells: filled.map(({ cells }) => cells[row]) }));
  const headings = filled.map(({ heading }) => heading);
  return table(headings, rows, kind);
}

/** @param {string} name Of the parameter, for a page with several lists. */
export function offset(name = "offset") {
  return Math.min(Math.max(Number.parseInt(parameter(name), 10) || 0, 0), Number.MAX_SAFE_INTEGER);
}

/**
 * @template T
 * @param {T[]} items
 * @param {string} [name]
 */
export function pageOf(items, name) {
  return items.slice(offset(name), offset(name) + PAGE_LENGTH);
}

/**
 * @param {number} total
 * @param {string} name
 */
export function pager(total, name = "offset") {
  const first = offset(name);
  const end = Math.min(first + PAGE_LENGTH, total);
  if (first === 0 && end === total) return null;
  const last = Math.max(Math.ceil(total / PAGE_LENGTH) - 1, 0) * PAGE_LENGTH;
  /** @type {(text: string, isOpen: boolean, to: number) => HTMLElement} */
  const step = (text, isOpen, to) => h("a", { href: isOpen && linkWith({ [name]: to }) }, text);
  return h(
    "nav",
    { class: "pager", "aria-label": "Rows", "data-key": name },
    h("span", {}, first < total ? `${count(first + 1)} to ${count(end)} of ${count(total)}` : `${count(total)} in all`),
    step("First", first > 0, 0),
    step("Previous", first > 0, Math.min(Math.max(first - PAGE_LENGTH, 0), last)),
    step("Next", end < total, end),
    step("Last", end < total, last),
  );
}

// A pager is at the foot of its list, and the new rows are read from the top.
addEventListener("click", ({ target }) => {
  const list = target instanceof Element && target.closest(".pager a[href]")?.closest(".card");
  if (!list) return;
  const isOnFirstScreen = list.getBoundingClientRect().top + scrollY < innerHeight * 0.6;
  if (isOnFirstScreen) scrollTo(0, 0);
  else list.scrollIntoView();
});
