// Pauses, holds and the other commands in force, with who gave them and why.

import { h } from "./dom.js";
import { milliseconds } from "./format.js";
import { queueLink, timeLink } from "./links.js";
import { badge, notice } from "./parts.js";

/** @typedef {{state: string, title: string, directive: Directive}} Labelled With the state whose colour it has. */

/**
 * @param {string} state
 * @param {string} title
 * @param {Directive | undefined} directive
 * @returns {Labelled[]}
 */
function labelled(state, title, directive) {
  return directive ? [{ state, title, directive }] : [];
}

/** @param {App} app */
export function directivesOfApp(app) {
  const inForce = [
    ...labelled("Held", "Held", app.hold),
    ...labelled("Paused", "Paused", app.pause),
    ...labelled("Starting", "First in line", app.top),
  ];
  return [...(app.finishedTime ? [] : inForce), ...labelled("Cancelled", "Cancelled", app.cancellation)];
}

/** @param {Directive | undefined} pause */
export function directivesOfPause(pause) {
  return labelled("Paused", "Paused", pause);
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
 * @param {Labelled} labelled
 */
export function directiveLine({ state, title, directive }) {
  return h("small", { class: "directive", "data-key": title }, badge(state, title), particulars(directive));
}

/** @param {Labelled} labelled */
export function directiveNotice({ state, title, directive }) {
  return notice(state, h("strong", {}, title), ...particulars(directive));
}
