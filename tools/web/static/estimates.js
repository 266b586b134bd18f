// When waiting applications will start. On a large cluster that takes a while, and no page waits for it.

import { momentAsked, queryOf } from "./address.js";
import { Superseded, changes, getInBackground, isFailedRequest, waitBriefly } from "./api.js";
import { duration, moment } from "./format.js";
import { muted, phrases } from "./parts.js";

/** @typedef {Map<number, Estimate>} Estimates By instance. */

/** @type {{query: string, at: string, estimates: Estimates}} */
let last = { query: "", at: "", estimates: new Map() };
/** One request at a time. Of those that wait behind it, only the newest is sent. */
let line = Promise.resolve();
let newest = 0;

/**
 * Those of the applications that wait, at the moment shown. If they come late, the page is refreshed.
 * @param {App[]} apps
 * @returns {Promise<Estimates>}
 */
export async function estimatesOf(apps) {
  const waiting = apps.filter(({ containers }) => containers?.waiting).map(({ instance }) => instance);
  if (waiting.length === 0) return new Map();
  const at = momentAsked();
  const query = queryOf({ instance: waiting.join(), at });
  const number = ++newest;
  let isLate = false;
  line = line.then(async () => {
    const isNew = query !== last.query;
    if (number !== newest || (at && !isNew)) return;
    if ((await fetchEstimates(query, at)) && isLate && isNew) changes.dispatchEvent(new Event("change"));
  });
  await waitBriefly(line);
  if (at !== momentAsked()) throw new Superseded();
  isLate = true;
  return new Map([...last.estimates].filter(([instance]) => last.at === at && waiting.includes(instance)));
}

/**
 * Returns whether there was an answer. The page's own requests tell of a daemon in trouble.
 * @param {string} query
 * @param {string} at
 */
async function fetchEstimates(query, at) {
  try {
    /** @type {Estimate[]} */
    const rows = await getInBackground(`rota/v1/estimate${query}`);
    last = { query, at, estimates: new Map(rows.map((row) => [row.instance, row])) };
    return true;
  } catch (error) {
    if (!isFailedRequest(error)) reportError(error);
    return false;
  }
}

/**
 * @param {Pick<Estimate, "start" | "cutAt"> | undefined} estimate
 * @param {number} [now] If given, it also says how long that is from now.
 */
export function estimatedStart(estimate, now) {
  if (!estimate) return null;
  if (estimate.cutAt) return muted(`Not before ${moment(Date.parse(estimate.cutAt))}`);
  if (!estimate.start) return muted("Not within 30 days");
  const start = Date.parse(estimate.start);
  return [phrases(moment(start)), now !== undefined && start > now && muted(` (in ${duration(start - now)})`)];
}
