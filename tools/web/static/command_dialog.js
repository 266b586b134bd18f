// The dialog that confirms a command, gives it, and shows the reply.

import { ApiError, get, post } from "./api.js";
import { h, show } from "./dom.js";
import { notice } from "./parts.js";

/** @typedef {{command: string, subject: string, instance?: string}} Order What a button stood for when pressed. */

/** @type {Record<string, {title: string, effect: string}>} */
export const COMMANDS = {
  pause: { title: "Pause", effect: "Nothing more is allocated in this queue or below it. What runs goes on." },
  resume: { title: "Resume", effect: "Work in this queue is scheduled again." },
  hold: { title: "Hold", effect: "It gets no more nodes, and keeps its place in line. What runs goes on." },
  release: { title: "Release", effect: "It is scheduled again." },
  top: { title: "Top", effect: "It goes first in its queue, ahead of priority, until it ends. It passes no limit." },
  move: { title: "Move", effect: "It goes to another queue, whose ACL and limits then apply to it." },
  cancel: { title: "Cancel", effect: "Its pods are deleted, with their grace periods. This cannot be undone." },
};

/**
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 */
function field(label, attributes) {
  return h("label", {}, label, h("input", { autocomplete: "off", ...attributes }));
}

/** @param {string} command */
function fieldsOf(command) {
  return [
    command === "move" && field("To the queue", { name: "to", required: "", placeholder: "root.team.queue" }),
    field("Reason", { name: "reason" }),
    ["pause", "hold"].includes(command) &&
      field("For how long, if not until it is undone", { name: "for", placeholder: "30m, 2h" }),
    command === "pause" &&
      field("Only new applications: those that have started may grow", { name: "newOnly", type: "checkbox" }),
  ];
}

/**
 * @param {Order} order
 * @param {FormData} entered
 * @returns {Promise<CommandReply>}
 */
async function give({ command, subject, instance }, entered) {
  if (instance) {
    // A command names an id, which another application may have taken since the button was pressed.
    /** @type {App} */
    const app = await get(`rota/v1/apps/${instance}`, { brief: 1 });
    if (app.finishedTime) throw new ApiError(409, `${subject} has finished meanwhile`);
  }
  const text = (/** @type {string} */ name) => String(entered.get(name) ?? "").trim() || undefined;
  const options = {
    to: text("to"),
    for: text("for"),
    reason: text("reason"),
    newOnly: entered.has("newOnly") || undefined,
  };
  return post(`rota/v1/commands/${command}`, { [instance ? "application" : "queue"]: subject, ...options });
}

/** @param {unknown} error */
function refusal(error) {
  if (!(error instanceof ApiError)) throw error;
  return notice(
    "Failed",
    error.status ? error.message : "Rota did not answer, so it may have been done or not. Repeating it is safe.",
  );
}

/**
 * The dialog stands outside the page, where no refresh reaches it.
 * @param {Order} order
 */
export function confirmOrder(order) {
  const { title, effect } = COMMANDS[order.command];
  const fields = h("fieldset", {}, fieldsOf(order.command));
  const reply = h("div", { class: "stack", role: "status" });
  const proceed = h("button", { class: order.command === "cancel" ? "grave" : "primary" }, "Confirm");
  const leave = h("button", { type: "button" }, "Back");
  const heading = h("h2", { id: "command-title" }, `${title} ${order.subject}?`);
  const form = h(
    "form",
    { class: "stack" },
    heading,
    h("p", {}, effect),
    fields,
    reply,
    h("div", { class: "buttons" }, leave, proceed),
  );
  const dialog = h("dialog", { id: "command", "aria-labelledby": "command-title" }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    proceed.disabled = true;
    try {
      const { result, message, warnings = [] } = await give(order, new FormData(form));
      const lines = warnings.map((warning) => notice("Waiting", h("strong", {}, "Warning: "), warning));
      show(
        reply,
        notice(result === "Done" ? "Succeeded" : "Completed", h("strong", {}, `${result}: `), message),
        lines,
      );
      fields.disabled = proceed.hidden = true;
      leave.textContent = "Close";
      leave.focus();
    } catch (error) {
      show(reply, refusal(error));
      proceed.disabled = false;
      fields.querySelector("input")?.focus();
    }
  });
  // The Enter that opened it must not confirm it too, if it is held down.
  form.addEventListener("keydown", (event) => event.key === "Enter" && event.repeat && event.preventDefault());
  leave.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    dialog.remove();
    // The button may have given way to its opposite.
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
}

addEventListener("hashchange", () => document.querySelector("dialog#command")?.remove());
