import { linkTo, parameter } from "./address.js";
import { PARTITION, get } from "./api.js";
import { h, show } from "./dom.js";
import { amount, count, milliseconds, moment, resourceNames } from "./format.js";
import { badge, empty, legend, meter, searchBox } from "./parts.js";
import { pageOf, pager, table } from "./table.js";

/** @typedef {{queue: Queue, depth: number, ceiling: Resources}} Branch */

/** @returns {Page} */
export function queuesPage() {
  const tree = h("section", { class: "card" });
  const key = legend(
    [{ class: "used" }, "Used"],
    [{ class: "asked" }, "Pending"],
    [{ class: "promised" }, "Guaranteed"],
    [{ class: "room" }, "Room up to the maximum"],
  );
  const controls = h("div", { class: "row" }, h("h1", {}, "Queues"), key, searchBox("Search queues"));
  return {
    element: h("div", { class: "stack" }, controls, tree),
    async refresh() {
      /** @type {Queue | null} */
      const root = await get(`${PARTITION}/queues`);
      const branches = root ? flatten(root, 0, {}, parameter("search").toLowerCase()) : [];
      if (branches.length === 0) return show(tree, empty("There is no queue to show."));
      const limited = new Set(branches.flatMap(({ queue }) => resourcesOfInterest(queue)));
      const names = resourceNames(Object.fromEntries([...limited].map((name) => [name, 0])));
      const hasHolders = branches.some(({ queue }) => queue.holder);
      const rows = pageOf(branches).map((branch) => [
        label(branch),
        ...names.map((name) => usage(branch, name)),
        running(branch.queue),
        count(branch.queue.demand?.pods ?? 0),
        ...(hasHolders ? [holder(branch.queue)] : []),
      ]);
      const headings = ["Queue", ...names, "Running", "Pending pods", ...(hasHolders ? ["Holder"] : [])];
      show(tree, table(headings, rows), pager(branches.length));
    },
  };
}

/**
 * The queues that match, with their ancestors. Each one's ceiling is the lowest maximum from it up.
 * @param {Queue} queue
 * @param {number} depth
 * @param {Resources} above
 * @param {string} search
 * @returns {Branch[]}
 */
function flatten(queue, depth, above, search) {
  const ceiling = { ...above };
  for (const [name, most] of Object.entries(queue.maxResource ?? {})) ceiling[name] = Math.min(most, above[name] ?? most);
  const below = (queue.children ?? []).flatMap((child) => flatten(child, depth + 1, ceiling, search));
  return below.length > 0 || queue.queuename.includes(search) ? [{ queue, depth, ceiling }, ...below] : [];
}

/**
 * Root's maximum is left out, since it lists everything that any node has.
 * @param {Queue} queue
 */
function resourcesOfInterest(queue) {
  const limits = queue.queuename === "root" ? {} : queue.maxResource;
  return Object.keys({ ...limits, ...queue.guaranteedResource, ...queue.allocatedResource, ...queue.demand });
}

/** @param {Branch} branch */
function label({ queue, depth }) {
  const path = queue.queuename;
  const traits = [queue.isLeaf && queue.sortingPolicy, !queue.isManaged && "dynamic"].filter(Boolean).join(", ");
  return h(
    "div",
    { class: "branch tight", style: `--depth: ${depth};` },
    h("a", { class: "name", href: linkTo("apps", { queue: path }), title: path }, path.slice(path.lastIndexOf(".") + 1)),
    h("span", { class: "muted" }, ` ${traits} `),
    queue.status !== "Active" && badge("Terminating", queue.status),
  );
}

/**
 * @param {Branch} branch
 * @param {string} name
 */
function usage({ queue, ceiling }, name) {
  const promised = queue.guaranteedResource?.[name] ?? 0;
  const used = queue.allocatedResource?.[name] ?? 0;
  const amounts = { used, whole: ceiling[name] ?? 0, asked: queue.demand?.[name], promised };
  return meter(name, amounts, promised > 0 ? `${amount(name, promised)} guaranteed` : "");
}

/** @param {Queue} queue */
function running({ runningApps = 0, maxRunningApps }) {
  return [count(runningApps), maxRunningApps ? h("span", { class: "muted" }, ` of ${count(maxRunningApps)}`) : null];
}

/** @param {Queue} queue */
function holder({ holder: held }) {
  if (!held) return "";
  return [
    h("a", { href: linkTo("app", { instance: held.instance }), title: `It guards ${held.guards}` }, held.application),
    h("div", { class: "muted tight" }, `due ${moment(milliseconds(held.due))}`),
  ];
}
