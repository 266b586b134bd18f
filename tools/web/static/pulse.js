import { ApiError, Superseded, getInBackground } from "./api.js";

// Together they are under the 5 s within which the page must know that Rota has gone.
const BEAT_MS = 800;
const SILENCE_MS = 3500;

/** Keeps asking how Rota is, however long a page takes to draw. */
export class Pulse {
  /** @type {Promise<Info> | undefined} */
  #asked;
  #onInfo;
  #onFailure;

  /**
   * @param {(info: Info) => void} onInfo
   * @param {(error: ApiError) => void} onFailure Also told of a silence, which an answer may still end.
   */
  constructor(onInfo, onFailure) {
    this.#onInfo = onInfo;
    this.#onFailure = onFailure;
  }

  /** @param {() => boolean} isWanted */
  async keepBeating(isWanted) {
    for (;;) {
      if (isWanted()) await Promise.allSettled([this.ask()]);
      await new Promise((resolve) => setTimeout(resolve, BEAT_MS));
    }
  }

  /** Throws Superseded if it fails, since the failure is told already. */
  ask() {
    this.#asked ??= this.#fetch().finally(() => (this.#asked = undefined));
    return this.#asked;
  }

  async #fetch() {
    const alarm = setTimeout(() => this.#onFailure(new ApiError(0, "Rota does not answer")), SILENCE_MS);
    try {
      /** @type {Info} */
      const info = await getInBackground("rota/v1/info");
      this.#onInfo(info);
      return info;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#onFailure(error);
      throw new Superseded();
    } finally {
      clearTimeout(alarm);
    }
  }
}
