import { ApiError, Superseded, changes, whoami } from "./api.js";
import { listenForKeys } from "./keys.js";
import { learnLogSpan } from "./log_span.js";
import { Pulse } from "./pulse.js";
import { BadMoment, sceneAsked } from "./scene.js";
import { askForToken, isAboutToken, isSigningIn, showViewer } from "./session.js";
import { Stage } from "./stage.js";
import { updateStatus } from "./status.js";
import { followTheme } from "./theme.js";
import { TimeBar } from "./time_bar.js";

const REFRESH_MS = 2000;

const stage = new Stage();
const timeBar = new TimeBar();
const pulse = new Pulse(onAnswer, onNoAnswer);

/** @type {Info | undefined} */
let firstInfo;
let isInTouch = true;
/**
 * What is drawn, while nothing has been asked for since.
 * @type {Scene | undefined}
 */
let drawn;
let isRefreshWanted = false;
let wake = () => {};

function refreshNow() {
  isRefreshWanted = true;
  wake();
}

/** @param {Info} info */
function onAnswer(info) {
  firstInfo ??= info;
  // Sequence numbers mean something else in another log, and another release has another page.
  if (info.logId !== firstInfo.logId || info.version !== firstInfo.version) return location.reload();
  if (!isInTouch) refreshNow();
  isInTouch = true;
  learnLogSpan(info);
  timeBar.showLog(info);
  updateStatus({ info, silence: undefined });
}

/** @param {ApiError} error */
function onNoAnswer(error) {
  isInTouch = false;
  // Everybody who may read anything may read the pulse.
  if (error.status === 403 || isAboutToken(error)) askForToken(error);
  updateStatus({ silence: error });
}

/**
 * The past does not change, and nor does a log that has ended.
 * @param {Info} info
 */
function isSettled(info) {
  return drawn?.isPast || (info.source === "view" && drawn?.seq === info.lastSeq);
}

async function refresh() {
  const info = await pulse.ask();
  showViewer(await whoami());
  if (isRefreshWanted || isSettled(info)) return;
  const scene = await sceneAsked(info);
  timeBar.showScene(scene);
  await stage.draw(scene);
  drawn = scene;
  updateStatus({ scene, failure: undefined });
}

/** @param {unknown} error */
function onRefreshFailure(error) {
  // A daemon that is only busy gets to it in the next round.
  if (error instanceof Superseded || (error instanceof ApiError && error.status === 429)) return;
  if (isAboutToken(error)) return onNoAnswer(error);
  if (error instanceof BadMoment) stage.cover("There is nothing to show at that moment.");
  else if (!(error instanceof ApiError)) reportError(error);
  updateStatus({ failure: error });
}

function isWatched() {
  return !isSigningIn() && (!document.hidden || !firstInfo);
}

/** One round at a time, so that a late reply never covers a newer one and a slow daemon is asked less often. */
async function keepFresh() {
  for (;;) {
    const began = performance.now();
    if (isRefreshWanted) drawn = undefined;
    isRefreshWanted = false;
    if (isWatched()) await refresh().catch(onRefreshFailure);
    if (isRefreshWanted) continue;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, Math.max(REFRESH_MS, 2 * (performance.now() - began)));
    });
  }
}

function followAddress() {
  stage.follow();
  timeBar.follow();
  updateStatus({ failure: undefined });
  refreshNow();
}

listenForKeys({
  "/": () => stage.focusSearch(),
  "[": () => timeBar.step("previous"),
  "]": () => timeBar.step("next"),
  "+": () => timeBar.zoom("in"),
  "-": () => timeBar.zoom("out"),
});
addEventListener("hashchange", followAddress);
addEventListener("resize", refreshNow);
document.addEventListener("visibilitychange", refreshNow);
changes.addEventListener("change", refreshNow);

followTheme(refreshNow);
followAddress();
keepFresh();
pulse.keepBeating(isWatched);
