import { colour, h, show } from "./dom.js";
import { amount, clock, day, isInBytes, moment } from "./format.js";
import { legend, timeLink } from "./parts.js";
import { table } from "./table.js";

/** @typedef {{label: string, colour: string, isLimit?: boolean}} Line */
/** @typedef {{time: number, values: (number | undefined)[]}} Sample A value for each line, which holds until the next. */
/** @typedef {{min: number, max: number, ticks: {value: number}[], chart: {width: number}}} Axis */

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const TIME_STEPS = [
  ...[1, 2, 5, 15, 30].flatMap((each) => [each * SECOND, each * MINUTE]),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364].map((days) => days * DAY),
].sort((a, b) => a - b);
const TICK_PITCH = 90;

/** Amounts of one resource over time, drawn and also as a table. */
export class TimeChart {
  /** @type {Sample[]} */
  #samples = [];
  #lines;
  #resource;
  #chart;
  #key = h("div");
  #figures = h("div", { class: "figures" });
  #details;

  /**
   * @param {string} title
   * @param {Line[]} lines
   * @param {string} resource Empty for a plain count.
   */
  constructor(title, lines, resource = "") {
    this.#lines = lines;
    this.#resource = resource;
    const canvas = h("canvas", { role: "img", "aria-label": `${title} over time. The figures follow.` });
    this.#details = h("details", {}, h("summary", { "aria-label": `Figures of ${title}` }, "Figures"), this.#figures);
    this.#details.addEventListener("toggle", () => this.#tabulate());
    this.element = h("div", { class: "plot" }, h("div", { class: "chart" }, canvas), this.#key, this.#details);
    this.#chart = new Chart(canvas, {
      type: "line",
      data: { datasets: lines.map(dataset) },
      options: options(resource),
    });
  }

  /** @param {Sample[]} samples */
  show(samples) {
    this.#samples = samples;
    this.#chart.data.datasets.forEach((each, line) => {
      each.data = samples.map(({ time, values }) => ({ x: time, y: values[line] ?? NaN }));
    });
    this.#chart.update("none");
    const drawn = this.#lines.filter((_, line) => samples.some(({ values }) => values[line] !== undefined));
    show(this.#key, this.#lines.length > 1 && legend(...drawn.map(swatch)));
    this.#tabulate();
  }

  dispose() {
    this.#chart.destroy();
  }

  /** The newest first, and only where something changed. */
  #tabulate() {
    if (!this.#details.open) return show(this.#figures);
    const changes = this.#samples.filter(({ values }, index, all) => `${values}` !== `${all[index - 1]?.values}`);
    const text = (/** @type {number | undefined} */ value) =>
      value === undefined ? "none" : amount(this.#resource, value);
    const rows = changes
      .reverse()
      .map(({ time, values }) => ({ key: time, cells: [timeLink(time), ...values.map(text)] }));
    show(this.#figures, table(["Time", ...this.#lines.map((line) => line.label)], rows));
  }
}

/**
 * @param {Line} line
 * @returns {[import("./dom.js").Attributes, string]}
 */
function swatch(line) {
  return [{ class: line.isLimit ? "dashed" : "solid", style: `color: var(--${line.colour});` }, line.label];
}

/**
 * Colours are functions, so that they follow the theme.
 * @param {Line} line
 */
function dataset(line) {
  const look = line.isLimit ? { borderDash: [6, 4], borderWidth: 1.5, order: -1 } : { fill: true, borderWidth: 2 };
  const colours = { borderColor: () => colour(line.colour), backgroundColor: () => `${colour(line.colour)}26` };
  return { label: line.label, data: [], stepped: "before", pointRadius: 0, ...look, ...colours };
}

/** @param {string} resource */
function options(resource) {
  /** @typedef {{parsed: {x: number, y: number}, dataset: {label: string}}} Point */
  const text = { color: () => colour("muted"), font: { size: 11 } };
  const callbacks = {
    title: (/** @type {Point[]} */ [point]) => moment(point.parsed.x),
    label: (/** @type {Point} */ point) => `${point.dataset.label}: ${amount(resource, point.parsed.y)}`,
  };
  return {
    animation: false,
    parsing: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    plugins: {
      legend: { display: false },
      tooltip: {
        displayColors: false,
        callbacks,
        filter: (/** @type {Point} */ point) => !Number.isNaN(point.parsed.y),
      },
    },
    scales: {
      x: {
        type: "linear",
        bounds: "data",
        grid: { display: false, drawBorder: false },
        afterBuildTicks: placeTimeTicks,
        ticks: {
          ...text,
          maxRotation: 0,
          autoSkip: false,
          callback: (/** @type {number} */ time) => [clock(time), day(time)],
        },
      },
      y: {
        beginAtZero: true,
        suggestedMax: resource === "vcore" ? 0 : 4,
        grid: { color: () => colour("line"), drawBorder: false, tickLength: 0 },
        afterBuildTicks: isInBytes(resource) ? placeByteTicks : undefined,
        ticks: { ...text, padding: 8, precision: 0, maxTicksLimit: 5, callback: amount.bind(null, resource) },
      },
    },
  };
}

/**
 * At round times of the reader's zone.
 * @param {Axis} axis
 */
function placeTimeTicks(axis) {
  const least = (axis.max - axis.min) / Math.max(axis.chart.width / TICK_PITCH - 1, 2);
  const step = TIME_STEPS.find((each) => each >= least) ?? least;
  const zone = new Date(axis.max).getTimezoneOffset() * MINUTE;
  const round = multiples(step, axis.min - zone, axis.max - zone).map((time) => time + zone);
  axis.ticks = (round.length > 0 ? round : [axis.min]).map((value) => ({ value }));
}

/** @param {Axis} axis */
function placeByteTicks(axis) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(axis.max / 4)), 0);
  axis.ticks = multiples(step, 0, axis.max).map((value) => ({ value }));
}

/**
 * @param {number} step
 * @param {number} from
 * @param {number} to
 */
function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}
