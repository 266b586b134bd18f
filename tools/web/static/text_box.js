import { h } from "./dom.js";
import { bound } from "./parts.js";

/**
 * A short field that is tied to a parameter of the address.
 * @param {string} label
 * @param {string} name
 */
export function textBox(label, name) {
  return bound(h("input", { type: "text", placeholder: label, "aria-label": label, spellcheck: "false" }), name);
}
