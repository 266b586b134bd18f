import { linkWith, parameter } from "./address.js";
import { get } from "./api.js";
import { appTable } from "./app_table.js";
import { choice, searchBox } from "./controls.js";
import { h, show } from "./dom.js";
import { estimatesOf } from "./estimates.js";
import { counted, words } from "./format.js";
import { PAGE_LENGTH, offset, pager } from "./table.js";

const STATES = [
  ...["Unfinished", "Waiting", "Held", "New", "Accepted", "Starting", "Running", "Completing", "Completed", "Resuming"],
  ...["Failing", "Failed", "Rejected", "Succeeded", "Cancelled", "NeverStarted"],
];
/** Filters that only links set, and how the heading words each. */
const NARROWINGS = { queue: "in", namespace: "in the namespace", user: "of", reason: "waiting for the reason" };

export function stateChoice() {
  const texts = Object.fromEntries(STATES.map((state) => [state, state === "Held" ? "Held or paused" : words(state)]));
  return choice("State", "state", { "": "Any state", ...texts });
}

/**
 * The page of them that the address asks for, and its table.
 * @param {import("./address.js").Parameters} filter
 */
export function findApps(filter) {
  const wanted = { search: parameter("search").trim(), state: parameter("state"), ...filter };
  return listApps({ ...wanted, offset: offset(), limit: PAGE_LENGTH });
}

/** @param {import("./address.js").Parameters} parameters */
export async function listApps(parameters) {
  /** @type {AppPage} */
  const { total, applications } = await get("rota/v1/apps", parameters);
  return { total, table: appTable(applications, await estimatesOf(applications)) };
}

/** @returns {Page} */
export function appsPage() {
  const heading = h("h1");
  const list = h("section", { class: "card" });
  const controls = h("div", { class: "row" }, heading, searchBox("Search names, pods, users"), stateChoice());
  return {
    element: h("div", { class: "stack" }, controls, list),
    async refresh() {
      const narrowings = Object.entries(NARROWINGS).filter(([name]) => parameter(name));
      const found = await findApps(Object.fromEntries(narrowings.map(([name]) => [name, parameter(name)])));
      show(heading, counted(found.total, "application"), narrowings.flatMap(narrowing));
      show(list, found.table, pager(found.total));
    },
  };
}

/** @param {[string, string]} entry */
function narrowing([name, wording]) {
  const value = name === "reason" ? `“${words(parameter(name))}”` : parameter(name);
  const removal = { href: linkWith({ [name]: "", offset: 0 }), class: "muted", "aria-label": `Any ${name}` };
  return [` ${wording} ${value}`, h("a", removal, " ×")];
}
