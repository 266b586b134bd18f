// What the list of nodes, their map and a node's own page share.

import { count, modelOf } from "./format.js";
import { podLink } from "./links.js";
import { badge, meter } from "./parts.js";

/**
 * What any scheduler's pods hold of a resource.
 * @param {ClusterNode} node
 * @param {string} resource
 */
export function usedOn({ allocated, occupied }, resource) {
  return (allocated?.[resource] ?? 0) + (occupied?.[resource] ?? 0);
}

/**
 * The same as a share of the node's capacity.
 * @param {ClusterNode} node
 * @param {string} resource
 */
export function load(node, resource) {
  return usedOn(node, resource) > 0 ? Math.min(usedOn(node, resource) / (node.capacity?.[resource] ?? 0), 1) : 0;
}

/** @param {ClusterNode} node */
export function presentResources({ capacity = {} }) {
  return Object.entries(capacity).filter(([, whole]) => whole > 0);
}

/**
 * As RESOURCE@MODEL.
 * @param {ClusterNode} node
 */
export function modelsOf({ capacity = {} }) {
  return Object.keys(capacity).filter(modelOf);
}

/** @param {ClusterNode} node */
export function nodeBadges(node) {
  const stranded = Object.values(node.stranded ?? {}).reduce((sum, each) => sum + each, 0);
  return [
    !node.schedulable && badge("Failed", "Cordoned"),
    node.isReserved && badge("Waiting", "Reserved"),
    node.held && badge("Waiting", "Room held"),
    stranded > 0 && badge("Waiting", `${count(stranded)} stranded`),
  ];
}

/**
 * @param {ClusterNode} node
 * @param {string} name
 * @param {string} [remark]
 */
export function nodeMeter({ allocated, occupied, capacity }, name, remark) {
  return meter(name, { used: allocated?.[name] ?? 0, other: occupied?.[name], whole: capacity?.[name] ?? 0 }, remark);
}

/**
 * A link, but for another scheduler's pod, which has no page.
 * @param {ClusterNode} node
 * @param {Allocation} pod
 */
export function podOnNode({ foreignAllocations = [] }, pod) {
  const tags = pod.allocationTags;
  const name = `${tags["kubernetes.io/meta/namespace"]}/${tags["kubernetes.io/meta/podName"]}`;
  return foreignAllocations.includes(pod) ? name : podLink(name);
}
