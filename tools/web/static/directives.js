// Pauses, holds and the other commands in force, with who gave them and why.

import { h } from "./dom.js";
import { milliseconds } from "./format.js";
import { badge, notice, queueLink, timeLink } from "./parts.js";

/** @typedef {{state: string, title: string, directive: Directive}} Mark */

/**
 * @param {string} state
 * @param {string} title
 * @param {Directive | undefined} directive
 * @returns {Mark[]}
 */
function mark(state, title, directive) {
  return directive ? [{ state, title, directive }] : [];
}

/** @param {App} app */
export function marksOfApp(app) {
  const inForce = [
    ...mark("Held", "Held", app.hold),
    ...mark("Paused", "Paused", app.pause),
    ...mark("Starting", "First in line", app.top),
  ];
  return [...(app.finishedTime ? [] : inForce), ...mark("Cancelled", "Cancelled", app.cancellation)];
}

/** @param {Directive | undefined} pause */
export function marksOfPause(pause) {
  return mark("Paused", "Paused", pause);
}

/**
 * Outside their scope, a member is told neither who nor why.
 * @param {Directive} directive
 */
function particulars({ queue, user, time, until, newOnly, reason }) {
  return [
    queue && [" in ", queueLink(queue)],
    user && ` by ${user}`,
    [" at ", timeLink(milliseconds(time))],
    until ? [", until ", timeLink(milliseconds(until))] : null,
    newOnly && ", for new applications only",
    reason && [": ", h("q", {}, reason)],
  ].flat();
}

/**
 * For a list.
 * @param {Mark} mark
 */
export function markLine({ state, title, directive }) {
  return h("small", { class: "mark", "data-key": title }, badge(state, title), particulars(directive));
}

/** @param {Mark} mark */
export function markNotice({ state, title, directive }) {
  return notice(state, h("strong", {}, title), ...particulars(directive));
}
