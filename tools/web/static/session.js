// Signing in and out.

import { ApiError, hasToken, keepToken } from "./api.js";
import { byId, show } from "./dom.js";

/** The daemon takes none that is longer. */
const LONGEST_TOKEN = 16 * 1024;

const dialog = byId("sign-in", HTMLDialogElement);
const field = byId("token", HTMLInputElement);
const reason = byId("sign-in-reason", HTMLElement);

export function isSigningIn() {
  return dialog.open;
}

/**
 * Whether only another token can help. A 431 says that this one is too long.
 * @param {unknown} error
 * @returns {error is ApiError}
 */
export function isAboutToken(error) {
  return error instanceof ApiError && [401, 431].includes(error.status);
}

/** @param {ApiError} refusal */
export function askForToken({ status, message }) {
  if (dialog.open) return;
  show(reason, `${message}.`, status === 401 && hasToken() && " It may have expired.");
  dialog.showModal();
  keepToken("");
  showViewer();
}

/** @param {Viewer} [viewer] If the daemon has said who that is. */
export function showViewer(viewer) {
  byId("account", HTMLElement).hidden = !hasToken();
  const own = new Intl.ListFormat("en").format(["your own work", ...(viewer?.subtrees ?? [])]);
  show(
    byId("viewer", HTMLElement),
    viewer?.user && `Signed in as ${viewer.user}.`,
    viewer?.reads === "scope" && ` You see names only in ${own}; totals count everybody.`,
  );
}

/** @param {string} token */
function faultOf(token) {
  if (token.length > LONGEST_TOKEN) return "This is too long to be a token.";
  return /^[!-~]+$/.test(token) ? "" : "A token is one word, in ASCII.";
}

dialog.addEventListener("submit", (event) => {
  const token = field.value.trim().replace(/^(authorization:\s*)?bearer\s+/i, "");
  field.value = "";
  show(reason, faultOf(token));
  if (faultOf(token)) return event.preventDefault();
  dialog.close();
  keepToken(token);
  showViewer();
});

// Loading anew leaves nothing on the screen that the token let in.
byId("sign-out", HTMLElement).addEventListener("click", () => {
  keepToken("");
  location.reload();
});

showViewer();
