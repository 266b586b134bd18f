import { KINDS, KIND_NAMES, activityFilter, fetchActivity } from "./activity.js";
import { goToMoment, momentAsked, momentOf } from "./address.js";
import { ApiError, Superseded } from "./api.js";
import { byId, h, show } from "./dom.js";
import { legend } from "./parts.js";

/** Goes from one activity to the next. Its caption says where that has led, or else what the slider's marks are. */
export class Stepper {
  /** It holds for as long as the moment does. */
  #news = { at: "", message: "" };

  /**
   * @param {"previous" | "next"} way
   * @param {string} around The moment to start from.
   */
  async step(way, around) {
    const here = momentAsked();
    try {
      const { [way]: entry } = await fetchActivity({ ...activityFilter(), around });
      const none = `There is no ${way === "next" ? "later" : "earlier"} activity.`;
      this.#news = { at: entry ? momentOf(entry.time, entry.seq) : here, message: entry?.message ?? none };
    } catch (error) {
      if (error instanceof Superseded) return;
      if (!(error instanceof ApiError)) throw error;
      this.#news = { at: here, message: error.message };
    }
    goToMoment(this.#news.at);
    this.show();
  }

  show() {
    if (this.#news.at !== momentAsked()) this.#news.message = "";
    show(byId("caption", HTMLElement), this.#news.message ? h("span", {}, this.#news.message) : key());
  }
}

function key() {
  /** @type {[import("./dom.js").Attributes, string][]} */
  const marks = KIND_NAMES.map((kind) => [{ "data-state": KINDS[kind].state }, KINDS[kind].title]);
  return legend([{ class: "pods" }, "Running pods"], ...marks);
}
