// An application's pod groups, and where their members stand.

import { h } from "./dom.js";
import { count, resources, words } from "./format.js";
import { fragmentationCard } from "./free_room.js";
import { nodeLink } from "./links.js";
import { badge, muted } from "./parts.js";
import { storyCard, storyTimeLink } from "./story_card.js";

/** The state whose colour each status has. @type {Record<string, string>} */
const COLOURS = { Whole: "Running", Broken: "Failed", Binding: "Starting", Ending: "Completed" };

/** @param {Story} story */
export function groupCards(story) {
  const { groupsAtTime, groupsAtSeq, podGroups = [], domains = [] } = story;
  const when = () =>
    groupsAtTime && h("p", { class: "muted" }, "As at ", storyTimeLink(story, groupsAtTime, groupsAtSeq));
  const figures = [
    storyCard(story, "topology", "Span", {
      Level: (row) => row.level,
      Domains: (row) => count(row.span),
      "More than needed": (row) => count(row.excess),
    }),
    fragmentationCard(story.fragmentation),
  ].filter(Boolean);
  return [
    storyCard(
      story,
      "podGroups",
      "Pod groups",
      {
        Group: (row) => [h("span", { class: "path" }, row.podGroup), muted(` (${row.source})`)],
        Status: (row) => badge(COLOURS[row.status] ?? "Waiting", words(row.status)),
        Minimum: (row) => (row.minimum ? count(row.minimum) : muted("Unknown")),
        "On nodes": (row) => count(row.standing),
        Pending: (row) => count(row.pending),
        "Times out": (row) => storyTimeLink(story, row.deadline),
        Missing: (row) => row.missing,
      },
      podGroups.length > 0 && when(),
    ),
    storyCard(story, "heldRoom", "Room held for it", {
      Group: (row) => row.podGroup,
      Node: (row) => (row.node ? nodeLink(row.node) : muted("It has gone, so only the quota is held")),
      Room: (row) => resources(row.request),
      Until: (row) => storyTimeLink(story, row.until),
    }),
    storyCard(
      story,
      "domains",
      "Members by domain",
      {
        Set: (row) => [row.podGroup, row.set].filter(Boolean).join(", "),
        Domain: (row) => [h("span", { class: "path" }, row.domain), muted(` (${row.level})`)],
        Pods: (row) => count(row.pods),
        "In rank order": (row) => row.members,
      },
      domains.length > 0 && podGroups.length === 0 && when(),
    ),
    figures.length > 0 ? h("div", { class: "columns", "data-key": "topology" }, figures) : null,
  ];
}
