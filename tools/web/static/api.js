import { momentAsked, queryOf } from "./address.js";

const TOKEN_KEY = "rota-token";
const PATIENCE_MS = 30_000;
const GRACE_MS = 400;
const RIGHTS_KEPT_MS = 10_000;

export const PARTITION = "ws/v1/partition/default";

/** Fires "change" when replies that were fetched before may no longer hold: after a command, or with another token. */
export const changes = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {number} status 0 if nothing answered.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The address or the token changed while a reply was on its way, so nobody wants that any more. */
export class Superseded extends Error {}

/**
 * Whether Rota is well, and has turned down what was asked.
 * @param {unknown} error
 * @returns {error is ApiError}
 */
export function isRefusal(error) {
  return error instanceof ApiError && [400, 403, 404].includes(error.status);
}

/**
 * A refusal that another choice on the page can mend, so its controls must stay.
 * @param {unknown} error
 * @returns {error is ApiError}
 */
export function isBadChoice(error) {
  return isRefusal(error) && error.status !== 403;
}

/**
 * Whether a request came to nothing, as any may. Other errors are bugs of the page.
 * @param {unknown} error
 */
export function isFailedRequest(error) {
  return error instanceof ApiError || error instanceof Superseded;
}

/**
 * Waits for what a page can be shown without, but only briefly.
 * @param {Promise<void>} arrival
 */
export function waitBriefly(arrival) {
  return Promise.race([arrival, new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
}

let visit = new AbortController();
addEventListener("hashchange", () => {
  visit.abort();
  visit = new AbortController();
});

/** @type {{viewer: Viewer, until: number} | undefined} */
let rights;

export function hasToken() {
  return Boolean(sessionStorage.getItem(TOKEN_KEY));
}

/** @param {string} token Empty to sign out. */
export function keepToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
  rights = undefined;
  changes.dispatchEvent(new Event("change"));
}

/** Who looks at the page, and what they may do. */
export async function whoami() {
  if (!rights || rights.until < performance.now()) {
    rights = { viewer: await getInBackground("rota/v1/whoami"), until: performance.now() + RIGHTS_KEPT_MS };
  }
  return rights.viewer;
}

/**
 * The reply of a route at the moment that the page shows.
 * @param {string} route Relative, so that the page works behind a proxy's prefix.
 * @param {import("./address.js").Parameters} parameters
 */
export function get(route, parameters = {}) {
  return getForPage(route + queryOf({ ...parameters, at: momentAsked() }));
}

/**
 * The reply of a route as it is given, without the moment. Throws Superseded once the address has changed.
 * @param {string} route
 * @returns {Promise<any>}
 */
export async function getForPage(route) {
  const [address, { signal }] = [location.hash, visit];
  const reply = getInBackground(route, signal);
  await Promise.allSettled([reply]);
  if (signal.aborted || address !== location.hash) throw new Superseded();
  return reply;
}

/**
 * The reply of a route, wherever the address goes meanwhile.
 * @param {string} route
 * @param {AbortSignal[]} reasonsToStop
 * @returns {Promise<any>}
 */
export function getInBackground(route, ...reasonsToStop) {
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...reasonsToStop]);
  return send(route, { signal }, (response) => response.json());
}

/**
 * Gives a command. The page is then refreshed.
 * @param {string} route
 * @param {object} body
 * @returns {Promise<any>}
 */
export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  return send(route, request, (response) => response.json()).finally(() => changes.dispatchEvent(new Event("change")));
}

/**
 * Saves a reply as a file. A plain link would not carry the token.
 * @param {string} route
 * @param {string} fileName
 */
export async function download(route, fileName) {
  const href = URL.createObjectURL(await send(route, {}, (response) => response.blob()));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/**
 * @template T
 * @param {string} route
 * @param {RequestInit} request
 * @param {(response: Response) => Promise<T>} read
 */
async function send(route, request, read) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = { ...request.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  let response;
  try {
    response = await fetch(route, { ...request, headers, cache: "no-store" });
    if (response.ok) return await read(response);
  } catch {
    throw new ApiError(0, "Rota did not answer");
  }
  const { message } = await response.json().catch(() => ({}));
  if (token !== sessionStorage.getItem(TOKEN_KEY)) throw new Superseded();
  if (message) throw new ApiError(response.status, message);
  // A server's error that is not in Rota's shape comes from a proxy that cannot reach it.
  if (response.status >= 500) throw new ApiError(0, "Rota did not answer");
  throw new ApiError(response.status, response.statusText || `Status ${response.status}`);
}
