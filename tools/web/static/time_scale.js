const ZOOM_FACTOR = 4;
const SHORTEST_SPAN_MS = 2000;

/** The part of the log that the slider spans. Times are in milliseconds. */
export class TimeScale {
  first = 0;
  last = 0;
  #length = Infinity;
  /** Infinite while the span moves along with the log's end. */
  #end = Infinity;

  get to() {
    return Math.min(this.#end, this.last);
  }

  get from() {
    return Math.max(this.to - this.#length, this.first);
  }

  /** Changes with a zoom or a pan, but not as the log grows. */
  get setting() {
    return `${this.#length} ${this.#end}`;
  }

  /** @param {"in" | "out"} way */
  canZoom(way) {
    return way === "in" ? this.to - this.from > SHORTEST_SPAN_MS : this.#length < Infinity;
  }

  /**
   * @param {"in" | "out"} way
   * @param {number} centre
   */
  zoom(way, centre) {
    if (!this.canZoom(way)) return;
    const length = (this.to - this.from) * (way === "in" ? 1 / ZOOM_FACTOR : ZOOM_FACTOR);
    // The log may have grown since the step in, which one step out should still undo.
    this.#length = length * Math.sqrt(ZOOM_FACTOR) > this.last - this.first ? Infinity : Math.ceil(length);
    this.#centre(centre);
  }

  /**
   * Pans if that time is at an edge, or beyond it.
   * @param {number} time
   */
  reveal(time) {
    if (time <= this.from || time >= this.to) this.#centre(time);
  }

  /** @param {number} time */
  shareOf(time) {
    return (time - this.from) / (this.to - this.from || 1);
  }

  /** @param {number} share */
  timeAt(share) {
    return Math.round(this.from + share * (this.to - this.from));
  }

  /** @param {number} time */
  #centre(time) {
    const end = Math.max(Math.round(time + this.#length / 2), this.first + this.#length);
    this.#end = end < this.last ? end : Infinity;
  }
}
