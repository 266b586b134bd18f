// Past shares, for the queue tree and a queue's own page.

import { h } from "./dom.js";
import { resourceHours, seconds } from "./format.js";
import { card } from "./parts.js";
import { accountName } from "./queue_parts.js";
import { parentOf } from "./queue_tree.js";
import { pageOf, pager, tableOf } from "./table.js";

const PERCENT = new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 1 });

/** @param {PastShare | undefined} account */
export function pastShareOf(account) {
  return account && [PERCENT.format(account.pastShare), account.resource && h("small", {}, `of ${account.resource}`)];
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
    Whose: (account) => accountName(account, path),
    "Past share": pastShareOf,
    Account: ({ account }) =>
      Object.entries(account)
        .filter(([resource]) => resource !== "pods")
        .map(([resource, sum]) => h("div", {}, resourceHours(resource, sum / 3_600_000))),
  });
  const rule = `At equal priority the lowest goes first. An account halves in ${seconds(ranked[0].halfLifeSeconds)}.`;
  return card(title, list, h("small", {}, rule), pager(ranked.length, name));
}
