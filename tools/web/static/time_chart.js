import { timeTicks } from "./calendar.js";
import { colour, h, show } from "./dom.js";
import { amount, isInBytes, moment } from "./format.js";
import { timeLink } from "./links.js";
import { legend } from "./parts.js";
import { table } from "./table.js";

/** @typedef {{label: string, colour: string, isLimit?: boolean}} Line */
/** @typedef {{time: number, values: (number | undefined)[]}} Sample Each line's value, until the next. */
/** @typedef {{min: number, max: number, ticks: {value: number}[], chart: {width: number}}} Axis */

const TICK_PITCH = 100;

/** Amounts of one resource over time, drawn and also as a table. */
export class TimeChart {
  /** @type {Sample[]} Those at which something changed. */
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
    this.#samples = samples.filter(
      ({ values }, index) => index === 0 || `${values}` !== `${samples[index - 1].values}`,
    );
    const corners = [...this.#samples, ...samples.slice(-1)];
    this.#chart.data.datasets.forEach((each, line) => {
      const ink = colour(this.#lines[line].colour);
      each.data = corners.map(({ time, values }) => ({ x: time, y: values[line] ?? NaN }));
      Object.assign(each, { borderColor: ink, backgroundColor: `${ink}26` });
    });
    this.#chart.update("none");
    const drawn = this.#lines.filter((_, line) => samples.some(({ values }) => values[line] !== undefined));
    show(this.#key, this.#lines.length > 1 && legend(...drawn.map(swatch)));
    this.#tabulate();
  }

  dispose() {
    this.#chart.destroy();
  }

  /** The newest first. */
  #tabulate() {
    if (!this.#details.open) return show(this.#figures);
    const text = (/** @type {number | undefined} */ value) =>
      value === undefined ? "none" : amount(this.#resource, value);
    const rows = [...this.#samples]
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

/** @param {Line} line */
function dataset(line) {
  const look = line.isLimit ? { borderDash: [6, 4], borderWidth: 1.5, order: -1 } : { fill: true, borderWidth: 2 };
  return { label: line.label, data: [], stepped: "before", pointRadius: 0, ...look };
}

/** @param {string} resource */
function options(resource) {
  /** @typedef {{parsed: {x: number, y: number}, dataset: {label: string}}} Point */
  // Colours are functions, so that they follow the theme.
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
        ticks: { ...text, maxRotation: 0, autoSkip: false, callback: labelTimeTick },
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

/** @param {Axis} axis */
function ticksOfTime({ min, max, chart }) {
  if (!(min < max)) return [];
  const ticks = timeTicks(min, max, Math.max(chart.width / TICK_PITCH, 2));
  return ticks.length > 0 ? ticks : [{ time: min, label: moment(min) }];
}

/** @param {Axis} axis */
function placeTimeTicks(axis) {
  axis.ticks = ticksOfTime(axis).map(({ time }) => ({ value: time }));
}

/**
 * @this {Axis}
 * @param {number} value
 */
function labelTimeTick(value) {
  return ticksOfTime(this).find(({ time }) => time === value)?.label;
}

/** @param {Axis} axis */
function placeByteTicks(axis) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(axis.max / 4)), 0);
  axis.ticks = Array.from({ length: Math.floor(axis.max / step) + 1 }, (_, index) => ({ value: index * step }));
}
