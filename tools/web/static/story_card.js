// What the cards of an application's page share: a table of `explain` as a card, and links into its story.

import { linkWith, parameter } from "./address.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { podLink, timeLink } from "./links.js";
import { card } from "./parts.js";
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
export function storyTimeLink({ timeline: [first] = [], timelineLeftOut }, time, seq) {
  return time && timeLink(time, first && !timelineLeftOut && time < first.time ? first.seq : seq);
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

/**
 * What a member is told in place of other teams' rows.
 * @param {Story} story
 * @param {StoryTable} name
 */
function omissions(story, name) {
  const summaries = story.otherTeams?.filter(({ about }) => about === name) ?? [];
  return summaries.map(({ summary }) => h("p", { class: "muted" }, `${summary}.`));
}

/** @param {object} row */
function keyOf(row) {
  return ROW_KEYS.map((name) => /** @type {Record<string, unknown>} */ (row)[name]).join();
}
