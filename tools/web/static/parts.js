import { change, linkWith, parameter } from "./address.js";
import { h } from "./dom.js";
import { amount, count, words } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

export const PAGE_LENGTH = 50;
const TYPING_PAUSE_MS = 150;

/**
 * @param {string} title
 * @param {(Child | Child[])[]} content
 */
export function card(title, ...content) {
  return h("section", { class: "card" }, title && h("h2", {}, title), ...content);
}

/**
 * @param {string} state Decides the colour.
 * @param {string} text
 */
export function badge(state, text = words(state)) {
  return h("span", { class: "badge", "data-state": state }, text);
}

/**
 * @param {string} state
 * @param {Child[]} content
 */
export function notice(state, ...content) {
  return h("p", { class: "notice", "data-state": state }, ...content);
}

/** @param {string} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/** @param {[import("./dom.js").Attributes, string][]} entries A swatch's attributes, and its meaning. */
export function legend(...entries) {
  const items = entries.map(([swatch, meaning]) => h("span", {}, h("i", swatch), meaning));
  return h("div", { class: "legend" }, items);
}

/**
 * @param {Child[]} headings
 * @param {(Child | Child[])[][]} rows
 * @param {string} [kind]
 */
export function table(headings, rows, kind) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h("table", { class: kind }, h("thead", {}, head), h("tbody", {}, body));
}

export function offset() {
  return Math.max(Number.parseInt(parameter("offset"), 10) || 0, 0);
}

/**
 * @template T
 * @param {T[]} items
 */
export function pageOf(items) {
  return items.slice(offset(), offset() + PAGE_LENGTH);
}

/** @param {number} total */
export function pager(total) {
  const first = offset();
  const end = Math.min(first + PAGE_LENGTH, total);
  if (first === 0 && end === total) return null;
  return h(
    "nav",
    { class: "pager", "aria-label": "Rows" },
    h("span", {}, first < total ? `${count(first + 1)} to ${count(end)} of ${count(total)}` : `${count(total)} in all`),
    h("a", { href: first > 0 && linkWith({ offset: Math.max(Math.min(first, total) - PAGE_LENGTH, 0) }) }, "Previous"),
    h("a", { href: end < total && linkWith({ offset: end }) }, "Next"),
  );
}

/**
 * A bar of how much of `whole` is in use.
 * @param {string} resource
 * @param {{used: number, whole: number, other?: number, asked?: number, promised?: number}} amounts
 * @param {string} [remark] In place of the percentage.
 */
export function meter(resource, { used, whole, other = 0, asked = 0, promised = 0 }, remark) {
  const share = (/** @type {number} */ part) => (part > 0 ? Math.min((100 * part) / whole, 100) : 0);
  const free = 100 - share(used + other);
  return h(
    "div",
    { class: "meter" },
    h(
      "div",
      { class: "caption" },
      h("span", {}, amount(resource, used + other), h("span", { class: "muted" }, ` of ${amount(resource, whole)}`)),
      h("span", { class: "muted" }, remark ?? `${Math.floor(share(used + other))}%`),
    ),
    h(
      "div",
      { class: "bar", title: asked > 0 && `${amount(resource, asked)} pending` },
      h("i", { class: "used", style: `width: ${share(used)}%;` }),
      h("i", { class: "other", style: `width: ${share(used + other) - share(used)}%;` }),
      h("i", { class: "asked", style: `width: ${Math.min(share(asked), free)}%;` }),
      promised > 0 && h("i", { class: "promised", style: `left: ${share(promised)}%;` }),
    ),
  );
}

/**
 * Ties a control to a parameter of the address, both ways.
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {Control} control
 * @param {string} name
 */
export function bound(control, name) {
  let timer = 0;
  control.dataset.parameter = name;
  const apply = () => control.isConnected && change({ [name]: control.value, offset: 0 });
  control.addEventListener(control instanceof HTMLSelectElement ? "change" : "input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  });
  return control;
}

/** Shows the address in each bound control that is not in use. */
export function updateBoundControls() {
  /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
  const controls = document.querySelectorAll("[data-parameter]");
  for (const control of controls) {
    if (control !== document.activeElement) control.value = parameter(control.dataset.parameter ?? "");
  }
}

/** @param {string} label */
export function searchBox(label) {
  return bound(h("input", { type: "search", placeholder: label, "aria-label": label }), "search");
}

/**
 * @param {string} value
 * @param {string} text
 */
export function option(value, text) {
  return h("option", { value }, text);
}
