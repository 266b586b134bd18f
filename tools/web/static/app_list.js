// The list of applications, which the overview and a queue's page have too.

import { parameter } from "./address.js";
import { get } from "./api.js";
import { choice } from "./controls.js";
import { directiveLine, directivesOfApp } from "./directives.js";
import { h } from "./dom.js";
import { estimatedStart, estimatesOf } from "./estimates.js";
import { count, counted, milliseconds, moment, resources, words } from "./format.js";
import { appLink, queueLink } from "./links.js";
import { badge, empty, muted, phrases } from "./parts.js";
import { PAGE_LENGTH, offset, tableOf } from "./table.js";

/** @typedef {{total: number, table: HTMLElement}} FoundApps */

const STATES = [
  ...["Unfinished", "Waiting", "Held", "New", "Accepted", "Starting", "Running", "Completing", "Completed", "Resuming"],
  ...["Failing", "Failed", "Rejected", "Succeeded", "Cancelled", "NeverStarted"],
];

export function stateChoice() {
  const texts = Object.fromEntries(STATES.map((state) => [state, state === "Held" ? "Held or paused" : words(state)]));
  return choice("State", "state", { "": "Any state", ...texts });
}

/**
 * The page of them that the address asks for, and its table.
 * @param {import("./address.js").Parameters} filter
 */
export function findApps(filter) {
  const wanted = { search: parameter("search").trim(), state: parameter("state"), ...filter };
  return listApps({ ...wanted, offset: offset(), limit: PAGE_LENGTH });
}

/**
 * @param {import("./address.js").Parameters} parameters
 * @returns {Promise<FoundApps>}
 */
export async function listApps(parameters) {
  /** @type {AppPage} */
  const { total, applications } = await get("rota/v1/apps", parameters);
  return { total, table: appTable(applications, await estimatesOf(applications)) };
}

/**
 * @param {App[]} apps
 * @param {import("./estimates.js").Estimates} estimates
 */
function appTable(apps, estimates) {
  if (apps.length === 0) return empty("There is no application to show.");
  return tableOf(apps, (app) => app.instance, {
    Application: (app) => [appLink({ application: app.applicationID, instance: app.instance }), ...redirectives(app)],
    State: (app) => stateBadges(app.applicationState, app.outcome),
    Queue: (app) => app.queueName && queueLink(app.queueName),
    Namespace: (app) => app.namespace && h("span", { class: "path" }, app.namespace),
    User: (app) => app.user && h("span", { class: "path" }, app.user),
    Pods: (app) => phrases(podCounts(app)),
    Holds: (app) => phrases(resources(app.usedResource)),
    Submitted: (app) => muted(phrases(moment(milliseconds(app.submissionTime)))),
    "Estimated start": (app) => estimatedStart(estimates.get(app.instance)),
  });
}

/**
 * @param {string} state
 * @param {string | null | undefined} outcome
 */
export function stateBadges(state, outcome) {
  return h("span", {}, badge(state), outcome && outcome !== state && [" ", badge(outcome)]);
}

/** @param {App} app */
function redirectives(app) {
  const directives = directivesOfApp(app);
  const isToldByDirective = directives.some(({ state }) => state === app.waiting?.reason);
  const texts = [
    app.knownAs && app.knownAs !== app.applicationID && `Known as ${app.knownAs}`,
    app.match !== app.knownAs && app.match && `Matches ${app.match}`,
    app.brokenGang && `Its gang is broken: ${app.brokenGang}`,
    lossToPreemption(app),
    !isToldByDirective && app.waiting?.message,
  ];
  return [...texts.map((text) => text && h("small", {}, text)), ...directives.map(directiveLine)];
}

/** @param {App} app */
function lossToPreemption({ preemptedPods, preemptedBy = [] }) {
  if (!preemptedPods) return "";
  const takers = new Set(
    preemptedBy.map(({ application, hidden }) => application ?? (hidden ? "another team" : "a quota")),
  );
  const loss = `Lost ${counted(preemptedPods, "pod")} to preemption`;
  return takers.size > 0 ? `${loss}, for ${[...takers].join(", ")}` : loss;
}

/** @param {App} app */
export function podCounts({ containers: { running = 0, waiting = 0, placeholders = 0 } = {} }) {
  const counts = [
    running > 0 && `${count(running)} running`,
    waiting > 0 && `${count(waiting)} waiting`,
    placeholders > 0 && counted(placeholders, "placeholder"),
  ];
  return counts.filter(Boolean).join(", ");
}
