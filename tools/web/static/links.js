// Links to a moment, and to the page of an application, a pod, a queue or a node.

import { linkAt, linkTo } from "./address.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { isInLog } from "./log_span.js";

/** As Rota writes one: a word of its own, with milliseconds. A name or a reason may hold one too, and keeps it. */
const TIME_IN_SENTENCE = /(?<= )(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)(?=[,.:;)]?(?: |$))/;

/**
 * A link to this page at that moment. One that lies before the log, or is yet to come, is only text.
 * @param {number | string} time Milliseconds, or RFC 3339.
 * @param {number | null} [seq] The same moment, more exactly.
 */
export function timeLink(time, seq) {
  const date = new Date(time);
  const text = h("time", { datetime: date.toISOString() }, moment(date.getTime()));
  return seq || isInLog(date.getTime()) ? h("a", { href: linkAt(time, seq ?? undefined) }, text) : text;
}

/**
 * One of Rota's sentences, with each time in it as a link in the reader's zone.
 * @param {string | null | undefined} sentence
 */
export function withTimeLinks(sentence) {
  const pieces = sentence?.split(TIME_IN_SENTENCE) ?? [];
  return pieces.map((piece, index) => (index % 2 === 1 && Date.parse(piece) ? timeLink(piece) : piece));
}

/**
 * By instance where that is known, since an id can be used again.
 * @param {{application: string, instance?: number | null}} app
 */
export function appLink({ application, instance }) {
  return h("a", { class: "name", href: linkTo("app", instance ? { instance } : { id: application }) }, application);
}

/**
 * @param {string} pod NAMESPACE/NAME.
 * @param {number} [instance]
 */
export function podLink(pod, instance) {
  return h("a", { class: "path", href: linkTo("app", { pod, instance }) }, pod);
}

/**
 * @param {string} path
 * @param {string} text
 */
export function queueLink(path, text = path) {
  return h("a", { class: "path", href: linkTo("queue", { path }) }, text);
}

/** @param {string} name */
export function nodeLink(name) {
  return h("a", { class: "path", href: linkTo("node", { name }) }, name);
}
