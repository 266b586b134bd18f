import { DAY, SECOND, zoneOffset } from "./calendar.js";
import { byId, show } from "./dom.js";

const ZONE = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });

/** The moment as a date and time of the browser's zone, to be read or typed. */
export class MomentField {
  #input = byId("moment", HTMLInputElement);
  #shown = 0;

  /** @param {(time: number, isFirst: boolean) => void} onChange Each key that is typed may be a change. */
  constructor(onChange) {
    let changes = 0;
    this.#input.addEventListener("focus", () => (changes = 0));
    this.#input.addEventListener("change", () => {
      if (this.#input.value) onChange(timeOf(this.#input.valueAsNumber, this.#shown), ++changes === 1);
    });
  }

  /** @param {number} time */
  show(time) {
    this.#shown = time;
    const local = Math.floor((time + zoneOffset(time)) / SECOND) * SECOND;
    if (this.#input !== document.activeElement) this.#input.valueAsNumber = local;
    show(byId("zone", HTMLElement), ZONE.formatToParts(time).find((part) => part.type === "timeZoneName")?.value);
  }
}

/**
 * When the browser's clock shows `local`. In the hour that autumn repeats it does twice, and the nearer one is meant.
 * @param {number} local
 * @param {number} near
 */
function timeOf(local, near) {
  const guesses = [local - DAY, local + DAY].map((other) => local - zoneOffset(other));
  const fitting = guesses.filter((time) => time + zoneOffset(time) === local);
  return fitting.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? guesses[0];
}
