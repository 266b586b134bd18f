import { linkWith, parameter, queryOf } from "./address.js";
import { ApiError, download, getForPage, isBadChoice, whoami } from "./api.js";
import { billParts } from "./bill.js";
import { choice, textBox } from "./controls.js";
import { h, show } from "./dom.js";
import { card, empty, notice } from "./parts.js";
import { UsageWindow } from "./usage_window.js";

/** A bill costs a replay of its window, so a live one is not made anew with every refresh. */
const KEPT_MS = 30_000;

const GROUPINGS = {
  "": "By queue",
  user: "By user",
  "queue,user": "By queue and user",
  namespace: "By namespace",
  app: "By application",
  day: "By day",
  month: "By month",
  "instance-type": "By instance type",
  model: "By GPU model",
  "queue,model": "By queue and GPU model",
  label: "By label",
};

/** @returns {Page} */
export function usagePage() {
  const billed = new UsageWindow();
  const label = Object.assign(textBox("Label's key", "label"), { hidden: true });
  const save = h("button", { type: "button", disabled: "" }, "Download CSV");
  const filters = [choice("Grouping", "by", GROUPINGS), label, textBox("Queue", "queue"), textBox("User", "user")];
  const failure = h("div", { class: "stack", role: "alert", hidden: "" });
  const result = h("div", { class: "stack" });
  /** @type {{question: string, query: Record<string, string>, bill: Bill, until: number} | undefined} */
  let kept;

  save.addEventListener("click", async () => {
    if (!kept) return;
    const { query, bill } = kept;
    const name = `rota-usage-${bill.from.slice(0, 10)}-${bill.to.slice(0, 10)}.csv`;
    failure.hidden = true;
    await download(`rota/v1/usage${queryOf({ ...query, output: "csv" })}`, name).catch((error) => {
      if (!(error instanceof ApiError)) throw error;
      show(failure, notice("Failed", `The download failed. ${error.message}.`));
      failure.hidden = false;
    });
  });

  /** @param {Scene} scene */
  async function fetchBill(scene) {
    const question = `${(await whoami()).user} ${linkWith({ sheet: "", offset: 0 })}`;
    if (kept?.question === question && performance.now() < kept.until) return kept.bill;
    save.disabled = kept?.question !== question;
    const [queue, user] = ["queue", "user"].map((name) => parameter(name).trim());
    const query = { ...billed.span(scene), by: grouping(), queue, user };
    /** @type {Bill} */
    const bill = await getForPage(`rota/v1/usage${queryOf({ ...query, output: "json" })}`);
    kept = { question, query, bill, until: performance.now() + KEPT_MS };
    return bill;
  }

  const controls = h("div", { class: "row filters" }, h("h1", {}, "Usage"), billed.elements, filters, save);
  return {
    element: h("div", { class: "stack" }, controls, failure, result),
    async refresh(scene) {
      label.hidden = parameter("by") !== "label";
      try {
        show(result, billParts(await fetchBill(scene)));
      } catch (error) {
        if (!isBadChoice(error)) throw error;
        kept = undefined;
        show(result, card("", empty(error.message)));
      }
      save.disabled = !kept;
    },
  };
}

function grouping() {
  const key = parameter("label").trim();
  if (parameter("by") !== "label") return parameter("by");
  return key && `label:${key}`;
}
