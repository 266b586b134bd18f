// Fields and menus whose values are parameters of the address.

import { change, parameter } from "./address.js";
import { h } from "./dom.js";

const TYPING_PAUSE_MS = 150;

/**
 * Those whose value has yet to reach the address.
 * @type {WeakSet<Element>}
 */
const edited = new WeakSet();

/**
 * Ties a control to a parameter of the address, both ways.
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {Control} control
 * @param {string} name
 */
export function bound(control, name) {
  let timer = 0;
  control.dataset.parameter = name;
  const apply = () => {
    edited.delete(control);
    if (control.isConnected) change({ [name]: control.value, offset: 0 });
  };
  control.addEventListener(control instanceof HTMLSelectElement ? "change" : "input", () => {
    edited.add(control);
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
    if (control === document.activeElement || edited.has(control)) continue;
    control.value = parameter(control.dataset.parameter ?? "");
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

/**
 * A menu that is tied to a parameter of the address.
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} texts By value.
 */
export function choice(label, name, texts = {}) {
  const options = Object.entries(texts).map(([value, text]) => option(value, text));
  return bound(h("select", { "aria-label": label }, options), name);
}

/**
 * The texts of a menu, from a table of what can be chosen.
 * @param {Record<string, {title: string}>} choices
 */
export function titlesOf(choices) {
  return Object.fromEntries(Object.entries(choices).map(([value, { title }]) => [value, title]));
}

/**
 * The value of a parameter if the table has it, and else the empty one.
 * @param {string} name
 * @param {object} choices
 */
export function chosenOf(name, choices) {
  return Object.hasOwn(choices, parameter(name)) ? parameter(name) : "";
}

/**
 * Whether an item's text holds what the search box has, in any case and without stray spaces.
 * @template T
 * @param {(item: T) => string} textOf
 * @returns {(item: T) => boolean}
 */
export function searchFilter(textOf) {
  const wanted = parameter("search").trim().toLowerCase();
  return (item) => textOf(item).toLowerCase().includes(wanted);
}

/**
 * A short field that is tied to a parameter of the address.
 * @param {string} label
 * @param {string} name
 */
export function textBox(label, name) {
  return bound(h("input", { type: "text", placeholder: label, "aria-label": label, spellcheck: "false" }), name);
}
