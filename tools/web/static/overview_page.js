import { linkTo } from "./address.js";
import { get } from "./api.js";
import { appTable } from "./apps_page.js";
import { h, show } from "./dom.js";
import { count, resourceNames, words } from "./format.js";
import { HistoryChart } from "./history_chart.js";
import { badge, card, empty, meter, notice } from "./parts.js";

/** @returns {Page} */
export function overviewPage() {
  const apps = gauge("Running applications", "accent");
  const containers = gauge("Running containers", "blue");
  const summary = h("div", { class: "stack" });
  return {
    element: h("div", { class: "stack" }, h("div", { class: "columns" }, apps.element, containers.element), summary),
    async refresh() {
      /** @type {[Overview, AppPage]} */
      const [overview, newest] = await Promise.all([get("rota/v1/overview"), get("rota/v1/apps", { limit: 6 })]);
      const { applications, containers: pods } = overview.counts;
      const submitted = Object.values(applications.byState).reduce((sum, each) => sum + each, 0);
      show(apps.figures, figure("running-apps", applications.running), h("p", {}, `of ${count(submitted)} listed`));
      show(
        containers.figures,
        figure("running-containers", pods.running),
        h("p", {}, `${count(pods.pending)} pending`),
        h("p", {}, `${count(pods.placeholders)} placeholders`),
        h("p", {}, `${count(pods.cumulative)} ever placed`),
      );
      apps.history.show(overview.history, "totalApplications");
      containers.history.show(overview.history, "totalContainers");
      show(
        summary,
        overview.configRefusal && notice("Failed", `The newest configuration is refused: ${overview.configRefusal}`),
        overview.observing && notice("Starting", "Rota only observes: another scheduler places these pods."),
        h("div", { class: "columns" }, clusterCard(overview), statesCard(overview), waitingCard(overview)),
        card("Newest applications", appTable(newest.applications)),
      );
    },
    dispose() {
      apps.history.chart.destroy();
      containers.history.chart.destroy();
    },
  };
}

/**
 * @param {string} title
 * @param {string} colourName
 */
function gauge(title, colourName) {
  const history = new HistoryChart(title, colourName);
  const figures = h("div");
  const element = h("section", { class: "card gauge" }, h("h2", {}, title), figures, history.element);
  return { element, figures, history };
}

/**
 * @param {string} id
 * @param {number} value
 */
function figure(id, value) {
  return h("span", { id, class: "figure" }, count(value));
}

/**
 * @param {string} state
 * @param {HTMLElement} label
 * @param {number} value
 */
function tally(state, label, value) {
  return h("a", { class: "tally", href: linkTo("apps", { state }) }, label, count(value));
}

/** @param {Overview} overview */
function clusterCard({ partitions: [{ totalNodes, capacity }] }) {
  const names = resourceNames(capacity.capacity).filter((name) => capacity.capacity?.[name]);
  const meters = names.map((name) =>
    meter(name, { used: capacity.usedCapacity?.[name] ?? 0, whole: capacity.capacity?.[name] ?? 0 }, name),
  );
  return card(`Allocated on ${count(totalNodes)} ${totalNodes === 1 ? "node" : "nodes"}`, meters);
}

/** @param {Overview} overview */
function statesCard({ counts }) {
  const rows = Object.entries(counts.applications.byState).map(([state, apps]) => tally(state, badge(state), apps));
  return card("Applications by state", rows.length > 0 ? rows : empty("None has been submitted."));
}

/** @param {Overview} overview */
function waitingCard({ waiting }) {
  const rows = Object.entries(waiting).map(([reason, pods]) => tally("Waiting", badge("Waiting", words(reason)), pods));
  return card("Why pods wait", rows.length > 0 ? rows : empty("No pod is held back."));
}
