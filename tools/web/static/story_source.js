import { momentAsked, parameter, queryOf } from "./address.js";
import { ApiError, get, getInBackground, isFailedRequest, waitBriefly } from "./api.js";

/** A replay is asked for again after this many times as long as it took. */
const REST_FACTOR = 10;
const RETRY_MS = 2000;

/** @typedef {{query: string, due: number, story?: Story, failure?: string, stop: AbortController}} Replay */

/**
 * What `explain` says of the application or pod that the address names. The line, and who held the room, need a replay
 * of the whole wait, and pod groups a state, so they come from a request of their own that holds up nothing else.
 */
export class StorySource {
  /** @type {Replay | undefined} */
  #replay;
  #onReplayed;

  /** @param {() => void} onReplayed Called when `completed` has more to add. */
  constructor(onReplayed) {
    this.#onReplayed = onReplayed;
  }

  /** @returns {Promise<Story>} */
  async read() {
    const [app, pod, instance] = [parameter("id"), parameter("pod"), parameter("instance")];
    const isNamed = (app || pod || instance) && /^\d*$/.test(instance);
    if (!isNamed) throw new ApiError(400, "The address names no application");
    const question = { ...(pod ? { pod } : { app }), instance, limit: parameter("rows") && "all", output: "json" };
    /** @type {Story} */
    const story = await get("rota/v1/explain", { ...question, quick: "true" });
    const query = queryOf({ ...question, instance: story.podInstance ?? story.instance, at: momentAsked() });
    if (this.#replay?.query !== query) {
      this.dispose();
      this.#replay = { query, due: 0, stop: new AbortController() };
    }
    if ((story.waits?.length || story.groupsAtSeq) && this.#replay.due <= performance.now()) {
      await waitBriefly(this.#fetch(this.#replay));
    }
    return story;
  }

  /**
   * @param {Story} story The last that was read.
   * @returns {Story}
   */
  completed(story) {
    const { story: whole, failure } = this.#replay ?? {};
    if (whole) return { ...whole, ...story, otherTeams: whole.otherTeams };
    return story.waits?.length ? { ...story, lacking: failure ?? "It is being worked out…" } : story;
  }

  dispose() {
    this.#replay?.stop.abort();
  }

  /** @param {Replay} replay */
  async #fetch(replay) {
    const began = performance.now();
    replay.due = Infinity;
    try {
      replay.story = await getInBackground(`rota/v1/explain${replay.query}`, replay.stop.signal);
    } catch (error) {
      if (!isFailedRequest(error)) throw error;
      // A page of the past is not refreshed, so nothing else would ask a busy daemon again, or with the new token.
      if (!(error instanceof ApiError) || error.status === 429) {
        return void setTimeout(() => this.#fetch(replay), RETRY_MS);
      }
      replay.failure = error.message;
    }
    replay.due = began + REST_FACTOR * (performance.now() - began);
    if (!replay.stop.signal.aborted) this.#onReplayed();
  }
}
