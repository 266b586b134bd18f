import { momentOf, parameter } from "./address.js";
import { DAY } from "./calendar.js";
import { bound, choice, chosenOf, titlesOf } from "./controls.js";
import { h } from "./dom.js";
import { logSpan } from "./log_span.js";

/**
 * Each window, from the moment shown. Days and months are those of UTC, as in `rota usage`.
 * @type {Record<string, {title: string, span: (now: number) => [number, number]}>}
 */
const WINDOWS = {
  "": { title: "Last 24 hours", span: (now) => [now - DAY, now] },
  week: { title: "Last 7 days", span: (now) => [now - 7 * DAY, now] },
  month: { title: "This month", span: (now) => [monthStart(now, 0), now] },
  "last-month": { title: "Last month", span: (now) => [monthStart(now, -1), monthStart(now, 0)] },
  log: { title: "The whole log", span: (now) => [0, now] },
};

/** The controls for the time that a bill covers. */
export class UsageWindow {
  #dates = h("span", { class: "row", hidden: "" }, dateBox("From", "from"), dateBox("through", "to"));

  constructor() {
    this.elements = [choice("Window", "window", { ...titlesOf(WINDOWS), dates: "Between dates" }), this.#dates];
  }

  /**
   * The parameters `from` and `to` of the bill that the address asks for.
   * @param {Scene} scene
   */
  span({ time }) {
    const hasDates = parameter("window") === "dates";
    this.#dates.hidden = !hasDates;
    const { span } = WINDOWS[chosenOf("window", WINDOWS)];
    const [from, to] = hasDates
      ? [Date.parse(parameter("from")) || 0, Date.parse(parameter("to")) + DAY || time]
      : span(time);
    // Only a calendar's window is asked for whole, so that its bill says what of it the log lacks.
    const isWhole = from > 0 && (hasDates || parameter("window").endsWith("month"));
    return { from: momentOf(isWhole ? from : Math.max(from, logSpan.first)), to: momentOf(Math.min(to, time)) };
  }
}

/**
 * @param {number} time
 * @param {number} later How many months after that time's.
 */
function monthStart(time, later) {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later);
}

/**
 * @param {string} label
 * @param {string} name
 */
function dateBox(label, name) {
  return h("label", {}, `${label} `, bound(h("input", { type: "date", max: "9999-12-31" }), name));
}
