import { PARTITION, get } from "./api.js";
import { budgetBadge, budgetMeter } from "./budgets.js";
import { choice, chosenOf, searchBox, searchFilter, titlesOf } from "./controls.js";
import { directiveLine, directivesOfPause } from "./directives.js";
import { h, show } from "./dom.js";
import { count, counted } from "./format.js";
import { holderOf } from "./holder.js";
import { queueLink } from "./links.js";
import { empty, muted } from "./parts.js";
import { pastShareOf } from "./past_shares.js";
import { bindingLimit, queueBadges, resourcesOfInterest, runningApps, usageLegend, usageMeter } from "./queue_parts.js";
import { branchesOf } from "./queue_tree.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @typedef {import("./queue_tree.js").Branch} Branch */

/** @type {Record<string, {title: string, weigh?: (queue: Queue) => number}>} The heaviest comes first. */
const ORDERS = {
  "": { title: "As a tree" },
  limit: {
    title: "Nearest to a limit first",
    weigh: ({ binding }) => (binding?.share ?? 0) + (binding?.blocks ? 1 : 0),
  },
  guarantee: { title: "Below guarantee first", weigh: shortfall },
  pending: { title: "Most pending first", weigh: ({ demand }) => demand?.pods ?? 0 },
};

/** @returns {Page} */
export function queuesPage() {
  const tree = h("section", { class: "card" });
  const order = choice("Order", "order", titlesOf(ORDERS));
  const controls = h("div", { class: "row" }, h("h1", {}, "Queues"), usageLegend(), searchBox("Search queues"), order);
  return {
    element: h("div", { class: "stack" }, controls, tree),
    async refresh() {
      /** @type {[Queue | null, Shares]} */
      const [root, shares] = await Promise.all([get(`${PARTITION}/queues`), get("rota/v1/shares")]);
      const all = root ? branchesOf(root) : [];
      const found = all.filter(searchFilter(({ queue }) => queue.queuename));
      const { weigh } = ORDERS[chosenOf("order", ORDERS)];
      const branches = weigh ? found.sort((a, b) => weigh(b.queue) - weigh(a.queue)) : withAncestors(found, all);
      if (branches.length === 0) return show(tree, empty("There is no queue to show."));
      show(tree, queueTable(branches, shares, !weigh), pager(branches.length));
    },
  };
}

/**
 * The largest share of a guarantee that it wants and lacks.
 * @param {Queue} queue
 */
function shortfall({ belowGuarantee = [], allocatedResource = {}, guaranteedResource = {} }) {
  return Math.max(0, ...belowGuarantee.map((name) => 1 - (allocatedResource[name] ?? 0) / guaranteedResource[name]));
}

/**
 * @param {Branch[]} found
 * @param {Branch[]} all
 */
function withAncestors(found, all) {
  const wanted = new Set(found.map(({ queue }) => queue.queuename));
  for (const { queue } of [...all].reverse()) {
    if (queue.parent && wanted.has(queue.queuename)) wanted.add(queue.parent);
  }
  return all.filter(({ queue }) => wanted.has(queue.queuename));
}

/**
 * @param {Branch[]} branches
 * @param {Shares} shares
 * @param {boolean} isTree
 */
function queueTable(branches, { accounts, budgets }, isTree) {
  /** @type {(queue: Queue) => (whose: {queue: string, user?: string}) => boolean} */
  const isOf = (queue) => (whose) => whose.queue === queue.queuename && !whose.user;
  const names = resourcesOfInterest(branches.map(({ queue }) => queue));
  return tableOf(pageOf(branches), ({ queue }) => queue.queuename, {
    Queue: (branch) => label(branch, isTree),
    "Limit that binds": ({ queue }) => bindingLimit(queue),
    ...Object.fromEntries(names.map((name) => [name, (/** @type {Branch} */ branch) => usageMeter(branch, name)])),
    "Past share": ({ queue }) => pastShareOf(accounts.find(isOf(queue))),
    Budget: ({ queue }) => budgets.filter(isOf(queue)).flatMap((each) => [budgetMeter(each), budgetBadge(each)]),
    Running: ({ queue }) => h("span", { class: "tight" }, runningApps(queue)),
    "Pending pods": ({ queue }) => count(queue.demand?.pods ?? 0),
    Holder: ({ queue }) => holderOf(queue),
  });
}

/**
 * @param {Branch} branch
 * @param {boolean} isTree
 */
function label({ queue, depth, pause }, isTree) {
  const path = queue.queuename;
  const traits = [queue.isLeaf && queue.sortingPolicy, !queue.isManaged && "dynamic"].filter(Boolean).join(", ");
  return h(
    "div",
    { class: "branch", style: `--depth: ${isTree ? depth : 0};` },
    h("span", { class: "name" }, queueLink(path, isTree ? path.slice(path.lastIndexOf(".") + 1) : path)),
    muted(` ${traits} `),
    queueBadges(queue),
    queue.hiddenChildren ? h("small", {}, `With ${counted(queue.hiddenChildren, "queue")} of other teams`) : null,
    directivesOfPause(pause).map(directiveLine),
  );
}
