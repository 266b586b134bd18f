import { parameter } from "./address.js";
import { ApiError, PARTITION, get } from "./api.js";
import { nodeDevicesCard } from "./devices.js";
import { h, show } from "./dom.js";
import { counted, milliseconds, resourceNames, resources } from "./format.js";
import { appLink, timeLink } from "./links.js";
import { nodeBadges, nodeMeter, podOnNode, presentResources } from "./node_parts.js";
import { card, empty, legend, muted } from "./parts.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @returns {Page} */
export function nodePage() {
  const element = h("div", { class: "stack" });
  return {
    element,
    async refresh() {
      // A browser would take a name of dots for a step in the route's path.
      if (/^\.{0,2}$/.test(parameter("name"))) throw new ApiError(400, "The address names no node");
      /** @type {ClusterNode} */
      const node = await get(`${PARTITION}/node/${encodeURIComponent(parameter("name"))}`);
      const names = resourceNames(Object.fromEntries(presentResources(node)));
      const key = legend([{ class: "used" }, "Rota's pods"], [{ class: "other" }, "Other schedulers' pods"]);
      show(
        element,
        h("div", { class: "row" }, h("h1", {}, node.nodeID), nodeBadges(node), key),
        h("div", { class: "columns" }, ...names.map((name) => card(name, nodeMeter(node, name)))),
        holdsCard(node),
        nodeDevicesCard(node),
        podsCard(node),
      );
    },
  };
}

/** @param {ClusterNode} node */
function podsCard(node) {
  const { allocations = [], foreignAllocations = [], hiddenPods = 0 } = node;
  const pods = [...allocations, ...foreignAllocations];
  if (pods.length + hiddenPods === 0) return card("Pods", empty("No pod is on this node."));
  const list = tableOf(pageOf(pods), (pod) => pod.allocationKey, {
    Pod: (pod) => [podOnNode(node, pod), pod.placeholder && muted(" (placeholder)")],
    Application: (pod) =>
      pod.applicationId
        ? appLink({ application: pod.applicationId, instance: pod.instance })
        : foreignAllocations.includes(pod) && muted("Another scheduler's"),
    Holds: (pod) => resources(pod.resource),
    Since: (pod) => muted(timeLink(milliseconds(pod.allocationTime))),
  });
  const others = hiddenPods > 0 && h("p", { class: "muted" }, `Other teams have ${counted(hiddenPods, "pod")} here.`);
  return card("Pods", list, pager(pods.length), others);
}

/** @param {ClusterNode} node */
function holdsCard({ holds = [] }) {
  if (holds.length === 0) return null;
  const list = tableOf(holds, (_, index) => index, {
    Group: (hold) => hold.podGroup ?? muted("Another team's"),
    Application: ({ application, instance }) => application && appLink({ application, instance }),
    Room: (hold) => resources(hold.resource),
    Until: (hold) => timeLink(milliseconds(hold.until)),
  });
  return card("Held room", h("p", { class: "muted" }, "For the successors of members that a group has lost."), list);
}
