// An application's waits and pods, each in words and as a bar on one scale of time.

import { h } from "./dom.js";
import { counted, endInWords, seconds, words } from "./format.js";
import { appLink, nodeLink, podLink, withTimeLinks } from "./links.js";
import { badge, legend, muted } from "./parts.js";
import { storyCard, storyTimeLink } from "./story_card.js";

/** @typedef {{state: string, from?: string | null, to?: string | null}} Stretch It goes on if it has no `to`. */

/** Causes that say more than the state Deleted does. */
const TELLING_CAUSES = new Set(["Preempted", "Cancelled", "TimeLimit", "Replaced", "TimedOut"]);

/** From an application's first wait until its last pod had gone, which leaves out the completing timeout. */
class Scale {
  /** @param {Story} story */
  constructor(story) {
    const beginnings = [story.submissionTime, story.waitSpans?.[0]?.from, story.timeline?.[0]?.time, story.time];
    this.story = story;
    this.from = beginnings.filter((time) => typeof time === "string").sort()[0];
    this.to = story.endTime ?? story.finishTime ?? story.time;
  }

  /** @param {string} time */
  #percent(time) {
    const [from, to] = [Date.parse(this.from), Date.parse(this.to)];
    return Math.min(Math.max((100 * (Date.parse(time) - from)) / (to - from || 1), 0), 100);
  }

  /**
   * The cells beside it say the same in words.
   * @param {Stretch[]} stretches
   */
  bar(stretches, isFaint = false) {
    const parts = stretches.map(({ state, from, to }) => {
      if (!from) return null;
      const [left, right] = [from, to ?? this.to].map((time) => this.#percent(time));
      return h("i", { "data-state": state, style: `left: ${left}%; width: ${right - left}%;` });
    });
    return h("div", { class: isFaint ? "span placeholder" : "span", "aria-hidden": "true" }, parts);
  }

  /** @param {[string, string][]} meanings A state's colour, and what it stands for. */
  key(...meanings) {
    const [from, to] = [this.from, this.to].map((time) => storyTimeLink(this.story, time));
    const extent = muted("Bars run from ", from, " to ", to);
    const swatches = meanings.map(
      ([state, meaning]) => /** @type {[{}, string]} */ ([{ "data-state": state }, meaning]),
    );
    return h("div", { class: "axis" }, legend(...swatches), extent);
  }
}

/** @param {Story} story */
export function reasonsCards(story) {
  const scale = new Scale(story);
  const totals = storyCard(story, "waits", "Why it waited", {
    Reason: (wait) => badge("Waiting", words(wait.reason)),
    "In all": (wait) => seconds(wait.waitedSeconds),
    "First at": (wait) => storyTimeLink(story, wait.since),
    Cause: (wait) => withTimeLinks(wait.message),
  });
  /** @type {Columns<"waitSpans">} */
  const columns = {
    Reason: (span) => [badge("Waiting", words(span.reason)), h("small", {}, withTimeLinks(span.message))],
    From: (span) => storyTimeLink(story, span.from, span.fromSeq),
    To: (span) => storyTimeLink(story, span.to, span.toSeq) || "It goes on",
    Length: (span) => seconds(span.seconds),
    When: (span) => scale.bar([{ state: "Pending", from: span.from, to: span.to }]),
  };
  return [
    totals,
    storyCard(story, "waitSpans", "Reasons over time", columns, Boolean(story.waitSpans?.length) && scale.key()),
  ];
}

/** @param {Story} story */
export function podsCard(story) {
  const { pods = [], podsLeftOut } = story;
  if (story.pod) return null;
  const scale = new Scale(story);
  const placeholders = pods.filter((pod) => pod.role === "placeholder").length;
  const tally = [
    counted(pods.length - placeholders, "pod"),
    placeholders > 0 && ` and ${counted(placeholders, "placeholder")}`,
  ];
  const key = scale.key(["Pending", "Waiting"], ["Running", "On a node"]);
  const preface = h("div", {}, !podsLeftOut && h("p", { class: "total" }, tally), key);
  /** @type {Columns<"pods">} */
  const columns = {
    Pod: (pod) => [
      podLink(pod.pod, pod.podInstance),
      pod.role !== "member" && muted(` (${pod.role})`),
      pod.podUser && h("small", {}, `of ${pod.podUser}`),
    ],
    Node: (pod) => pod.node && nodeLink(pod.node),
    State: podState,
    Waited: (pod) => lengthFrom(story, pod.waitedSeconds, pod.waitingSince),
    Ran: (pod) => lengthFrom(story, pod.heldSeconds, pod.allocatedTime),
    Ended: (pod) => [storyTimeLink(story, pod.endTime, pod.endSeq), ending(pod)],
    Limit: (pod) => seconds(pod.limitSeconds),
    Predicted: (pod) => seconds(pod.predictedSeconds),
    When: (pod) => scale.bar(stretchesOf(pod), pod.role === "placeholder"),
  };
  return storyCard(story, "pods", "Pods", columns, preface);
}

/**
 * How long it took, and below that when it began.
 * @param {Story} story
 * @param {number | null | undefined} length In seconds.
 * @param {string | null | undefined} time
 */
function lengthFrom(story, length, time) {
  return time && [h("span", { class: "tight" }, seconds(length)), h("small", {}, storyTimeLink(story, time))];
}

/** @param {PodStory} pod */
function podState(pod) {
  const { preemptedByApplication: application, preemptedByInstance: instance } = pod;
  return [podBadge(pod), application && h("small", {}, "for ", appLink({ application, instance }))];
}

/** @param {PodEnding & {state: string}} pod */
export function podBadge({ state, cause }) {
  return badge(state === "Deleted" && cause && TELLING_CAUSES.has(cause) ? cause : state);
}

/** @param {PodStory} pod */
function ending(pod) {
  const [sentence, code] = [
    pod.ending ?? "",
    endInWords(pod.endReason === pod.cause ? { exitCode: pod.exitCode } : pod),
  ];
  const text = [sentence, !sentence.includes(code) && code].filter(Boolean).join("; ");
  return text && h("small", {}, text);
}

/**
 * @param {PodStory} pod
 * @returns {Stretch[]}
 */
function stretchesOf({ waitingSince, allocatedTime, endTime }) {
  return [
    { state: "Pending", from: waitingSince, to: allocatedTime ?? endTime },
    { state: "Running", from: allocatedTime, to: endTime },
  ];
}
