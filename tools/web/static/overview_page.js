import { linkTo } from "./address.js";
import { get } from "./api.js";
import { listApps } from "./app_list.js";
import { directiveNotice, directivesOfPause } from "./directives.js";
import { h, show } from "./dom.js";
import { count, counted, milliseconds, resourceNames, words } from "./format.js";
import { fragmentationCard, gpusCard } from "./free_room.js";
import { badge, card, empty, meter, notice } from "./parts.js";
import { TimeChart } from "./time_chart.js";

/** @returns {Page} */
export function overviewPage() {
  const apps = gauge("Running applications", "accent");
  const containers = gauge("Running containers", "blue");
  const summary = h("div", { class: "stack" });
  return {
    element: h("div", { class: "stack" }, h("div", { class: "columns" }, apps.element, containers.element), summary),
    async refresh() {
      /** @type {[Overview, import("./app_list.js").FoundApps]} */
      const [overview, newest] = await Promise.all([get("rota/v1/overview"), listApps({ limit: 6 })]);
      const { applications, containers: pods } = overview.counts;
      const submitted = Object.values(applications.byState).reduce((sum, each) => sum + each, 0);
      show(apps.figures, figure("running-apps", applications.running), h("p", {}, `of ${count(submitted)} listed`));
      show(
        containers.figures,
        figure("running-containers", pods.running),
        h("p", {}, `${count(overview.waitingPods ?? 0)} waiting`),
        h("p", {}, counted(pods.placeholders, "placeholder")),
        h("p", {}, `${count(pods.cumulative)} ever placed`),
      );
      apps.history.show(samples(overview.history, "totalApplications"));
      containers.history.show(samples(overview.history, "totalContainers"));
      show(
        summary,
        overview.configRefusal && notice("Failed", `The newest configuration is refused: ${overview.configRefusal}`),
        overview.observing && notice("Starting", "Rota only observes: another scheduler places these pods."),
        overview.paused?.flatMap(directivesOfPause).map(directiveNotice),
        h("div", { class: "columns" }, clusterCard(overview), statesCard(overview), waitingCard(overview)),
        gpusCard(overview.gpus),
        fragmentationCard(overview.fragmentation),
        card("Newest applications", newest.table),
      );
    },
    dispose() {
      apps.history.dispose();
      containers.history.dispose();
    },
  };
}

/**
 * @param {string} title
 * @param {string} colourName
 */
function gauge(title, colourName) {
  const history = new TimeChart(title, [{ label: title, colour: colourName }]);
  const figures = h("div");
  const element = h("section", { class: "card gauge" }, h("h2", {}, title), figures, history.element);
  return { element, figures, history };
}

/**
 * @param {HistoryRow[]} rows
 * @param {"totalApplications" | "totalContainers"} field
 */
function samples(rows, field) {
  return rows.map((row) => ({ time: milliseconds(row.timestamp), values: [Number(row[field])] }));
}

/**
 * @param {string} id
 * @param {number} value
 */
function figure(id, value) {
  return h("span", { id, class: "figure" }, count(value));
}

/**
 * @param {import("./address.js").Parameters | false} filter That of the list behind the figure, if one has just those.
 * @param {HTMLElement | string} label
 * @param {number} value
 */
function tally(filter, label, value) {
  const href = filter && linkTo("apps", filter);
  return h(href ? "a" : "div", { class: "tally", href, "data-key": href }, h("span", {}, label), count(value));
}

/** @param {Overview} overview */
function clusterCard({ partitions: [{ totalNodes, capacity }] }) {
  const names = resourceNames(capacity.capacity).filter((name) => capacity.capacity?.[name]);
  const meters = names.map((name) =>
    meter(name, { used: capacity.usedCapacity?.[name] ?? 0, whole: capacity.capacity?.[name] ?? 0 }, name),
  );
  return card(`Allocated on ${counted(totalNodes, "node")}`, meters);
}

/** @param {Overview} overview */
function statesCard({ counts, failed = 0, heldApplications = 0, paused = [] }) {
  // The filter Failed takes in the outcome too, so it is the list of the second figure, and not of that state's.
  const rows = Object.entries(counts.applications.byState).map(([state, apps]) =>
    tally((state !== "Failed" || apps === failed) && { state }, badge(state), apps),
  );
  const notable = [
    failed > (counts.applications.byState.Failed ?? 0) &&
      tally({ state: "Failed" }, "Failed, by state or outcome", failed),
    // The filter Held takes in what is paused too.
    heldApplications > 0 && tally(paused.length === 0 && { state: "Held" }, "Held", heldApplications),
  ];
  return card(
    "Applications by state",
    rows.length > 0 ? rows : empty("None has been submitted."),
    h("div", { class: "sum" }, notable),
  );
}

/** @param {Overview} overview */
function waitingCard({ waiting, waitingPods = 0, waitingPlaceholders: placeholders = 0 }) {
  if (waitingPods === 0) return card("Why pods wait", empty("No pod is held back."));
  const rows = Object.entries(waiting).map(([reason, pods]) =>
    tally({ reason }, badge("Waiting", words(reason)), pods),
  );
  const real = counted(waitingPods - placeholders, "pod");
  const parts = `${real}, and ${counted(placeholders, "placeholder")} for pods yet to come`;
  const sum = [tally({ state: "Waiting" }, "In all", waitingPods), placeholders > 0 && h("small", {}, parts)];
  return card("Why pods wait", rows, h("div", { class: "sum" }, sum));
}
