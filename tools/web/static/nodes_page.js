import { parameter } from "./address.js";
import { get } from "./api.js";
import { choice, option, searchBox, searchFilter } from "./controls.js";
import { h, show } from "./dom.js";
import { count, counted, modelOf, resourceNames } from "./format.js";
import { nodeLink } from "./links.js";
import { NodeMap } from "./node_map.js";
import { load, modelsOf, nodeBadges, nodeMeter, presentResources, usedOn } from "./node_parts.js";
import { empty, muted } from "./parts.js";
import { pageOf, pager, tableOf } from "./table.js";

const BY_NAME = new Intl.Collator("en", { numeric: true });
const ORDERS = { "": "By name", load: "Busiest first", idle: "Idlest first" };
const KINDS = { "": "All nodes", idle: "Idle", cordoned: "Cordoned", stranded: "Stranded GPUs" };

/** @returns {Page} */
export function nodesPage() {
  const heading = h("h1");
  const map = new NodeMap();
  const list = h("section", { class: "card" });
  const resourceChoice = choice("Resource", "resource");
  const choices = [resourceChoice, choice("Order", "order", ORDERS), choice("Which", "only", KINDS)];
  const controls = h("div", { class: "row" }, heading, searchBox("Search nodes"), choices);
  return {
    element: h("div", { class: "stack" }, controls, map.element, list),
    async refresh() {
      /** @type {ClusterNode[]} */
      const all = await get("rota/v1/nodes");
      const names = resourceNames(Object.fromEntries(all.flatMap(presentResources)));
      const chosen = parameter("resource");
      const resource = chosen || names[0];
      const nodes = arrange(
        all.filter((node) => !chosen || node.capacity?.[chosen]),
        resource,
      );
      const idle = nodes.filter(isIdle).length;
      const having = chosen && ` with ${modelOf(chosen) || chosen}`;
      show(heading, counted(nodes.length, "node"), having, muted(`, ${count(idle)} idle`));
      const offered = new Set([...names, ...all.flatMap(modelsOf).sort(), "pods", resource]);
      const options = [...offered].map((name) => option(name, `With ${modelOf(name) || name}`));
      show(resourceChoice, option("", "Any resource"), options);
      map.show(nodes, resource);
      show(list, nodes.length > 0 ? nodeTable(nodes, names) : empty("There is no node to show."), pager(nodes.length));
    },
  };
}

/**
 * It could take work, and has no pod, or none that holds the chosen resource.
 * @param {ClusterNode} node
 */
function isIdle(node) {
  return node.schedulable && usedOn(node, parameter("resource") || "pods") === 0;
}

/**
 * Filtered and ordered as the address asks.
 * @param {ClusterNode[]} all
 * @param {string} resource
 */
function arrange(all, resource) {
  const [only, order] = [parameter("only"), parameter("order")];
  const isWanted = (/** @type {ClusterNode} */ node) =>
    (only !== "idle" || isIdle(node)) &&
    (only !== "cordoned" || !node.schedulable) &&
    (only !== "stranded" || node.stranded);
  const nodes = all.filter(isWanted).filter(searchFilter((node) => node.nodeID));
  nodes.sort((a, b) => BY_NAME.compare(a.nodeID, b.nodeID));
  if (order === "load") nodes.sort((a, b) => load(b, resource) - load(a, resource));
  if (order === "idle")
    nodes.sort((a, b) => Number(b.schedulable) - Number(a.schedulable) || load(a, resource) - load(b, resource));
  return nodes;
}

/**
 * @param {ClusterNode[]} nodes
 * @param {string[]} names
 */
function nodeTable(nodes, names) {
  const meterOf = (/** @type {string} */ name) => (/** @type {ClusterNode} */ node) =>
    node.capacity?.[name] ? nodeMeter(node, name) : "";
  return tableOf(pageOf(nodes), (node) => node.nodeID, {
    Node: (node) => [h("span", { class: "name" }, nodeLink(node.nodeID)), " ", ...nodeBadges(node)],
    ...Object.fromEntries(names.map((name) => [name, meterOf(name)])),
    Model: (node) => modelsOf(node).map(modelOf).join(", "),
    Pods: (node) =>
      h("span", { class: "tight" }, count(usedOn(node, "pods")), muted(` of ${count(node.capacity?.pods ?? 0)}`)),
  });
}
