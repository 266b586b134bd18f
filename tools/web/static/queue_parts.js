// What the queue tree and a queue's own page both show.

import { h } from "./dom.js";
import { amount, count, modelOf, percent } from "./format.js";
import { queueLink } from "./links.js";
import { badge, legend, meter, muted } from "./parts.js";

/** @typedef {import("./queue_tree.js").Branch} Branch */

/**
 * Cores and memory, and what else these queues limit or use. Root's maximum lists all that any node has, so it is left
 * out, and `pods` or a model counts only if it is limited.
 * @param {Queue[]} queues
 */
export function resourcesOfInterest(queues) {
  const limited = queues.flatMap((queue) => [
    ...Object.keys({ ...(queue.parent ? queue.maxResource : {}), ...queue.guaranteedResource }),
    ...(queue.binding?.blocks && queue.binding.resource !== "applications" ? [queue.binding.resource] : []),
  ]);
  const used = queues.flatMap((queue) => Object.keys({ ...queue.allocatedResource, ...queue.demand }));
  const plain = used.filter((name) => name !== "pods" && !modelOf(name));
  return [...new Set(["vcore", "memory", ...[...limited, ...plain].sort()])];
}

export function usageLegend() {
  return legend(
    [{ class: "used" }, "Used"],
    [{ class: "asked" }, "Pending"],
    [{ class: "promised" }, "Guaranteed"],
    [{ class: "taken" }, "Taken by other queues"],
    [{ class: "room" }, "Room"],
  );
}

/**
 * @param {Branch} branch
 * @param {string} name
 */
export function usageMeter({ queue, ceiling }, name) {
  const promised = queue.guaranteedResource?.[name] ?? 0;
  const used = queue.allocatedResource?.[name] ?? 0;
  const { binding } = queue;
  const whole = ceiling[name] ?? 0;
  const room = binding?.resource === name ? Math.max((binding.limit ?? 0) - (binding.used ?? 0), 0) : whole;
  const amounts = { used, whole, asked: queue.demand?.[name], promised, taken: whole - used - room };
  return meter(name, amounts, promised > 0 ? `${amount(name, promised)} guaranteed` : "");
}

/**
 * The fullest limit from this queue up, in words.
 * @param {Queue} queue
 */
export function bindingLimit({ binding, queuename }) {
  if (!binding) return null;
  const { queue, resource, used = 0, limit = 0, share = 0, blocks } = binding;
  const text = blocks ? "Blocks work" : share >= 1 ? "Full" : "";
  const isCapacity = queue === "root" && resource !== "applications";
  const owner = isCapacity ? [" in the cluster"] : queue === queuename ? [] : [" in ", queueLink(queue)];
  return h(
    "div",
    { class: "binding" },
    h("span", { class: "tight" }, h("strong", {}, `${percent(used, limit)} `), text && badge("Waiting", text)),
    h("small", {}, `${amount(resource, used)} of ${amount(resource, limit)} ${resource}`, owner),
  );
}

/** @param {Queue} queue */
export function queueBadges({ status, belowGuarantee }) {
  return [
    status !== "Active" && badge("Terminating", status),
    belowGuarantee && badge("Starting", `Below guarantee: ${belowGuarantee.join(", ")}`),
  ];
}

/** @param {Queue} queue */
export function runningApps({ runningApps = 0, maxRunningApps }) {
  return [count(runningApps), maxRunningApps ? muted(` of ${count(maxRunningApps)}`) : null];
}

/**
 * Whose budget or past share it is.
 * @param {{queue: string, user?: string}} whose
 * @param {string} path Of the page's queue.
 */
export function accountName({ queue, user }, path) {
  if (!user) return [queue === path ? h("span", { class: "name" }, "This queue") : queueLink(queue)];
  return [h("span", { class: "name" }, `User ${user}`), ...(queue === path ? [] : [" in ", queueLink(queue)])];
}
