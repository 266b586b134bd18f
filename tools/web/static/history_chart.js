import { colour, h } from "./dom.js";
import { clock, count, milliseconds, moment } from "./format.js";

/** One count over time. */
export class HistoryChart {
  /**
   * @param {string} label
   * @param {string} colourName
   */
  constructor(label, colourName) {
    const canvas = h("canvas", { role: "img", "aria-label": `${label} over time` });
    this.element = h("div", { class: "chart" }, canvas);
    // Colours are functions, so that they follow the theme.
    const text = { color: () => colour("muted"), font: { size: 11 } };
    const line = { label, data: [], stepped: "after", fill: true, borderWidth: 2, pointRadius: 0 };
    this.chart = new Chart(canvas, {
      type: "line",
      data: {
        datasets: [
          { ...line, borderColor: () => colour(colourName), backgroundColor: () => `${colour(colourName)}26` },
        ],
      },
      options: {
        animation: false,
        parsing: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", axis: "x", intersect: false },
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            callbacks: { title: (/** @type {{parsed: {x: number}}[]} */ [item]) => moment(item.parsed.x) },
          },
        },
        scales: {
          x: {
            type: "linear",
            bounds: "data",
            grid: { display: false, drawBorder: false },
            ticks: { ...text, maxRotation: 0, maxTicksLimit: 5, includeBounds: false, callback: clock },
          },
          y: {
            beginAtZero: true,
            suggestedMax: 4,
            grid: { color: () => colour("line"), drawBorder: false, tickLength: 0 },
            ticks: { ...text, padding: 8, precision: 0, maxTicksLimit: 5, callback: count },
          },
        },
      },
    });
  }

  /**
   * @param {HistoryRow[]} rows
   * @param {"totalApplications" | "totalContainers"} field
   */
  show(rows, field) {
    this.chart.data.datasets[0].data = rows.map((row) => ({ x: milliseconds(row.timestamp), y: Number(row[field]) }));
    this.chart.update("none");
  }
}
