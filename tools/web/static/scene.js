import { fetchActivity, outageInWords } from "./activity.js";
import { change, momentAsked, momentOf } from "./address.js";
import { ApiError, get } from "./api.js";
import { moment } from "./format.js";
import { logSpan } from "./log_span.js";

const SEQUENCE_NUMBER = /^\d+$/;
const DATE = /^\d{4}-/;

/** A moment that the log does not hold, or that is none. */
export class BadMoment extends Error {}

/**
 * Finds the moment that the address names. Only the daemon reads it, so the page takes all that the commands do.
 * @param {Info} info
 * @returns {Promise<Scene>}
 */
export async function sceneAsked(info) {
  const asked = momentAsked();
  if (!asked) return { asked, time: Date.parse(info.now), seq: info.lastSeq, isPast: false };
  /** @type {Overview} */
  const overview = await get("rota/v1/overview").catch((error) => {
    throw error instanceof ApiError && error.status === 400 ? new BadMoment(error.message) : error;
  });
  // The empty state before the first event has no time.
  const time = overview.counts.seq > 0 ? Date.parse(overview.time) : logSpan.first;
  // A duration ago would be another moment for each request.
  if (!SEQUENCE_NUMBER.test(asked) && !DATE.test(asked)) change({ at: momentOf(time) });
  return { asked, time, seq: overview.counts.seq, isPast: true, caveat: await caveatAt(asked, time, info) };
}

/**
 * Why the figures of that moment are not what the cluster had then, if they may not be.
 * @param {string} asked
 * @param {number} time
 * @param {Info} info
 */
async function caveatAt(asked, time, info) {
  const end = logSpan.last;
  const isAfterLog = info.source === "view" && DATE.test(asked) && Date.parse(asked) > end;
  if (isAfterLog) return `The log ends at ${moment(end)}, so this is what was known then.`;
  const { outage } = await fetchActivity({ around: momentOf(time) });
  return outage ? `${outageInWords(outage)}, so this is what was known before.` : "";
}
