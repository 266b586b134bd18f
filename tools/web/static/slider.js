import { MARKS_HEIGHT } from "./backdrop.js";
import { byId } from "./dom.js";

/** Browsers refuse to change the address many times a second. */
const DRAG_PAUSE_MS = 120;

/**
 * @typedef {object} Slide
 * @property {number} share Of the way, from 0 to 1.
 * @property {boolean} isFirst Of a gesture: a drag, or a key that is held down.
 * @property {boolean} isOnMarks
 */

/** The slider's thumb, as the pointer and the keys move it. */
export class Slider {
  #input = byId("slider", HTMLInputElement);
  #most = Number(this.#input.max);
  #onSlide;
  #grip = /** @type {"none" | "track" | "marks"} */ ("none");
  #isFirst = true;
  #pause = 0;

  /** @param {(slide: Slide) => void} onSlide */
  constructor(onSlide) {
    this.#onSlide = onSlide;
    this.#input.addEventListener("pointerdown", ({ offsetY }) => {
      this.#grip = offsetY < MARKS_HEIGHT ? "marks" : "track";
    });
    this.#input.addEventListener("input", () => this.#slide());
    this.#input.addEventListener("keyup", () => this.#letGo());
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.#letGo());
  }

  get isInUse() {
    return this.#grip !== "none" || this.#pause !== 0;
  }

  /**
   * @param {number | undefined} share Of a past moment. The very end is kept for the present.
   * @param {string} text
   */
  show(share, text) {
    this.#input.ariaValueText = text;
    if (this.isInUse) return;
    this.#input.valueAsNumber =
      share === undefined ? this.#most : Math.min(Math.round(this.#most * share), this.#most - 1);
  }

  #slide() {
    if (this.#pause) return;
    this.#tell();
    this.#pause = setTimeout(() => this.#endPause(), DRAG_PAUSE_MS);
  }

  #tell() {
    const share = this.#input.valueAsNumber / this.#most;
    this.#onSlide({ share, isFirst: this.#isFirst, isOnMarks: this.#grip === "marks" });
    this.#isFirst = false;
  }

  #endPause() {
    if (this.#pause) this.#tell();
    clearTimeout(this.#pause);
    this.#pause = 0;
  }

  #letGo() {
    this.#endPause();
    this.#isFirst = true;
    this.#grip = "none";
  }
}
