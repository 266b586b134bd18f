// Times as the browser's zone has them. All are in milliseconds.

import { clock, day } from "./format.js";

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const TICK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 4, 7, 14, 30, 90, 365].map((days) => days * DAY),
];

/**
 * How far the browser's zone is ahead of UTC at that time.
 * @param {number} time
 */
export function zoneOffset(time) {
  return -new Date(time).getTimezoneOffset() * MINUTE;
}

/**
 * Round times for an axis, each labelled with its date.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
export function timeTicks(from, to, most) {
  const step = TICK_STEPS.find((each) => (to - from) / each <= most) ?? (to - from) / most;
  /** @type {{time: number, label: string}[]} */
  const ticks = [];
  for (let local = Math.ceil((from + zoneOffset(from)) / step) * step; ; local += step) {
    // Days start at midnight also after the clocks have changed; hours stay evenly spaced.
    const time = local - zoneOffset(step < DAY ? from : local);
    if (!(time <= to)) return ticks;
    const timeOfDay = clock(time).slice(0, step < MINUTE ? undefined : -":00".length);
    ticks.push({ time, label: step < DAY ? `${day(time)} ${timeOfDay}` : day(time) });
  }
}
