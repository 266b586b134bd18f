const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const BINARY_UNITS = ["B", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @param {number} value */
export function count(value) {
  return NUMBER.format(value);
}

/**
 * @param {string} resource
 * @param {number} value
 */
export function amount(resource, value) {
  if (resource === "vcore") return count(value / 1000);
  if (!/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource) || value < 1) return count(value);
  const power = Math.min(Math.floor(Math.log2(value) / 10), BINARY_UNITS.length - 1);
  const scaled = value / 1024 ** power;
  return `${count(Number(scaled.toFixed(scaled < 100 ? 1 : 0)))} ${BINARY_UNITS[power]}`;
}

/**
 * The resources that are worth a column: cores and memory first, and not `pods`.
 * @param {(Resources | undefined)[]} lists
 */
export function resourceNames(...lists) {
  const names = new Set(["vcore", "memory", ...lists.flatMap((list) => Object.keys(list ?? {})).sort()]);
  return [...names].filter((name) => name !== "pods" && !name.startsWith("attachable-volumes-"));
}

/** @param {Resources | undefined} amounts */
export function resources(amounts) {
  const parts = resourceNames(amounts).filter((name) => amounts?.[name]);
  return parts.map((name) => amount(name, amounts?.[name] ?? 0) + (name === "memory" ? "" : ` ${name}`)).join(", ");
}

/** @param {number} nanoseconds */
export function milliseconds(nanoseconds) {
  return Math.round(nanoseconds / 1e6);
}

/** @param {number} time In milliseconds, as below. */
export function clock(time) {
  return CLOCK.format(time);
}

/** @param {number} time */
export function moment(time) {
  return CALENDAR.format(time);
}

/** @param {number} span */
export function duration(span) {
  if (span < 1000) return `${Math.max(Math.round(span), 0)}ms`;
  const seconds = Math.floor(span / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  return `${Math.floor(seconds / 86400)}d ${Math.floor(seconds / 3600) % 24}h`;
}

/**
 * "No node fits" for "NoNodeFits".
 * @param {string} name
 */
export function words(name) {
  return name.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}
