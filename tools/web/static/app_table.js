import { marksOfApp, markLine } from "./directives.js";
import { h } from "./dom.js";
import { estimatedStart } from "./estimates.js";
import { count, counted, milliseconds, moment, resources } from "./format.js";
import { appLink, badge, empty, muted, phrases, queueLink } from "./parts.js";
import { tableOf } from "./table.js";

/**
 * @param {App[]} apps
 * @param {import("./estimates.js").Estimates} estimates
 */
export function appTable(apps, estimates) {
  if (apps.length === 0) return empty("There is no application to show.");
  return tableOf(apps, (app) => app.instance, {
    Application: (app) => [appLink({ application: app.applicationID, instance: app.instance }), ...remarks(app)],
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
function remarks(app) {
  const marks = marksOfApp(app);
  const isToldByMark = marks.some(({ state }) => state === app.waiting?.reason);
  const texts = [
    app.knownAs && app.knownAs !== app.applicationID && `Known as ${app.knownAs}`,
    app.match !== app.knownAs && app.match && `Matches ${app.match}`,
    app.brokenGang && `Its gang is broken: ${app.brokenGang}`,
    lossToPreemption(app),
    !isToldByMark && app.waiting?.message,
  ];
  return [...texts.map((text) => text && h("small", {}, text)), ...marks.map(markLine)];
}

/** @param {App} app */
function lossToPreemption({ preemptedPods, preemptedBy = [] }) {
  if (!preemptedPods) return "";
  const takers = new Set(
    preemptedBy.map(({ application, hidden }) => application ?? (hidden ? "another team" : "a quota")),
  );
  return `Lost ${counted(preemptedPods, "pod")} to preemption${takers.size > 0 ? `, for ${[...takers].join(", ")}` : ""}`;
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
