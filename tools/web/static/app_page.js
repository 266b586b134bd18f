import { linkTo } from "./address.js";
import { get } from "./api.js";
import { groupCards } from "./app_groups.js";
import { podCounts, stateBadges } from "./app_list.js";
import { appNotices } from "./app_notices.js";
import { podBadge, podsCard, reasonsCards } from "./app_spans.js";
import { historyCards } from "./app_story.js";
import { appButtons, mayCommand } from "./command_buttons.js";
import { appDevicesCard } from "./devices.js";
import { h, show } from "./dom.js";
import { estimatedStart, estimatesOf } from "./estimates.js";
import { endInWords, resources, seconds } from "./format.js";
import { appLink, nodeLink, queueLink } from "./links.js";
import { card, facts, muted, phrases, startAtTop } from "./parts.js";
import { ownPodLink, storyTimeLink } from "./story_card.js";
import { StorySource } from "./story_source.js";

/**
 * An application, or with `pod` one of its pods. What happened comes from `explain`, and what is so from the state.
 * @returns {Page}
 */
export function appPage() {
  const element = h("div", { class: "stack" });
  let draw = () => {};
  const source = new StorySource(() => draw());
  return {
    element,
    async refresh(scene) {
      // What was drawn last may be about another subject than a replay that arrives now.
      draw = () => {};
      const [quick, hasButtons] = await Promise.all([source.read(), mayCommand(scene)]);
      /** @type {App | undefined} */
      const app = quick.pod ? undefined : await get(`rota/v1/apps/${quick.instance}`, { brief: 1 });
      const estimate = app && (await estimatesOf([app])).get(app.instance);
      draw = () => {
        const story = source.completed(quick);
        const top = app ? summaryOfApp(app, story, estimate, hasButtons) : summaryOfPod(story);
        const parts = [groupCards, reasonsCards, podsCard, appDevicesCard, historyCards].map((partOf) => partOf(story));
        show(element, top, ...parts);
      };
      startAtTop(element, `${quick.instance} ${quick.pod}`);
      draw();
    },
    dispose: () => source.dispose(),
  };
}

/**
 * @param {App} app
 * @param {Story} story
 * @param {Estimate | undefined} estimate
 * @param {boolean} hasButtons
 */
function summaryOfApp(app, story, estimate, hasButtons) {
  const knownAs = story.knownAs !== story.application && story.knownAs;
  const title = h("h1", {}, story.application, knownAs && muted(` (${knownAs})`));
  const earlier = story.earlierInstances?.map((instance) =>
    h("a", { href: linkTo("app", { instance }) }, `#${instance} `),
  );
  const namesakes = story.namesakes?.flatMap((other) => [appLink(other), " "]);
  const now = Date.parse(story.time);
  const activity = h("a", { class: "aside", href: linkTo("activity", { app: story.application }) }, "Its activity");
  const figures = facts({
    ...ownerFacts(story),
    Namespace: story.namespace && h("a", { href: linkTo("apps", { namespace: story.namespace }) }, story.namespace),
    Originator: story.originatorPod && ownPodLink(story, story.originatorPod),
    Submitted: storyTimeLink(story, story.submissionTime),
    Started: storyTimeLink(story, story.startTime, story.startSeq),
    [story.startTime ? "Estimated start of its next pod" : "Estimated start"]: estimatedStart(estimate, now),
    Ended: storyTimeLink(story, story.endTime, story.endSeq),
    Finished: storyTimeLink(story, story.finishTime, story.finishSeq),
    Waited: seconds(story.waitedSeconds),
    Ran: story.startTime && seconds(story.ranSeconds),
    Pods: podCounts(app),
    Holds: phrases(resources(app.usedResource)),
    "Asks for": phrases(resources(app.demand)),
    Peak: phrases(resources(app.maxUsedResource)),
    ...holderFacts(story),
    "Earlier with this id": earlier?.length ? earlier : null,
    "Others of this name": namesakes?.length ? namesakes : null,
  });
  return [
    h(
      "div",
      { class: "row", "data-key": "title" },
      title,
      stateBadges(app.applicationState, story.outcome),
      activity,
      hasButtons && appButtons(app),
    ),
    h("div", { class: "stack", "data-key": "notices" }, appNotices(app, story)),
    card("Summary", figures),
  ];
}

/** @param {Story} story */
function summaryOfPod(story) {
  const { preemptedByApplication: taker, preemptedByInstance: instance } = story;
  const start = story.state === "Pending" && story.estimatedStart;
  const figures = facts({
    Application: story.application && appLink(story),
    ...ownerFacts(story),
    "Pod's user": story.podUser,
    "Pod group": story.podGroup && [story.podGroup, story.groupRole === "extra" && muted(" (an extra)")],
    UID: story.uid,
    Request: resources(story.request),
    Node: story.node && nodeLink(story.node),
    Waited: seconds(story.waitedSeconds),
    "Estimated start": start && estimatedStart({ start, cutAt: null }, Date.parse(story.time)),
    Ran: seconds(story.heldSeconds),
    Limit: story.limitFrom && `${seconds(story.limitSeconds)}, from ${story.limitFrom}`,
    "Reaches its limit": storyTimeLink(story, story.limitTime),
    Predicted: seconds(story.predictedSeconds),
    Ending: story.ending,
    "End reason": endInWords(story),
    "Preempted for": taker && appLink({ application: taker, instance }),
    ...holderFacts(story),
  });
  return [
    h("div", { class: "row", "data-key": "title" }, h("h1", {}, story.pod), podBadge(story)),
    card("Summary", figures),
  ];
}

/** @param {Story} story */
function ownerFacts({ queue, user }) {
  return { Queue: queue && queueLink(queue), User: user && h("a", { href: linkTo("apps", { user }) }, user) };
}

/** @param {Story} story */
function holderFacts(story) {
  return {
    "Holder since": storyTimeLink(story, story.holderSince),
    Promised: storyTimeLink(story, story.promise),
    Due: storyTimeLink(story, story.due),
    Guards: story.guards,
  };
}
