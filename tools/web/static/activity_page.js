import { KINDS, KIND_NAMES, activityFilter, fetchActivity } from "./activity.js";
import { linkWith, momentOf, parameter } from "./address.js";
import { isBadChoice } from "./api.js";
import { searchBox, textBox } from "./controls.js";
import { h, show } from "./dom.js";
import { count, counted, moment, words } from "./format.js";
import { appLink, queueLink, withTimeLinks } from "./links.js";
import { badge, empty, muted } from "./parts.js";
import { PAGE_LENGTH, offset, pager, tableOf } from "./table.js";

/** @type {Record<string, string>} */
const TYPES_IN_WORDS = { Away: "Down", Unobserved: "Down" };

/** @returns {Page} */
export function activityPage() {
  const heading = h("h1", {}, "Activity");
  const boxes = [
    searchBox("Search activity"),
    textBox("Queue", "queue"),
    textBox("User", "user"),
    textBox("Application", "app"),
  ];
  const kinds = h("nav", { class: "chips", "aria-label": "Kinds of activity" });
  const list = h("section", { class: "card" });
  return {
    element: h("div", { class: "stack" }, h("div", { class: "row filters" }, heading, boxes), kinds, list),
    async refresh({ asked, isPast }) {
      try {
        const part = { at: asked, offset: offset(), limit: PAGE_LENGTH };
        const { activity, counts, total } = await fetchActivity({ ...activityFilter(), ...part });
        show(heading, "Activity", isPast && muted(" up to this moment"));
        show(kinds, kindLinks(counts));
        show(list, activity.length > 0 ? entryTable(activity) : empty("There is no activity to show."), pager(total));
      } catch (error) {
        if (!isBadChoice(error)) throw error;
        show(kinds, kindLinks());
        show(list, empty(error.message));
      }
    },
  };
}

/** @param {Activity["counts"]} [counts] */
function kindLinks(counts) {
  const chosen = parameter("kind").split(",");
  /** @type {(kind: string, title: string, entries?: number, state?: string) => HTMLElement} */
  const link = (kind, title, entries, state) => {
    const attributes = {
      href: linkWith({ kind, offset: 0 }),
      "data-state": state,
      "aria-current": chosen.includes(kind) && "true",
    };
    return h("a", attributes, title, entries !== undefined && [" ", h("strong", {}, count(entries))]);
  };
  const total = counts && Object.values(counts).reduce((sum, each) => sum + each, 0);
  return [
    link("", "All", total),
    ...KIND_NAMES.map((kind) => link(kind, KINDS[kind].title, counts?.[kind], KINDS[kind].state)),
  ];
}

/** @param {ActivityEntry[]} entries */
function entryTable(entries) {
  return tableOf(
    entries,
    ({ seq, type }) => `${seq} ${type}`,
    {
      When: when,
      "What happened": whatHappened,
      Applications: applications,
      "Queue, user": ({ queue, actor, user }) => [
        queue && queueLink(queue),
        (actor ?? user) && h("small", {}, actor ?? user),
      ],
    },
    "activity",
  );
}

/** @param {ActivityEntry} entry */
function when({ time, seq, kind, type, from }) {
  /** @type {(shown: string, at: string) => HTMLElement} */
  const link = (shown, at) =>
    h("a", { href: linkWith({ at, offset: 0 }) }, h("time", { datetime: shown }, moment(Date.parse(shown))));
  // At `from` itself Rota was still there.
  const since = from && h("small", {}, "since ", link(from, momentOf(Date.parse(from) + 1)));
  const label = badge(KINDS[kind].state, TYPES_IN_WORDS[type] ?? words(type));
  return [link(time, momentOf(time, seq)), since, h("div", { class: "kind" }, label)];
}

/** @param {ActivityEntry} entry */
function whatHappened({ message, changes = [], changesLeftOut }) {
  const lines = changes.filter((change) => !message.includes(change));
  if (changesLeftOut) lines.push(`and ${counted(changesLeftOut, "more change")}`);
  return [...withTimeLinks(message), ...lines.map((line) => h("small", {}, line))];
}

/** @param {ActivityEntry} entry */
function applications({ application, instance, knownAs, victims = [], forApplication, forInstance }) {
  const subjects = application ? [{ application, instance }] : victims;
  const lines = subjects.map(
    (each) => each.application && h("div", {}, appLink({ ...each, application: each.application })),
  );
  const taker = forApplication && appLink({ application: forApplication, instance: forInstance });
  return [...lines, knownAs && h("small", {}, knownAs), taker && h("div", {}, muted("for "), taker)];
}
