// The buttons that give commands.

import { whoami } from "./api.js";
import { COMMANDS, confirmOrder } from "./command_dialog.js";
import { h } from "./dom.js";

/** @param {Scene} scene */
export async function mayCommand({ isPast }) {
  return !isPast && (await whoami()).commands !== "none";
}

/** @param {Queue} queue */
export function queueButtons({ queuename, commands = [], pause }) {
  const suited = commands.filter((command) => command === (pause ? "resume" : "pause"));
  return buttons(suited, { "data-subject": queuename });
}

/** @param {App} app */
export function appButtons({ applicationID, instance, commands = [], hold, finishedTime }) {
  const suited = commands.filter((command) => !finishedTime && command !== (hold ? "hold" : "release"));
  return buttons(suited, { "data-subject": applicationID, "data-instance": String(instance) });
}

/**
 * @param {string[]} commands
 * @param {import("./dom.js").Attributes} subject
 */
function buttons(commands, subject) {
  const all = commands.map((command) =>
    h("button", { type: "button", "data-key": command, "data-command": command, ...subject }, COMMANDS[command].title),
  );
  return h("div", { class: "buttons", "data-key": "commands", role: "group", "aria-label": "Commands" }, all);
}

addEventListener("click", ({ target }) => {
  const { command, subject, instance } = target instanceof HTMLButtonElement ? target.dataset : {};
  if (command && subject) confirmOrder({ command, subject, instance });
});
