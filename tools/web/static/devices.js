// GPUs in the cluster, and the devices of a node and of an application.

import { linkTo } from "./address.js";
import { podLink, storyCard } from "./app_story.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { card, meter, muted, notice } from "./parts.js";
import { table } from "./table.js";

/**
 * Nothing if no node has one.
 * @param {Gpus[]} [resources]
 */
export function gpusCard(resources = []) {
  if (resources.length === 0) return null;
  const rows = resources.flatMap((gpus) => [
    gpuRow(gpus.resource, h("strong", {}, gpus.resource), gpus, strandedLink(gpus)),
    ...gpus.models.map((each) => gpuRow(`${gpus.resource}@${each.model}`, each.model, each)),
  ]);
  return card("GPUs", table(["Kind", "Not free", "Free", "Stranded"], rows), advice(resources));
}

/**
 * @param {string} resource
 * @param {import("./dom.js").Child} label
 * @param {{total: number, free: number}} figures
 * @param {import("./dom.js").Child} [stranded]
 */
function gpuRow(resource, label, { total, free }, stranded) {
  const name = h("a", { class: "path", href: linkTo("nodes", { resource }) }, label);
  return { key: resource, cells: [name, meter(resource, { used: total - free, whole: total }), count(free), stranded] };
}

/** @param {Gpus} gpus */
function strandedLink({ resource, stranded, strandedNodes, smallestRequest = 0 }) {
  if (stranded === 0) return "0";
  return h(
    "div",
    {},
    h(
      "a",
      { class: "aside", href: linkTo("nodes", { resource, only: "stranded" }) },
      `${count(stranded)} on ${counted(strandedNodes, "node")}`,
    ),
    h("small", {}, `Every pod that waits asks for ${count(smallestRequest)} or more`),
  );
}

/** @param {Gpus[]} resources */
function advice(resources) {
  const unpacked = resources.filter(({ recommendation }) => recommendation);
  const meaning = "A stranded GPU is free, but its node has too few for any pod that waits.";
  if (unpacked.length === 0) return h("p", { class: "muted" }, meaning);
  const sentence = [
    `${meaning} To strand fewer, fill one node before the next. Set this on the partition in queues.yaml: `,
    h("code", {}, unpacked[0].recommendation),
  ];
  return unpacked.some(({ stranded }) => stranded > 0)
    ? notice("Waiting", ...sentence)
    : h("p", { class: "muted" }, sentence);
}

/** @param {Story} story */
export function devicesCard(story) {
  return storyCard(story, "devices", "Devices", {
    Pod: (row) => !story.pod && podLink(row.pod, row.podInstance),
    Claim: (row) => claimOf(row),
    Devices: (row) => devicesOf({ ...row, names: row.devices }),
    Model: (row) => row.model,
    "Counted as": (row) => row.resource,
    Use: (row) => row.use,
  });
}

/** @param {{claim?: Maybe<string>, request?: Maybe<string>}} row */
export function claimOf({ claim, request }) {
  return claim ? [h("span", { class: "path" }, claim), muted(` (${request})`)] : null;
}

/** @param {{names?: Maybe<string>, count: number, driver?: Maybe<string>, pool?: Maybe<string>}} row */
export function devicesOf({ names, count: devices, driver, pool }) {
  if (!names) return [count(devices), muted(", chosen by the kubelet")];
  return [names, h("small", {}, `Pool ${pool} of ${driver}`)];
}
