// The small pieces that pages are made of.

import { h } from "./dom.js";
import { amount, words } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} title
 * @param {(Child | Child[])[]} content
 */
export function card(title, ...content) {
  return h("section", { class: "card", "data-key": title || undefined }, title && h("h2", {}, title), ...content);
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
 * Leaves out those without a value.
 * @param {Record<string, Child | Child[]>} values By name.
 */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  const items = known.map(([name, value]) => h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, items);
}

/** @param {(Child | Child[])[]} content */
export function muted(...content) {
  return h("span", { class: "muted" }, ...content);
}

/**
 * A list that wraps only after its commas.
 * @param {string} list
 */
export function phrases(list) {
  const parts = list.split(/(?<=,) /).flatMap((part) => [h("span", { class: "tight" }, part), " "]);
  return list && h("span", {}, parts.slice(0, -1));
}

/**
 * A bar of how much of `whole` is in use.
 * @param {string} resource
 * @param {{used: number, whole: number, other?: number, asked?: number, promised?: number, taken?: number}} amounts
 * @param {string} [remark] In place of the percentage.
 */
export function meter(resource, { used, whole, other = 0, asked = 0, promised = 0, taken = 0 }, remark) {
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
      { class: "bar" },
      taken > 0 && h("i", { class: "taken", style: `width: ${share(taken)}%;` }),
      h("i", { class: "used", style: `width: ${share(used)}%;` }),
      h("i", { class: "other", style: `width: ${share(used + other) - share(used)}%;` }),
      h("i", { class: "asked", style: `width: ${Math.min(share(asked), free)}%;` }),
      promised > 0 && h("i", { class: "promised", style: `left: ${share(promised)}%;` }),
    ),
    asked > 0 && h("small", {}, `${amount(resource, asked)} pending`),
  );
}

/**
 * For a page that links to others of its kind, which replace its content and so would keep its place.
 * @param {HTMLElement} page
 * @param {string} subject
 */
export function startAtTop(page, subject) {
  if (page.dataset.subject !== subject) scrollTo(0, 0);
  page.dataset.subject = subject;
}
