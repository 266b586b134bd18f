/** The first and the last time that the page can go to, in milliseconds. Both are 0 until Rota has answered. */
export const logSpan = { first: 0, last: 0 };

/** @param {Info} info */
export function learnLogSpan({ now, firstTime = now }) {
  Object.assign(logSpan, { first: Date.parse(firstTime), last: Date.parse(now) });
}

/** @param {number} time */
export function isInLog(time) {
  return logSpan.first <= time && time <= logSpan.last;
}
