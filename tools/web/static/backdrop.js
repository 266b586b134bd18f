import { KINDS, KIND_NAMES, activityFilter, fetchActivity } from "./activity.js";
import { momentOf, queryOf } from "./address.js";
import { getInBackground, isFailedRequest } from "./api.js";
import { timeTicks } from "./calendar.js";
import { byId, colour, freshContext, h, show } from "./dom.js";

const STEPS = 240;
const KEPT_MS = 4000;
const LABEL_WIDTH = 130;
/** Each kind has a lane of its own along the top, so that none hides another and colour is not the only sign. */
const LANE_HEIGHT = 5;
const MARK_WIDTH = 6;
export const MARKS_HEIGHT = LANE_HEIGHT * KIND_NAMES.length;

/** What lies behind the slider: running pods, marks for activity, and the dates below. */
export class Backdrop {
  #canvas = byId("past", HTMLCanvasElement);
  #scale;
  /** @type {PodSeries | undefined} */
  #series;
  /** @type {Activity | undefined} */
  #activity;
  #fetched = { setting: "", to: 0, until: 0 };
  #isFetching = false;

  /** @param {import("./time_scale.js").TimeScale} scale */
  constructor(scale) {
    this.#scale = scale;
  }

  update() {
    this.#draw();
    const { setting, to, until } = this.#fetched;
    const isOld = to !== this.#scale.to && until < performance.now();
    if (!this.#isFetching && (isOld || setting !== this.#setting())) this.#fetch();
  }

  /**
   * The mark that a click there means, if any.
   * @param {number} share Of the slider's width.
   */
  markAt(share) {
    const distance = (/** @type {ActivityMark} */ mark) =>
      Math.abs(this.#xOf(mark.time) - share * this.#canvas.clientWidth);
    const near = this.#activity?.marks?.filter((mark) => distance(mark) < MARK_WIDTH) ?? [];
    return near.sort((a, b) => distance(a) - distance(b)).at(0);
  }

  #setting() {
    return this.#scale.setting + queryOf(activityFilter());
  }

  async #fetch() {
    const { from, to } = this.#scale;
    const [setting, began] = [this.#setting(), performance.now()];
    // The end of a window is not part of it.
    const span = {
      output: "json",
      from: momentOf(from),
      to: to < this.#scale.last ? momentOf(to + 1) : "",
      steps: STEPS,
    };
    this.#isFetching = true;
    try {
      [this.#series, this.#activity] = await Promise.all([
        getInBackground(`rota/v1/series${queryOf(span)}`),
        fetchActivity({ ...span, ...activityFilter() }, getInBackground),
      ]);
      this.#fetched.to = to;
    } catch (error) {
      // The slider works without it, and the status tells what ails Rota.
      if (!isFailedRequest(error)) throw error;
      this.#fetched.to = 0;
    }
    const now = performance.now();
    Object.assign(this.#fetched, { setting, until: now + Math.max(KEPT_MS, 10 * (now - began)) });
    this.#isFetching = false;
    this.update();
  }

  /** @param {string | number} time */
  #xOf(time) {
    return this.#canvas.clientWidth * this.#scale.shareOf(new Date(time).getTime());
  }

  #draw() {
    const context = freshContext(this.#canvas);
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (this.#series) this.#drawPods(context, this.#series, height);
    context.fillStyle = `${colour("muted")}50`;
    for (const { from, to } of this.#activity?.outages ?? []) {
      context.fillRect(this.#xOf(from), 0, Math.max(this.#xOf(to) - this.#xOf(from), 1), height);
    }
    KIND_NAMES.forEach((kind, lane) => {
      context.fillStyle = colour(KINDS[kind].colour);
      for (const { time, counts } of this.#activity?.marks ?? []) {
        const x = Math.min(Math.max(this.#xOf(time) - MARK_WIDTH / 2, 0), width - MARK_WIDTH);
        const isInSpan = Math.abs(x - this.#xOf(time)) <= MARK_WIDTH;
        if (counts[kind] && isInSpan) context.fillRect(x, lane * LANE_HEIGHT, MARK_WIDTH, LANE_HEIGHT);
      }
    });
    const ticks = timeTicks(this.#scale.from, this.#scale.to, Math.max(width / LABEL_WIDTH, 3));
    const labels = ticks.map(({ time, label }) => h("span", { style: `--at: ${this.#scale.shareOf(time)};` }, label));
    show(byId("axis", HTMLElement), labels);
    context.fillStyle = colour("muted");
    for (const { time } of ticks) context.fillRect(Math.round(this.#xOf(time)), height - 4, 1, 4);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {PodSeries} series
   * @param {number} height
   */
  #drawPods(context, { times, stepSeconds, runningPods }, height) {
    const most = Math.max(1, ...runningPods.map(Number));
    times.forEach((time, step) => {
      const [left, right] = [this.#xOf(time), this.#xOf(times[step + 1] ?? Date.parse(time) + 1000 * stepSeconds)];
      context.rect(left, height, right - left, (-0.6 * height * Number(runningPods[step])) / most);
    });
    context.fillStyle = `${colour("blue")}38`;
    context.fill();
  }
}
