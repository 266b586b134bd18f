import { momentAsked, momentOf } from "./address.js";
import { get } from "./api.js";
import { HOUR } from "./calendar.js";
import { choice, chosenOf } from "./controls.js";
import { h, show } from "./dom.js";
import { amount, duration, modelOf } from "./format.js";
import { timeLink } from "./links.js";
import { logSpan } from "./log_span.js";
import { muted } from "./parts.js";
import { TimeChart } from "./time_chart.js";

const STEPS = 240;
const LONGEST_REST_MS = 30_000;
const SPANS = { "": "The whole log", "1h": "One hour", "6h": "Six hours", "24h": "One day", "168h": "One week" };
const LINES = [
  { label: "Used", colour: "accent" },
  { label: "Pending", colour: "wait" },
  { label: "Guaranteed", colour: "text", isLimit: true },
  { label: "Maximum", colour: "red", isLimit: true },
];

/** A queue's usage and demand against its limits, up to the moment shown: a chart for each resource. */
export class QueueHistory {
  /** @type {Map<string, {element: HTMLElement, peaks: HTMLElement, chart: TimeChart}>} */
  #cards = new Map();
  #grid = h("div", { class: "columns wide" });
  #extent = muted();
  /** @type {{question: string, time: number, series: Series} | undefined} */
  #fetched;

  constructor() {
    const controls = h("div", { class: "row" }, h("h2", {}, "Over time"), this.#extent, choice("Span", "span", SPANS));
    this.element = h("div", { class: "stack" }, controls, this.#grid);
  }

  /**
   * A long span is dear to add up and slow to change, so it is asked for again only after a step of it.
   * @param {string} queue
   * @param {Scene} scene
   */
  async fetch(queue, { time }) {
    const span = chosenOf("span", SPANS);
    const question = [queue, span, momentAsked()].join(" ");
    const last = this.#fetched;
    const rest = Math.min((last?.series.stepSeconds ?? 0) * 1000, LONGEST_REST_MS);
    if (last?.question === question && Math.abs(time - last.time) <= rest) return last.series;
    const start = time - Number.parseInt(span, 10) * HOUR;
    const from = start > logSpan.first ? momentOf(start) : "";
    /** @type {Series} */
    const series = await get("rota/v1/series", { queue, from, steps: STEPS, output: "json" });
    this.#fetched = { question, time, series };
    return series;
  }

  /**
   * @param {Series} series
   * @param {string[]} names The resources to chart even if nothing has used them.
   */
  show(series, names) {
    const used = Object.entries(series.resources).filter(
      ([name, { allocated, pending }]) => name !== "pods" && !modelOf(name) && [...allocated, ...pending].some(Boolean),
    );
    const wanted = new Set([...names, ...used.map(([name]) => name)].filter((name) => series.resources[name]));
    for (const name of this.#cards.keys()) {
      if (!wanted.has(name)) this.#remove(name);
    }
    for (const name of wanted) {
      const { allocated, pending, guaranteed, max } = series.resources[name];
      const { peaks, chart } = this.#cards.get(name) ?? this.#add(name);
      const samples = series.times.map((time, step) => ({
        time: Date.parse(time),
        values: [allocated, pending, guaranteed, max].map((line) => line[step] ?? undefined),
      }));
      chart.show([...samples, ...samples.slice(-1).map(({ values }) => ({ time: Date.parse(series.to), values }))]);
      const [mostUsed, mostPending] = [allocated, pending].map((line) =>
        amount(name, Math.max(0, ...line.map(Number))),
      );
      show(peaks, `At most ${mostUsed} used and ${mostPending} pending`);
    }
    show(this.#extent, "The peak of each ", duration(series.stepSeconds * 1000), " since ", timeLink(series.from));
  }

  dispose() {
    for (const name of this.#cards.keys()) this.#remove(name);
  }

  /** @param {string} name */
  #add(name) {
    const [chart, peaks] = [new TimeChart(name, LINES, name), h("p", { class: "total" })];
    const element = h("section", { class: "card", "data-resource": name }, h("h2", {}, name), peaks, chart.element);
    const added = { element, peaks, chart };
    this.#cards.set(name, added);
    this.#grid.append(element);
    return added;
  }

  /** @param {string} name */
  #remove(name) {
    this.#cards.get(name)?.chart.dispose();
    this.#cards.get(name)?.element.remove();
    this.#cards.delete(name);
  }
}
