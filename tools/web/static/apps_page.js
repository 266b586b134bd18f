import { linkWith, parameter } from "./address.js";
import { findApps, stateChoice } from "./app_list.js";
import { searchBox } from "./controls.js";
import { h, show } from "./dom.js";
import { counted, words } from "./format.js";
import { pager } from "./table.js";

/** Filters that only links set, and how the heading words each. */
const LINKED_FILTERS = { queue: "in", namespace: "in the namespace", user: "of", reason: "waiting for the reason" };

/** @returns {Page} */
export function appsPage() {
  const heading = h("h1");
  const list = h("section", { class: "card" });
  const controls = h("div", { class: "row" }, heading, searchBox("Search names, pods, users"), stateChoice());
  return {
    element: h("div", { class: "stack" }, controls, list),
    async refresh() {
      const filters = Object.entries(LINKED_FILTERS).filter(([name]) => parameter(name));
      const found = await findApps(Object.fromEntries(filters.map(([name]) => [name, parameter(name)])));
      show(heading, counted(found.total, "application"), filters.flatMap(filterInWords));
      show(list, found.table, pager(found.total));
    },
  };
}

/** @param {[string, string]} entry */
function filterInWords([name, wording]) {
  const value = name === "reason" ? `“${words(parameter(name))}”` : parameter(name);
  const removal = { href: linkWith({ [name]: "", offset: 0 }), class: "muted", "aria-label": `Any ${name}` };
  return [` ${wording} ${value}`, h("a", removal, " ×")];
}
