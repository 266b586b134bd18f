// A bill as notices and tables.

import { outageInWords } from "./activity.js";
import { h } from "./dom.js";
import { count, counted, duration, isInBytes, resourceNames } from "./format.js";
import { appLink, card, empty, muted, notice, queueLink, timeLink } from "./parts.js";
import { pageOf, pager, table } from "./table.js";

const MOST_SPANS = 5;
const HOURS = new Intl.NumberFormat("en", { minimumFractionDigits: 3 });

/** @type {Record<string, "resourceHours" | "preemptedHours" | "placeholderHours">} */
const SHARES = { Work: "resourceHours", "Preempted work": "preemptedHours", Placeholders: "placeholderHours" };

/** @param {Bill} bill */
export function billParts(bill) {
  const shares = Object.entries(SHARES).filter(
    ([, field]) => field === "resourceHours" || Object.keys(bill.total[field]).length > 0,
  );
  return [
    h("p", { class: "span-of-bill" }, muted("From "), timeLink(bill.from), muted(" to "), timeLink(bill.to)),
    ...coverageNotices(bill.coverage),
    ...(bill.rows.length === 0
      ? [card("", empty("Nothing ran or waited in this window."))]
      : [...shares.map(([title, field]) => hoursCard(bill, title, field)), podsCard(bill)]),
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
    about("Waiting", `The log covers ${count(Math.floor(fraction * 10_000) / 100)}% of this window.`, uncovered),
    about("Completed", "A pod that was deleted while Rota was down counts until its return.", away),
  ];
}

/**
 * @param {Bill} bill
 * @param {string} title
 * @param {(typeof SHARES)[string]} field
 */
function hoursCard(bill, title, field) {
  const names = resourceNames(bill.total[field]);
  const headings = names.map((name) => `${name} ${isInBytes(name) ? "GiB-hours" : "hours"}`);
  return billCard(bill, title, headings, (figures) => names.map((name) => HOURS.format(figures[field][name] ?? 0)));
}

/** @param {Bill} bill */
function podsCard(bill) {
  const headings = ["Pods", "Preempted", "Still waiting", "Median wait", "95th percentile", "Longest wait"];
  return billCard(
    bill,
    "Pods, and their waits for a node",
    headings,
    ({ pods, preemptedPods, stillWaiting, waitSeconds }) => [
      ...[pods, preemptedPods, stillWaiting].map(count),
      ...[waitSeconds.p50, waitSeconds.p95, waitSeconds.max].map((wait) =>
        wait === null ? "–" : duration(1000 * wait),
      ),
    ],
  );
}

/**
 * @param {Bill} bill
 * @param {string} title
 * @param {string[]} headings
 * @param {(figures: BillFigures) => string[]} cellsOf
 */
function billCard({ by, rows, total }, title, headings, cellsOf) {
  const body = pageOf(rows).map((row) => ({ key: `row ${row.name}`, cells: [subject(row), ...cellsOf(row)] }));
  const sum = { key: "total", cells: ["Total", ...cellsOf(total)] };
  return card(title, table([by.replaceAll(",", ", "), ...headings], [...body, sum], "bill"), pager(rows.length));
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
