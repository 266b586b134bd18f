// Budgets, for the queue tree and a queue's own page.

import { h } from "./dom.js";
import { count, duration, hoursUnit } from "./format.js";
import { queueLink, timeLink } from "./links.js";
import { badge, card, muted, notice } from "./parts.js";
import { accountName } from "./queue_parts.js";
import { pageOf, pager, tableOf } from "./table.js";

/** @param {Budget} budget */
export function budgetMeter({ resource, budgetHours, spentHours }) {
  const share = spentHours < budgetHours ? (100 * spentHours) / budgetHours : 100;
  const whole = ` of ${count(budgetHours)} ${hoursUnit(resource)}`;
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
    Whose: (budget) => [...accountName(budget, path), " ", budgetBadge(budget)],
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
