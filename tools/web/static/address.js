// All that the page shows follows from its address, so any view can be shared: #/PAGE?name=value&at=TIME.

/** @typedef {Record<string, string | number | undefined>} Parameters */

export function pageName() {
  return location.hash.replace(/^#\/?/, "").split("?")[0];
}

function parameters() {
  const start = location.hash.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : location.hash.slice(start));
}

/**
 * Empty if it is absent.
 * @param {string} name
 */
export function parameter(name) {
  return parameters().get(name) ?? "";
}

/**
 * Leaves out those that are empty or 0.
 * @param {Parameters} values
 */
export function queryOf(values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, String(value));
  }
  const text = query.toString().replaceAll("%3A", ":");
  return text && `?${text}`;
}

/**
 * Another page, at the same moment.
 * @param {string} page
 * @param {Parameters} values
 */
export function linkTo(page, values = {}) {
  return `#/${page}${queryOf({ ...values, at: parameter("at") })}`;
}

/**
 * This page, with some parameters changed.
 * @param {Parameters} changes
 */
export function linkWith(changes) {
  return `#/${pageName()}${queryOf({ ...Object.fromEntries(parameters()), ...changes })}`;
}

/**
 * Goes there without a step in the browser's history.
 * @param {Parameters} changes
 */
export function change(changes) {
  location.replace(linkWith(changes));
}
