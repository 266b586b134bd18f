import { linkTo, parameter } from "./address.js";
import { PARTITION, get } from "./api.js";
import { stateBadges } from "./apps_page.js";
import { h, show } from "./dom.js";
import { clock, count, duration, milliseconds, moment, resources, words } from "./format.js";
import { badge, card, legend, notice } from "./parts.js";
import { PAGE_LENGTH, offset, pager, table } from "./table.js";

const ENDED = new Set(["Succeeded", "Failed", "Deleted", "Lost", "Rejected", "Completed"]);
const UNKNOWN_OUTCOME = "It had only Spark executors, so how its driver ended is not known.";

/** @returns {Page} */
export function appPage() {
  const element = h("div", { class: "stack" });
  return {
    element,
    async refresh() {
      const [instance, id] = [parameter("instance"), parameter("id")].map(encodeURIComponent);
      /** @type {App} */
      const app = await get(instance ? `rota/v1/apps/${instance}` : `${PARTITION}/application/${id}`);
      /** @type {Timeline} */
      const timeline = await get(`rota/v1/apps/${app.instance}/timeline`, { offset: offset(), limit: PAGE_LENGTH });
      const now = Date.parse(timeline.time);
      const failure = app.rejectedMessage ?? app.failureMessage;
      show(
        element,
        h("div", { class: "row" }, h("h1", {}, app.applicationID), stateBadges(app)),
        failure && notice("Failed", failure),
        app.holder && holderNotice(app.holder),
        app.brokenGang && notice("Failed", h("strong", {}, "Its gang is broken: "), app.brokenGang),
        overdueNotice(app),
        app.outcome === "Unknown" && notice("Completed", UNKNOWN_OUTCOME),
        preemptionNotice(app),
        endsNotice(app),
        waitingNotices(app, now),
        card("", facts(app, timeline, now)),
        timelineCard(app, timeline, now),
      );
    },
  };
}

/** @param {Holder} holder */
function holderNotice({ queue, since, promise, due, guards }) {
  const [began, promised, latest] = [since, promise, due].map((time) => moment(milliseconds(time)));
  const times = promise === due ? `promised ${promised}` : `promised ${promised}, and now due ${latest}`;
  const detail = h("span", { class: "muted" }, `Since ${began}. It guards ${guards}.`);
  return notice("Starting", h("strong", {}, `Holder of ${queue}: `), times, h("br"), detail);
}

/** @param {App} app */
function overdueNotice({ allocations = [] }) {
  const pods = allocations.filter((pod) => pod.overdue).length;
  if (pods === 0) return null;
  const message = `${count(pods)} ${pods === 1 ? "pod is" : "pods are"} still terminating. Nobody counts on that room.`;
  return notice("Terminating", h("strong", {}, "Overdue: "), message);
}

/** @param {number} pods */
function podsInWords(pods) {
  return `${count(pods)} ${pods === 1 ? "pod" : "pods"}`;
}

/** @param {App} app */
function preemptionNotice({ preemptedPods, preemptedBy = [] }) {
  if (!preemptedPods) return null;
  const takers = preemptedBy.map(({ application, pods }) => `${count(pods)} for ${application ?? "a quota"}`);
  const lost = h("strong", {}, `It lost ${podsInWords(preemptedPods)} to preemption`);
  return notice("Terminating", lost, takers.length > 0 && `: ${takers.join(", ")}`);
}

/** @param {PodEnd} end */
function endInWords({ endReason, exitCode }) {
  return [endReason, exitCode !== undefined && `exit code ${exitCode}`].filter(Boolean).join(", ");
}

/** @param {App} app */
function endsNotice({ podEnds = [], outcome }) {
  if (podEnds.length === 0) return null;
  const lines = podEnds.map((end) => h("div", {}, `${podsInWords(end.pods)}: ${endInWords(end)}`));
  return notice(outcome === "Failed" ? "Failed" : "Completed", h("strong", {}, "How pods ended"), ...lines);
}

/**
 * One for each cause. A gang's real pods have that of its placeholders.
 * @param {App} app
 * @param {number} now
 */
function waitingNotices({ requests = [] }, now) {
  /** @type {Map<string, {why: Waiting, pods: number, since: number}>} */
  const causes = new Map();
  for (const { waiting, placeholder, waitingSince = Infinity } of requests) {
    if (!waiting || placeholder) continue;
    const { pods = 0, since = Infinity } = causes.get(waiting.message) ?? {};
    causes.set(waiting.message, { why: waiting, pods: pods + 1, since: Math.min(since, waitingSince) });
  }
  return [...causes.values()].slice(0, 5).map(({ why, pods, since }) => {
    const wait = `${count(pods)} ${pods === 1 ? "pod has" : "pods have"} waited ${duration(now - milliseconds(since))}`;
    const line = why.placeInLine ? `; number ${why.placeInLine} of ${why.lineLength} in its queue's line` : "";
    const detail = h("span", { class: "muted" }, `${wait}${line}.`);
    const holder = why.holder && h("a", { href: linkTo("app", { instance: why.holder.instance }) }, "Show the holder");
    return notice("Waiting", h("strong", {}, `${words(why.reason)}: `), why.message, h("br"), detail, " ", holder);
  });
}

