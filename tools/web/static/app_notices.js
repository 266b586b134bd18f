// What stands out about an application, at the top of its page.

import { linkTo } from "./address.js";
import { directiveNotice, directivesOfApp } from "./directives.js";
import { h } from "./dom.js";
import { count, counted, duration, endInWords, milliseconds, words } from "./format.js";
import { holderNotice } from "./holder.js";
import { appLink, withTimeLinks } from "./links.js";
import { muted, notice } from "./parts.js";
import { storyTimeLink } from "./story_card.js";

const UNKNOWN_OUTCOME = "It had only Spark executors, so how its driver ended is not known.";

/**
 * @param {App} app
 * @param {Story} story
 */
export function appNotices(app, story) {
  return [
    preemptionNotice(story),
    story.failure && notice("Failed", story.failure),
    ...directivesOfApp(app).map(directiveNotice),
    app.holder && holderNotice(app.holder),
    app.brokenGang && notice("Failed", h("strong", {}, "Its gang is broken: "), app.brokenGang),
    overdueNotice(app),
    story.outcome === "Unknown" && notice("Completed", UNKNOWN_OUTCOME),
    endsNotice(app),
    ...(app.waits ?? []).map((wait) => waitNotice(wait, Date.parse(story.time))),
  ];
}

/** @param {App} app */
function overdueNotice({ overduePods: pods }) {
  if (!pods) return null;
  const message = `${counted(pods, "pod")} ${pods === 1 ? "is" : "are"} still terminating. Nobody counts on that room.`;
  return notice("Terminating", h("strong", {}, "Overdue: "), message);
}

/** @param {App} app */
function endsNotice({ podEnds = [], outcome }) {
  // Victims have a notice of their own.
  const ends = podEnds.filter(({ endReason }) => endReason !== "Preempted");
  if (ends.length === 0) return null;
  const lines = ends.map((end) => h("div", {}, `${counted(end.pods, "pod")}: ${endInWords(end)}`));
  return notice(outcome === "Failed" ? "Failed" : "Completed", h("strong", {}, "How pods ended"), ...lines);
}

/**
 * @param {Waiting} wait
 * @param {number} now
 */
function waitNotice(
  { reason, message, pods, waitingSince, newestWaitingSince = waitingSince, placeInLine, lineLength, holder },
  now,
) {
  const [shortest, longest] = [newestWaitingSince, waitingSince].map((since) => duration(now - milliseconds(since)));
  const length = shortest === longest ? longest : `between ${shortest} and ${longest}`;
  const line = placeInLine ? `; number ${count(placeInLine)} of ${count(lineLength ?? 0)} in its queue's line` : "";
  const detail = muted(`${counted(pods, "pod")} ${pods === 1 ? "has" : "have"} waited ${length}${line}.`);
  const toHolder = holder?.instance
    ? h("a", { href: linkTo("app", { instance: holder.instance }) }, "Show the holder")
    : null;
  return notice(
    "Waiting",
    h("strong", {}, `${words(reason)}: `),
    ...withTimeLinks(message),
    h("br"),
    detail,
    " ",
    toHolder,
  );
}

/**
 * Who took its room, and when. The table of preemptions has each pod.
 * @param {Story} story
 */
function preemptionNotice(story) {
  const { preemptions = [], preemptionsLeftOut = 0 } = story;
  if (preemptions.length === 0) return null;
  /** @type {Map<string, {last: Preemption, pods: number}>} */
  const takers = new Map();
  for (const last of preemptions) {
    const key = `${last.byInstance} ${last.rule}`;
    takers.set(key, { last, pods: (takers.get(key)?.pods ?? 0) + 1 });
  }
  const lines = [...takers.values()].map(({ last, pods }) =>
    h(
      "div",
      {},
      `${count(pods)} for `,
      takerOf(last),
      pods > 1 ? ", the last at " : ", at ",
      storyTimeLink(story, last.time, last.seq),
    ),
  );
  const lost = `It lost ${counted(preemptions.length + preemptionsLeftOut, "pod")} to preemption`;
  return notice("Preempted", h("strong", {}, lost), ...lines);
}

/** @param {Preemption} preemption */
function takerOf({ byApplication, byInstance, rule }) {
  if (byApplication) return appLink({ application: byApplication, instance: byInstance });
  return rule === "Quota" ? "its queue's quota" : "another team's work";
}
