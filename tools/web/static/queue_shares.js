// Past shares and budgets, for the queue tree and a queue's own page.

import { get } from "./api.js";
import { h } from "./dom.js";
import { count, duration, isInBytes, resourceHours, seconds } from "./format.js";
import { badge, card, muted, notice, queueLink, timeLink } from "./parts.js";
import { pageOf, pager, tableOf } from "./table.js";

const PERCENT = new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 1 });

/**
 * Those in and above a queue, or all.
 * @param {string} [queue]
 * @returns {Promise<Shares>}
 */
export function fetchShares(queue) {
  return get("rota/v1/shares", { queue });
}

/** @param {string} path */
export function parentOf(path) {
  return path.slice(0, Math.max(path.lastIndexOf("."), 0));
}

/** @param {PastShare | undefined} account */
export function pastShareOf(account) {
  return account && [PERCENT.format(account.pastShare), account.resource && h("small", {}, `of ${account.resource}`)];
}

/** @param {Budget} budget */
export function budgetMeter({ resource, budgetHours, spentHours }) {
  const share = spentHours < budgetHours ? (100 * spentHours) / budgetHours : 100;
  const whole = ` of ${count(budgetHours)} ${isInBytes(resource) ? "GiB-hours" : "hours"}`;
  return h(
    "div",
    { class: "meter" },
    h("div", { class: "caption" }, h("span", {}, count(spentHours), muted(whole)), muted(resource)),
    h("div", { class: "bar" }, h("i", { class: "used", style: `width: ${share}%;` })),
  );
}

/** @param {Budget} budget */
export function budgetBadge({ status }) {
  if (status === "Spent") return badge("Failed", "Spent");
  return status === "Warned" && badge("Waiting", "Nearly spent");
}

/**
 * The budgets that a queue is under, its own first.
 * @param {Shares} shares
 * @param {string} path
 */
function budgetsOver({ budgets }, path) {
  return budgets
    .filter(({ queue }) => `${path}.`.startsWith(`${queue}.`))
    .sort((a, b) => Number(Boolean(a.user)) - Number(Boolean(b.user)) || b.queue.length - a.queue.length);
}

/**
 * One for each budget that holds back all who work in the queue.
 * @param {Shares} shares
 * @param {string} path
 */
export function budgetNotices(shares, path) {
  return budgetsOver(shares, path)
    .filter(({ user, status, action }) => !user && status === "Spent" && action === "Hold")
    .map(({ queue, resource, periodEnd }) =>
      notice(
        "Failed",
        h("strong", {}, "Budget spent"),
        ...(queue === path ? [] : [" in ", queueLink(queue)]),
        `: pods that ask for ${resource} wait until `,
        timeLink(periodEnd),
        ", or until it is raised.",
      ),
    );
}

/**
 * @param {Shares} shares
 * @param {string} path
 */
export function budgetsCard(shares, path) {
  const budgets = budgetsOver(shares, path);
  if (budgets.length === 0) return null;
  const list = tableOf(pageOf(budgets, "budgets"), ({ queue, user, resource }) => `${queue} ${resource} ${user}`, {
    Whose: (budget) => [...spender(budget, path), " ", budgetBadge(budget)],
    Spent: budgetMeter,
    Left: ({ leftHours }) => count(leftHours),
    "At this rate": (budget) => outlook(budget, Date.parse(shares.time)),
    Period: ({ period, periodEnd, action }) => [
      `${period}, until `,
      timeLink(periodEnd),
      action === "Warn" && h("small", {}, "It only warns"),
    ],
  });
  return card("Budgets", list, pager(budgets.length, "budgets"));
}

/**
 * @param {Budget} budget
 * @param {number} now
 */
function outlook({ status, runsOut }, now) {
  if (status === "Spent") return "It has run out";
  if (!runsOut) return "It lasts";
  return [`It runs out in ${duration(Date.parse(runsOut) - now)}`, h("small", {}, timeLink(runsOut))];
}

/**
 * @param {{queue: string, user?: string}} whose
 * @param {string} path Of the page's queue.
 */
function spender({ queue, user }, path) {
  if (!user) return [queue === path ? h("span", { class: "name" }, "This queue") : queueLink(queue)];
  return [h("span", { class: "name" }, `User ${user}`), ...(queue === path ? [] : [" in ", queueLink(queue)])];
}

/**
 * A card for each set that is ordered by past usage: the queue with its siblings, its children, and its users.
 * @param {Shares} shares
 * @param {string} path
 */
export function pastShareCards({ accounts }, path) {
  /** @type {(parent: string) => PastShare[]} */
  const childrenOf = (parent) => accounts.filter(({ queue, user }) => !user && parentOf(queue) === parent);
  const users = accounts.filter(({ queue, user }) => user && queue === path);
  return [
    rankingCard("Past shares beside it", "siblings", childrenOf(parentOf(path)), path),
    rankingCard("Past shares of its queues", "children", childrenOf(path), path),
    rankingCard("Past shares of its users", "users", users, path),
  ];
}

/**
 * @param {string} title
 * @param {string} name Of its pager's parameter.
 * @param {PastShare[]} accounts
 * @param {string} path
 */
function rankingCard(title, name, accounts, path) {
  if (accounts.length === 0) return null;
  const ranked = [...accounts].sort((a, b) => a.pastShare - b.pastShare);
  const list = tableOf(pageOf(ranked, name), ({ queue, user }) => user ?? queue, {
    Whose: (account) => spender(account, path),
    "Past share": pastShareOf,
    Account: ({ account }) =>
      Object.entries(account)
        .filter(([resource]) => resource !== "pods")
        .map(([resource, sum]) => h("div", {}, resourceHours(resource, sum / 3_600_000))),
  });
  const rule = `At equal priority the lowest goes first. An account halves in ${seconds(ranked[0].halfLifeSeconds)}.`;
  return card(title, list, h("small", {}, rule), pager(ranked.length, name));
}
