import { linkTo, parameter } from "./address.js";
import { PARTITION, get } from "./api.js";
import { h, show } from "./dom.js";
import { count, milliseconds, moment, resourceNames, resources } from "./format.js";
import { NodeMap, load } from "./node_map.js";
import { badge, bound, card, empty, legend, meter, option, searchBox } from "./parts.js";
import { pageOf, pager, table } from "./table.js";

const BY_NAME = new Intl.Collator("en", { numeric: true });

/** @returns {Page} */
export function nodesPage() {
  const heading = h("h1");
  const map = new NodeMap();
  const list = h("section", { class: "card" });
  const resourceChoice = bound(h("select", { "aria-label": "Resource" }), "resource");
  const orders = [option("", "By name"), option("load", "Busiest first")];
  const orderChoice = bound(h("select", { "aria-label": "Order" }, orders), "order");
  const controls = h("div", { class: "row" }, heading, searchBox("Search nodes"), resourceChoice, orderChoice);
  return {
    element: h("div", { class: "stack" }, controls, map.element, list),
    async refresh() {
      /** @type {ClusterNode[]} */
      const all = await get("rota/v1/nodes");
      const names = resourceNames(Object.fromEntries(all.flatMap(presentResources)));
      const resource = parameter("resource") || names[0];
      const nodes = all.filter((node) => node.nodeID.includes(parameter("search").toLowerCase()));
      nodes.sort((a, b) => BY_NAME.compare(a.nodeID, b.nodeID));
      if (parameter("order")) nodes.sort((a, b) => load(b, resource) - load(a, resource));
      show(heading, `${count(nodes.length)} ${nodes.length === 1 ? "node" : "nodes"}`);
      show(resourceChoice, ...names.map((name, index) => option(index === 0 ? "" : name, name)));
      map.show(nodes, resource);
      const rows = pageOf(nodes).map((node) => [
        [h("a", { class: "name", href: linkTo("node", { name: node.nodeID }) }, node.nodeID), " ", ...nodeBadges(node)],
        ...names.map((name) => (node.capacity?.[name] ? nodeMeter(node, name) : "")),
        count((node.allocated?.pods ?? 0) + (node.occupied?.pods ?? 0)),
      ]);
      const content = nodes.length > 0 ? table(["Node", ...names, "Pods"], rows) : empty("There is no node to show.");
      show(list, content, pager(nodes.length));
    },
  };
}

/** @returns {Page} */
export function nodePage() {
  const element = h("div", { class: "stack" });
  return {
    element,
    async refresh() {
      /** @type {ClusterNode} */
      const node = await get(`${PARTITION}/node/${encodeURIComponent(parameter("name"))}`);
      const pods = [...(node.allocations ?? []), ...(node.foreignAllocations ?? [])];
      const names = resourceNames(Object.fromEntries(presentResources(node)));
      const key = legend([{ class: "used" }, "Rota's pods"], [{ class: "other" }, "Other schedulers' pods"]);
      const headings = ["Pod", "Application", "Holds", "Since"];
      show(
        element,
        h("div", { class: "row" }, h("h1", {}, node.nodeID), nodeBadges(node), key),
        h("div", { class: "columns" }, ...names.map((name) => card(name, nodeMeter(node, name)))),
        card("Pods", pods.length > 0 ? table(headings, pods.map(podRow)) : empty("No pod is on this node.")),
      );
    },
  };
}

/** @param {ClusterNode} node */
function presentResources({ capacity = {} }) {
  return Object.entries(capacity).filter(([, whole]) => whole > 0);
}

/** @param {ClusterNode} node */
function nodeBadges(node) {
  return [!node.schedulable && badge("Failed", "Cordoned"), node.isReserved && badge("Waiting", "Reserved")];
}

/**
 * @param {ClusterNode} node
 * @param {string} name
 */
function nodeMeter({ allocated, occupied, capacity }, name) {
  return meter(name, { used: allocated?.[name] ?? 0, other: occupied?.[name], whole: capacity?.[name] ?? 0 });
}

/** @param {Allocation} pod */
function podRow({ allocationTags: tags, applicationId: id, placeholder, resource, allocationTime = 0 }) {
  const name = `${tags["kubernetes.io/meta/namespace"]}/${tags["kubernetes.io/meta/podName"]}`;
  return [
    [h("span", { class: "name" }, name), placeholder && h("span", { class: "muted" }, " (placeholder)")],
    id ? h("a", { href: linkTo("app", { id }) }, id) : h("span", { class: "muted" }, "Another scheduler's"),
    resources(resource),
    h("span", { class: "tight muted" }, moment(milliseconds(allocationTime))),
  ];
}
