import { parameter, queryOf } from "./address.js";

const TOKEN_KEY = "rota-token";
const PATIENCE_MS = 30_000;

export const PARTITION = "ws/v1/partition/default";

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

/** @param {string} token */
export function keepToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * The reply of a route at the moment that the page shows.
 * @param {string} route Relative, so that the page works behind a proxy's prefix.
 * @param {import("./address.js").Parameters} parameters
 */
export function get(route, parameters = {}) {
  return getLive(route + queryOf({ ...parameters, at: parameter("at") }));
}

/**
 * @param {string} route
 * @returns {Promise<any>}
 */
export async function getLive(route) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  let response;
  try {
    response = await fetch(route, {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) return await response.json();
  } catch {
    throw new ApiError(0, "No answer");
  }
  // A refusal that is not in Rota's shape comes from a proxy that cannot reach it.
  const refusal = await response.json().catch(() => ({}));
  throw new ApiError(refusal.status_code ?? 0, refusal.message ?? response.statusText);
}
