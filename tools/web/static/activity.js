// What the slider, the activity page and the bill share.

import { pageName, parameter, queryOf } from "./address.js";
import { getForPage } from "./api.js";
import { moment } from "./format.js";

/**
 * Each kind of activity, with the state whose colour it has.
 * @type {Record<ActivityKind, {title: string, state: string, colour: string}>}
 */
export const KINDS = {
  preemption: { title: "Preemptions", state: "Terminating", colour: "violet" },
  failure: { title: "Failures", state: "Failed", colour: "red" },
  timeout: { title: "Timeouts", state: "Waiting", colour: "amber" },
  config: { title: "Configuration", state: "Starting", colour: "blue" },
  command: { title: "Commands", state: "Succeeded", colour: "green" },
  budget: { title: "Budgets", state: "Running", colour: "accent" },
  outage: { title: "Outages", state: "Completed", colour: "muted" },
};

export const KIND_NAMES = /** @type {ActivityKind[]} */ (Object.keys(KINDS));

/** @type {Record<BlindSpan["cause"], string>} */
const CAUSES = {
  Away: "Rota was down",
  Unobserved: "Rota, which only observed, was down",
  Gap: "History is missing",
  BeforeLog: "The log had not begun",
  AfterLog: "The log has no event",
};

/** The activity page's filters. While that page is open, the slider follows them too. */
export function activityFilter() {
  const names = pageName() === "activity" ? ["kind", "search", "queue", "user", "app"] : [];
  return Object.fromEntries(names.map((name) => [name, parameter(name).trim()]));
}

/**
 * @param {import("./address.js").Parameters} parameters Without a `limit`, the list itself is not wanted.
 * @param {(route: string) => Promise<any>} ask
 * @returns {Promise<Activity>}
 */
export function fetchActivity(parameters, ask = getForPage) {
  return ask(`rota/v1/activity${queryOf({ output: "json", limit: 1, ...parameters })}`);
}

/** @param {BlindSpan} span */
export function outageInWords({ cause, from, to }) {
  return `${CAUSES[cause]} from ${moment(Date.parse(from))} to ${moment(Date.parse(to))}`;
}
