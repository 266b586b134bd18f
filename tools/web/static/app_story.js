// What has happened to an application, and who had a part in it: commands, preemptions, its line and its events.

import { h } from "./dom.js";
import { count, resourceHours, resources, seconds, words } from "./format.js";
import { appLink, nodeLink, queueLink, withTimeLinks } from "./links.js";
import { badge, card, facts, muted } from "./parts.js";
import { ownPodLink, storyCard, storyTimeLink } from "./story_card.js";

/** @param {{application?: string | null, instance?: number | null}} row */
function appOf({ application, instance }) {
  return application && (instance ? appLink({ application, instance }) : h("span", { class: "name" }, application));
}

/** @param {{queue?: string | null}} row */
function queueOf({ queue }) {
  return queue && queueLink(queue);
}

/** @param {{node?: string | null}} row */
function nodeOf({ node }) {
  return node && nodeLink(node);
}

/** @param {Story} story */
export function historyCards(story) {
  const when = (/** @type {{time: string, seq?: number}} */ row) => storyTimeLink(story, row.time, row.seq);
  return [
    storyCard(story, "commands", "Commands", {
      Time: when,
      Command: commandInWords,
      By: (row) => row.by && [row.by, row.role && muted(` (${words(row.role).toLowerCase()})`)],
      Why: (row) => row.reason,
      Until: (row) => storyTimeLink(story, row.until),
    }),
    storyCard(story, "preemptions", "Preempted", {
      Time: when,
      Pod: (row) => ownPodLink(story, row.pod),
      Node: nodeOf,
      "For the application": (row) => appOf({ application: row.byApplication, instance: row.byInstance }),
      "For the pod": (row) => row.byPod,
      Rule: (row) => words(row.rule),
    }),
    storyCard(story, "victims", "Preempted for it", {
      Time: when,
      Application: appOf,
      Pod: (row) => row.pod,
      "For the pod": (row) => row.forPod && ownPodLink(story, row.forPod),
      Rule: (row) => words(row.rule),
    }),
    story.lacking && card("Who held what it lacked", muted(story.lacking)),
    storyCard(story, "holders", "Who held what it lacked", {
      Application: appOf,
      Queue: (row) => queueOf(row) || muted("Another scheduler's"),
      User: (row) => row.user,
      "Held during the wait": (row) => resourceHours(row.resource, row.resourceHours),
      "Held at most": (row) => resources(row.allocated),
    }),
    storyCard(story, "overtakers", "Overtaken by", {
      Application: appOf,
      Queue: queueOf,
      User: (row) => row.user,
      Time: when,
      Pods: (row) => count(row.pods),
      Why: (row) => withTimeLinks(row.reason),
    }),
    lineCard(story),
    storyCard(story, "blindSpans", "What the log did not see", {
      From: (row) => storyTimeLink(story, row.from),
      To: (row) => storyTimeLink(story, row.to),
      Length: (row) => seconds(row.lengthSeconds),
      Cause: (row) => row.cause,
    }),
    storyCard(story, "timeline", "Events", {
      Time: when,
      Of: (row) => h("span", { class: "path" }, row.id),
      Event: (row) => row.event.replace("->", "→"),
      Node: nodeOf,
      Why: (row) => withTimeLinks(row.reason),
      Seq: (row) => muted(String(row.seq)),
    }),
  ];
}

/** @param {StoryRows["commands"]} row */
function commandInWords({ command, queue, destination, newOnly, status }) {
  return [
    words(command),
    ...(queue && /^(Pause|Resume)/.test(command) ? [" ", queueLink(queue)] : []),
    ...(destination ? [" to ", queueLink(destination)] : []),
    newOnly ? muted(" (new applications only)") : null,
    ...(status ? [" ", badge("Held", words(status))] : []),
  ];
}

/** @param {Story} story */
function lineCard(story) {
  const { lineAtTime, placeInLine, lineLength = 0, placeInApplication, heldBy, reservedFor } = story;
  const standing = facts({
    At: storyTimeLink(story, lineAtTime, story.lineAtSeq),
    "Place in line": placeInLine ? `${count(placeInLine)} of ${count(lineLength)}` : "",
    "Place in its application": placeInApplication ? count(placeInApplication) : "",
    "Held by": heldBy && withTimeLinks(heldBy),
    "Reserved for": reservedFor && [
      appOf({ application: reservedFor, instance: story.reservedForInstance }),
      muted(` ${story.reservedForPod}`),
    ],
    "Reserved until": storyTimeLink(story, story.reservedUntil),
  });
  /** @type {Columns<"ahead">} */
  const columns = {
    "Ahead of it": appOf,
    User: (row) => row.user,
    Priority: (row) => count(row.priority),
    "Asks for": (row) => resources(row.pending),
    Command: (row) => row.command,
  };
  return storyCard(story, "ahead", "Its queue's line", columns, lineAtTime && standing);
}
