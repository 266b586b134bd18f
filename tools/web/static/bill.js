// A bill as notices and a table.

import { outageInWords } from "./activity.js";
import { linkWith } from "./address.js";
import { chosenOf } from "./controls.js";
import { h } from "./dom.js";
import { count, counted, duration, hoursUnit, resourceNames } from "./format.js";
import { appLink, queueLink, timeLink } from "./links.js";
import { card, empty, muted, notice } from "./parts.js";
import { pageOf, pager, table } from "./table.js";

const MOST_SPANS = 5;
const HOURS = new Intl.NumberFormat("en", { minimumFractionDigits: 3 });

/** @typedef {{rows: BillRow[], headings: string[], cellsOf: (figures: BillFigures) => string[]}} Sheet */

/**
 * The tables of `rota usage`, by the parameter `sheet`.
 * @type {Record<string, {title: string, of: (bill: Bill) => Sheet}>}
 */
const SHEETS = {
  "": { title: "Work", of: (bill) => hoursSheet(bill, "resourceHours") },
  preempted: { title: "Preempted work", of: (bill) => hoursSheet(bill, "preemptedHours") },
  placeholders: { title: "Placeholders", of: (bill) => hoursSheet(bill, "placeholderHours") },
  pods: { title: "Pods and their waits", of: podsSheet },
};

/** @param {Bill} bill */
export function billParts(bill) {
  const chosen = chosenOf("sheet", SHEETS);
  const links = Object.entries(SHEETS).map(([sheet, { title }]) =>
    h("a", { href: linkWith({ sheet, offset: 0 }), "aria-current": sheet === chosen && "true" }, title),
  );
  return [
    h("p", { class: "span-of-bill" }, muted("From "), timeLink(bill.from), muted(" to "), timeLink(bill.to)),
    ...coverageNotices(bill.coverage),
    h("nav", { class: "chips", "aria-label": "Parts of the bill" }, links),
    sheetCard(bill, SHEETS[chosen].of(bill)),
  ];
}

/** @param {Bill["coverage"]} coverage */
function coverageNotices({ fraction, uncovered, away }) {
  /** @type {(state: string, headline: string, spans: BlindSpan[]) => HTMLElement | false} */
  const about = (state, headline, spans) => {
    const lines = spans.slice(0, MOST_SPANS).map(outageInWords);
    if (spans.length > MOST_SPANS) lines.push(`and ${counted(spans.length - MOST_SPANS, "more span")}`);
    return spans.length > 0 && notice(state, h("strong", {}, headline), ...lines.map((line) => h("div", {}, line)));
  };
  return [
    about("Waiting", `The log covers ${count(Math.floor(fraction * 10_000 + 1e-9) / 100)}% of this window.`, uncovered),
    about("Completed", "A pod that was deleted while Rota was down counts until its return.", away),
  ];
}

/**
 * @param {Bill} bill
 * @param {"resourceHours" | "preemptedHours" | "placeholderHours"} field
 * @returns {Sheet}
 */
function hoursSheet({ rows, total }, field) {
  const names = resourceNames(total[field]);
  return {
    rows: rows.filter((row) => field === "resourceHours" || Object.keys(row[field]).length > 0),
    headings: names.map((name) => `${name} ${hoursUnit(name)}`),
    cellsOf: (figures) => names.map((name) => HOURS.format(figures[field][name] ?? 0)),
  };
}

/**
 * @param {Bill} bill
 * @returns {Sheet}
 */
function podsSheet({ rows }) {
  return {
    rows,
    headings: ["Pods", "Preempted", "Still waiting", "Median wait", "95th percentile", "Longest wait"],
    cellsOf: ({ pods, preemptedPods, stillWaiting, waitSeconds: { p50, p95, max } }) => [
      ...[pods, preemptedPods, stillWaiting].map(count),
      ...[p50, p95, max].map((wait) => (wait === null ? "–" : duration(1000 * wait))),
    ],
  };
}

/**
 * @param {Bill} bill
 * @param {Sheet} sheet
 */
function sheetCard({ by, total }, { rows, headings, cellsOf }) {
  if (rows.length === 0) return card("", empty("There is none in this window."));
  const body = pageOf(rows).map((row) => ({ key: `row ${row.name}`, cells: [subject(row), ...cellsOf(row)] }));
  const sum = { key: "total", cells: ["Total", ...cellsOf(total)] };
  return card("", table([by.replaceAll(",", ", "), ...headings], [...body, sum], "bill"), pager(rows.length));
}

/** @param {BillRow} row */
function subject({ name, kind, keys }) {
  if (kind !== "Group") return muted(name);
  const parts = Object.entries(keys).map(([key, value]) => {
    if (!value) return muted("(none)");
    if (key === "queue") return queueLink(value);
    return key === "app" ? appLink({ application: value }) : value;
  });
  return parts.flatMap((part, index) => (index > 0 ? [", ", part] : [part]));
}
