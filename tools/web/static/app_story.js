// The tables of `explain`, each as a card.

import { linkTo, linkWith, parameter } from "./address.js";
import { h } from "./dom.js";
import { count, counted, resourceHours, resources, seconds, words } from "./format.js";
import { appLink, badge, card, facts, muted, nodeLink, queueLink, timeLink, withTimeLinks } from "./parts.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @typedef {import("./dom.js").Child} Child */

/** The fields that tell the rows of a table apart. */
const ROW_KEYS = [
  ...["seq", "fromSeq", "podInstance", "instance", "application", "resource", "reason", "id", "event", "from"],
  ...["groupInstance", "podGroup", "set", "level", "domain", "node", "until"],
  ...["claim", "request", "pool", "devices", "model"],
];

/**
 * Work can be older than the log's first word of it, and a link to then would find nothing.
 * @param {Story} story
 * @param {string | null | undefined} time
 * @param {number | null} [seq]
 */
export function storyLink({ timeline: [first] = [], timelineLeftOut }, time, seq) {
  return time && timeLink(time, first && !timelineLeftOut && time < first.time ? first.seq : seq);
}

/**
 * @param {string} pod NAMESPACE/NAME.
 * @param {number} [instance]
 */
export function podLink(pod, instance) {
  return h("a", { class: "path", href: linkTo("app", { pod, instance }) }, pod);
}

/**
 * A later application may have a pod of the same name.
 * @param {Story} story
 * @param {string} name
 */
export function ownPodLink({ pods }, name) {
  return podLink(name, pods?.find(({ pod }) => pod === name)?.podInstance);
}

/**
 * What a member is told in place of other teams' rows.
 * @param {Story} story
 * @param {StoryTable} name
 */
function omissions(story, name) {
  const summaries = story.otherTeams?.filter(({ about }) => about === name) ?? [];
  return summaries.map(({ summary }) => h("p", { class: "muted" }, `${summary}.`));
}

/**
 * Nothing if the table is empty.
 * @template {StoryTable} Name
 * @param {Story} story
 * @param {Name} name
 * @param {string} title
 * @param {Columns<Name>} columns
 * @param {Child} [preface]
 */
export function storyCard(story, name, title, columns, preface) {
  const rows = /** @type {StoryRows[Name][]} */ (story[name] ?? []);
  const [leftOut, others] = [story[`${name}LeftOut`], omissions(story, name)];
  if (rows.length + others.length === 0 && !preface) return null;
  const showAll = !parameter("rows") && h("a", { href: linkWith({ rows: "all" }) }, "Show all");
  return card(
    title,
    preface,
    rows.length > 0 && tableOf(pageOf(rows, name), keyOf, columns),
    pager(rows.length, name),
    leftOut ? h("p", { class: "muted" }, `${counted(leftOut, "more row")} left out. `, showAll) : null,
    others,
  );
}

/** @param {object} row */
function keyOf(row) {
  return ROW_KEYS.map((name) => /** @type {Record<string, unknown>} */ (row)[name]).join();
}

/** @param {{application?: string | null, instance?: number | null}} row */
function whose({ application, instance }) {
  return application && (instance ? appLink({ application, instance }) : h("span", { class: "name" }, application));
}

/** @param {{queue?: string | null}} row */
function where({ queue }) {
  return queue && queueLink(queue);
}

/** @param {{node?: string | null}} row */
function onNode({ node }) {
  return node && nodeLink(node);
}

/** @param {Story} story */
export function storyCards(story) {
  const when = (/** @type {{time: string, seq?: number}} */ row) => storyLink(story, row.time, row.seq);
  return [
    storyCard(story, "commands", "Commands", {
      Time: when,
      Command: (row) => commandInWords(row),
      By: (row) => row.by && [row.by, row.role && muted(` (${words(row.role).toLowerCase()})`)],
      Why: (row) => row.reason,
      Until: (row) => storyLink(story, row.until),
    }),
    storyCard(story, "preemptions", "Preempted", {
      Time: when,
      Pod: (row) => ownPodLink(story, row.pod),
      Node: onNode,
      "For the application": (row) => whose({ application: row.byApplication, instance: row.byInstance }),
      "For the pod": (row) => row.byPod,
      Rule: (row) => words(row.rule),
    }),
    storyCard(story, "victims", "Preempted for it", {
      Time: when,
      Application: whose,
      Pod: (row) => row.pod,
      "For the pod": (row) => row.forPod && ownPodLink(story, row.forPod),
      Rule: (row) => words(row.rule),
    }),
    story.lacking && card("Who held what it lacked", muted(story.lacking)),
    storyCard(story, "holders", "Who held what it lacked", {
      Application: whose,
      Queue: (row) => where(row) || muted("Another scheduler's"),
      User: (row) => row.user,
      "Held during the wait": (row) => resourceHours(row.resource, row.resourceHours),
      "Held at most": (row) => resources(row.allocated),
    }),
    storyCard(story, "overtakers", "Overtaken by", {
      Application: whose,
      Queue: where,
      User: (row) => row.user,
      Time: when,
      Pods: (row) => count(row.pods),
      Why: (row) => withTimeLinks(row.reason),
    }),
    lineCard(story),
    storyCard(story, "blindSpans", "What the log did not see", {
      From: (row) => storyLink(story, row.from),
      To: (row) => storyLink(story, row.to),
      Length: (row) => seconds(row.lengthSeconds),
      Cause: (row) => row.cause,
    }),
    storyCard(story, "timeline", "Events", {
      Time: when,
      Of: (row) => h("span", { class: "path" }, row.id),
      Event: (row) => row.event.replace("->", "→"),
      Node: onNode,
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
  const {
    lineAtTime,
    placeInLine,
    lineLength = 0,
    placeInApplication,
    heldBy,
    reservedFor,
    reservedForInstance,
  } = story;
  const standing = facts({
    At: storyLink(story, lineAtTime, story.lineAtSeq),
    "Place in line": placeInLine ? `${count(placeInLine)} of ${count(lineLength)}` : "",
    "Place in its application": placeInApplication ? count(placeInApplication) : "",
    "Held by": heldBy && withTimeLinks(heldBy),
    "Reserved for": reservedFor && [
      whose({ application: reservedFor, instance: reservedForInstance }),
      muted(` ${story.reservedForPod}`),
    ],
    "Reserved until": storyLink(story, story.reservedUntil),
  });
  /** @type {Columns<"ahead">} */
  const columns = {
    "Ahead of it": whose,
    User: (row) => row.user,
    Priority: (row) => count(row.priority),
    "Asks for": (row) => resources(row.pending),
    Command: (row) => row.command,
  };
  return storyCard(story, "ahead", "Its queue's line", columns, lineAtTime && standing);
}
