import { goToMoment, linkWith, momentAsked, momentOf } from "./address.js";
import { Backdrop } from "./backdrop.js";
import { byId, show } from "./dom.js";
import { moment } from "./format.js";
import { logSpan } from "./log_span.js";
import { MomentField } from "./moment_field.js";
import { Slider } from "./slider.js";
import { Stepper } from "./stepper.js";
import { TimeScale } from "./time_scale.js";

/** The foot of every page: the slider, and the other ways to move in time. */
export class TimeBar {
  #scale = new TimeScale();
  #backdrop = new Backdrop(this.#scale);
  #slider = new Slider((slide) => this.#slide(slide));
  #field = new MomentField((time, isFirst) => goToMoment(this.#momentNear(time), isFirst));
  #stepper = new Stepper();
  #live = byId("live", HTMLButtonElement);
  /** Empty until the log's span is known. */
  #endName = "";
  /** Infinite at the present. */
  #time = Infinity;

  constructor() {
    onClick("live", () => goToMoment(momentAsked() ? "" : this.#fixedMoment));
    onClick("previous", () => this.step("previous"));
    onClick("next", () => this.step("next"));
    onClick("zoom-in", () => this.zoom("in"));
    onClick("zoom-out", () => this.zoom("out"));
    onClick("share", () => copyLink(linkWith({ at: this.#fixedMoment })));
  }

  /** @param {Info} info */
  showLog({ source }) {
    // The scale stands still under a hand that is moving along it.
    if (this.#slider.isInUse) return;
    this.#endName = source === "view" ? "End" : "Live";
    Object.assign(this.#scale, logSpan);
    this.#show();
  }

  /** Shows the address's moment before the daemon has read it, if the page itself has written it. */
  follow() {
    if (!momentAsked()) this.#time = Infinity;
    else if (momentAsked().endsWith("Z")) this.#time = Date.parse(momentAsked()) || this.#time;
    this.#show();
  }

  /** @param {Scene} scene */
  showScene({ asked, isPast, time }) {
    if (asked === momentAsked()) this.#time = isPast ? time : Infinity;
    this.#show();
  }

  /** @param {"in" | "out"} way */
  zoom(way) {
    this.#scale.zoom(way, this.#shown);
    this.#show();
  }

  /** @param {"previous" | "next"} way */
  step(way) {
    this.#stepper.step(way, this.#fixedMoment);
  }

  get #shown() {
    return Math.min(this.#time, this.#scale.last);
  }

  /** The moment shown, in a form that means the same tomorrow. */
  get #fixedMoment() {
    return momentAsked() || (this.#endName && momentOf(this.#shown));
  }

  #show() {
    if (!this.#endName) return;
    if (!this.#slider.isInUse) this.#scale.reveal(this.#shown);
    if (momentAsked()) this.#slider.show(this.#scale.shareOf(this.#shown), moment(this.#shown));
    else this.#slider.show(undefined, this.#endName);
    show(this.#live, this.#endName);
    this.#live.ariaPressed = String(!momentAsked());
    byId("zoom-in", HTMLElement).ariaDisabled = String(!this.#scale.canZoom("in"));
    byId("zoom-out", HTMLElement).ariaDisabled = String(!this.#scale.canZoom("out"));
    this.#field.show(this.#shown);
    this.#stepper.show();
    this.#backdrop.update();
  }

  /** @param {import("./slider.js").Slide} slide */
  #slide({ share, isFirst, isOnMarks }) {
    if (!this.#endName) return;
    const mark = isOnMarks && share < 1 && this.#backdrop.markAt(share);
    goToMoment(mark ? momentOf(mark.time, mark.seq) : this.#momentNear(this.#scale.timeAt(share)), isFirst);
  }

  /** @param {number} time */
  #momentNear(time) {
    return time >= this.#scale.last ? "" : momentOf(Math.max(time, this.#scale.first));
  }
}

/**
 * @param {string} id
 * @param {() => void} act
 */
function onClick(id, act) {
  byId(id, HTMLButtonElement).addEventListener("click", act);
}

/** @param {string} address */
async function copyLink(address) {
  const link = new URL(address, location.href).href;
  try {
    await navigator.clipboard.writeText(link);
  } catch {
    // Only pages from HTTPS or localhost have a clipboard.
    prompt("A link to this moment", link);
    return;
  }
  const button = byId("share", HTMLButtonElement);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy link"), 1500);
}
