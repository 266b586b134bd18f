// How much of the cluster's free room can be used: stranded GPUs, and fragmentation.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { card, meter, notice } from "./parts.js";
import { table, tableOf } from "./table.js";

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

/**
 * A row for each resource, and a column for each level. Nothing if no level is configured.
 * @param {Fragmentation[]} [figures]
 */
export function fragmentationCard(figures = []) {
  if (figures.length === 0) return null;
  /** @type {Record<string, (resource: string) => string>} */
  const columns = { Resource: (resource) => resource };
  for (const { level } of figures) {
    columns[level] = (resource) => {
      const fraction = figures.find((each) => each.level === level && each.resource === resource)?.fraction ?? 0;
      return `${Math.round(100 * fraction)}%`;
    };
  }
  return card(
    "Fragmentation",
    h("p", { class: "muted" }, "Of what is free in the cluster, the part in domains where some is in use."),
    tableOf([...new Set(figures.map(({ resource }) => resource))], (resource) => resource, columns),
  );
}
