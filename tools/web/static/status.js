// What the top of the page says of the figures below it: of when they are, and whether to trust them.

import { linkWith, momentAsked } from "./address.js";
import { ApiError } from "./api.js";
import { byId, h, show } from "./dom.js";
import { moment } from "./format.js";
import { BadMoment } from "./scene.js";
import { isSigningIn } from "./session.js";

/**
 * @typedef {object} Known
 * @property {Info} [info] The newest that came.
 * @property {ApiError} [silence] Why none comes now.
 * @property {Scene} [scene] What is drawn.
 * @property {unknown} [failure] Why what the address asks for is not.
 */

/** @typedef {{label: string, mood: "live" | "past" | "busy" | "bad", trouble?: import("./dom.js").Child[]}} Verdict */

/** Figures that are older are not live, though the daemon may answer its pulse. */
const FRESH_MS = 10_000;

/** @type {Known} */
const known = {};

/** @param {Known} news */
export function updateStatus(news) {
  Object.assign(known, news);
  const { label, mood, trouble } = verdict(known);
  document.documentElement.dataset.mood = mood;
  show(byId("status", HTMLElement), label);
  banner("trouble", trouble ?? []);
  banner("note", mood === "past" && known.scene?.caveat ? [known.scene.caveat] : []);
}

/**
 * @param {Known} facts
 * @returns {Verdict}
 */
function verdict({ info, silence, scene, failure }) {
  if (isSigningIn()) return { label: "Signed out", mood: "bad" };
  if (silence ?? failure) return verdictOnError(silence ?? failure);
  if (!info || scene?.asked !== momentAsked()) return { label: "Loading…", mood: "busy" };
  if (scene.isPast || info.source === "view") {
    const when = `${moment(scene.time)} · event ${scene.seq}`;
    return { label: scene.isPast ? `As of ${when}` : `End of the log: ${when}`, mood: "past" };
  }
  if (info.faults?.length) {
    const faults = info.faults.map(({ check, message }) => `${check}: ${message}. `);
    return { label: `${info.faults[0].check} fault`, mood: "bad", trouble: [...faults, "This may be out of date."] };
  }
  if (!info.ready) return { label: "Catching up", mood: "busy" };
  const isFresh = Date.parse(info.now) - scene.time < FRESH_MS;
  return isFresh ? { label: "Live", mood: "live" } : { label: "Loading…", mood: "busy" };
}

/**
 * @param {unknown} error
 * @returns {Verdict}
 */
function verdictOnError(error) {
  if (error instanceof BadMoment) {
    const wayOut = h("a", { href: linkWith({ at: "" }) }, "Show the latest");
    return { label: "No such moment", mood: "bad", trouble: [`${error.message}. `, wayOut] };
  }
  if (!(error instanceof ApiError)) return { label: "Error", mood: "bad", trouble: [`The page has failed: ${error}`] };
  if (error.status !== 0) return { label: "Unavailable", mood: "bad", trouble: [`${error.message}. Trying again…`] };
  const trouble = ["Rota is unreachable, so this may be out of date. Trying again…"];
  return { label: "Unreachable", mood: "bad", trouble };
}

/**
 * @param {string} id
 * @param {import("./dom.js").Child[]} content
 */
function banner(id, content) {
  const element = byId(id, HTMLElement);
  show(element, content);
  element.hidden = content.length === 0;
}
