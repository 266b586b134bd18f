// The devices that an application holds, and those of a node.

import { h } from "./dom.js";
import { count, modelOf } from "./format.js";
import { podLink } from "./links.js";
import { modelsOf, nodeMeter, podOnNode } from "./node_parts.js";
import { card, muted } from "./parts.js";
import { storyCard } from "./story_card.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @param {Story} story */
export function appDevicesCard(story) {
  return storyCard(story, "devices", "Devices", {
    Pod: (row) => !story.pod && podLink(row.pod, row.podInstance),
    Claim: claimOf,
    Devices: (row) => devicesOf({ ...row, names: row.devices }),
    Model: (row) => row.model,
    "Counted as": (row) => row.resource,
    Use: (row) => row.use,
  });
}

/**
 * The log does not name the devices that are free.
 * @param {ClusterNode} node
 */
export function nodeDevicesCard(node) {
  const { allocations = [], foreignAllocations = [] } = node;
  const meters = modelsOf(node).map((name) => nodeMeter(node, name, modelOf(name)));
  const rows = [...allocations, ...foreignAllocations].flatMap((pod) =>
    (pod.devices ?? []).map((held, index) => ({ ...held, pod, key: `${pod.allocationKey} ${index}` })),
  );
  if (meters.length + rows.length === 0) return null;
  const list = tableOf(pageOf(rows, "devices"), ({ key }) => key, {
    "In use": (row) => devicesOf({ ...row, names: row.names?.join(", ") }),
    Model: (row) => row.model,
    Pod: ({ pod }) => podOnNode(node, pod),
    Claim: claimOf,
    Use: ({ adminAccess, consumed = {} }) =>
      adminAccess
        ? "admin access"
        : Object.entries(consumed)
            .map(([capacity, quantity]) => `${quantity} ${capacity}`)
            .join(", "),
  });
  return card("Devices", meters, rows.length > 0 && list, pager(rows.length, "devices"));
}

/** @param {{claim?: Maybe<string>, request?: Maybe<string>}} row */
function claimOf({ claim, request }) {
  return claim ? [h("span", { class: "path" }, claim), muted(` (${request})`)] : null;
}

/** @param {{names?: Maybe<string>, count: number, driver?: Maybe<string>, pool?: Maybe<string>}} row */
function devicesOf({ names, count: devices, driver, pool }) {
  if (!names) return [count(devices), muted(", chosen by the kubelet")];
  return [names, h("small", {}, `Pool ${pool} of ${driver}`)];
}