/**
 * @param {App} app
 * @param {Timeline} timeline
 * @param {number} now
 */
function facts(app, timeline, now) {
  const started = timeline.startTime ? Date.parse(timeline.startTime) : undefined;
  const submitted = milliseconds(app.submissionTime);
  const end = app.finishedTime ? milliseconds(app.finishedTime) : now;
  const entries = Object.entries({
    Queue: app.queueName && h("a", { href: linkTo("apps", { queue: app.queueName }) }, app.queueName),
    User: app.user,
    Originator: app.originatorPod,
    Submitted: moment(submitted),
    Waited: duration((started ?? end) - submitted),
    Ran: started ? duration(end - started) : "",
    Holds: resources(app.usedResource),
    "Asks for": resources(app.demand),
    Peak: resources(app.maxUsedResource),
  });
  const known = entries.filter(([, value]) => value);
  return h("dl", { class: "facts" }, ...known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/**
 * @param {App} app
 * @param {Timeline} timeline
 * @param {number} now
 */
function timelineCard(app, timeline, now) {
  const own = (app.stateLog ?? []).map((change) => ({
    time: new Date(milliseconds(change.time)).toISOString(),
    state: change.applicationState,
  }));
  const end = app.finishedTime ? milliseconds(app.finishedTime) : now;
  const firstSteps = [...own.slice(0, 1), ...timeline.pods.map((pod) => pod.states[0])];
  const start = Math.min(end - 1, ...firstSteps.map((step) => Date.parse(step.time)));
  const axis = h("div", { class: "axis" }, ...[start, (start + end) / 2, end].map((time) => h("span", {}, clock(time))));
  const isTimed = timeline.pods.some((pod) => pod.predictedSeconds);
  const ifTimed = (/** @type {string[]} */ ...cells) => (isTimed ? cells : []);
  const podRows = timeline.pods.map((pod) => [
    [pod.id.slice(pod.id.indexOf("/") + 1), pod.placeholder && h("span", { class: "muted" }, " (placeholder)")],
    pod.node && h("a", { class: "tight", href: linkTo("node", { name: pod.node }) }, pod.node),
    stateAndEnd(pod.states[pod.states.length - 1].state, pod),
    ...ifTimed(ifAny(pod.limitSeconds), ifAny(pod.predictedSeconds)),
    span(pod.states, start, end, pod.placeholder),
  ]);
  const name = h("span", { class: "name" }, "The application");
  const ownRow = [name, "", badge(app.applicationState), ...ifTimed("", ""), span(own, start, end)];
  const states = ["Pending", "Allocated", "Running", "Terminating", "Succeeded", "Failed"];
  return card(
    `Timeline of ${podsInWords(timeline.total)}`,
    table(["Pod", "Node", "State", ...ifTimed("Limit", "Predicted"), axis], [ownRow, ...podRows], "timeline"),
    pager(timeline.total),
    legend(...states.map((state) => /** @type {[{}, string]} */ ([{ "data-state": state }, state]))),
  );
}

/**
 * @param {string} state
 * @param {PodEnd} end
 */
function stateAndEnd(state, end) {
  const why = state === "Succeeded" ? "" : endInWords(end);
  return [badge(state), why && h("span", { class: "muted tight" }, ` ${why}`)];
}

/** @param {number | undefined} seconds */
function ifAny(seconds) {
  return seconds ? duration(seconds * 1000) : "";
}

/**
 * @param {Step[]} steps
 * @param {number} start
 * @param {number} end
 */
function span(steps, start, end, isPlaceholder = false) {
  const percent = (/** @type {number} */ length) => (100 * length) / (end - start);
  const described = steps.map((step, index) => {
    const from = Math.min(Date.parse(step.time), end);
    const until = ENDED.has(step.state) ? from : Math.min(Date.parse(steps[index + 1]?.time) || end, end);
    const lasted = until > from ? ` for ${duration(until - from)}` : "";
    const title = `${clock(from)} ${step.state}${lasted}${step.reason ? `: ${step.reason}` : ""}`;
    const style = `left: ${percent(from - start)}%; width: ${percent(until - from)}%;`;
    return { title, element: h("i", { "data-state": step.state, title, style }) };
  });
  const label = described.map((each) => each.title).join("; ");
  const kind = isPlaceholder ? "span placeholder" : "span";
  return h("div", { class: kind, role: "img", "aria-label": label }, ...described.map((each) => each.element));
}
