import { linkTo, parameter } from "./address.js";
import { ApiError, PARTITION, get, whoami } from "./api.js";
import { findApps, stateChoice } from "./app_list.js";
import { budgetNotices, budgetsCard } from "./budgets.js";
import { mayCommand, queueButtons } from "./command_buttons.js";
import { searchBox } from "./controls.js";
import { directiveNotice, directivesOfPause } from "./directives.js";
import { h, show } from "./dom.js";
import { amount, count, counted } from "./format.js";
import { holderOf } from "./holder.js";
import { queueLink } from "./links.js";
import { card, facts, notice, startAtTop } from "./parts.js";
import { pastShareCards } from "./past_shares.js";
import { QueueHistory } from "./queue_history.js";
import { bindingLimit, queueBadges, resourcesOfInterest, runningApps, usageLegend, usageMeter } from "./queue_parts.js";
import { branchesOf, parentOf } from "./queue_tree.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @typedef {import("./queue_tree.js").Branch} Branch */
/** @typedef {import("./app_list.js").FoundApps} FoundApps */
/** @typedef {AccountUsage & {who: string}} LimitedAccount */

/** @returns {Page} */
export function queuePage() {
  const [summary, list, heading] = [h("div", { class: "stack" }), h("section", { class: "card" }), h("h2")];
  const history = new QueueHistory();
  const controls = h("div", { class: "row" }, heading, searchBox("Search its applications"), stateChoice());
  const element = h("div", { class: "stack" }, summary, history.element, controls, list);
  return {
    element,
    async refresh(scene) {
      const path = parameter("path").trim().toLowerCase();
      if (!path) throw new ApiError(400, "The address names no queue");
      /** @type {[Queue | null, Series, FoundApps, LimitedAccount[], Shares, boolean]} */
      const [root, series, apps, accounts, shares, hasButtons] = await Promise.all([
        get(`${PARTITION}/queues`),
        history.fetch(path, scene),
        findApps({ queue: path }),
        limitedAccounts(path),
        get("rota/v1/shares", { queue: parentOf(path) }),
        mayCommand(scene),
      ]);
      const branch = (root ? branchesOf(root) : []).find(({ queue }) => queue.queuename === path);
      const absence = notice("Completed", "It does not exist at this moment.");
      startAtTop(element, path);
      show(
        summary,
        title(path, branch?.queue, hasButtons),
        budgetNotices(shares, path),
        branch ? [...limitsParts(branch), accountsCard(accounts)] : absence,
        budgetsCard(shares, path),
        pastShareCards(shares, path),
      );
      history.show(series, resourcesOfInterest(branch ? [branch.queue] : []));
      show(heading, counted(apps.total, "application"));
      show(list, apps.table, pager(apps.total));
    },
    dispose: () => history.dispose(),
  };
}

/**
 * @param {string} path
 * @param {Queue | undefined} queue
 * @param {boolean} hasButtons
 */
function title(path, queue, hasButtons) {
  const parts = path.split(".");
  const ancestors = parts
    .slice(0, -1)
    .flatMap((part, index) => [queueLink(parts.slice(0, index + 1).join("."), part), "."]);
  return h(
    "div",
    { class: "row", "data-key": "title" },
    h("h1", {}, ancestors, parts.at(-1)),
    queue && queueBadges(queue),
    h("a", { class: "aside", href: linkTo("activity", { queue: path }) }, "Its activity"),
    h("a", { class: "aside", href: linkTo("usage", { queue: path }) }, "Its bill"),
    queue && hasButtons && queueButtons(queue),
  );
}

/** @param {Branch} branch */
function limitsParts(branch) {
  const { queue } = branch;
  /** @type {(amounts: Resources | undefined) => string} */
  const limits = (amounts = {}) =>
    Object.entries(amounts)
      .map(([name, most]) => `${amount(name, most)} ${name}`)
      .join(", ") || "None";
  const figures = facts({
    Guaranteed: limits(queue.guaranteedResource),
    Maximum: limits(queue.maxResource),
    "Limit that binds": bindingLimit(queue),
    "Running applications": runningApps(queue),
    "Pending pods": count(queue.demand?.pods ?? 0),
    Order: queue.sortingPolicy,
    Holder: holderOf(queue),
    "Queues in it": queue.children?.flatMap(({ queuename }) => [
      queueLink(queuename, queuename.slice(queue.queuename.length + 1)),
      " ",
    ]),
  });
  const meters = resourcesOfInterest([queue]).map((name) => [name, usageMeter(branch, name)]);
  return [
    ...directivesOfPause(branch.pause).map(directiveNotice),
    card("Limits", figures, facts(Object.fromEntries(meters)), usageLegend()),
  ];
}

/**
 * The users and groups that have a limit in this queue.
 * @param {string} path
 */
async function limitedAccounts(path) {
  const kinds = (await whoami()).reads === "everything" ? ["users", "groups"] : ["users"];
  /** @type {Account[][]} */
  const lists = await Promise.all(kinds.map((kind) => get(`${PARTITION}/usage/${kind}`)));
  /** @type {(usage: AccountUsage) => AccountUsage[]} */
  const everywhere = (usage) => [usage, ...(usage.children ?? []).flatMap(everywhere)];
  return lists.flat().flatMap(({ userName, groupName, queues }) => {
    const here = everywhere(queues).find(({ queuePath }) => queuePath === path);
    return here?.maxResources || here?.maxApplications
      ? [{ who: userName ? `User ${userName}` : `Group ${groupName}`, ...here }]
      : [];
  });
}

/** @param {LimitedAccount[]} accounts */
function accountsCard(accounts) {
  if (accounts.length === 0) return null;
  const list = tableOf(pageOf(accounts, "accounts"), ({ who }) => who, {
    Whose: ({ who }) => h("span", { class: "name" }, who),
    Resources: ({ resourceUsage = {}, maxResources = {} }) =>
      Object.entries(maxResources).map(([name, most]) =>
        h("div", {}, `${amount(name, resourceUsage[name] ?? 0)} of ${amount(name, most)} ${name}`),
      ),
    Applications: ({ runningApplications = [], maxApplications: most }) =>
      most ? `${count(runningApplications.length)} of ${count(most)}` : "",
  });
  return card("Limits of users and groups", list, pager(accounts.length, "accounts"));
}
