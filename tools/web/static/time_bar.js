import { change, linkWith, parameter } from "./address.js";
import { byId, colour, freshContext } from "./dom.js";
import { milliseconds, moment } from "./format.js";

/** Browsers refuse to change the address many times a second. */
const DRAG_PAUSE_MS = 120;

/** The slider along the foot of every page, drawn over the history of running containers. */
export class TimeBar {
  #slider = byId("slider", HTMLInputElement);
  #exact = byId("moment", HTMLInputElement);
  #live = byId("live", HTMLButtonElement);
  #first = 0;
  #now = 0;
  #shown = 0;
  #isHeld = false;
  #timer = 0;

  constructor() {
    this.#slider.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (this.#isHeld = false));
    this.#slider.addEventListener("input", () => this.#slide());
    this.#exact.addEventListener("change", () => {
      const time = Date.parse(this.#exact.value);
      if (!Number.isNaN(time)) this.#goTo(time);
    });
    this.#live.addEventListener("click", () => this.#goTo(parameter("at") ? Infinity : this.#now - 1));
    const share = byId("share", HTMLButtonElement);
    share.addEventListener("click", () => this.#share(share));
  }

  /**
   * @param {Info} info
   * @param {number} shown The moment that the page shows.
   * @param {HistoryRow[]} history Up to the present.
   */
  show(info, shown, history) {
    this.#shown = shown;
    this.#live.ariaPressed = String(!parameter("at"));
    this.#slider.ariaValueText = parameter("at") ? moment(shown) : "Live";
    if (this.#exact !== document.activeElement) this.#exact.value = localText(shown);
    // The scale stands still under a hand that is moving along it.
    if (this.#isHeld || this.#timer) return;
    this.#now = Date.parse(info.now);
    this.#first = Math.min(Date.parse(info.firstTime ?? info.now), this.#now - 1);
    const last = Number(this.#slider.max);
    this.#slider.valueAsNumber = parameter("at") ? Math.min(Math.round(last * this.#shareOf(shown)), last - 1) : last;
    byId("first", HTMLElement).textContent = `Since ${moment(this.#first)}. Drag to see the past.`;
    this.#draw(history);
  }

  /** @param {number} time */
  #shareOf(time) {
    return (time - this.#first) / (this.#now - this.#first);
  }

  #slide() {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      const share = this.#slider.valueAsNumber / Number(this.#slider.max);
      this.#goTo(this.#first + share * (this.#now - this.#first));
    }, DRAG_PAUSE_MS);
  }

  /** @param {number} time */
  #goTo(time) {
    change({ at: time >= this.#now ? "" : new Date(Math.max(time, this.#first)).toISOString() });
  }

  /**
   * A link to the live page would show something else tomorrow, so it names the moment.
   * @param {HTMLButtonElement} button
   */
  async #share(button) {
    const link = new URL(linkWith({ at: new Date(this.#shown).toISOString() }), location.href).href;
    try {
      await navigator.clipboard.writeText(link);
    } catch {
      // Only pages from HTTPS or localhost have a clipboard.
      prompt("A link to this moment", link);
      return;
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 1500);
  }

  /** @param {HistoryRow[]} history */
  #draw(history) {
    const canvas = byId("past", HTMLCanvasElement);
    const context = freshContext(canvas);
    const { clientWidth: width, clientHeight: height } = canvas;
    const most = Math.max(1, ...history.map((row) => Number(row.totalContainers)));
    const xOf = (/** @type {HistoryRow} */ row) => width * this.#shareOf(milliseconds(row.timestamp));
    if (history.length === 0) return;
    context.moveTo(xOf(history[0]), height);
    for (const row of history) context.lineTo(xOf(row), height - (0.62 * height * Number(row.totalContainers)) / most);
    context.lineTo(xOf(history[history.length - 1]), height);
    context.fillStyle = `${colour("blue")}40`;
    context.fill();
  }
}

/**
 * As a datetime-local input wants it.
 * @param {number} time
 */
function localText(time) {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
