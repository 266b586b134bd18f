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

/** The moment that the address names: a time, a sequence number or a duration ago. Empty for the present. */
export function momentAsked() {
  // A query reads the + of a zone as a space.
  return parameter("at")
    .trim()
    .replace(/(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$/, "$1+$2");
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
  // In a time, a bare + is the sign of its zone.
  const text = query.toString().replaceAll("%3A", ":").replaceAll("+", "%20");
  return text && `?${text}`;
}

/**
 * Another page, at the same moment unless `values` has an `at`.
 * @param {string} page
 * @param {Parameters} values
 */
export function linkTo(page, values = {}) {
  return `#/${page}${queryOf({ ...values, at: values.at ?? momentAsked() })}`;
}

/**
 * This page, with some parameters changed.
 * @param {Parameters} changes
 */
export function linkWith(changes) {
  return `#/${pageName()}${queryOf({ ...Object.fromEntries(parameters()), ...changes })}`;
}

/**
 * A moment, as the parameter `at`. Several things may happen in one millisecond, which only `seq` tells apart.
 * @param {number | string} time In milliseconds, or RFC 3339.
 * @param {number} [seq]
 */
export function momentOf(time, seq) {
  return seq ? String(seq) : new Date(time).toISOString();
}

/**
 * This page at another moment.
 * @param {number | string} time
 * @param {number} [seq]
 */
export function linkAt(time, seq) {
  return linkWith({ at: momentOf(time, seq) });
}

/**
 * Goes there without a step in the browser's history.
 * @param {Parameters} changes
 */
export function change(changes) {
  location.replace(linkWith(changes));
}

/**
 * @param {string} at Empty for the present.
 * @param {boolean} isNewStep For Back, to which one gesture is one step, however many moments it passes.
 */
export function goToMoment(at, isNewStep = true) {
  if (at === momentAsked()) return;
  if (isNewStep) location.assign(linkWith({ at }));
  else change({ at });
}
