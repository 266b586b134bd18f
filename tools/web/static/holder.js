// A leaf's holder (docs/backfill.md), as its queue and its own application show it.

import { h } from "./dom.js";
import { milliseconds } from "./format.js";
import { appLink, timeLink } from "./links.js";
import { muted, notice } from "./parts.js";

/** @param {Queue} queue */
export function holderOf({ holder }) {
  if (!holder) return null;
  const { application, instance, guards } = holder;
  return [
    application ? appLink({ application, instance }) : muted("Another team's"),
    h("small", {}, holderTimes(holder), `. It guards ${guards}.`),
  ];
}

/** @param {Holder} holder */
export function holderNotice(holder) {
  const detail = muted("Since ", timeLink(milliseconds(holder.since)), `. It guards ${holder.guards}.`);
  return notice("Starting", h("strong", {}, `Holder of ${holder.queue}: `), ...holderTimes(holder), h("br"), detail);
}

/** @param {Holder} holder */
function holderTimes({ promise, due }) {
  return [
    "promised ",
    timeLink(milliseconds(promise)),
    ...(promise === due ? [] : [", and now due ", timeLink(milliseconds(due))]),
  ];
}
