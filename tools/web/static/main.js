import { linkTo, momentAsked, pageName } from "./address.js";
import { ApiError, Superseded, changes, get, getLive, keepToken } from "./api.js";
import { byId, h, show } from "./dom.js";
import { moment } from "./format.js";
import { empty, updateBoundControls } from "./parts.js";
import { PAGES, TABS } from "./routes.js";
import { TimeBar } from "./time_bar.js";

const REFRESH_MS = 2000;
const THEME_KEY = "rota-theme";

const root = document.documentElement;
const main = byId("page", HTMLElement);
const signIn = byId("sign-in", HTMLDialogElement);
const timeBar = new TimeBar();
const absence = empty("");

/** @type {{name: string, page: Page} | undefined} */
let opened;
/** The past does not change, so it is fetched once. */
let isSettled = false;
let shownTime = 0;
let wake = () => {};
let isWanted = false;

function refreshNow() {
  isSettled = false;
  isWanted = true;
  wake();
}

function openPage() {
  const name = Object.hasOwn(PAGES, pageName()) ? pageName() : "";
  const { tab, open } = PAGES[name];
  const links = Object.entries(TABS).map(([page, title]) => {
    if (page === tab) document.title = `${title} · Rota`;
    return h("a", { href: linkTo(page), "aria-current": page === tab && "page" }, title);
  });
  show(byId("tabs", HTMLElement), links);
  if (opened?.name !== name) {
    const hadFocus = main.contains(document.activeElement);
    opened?.page.dispose?.();
    opened = { name, page: open() };
    absence.hidden = true;
    main.replaceChildren(opened.page.element, absence);
    if (hadFocus) main.focus();
    scrollTo(0, 0);
  }
  updateBoundControls();
  return opened.page;
}

/**
 * @param {Page} page
 * @param {Scene} scene
 */
async function refreshPage(page, scene) {
  try {
    await page.refresh(scene);
    absence.hidden = true;
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
    absence.textContent = `${error.message} at this moment.`;
    absence.hidden = false;
  }
  page.element.hidden = !absence.hidden;
  updateBoundControls();
}

async function refresh() {
  const address = location.hash;
  const at = momentAsked();
  const page = openPage();
  /** @type {Info} */
  const info = await getLive("rota/v1/info");
  /** @type {HistoryRow[]} */
  const history = await getLive("ws/v1/history/containers");
  if (!at) shownTime = Date.parse(info.now);
  try {
    if (!isSettled) {
      // A sequence number or a duration ago has to be looked up.
      if (at) shownTime = Date.parse(at.includes(":") ? at : (await get("rota/v1/overview")).time) || shownTime;
      await refreshPage(page, { info, time: shownTime, isPast: Boolean(at) });
      isSettled = Boolean(at) && !isWanted;
    }
  } finally {
    if (address === location.hash) timeBar.show(info, shownTime || Date.parse(info.now), history);
  }
  root.toggleAttribute("data-past", Boolean(at));
  report(at ? `As of ${moment(shownTime)}` : info.ready ? "Live" : "Catching up");
}

/**
 * @param {string} status
 * @param {string} trouble
 */
function report(status, trouble = "") {
  show(byId("status", HTMLElement), status);
  const banner = byId("trouble", HTMLElement);
  show(banner, trouble);
  banner.hidden = !trouble;
  root.toggleAttribute("data-stale", Boolean(trouble));
}

/** @param {unknown} error */
function reportFailure(error) {
  if (error instanceof Superseded) return;
  if (!(error instanceof ApiError)) {
    reportError(error);
    report("Error", `The page has failed: ${error}`);
  } else if (error.status === 401 || error.status === 403) {
    report("Signed out");
    byId("sign-in-reason", HTMLElement).textContent = `${error.message}.`;
    if (!signIn.open) signIn.showModal();
  } else if (error.status === 0) {
    report("Unreachable", "Rota is unreachable, so this may be out of date. Trying again…");
  } else {
    report("Unavailable", error.message);
  }
}

/** One round at a time, so that a late reply never covers a newer one and a slow daemon is asked less often. */
async function keepFresh() {
  for (;;) {
    const began = performance.now();
    isWanted = false;
    if (!signIn.open && (!document.hidden || !opened)) await refresh().catch(reportFailure);
    if (isWanted) continue;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, Math.max(REFRESH_MS, 2 * (performance.now() - began)));
    });
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  root.dataset.theme = localStorage.getItem(THEME_KEY) ?? (prefersDark.matches ? "dark" : "light");
  refreshNow();
}

prefersDark.addEventListener("change", applyTheme);
byId("theme", HTMLElement).addEventListener("click", () => {
  localStorage.setItem(THEME_KEY, root.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
});
signIn.addEventListener("submit", () => {
  const field = byId("token", HTMLInputElement);
  keepToken(field.value.trim());
  field.value = "";
});
signIn.addEventListener("close", refreshNow);
addEventListener("keydown", (event) => {
  const search = main.querySelector("input");
  if (event.key !== "/" || !search || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  search.focus();
});
changes.addEventListener("change", refreshNow);
addEventListener("hashchange", refreshNow);
addEventListener("resize", refreshNow);
document.addEventListener("visibilitychange", refreshNow);

applyTheme();
keepFresh();
