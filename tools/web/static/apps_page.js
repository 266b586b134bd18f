import { linkTo, linkWith, parameter } from "./address.js";
import { get } from "./api.js";
import { h, show } from "./dom.js";
import { count, milliseconds, moment, resources } from "./format.js";
import { badge, bound, empty, option, searchBox } from "./parts.js";
import { PAGE_LENGTH, offset, pager, table } from "./table.js";

const STATES = "Waiting New Accepted Starting Running Completing Completed Resuming Failing Failed Rejected".split(" ");

/** @returns {Page} */
export function appsPage() {
  const heading = h("h1");
  const list = h("section", { class: "card" });
  const choices = STATES.map((state) => option(state, state));
  const states = bound(h("select", { "aria-label": "State" }, option("", "Any state"), choices), "state");
  const controls = h("div", { class: "row" }, heading, searchBox("Search ids, users and queues"), states);
  return {
    element: h("div", { class: "stack" }, controls, list),
    async refresh() {
      const filter = { search: parameter("search"), state: parameter("state"), queue: parameter("queue") };
      /** @type {AppPage} */
      const found = await get("rota/v1/apps", { ...filter, offset: offset(), limit: PAGE_LENGTH });
      const everyQueue = h("a", { href: linkWith({ queue: "" }), class: "muted", "aria-label": "In any queue" }, " ×");
      const title = `${count(found.total)} ${found.total === 1 ? "application" : "applications"}`;
      show(heading, title, filter.queue && [` in ${filter.queue}`, everyQueue]);
      show(list, appTable(found.applications), pager(found.total));
    },
  };
}

/** @param {App[]} apps */
export function appTable(apps) {
  if (apps.length === 0) return empty("There is no application to show.");
  return table(
    ["Application", "State", "Queue", "User", "Pods", "Holds", "Submitted"],
    apps.map((app) => [
      [
        h("a", { class: "name", href: linkTo("app", { instance: app.instance }) }, app.applicationID),
        app.brokenGang && h("small", {}, `Its gang is broken: ${app.brokenGang}`),
        app.waiting && h("small", {}, app.waiting.message),
      ],
      stateBadges(app),
      app.queueName,
      app.user,
      h("span", { class: "tight" }, podCounts(app)),
      resources(app.usedResource),
      h("span", { class: "tight muted" }, moment(milliseconds(app.submissionTime))),
    ]),
  );
}

/** @param {App} app */
export function stateBadges({ applicationState, outcome }) {
  const addsNothing = !outcome || outcome === applicationState;
  return h("span", { class: "tight" }, badge(applicationState), !addsNothing && [" ", badge(outcome)]);
}

/** @param {App} app */
function podCounts({ containers }) {
  const counts = Object.entries(containers ?? {}).filter(([, pods]) => pods > 0);
  return counts.map(([kind, pods]) => `${count(pods)} ${kind}`).join(", ");
}
