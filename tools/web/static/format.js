const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, useGrouping: false });
const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_UNITS = ["", "k", "M", "G", "T", "P", "E"];
/** Nobody types more digits than this. Such an amount is a sum, or what a kubelet measured. */
const LONGEST_EXACT = 999_999;

/** @type {Intl.DateTimeFormatOptions} */
const TIME_OF_DAY = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const CLOCK = new Intl.DateTimeFormat(undefined, TIME_OF_DAY);
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const CALENDAR = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  ...TIME_OF_DAY,
  timeZoneName: "short",
});

/** @param {number} value */
export function count(value) {
  return NUMBER.format(value);
}

/**
 * "1 pod", "2 pods".
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * Rounded down. It multiplies first, since 100 * (58 / 100) is below 58.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${whole > 0 ? Math.floor((100 * part) / whole) : 100}%`;
}

/** @param {string} resource */
export function isInBytes(resource) {
  return !modelOf(resource) && /(^|\/)memory$|storage$|^hugepages-/.test(resource);
}

/**
 * "Tesla-T4" of "nvidia.com/gpu@Tesla-T4", which counts a part of "nvidia.com/gpu". Empty for any other resource.
 * @param {string} resource
 */
export function modelOf(resource) {
  return resource.replace(/^[^@]*@?/, "");
}

/**
 * As a configuration would have it: 1080Gi, 500G, 4m.
 * @param {string} resource
 * @param {number} value
 */
export function amount(resource, value) {
  if (resource === "vcore") return value > 0 && value < 1000 ? `${count(value)}m` : count(value / 1000);
  if (!isInBytes(resource) || value < 1) return count(value);
  const [binary, decimal] = [inWholeUnits(value, 1024, BINARY_UNITS), inWholeUnits(value, 1000, DECIMAL_UNITS)];
  const exact = binary.text.length <= decimal.text.length ? binary : decimal;
  if (exact.units <= LONGEST_EXACT) return exact.text;
  const power = Math.min(Math.floor(Math.log2(value) / 10), BINARY_UNITS.length - 1);
  return `≈${ROUNDED.format(value / 1024 ** power)}${BINARY_UNITS[power]}`;
}

/**
 * In the largest unit that divides it.
 * @param {number} value
 * @param {number} base
 * @param {string[]} names
 */
function inWholeUnits(value, base, names) {
  let [units, power] = [value, 0];
  for (; power + 1 < names.length && units % base === 0; power++) units /= base;
  return { units, text: `${units}${names[power]}` };
}

/**
 * The resources that are worth a column: cores and memory first, and not `pods` or models.
 * @param {(Resources | undefined)[]} lists
 */
export function resourceNames(...lists) {
  const names = new Set(["vcore", "memory", ...lists.flatMap((list) => Object.keys(list ?? {})).sort()]);
  return [...names].filter((name) => name !== "pods" && !modelOf(name) && !name.startsWith("attachable-volumes-"));
}

/** @param {Resources | undefined} amounts */
export function resources(amounts) {
  const parts = resourceNames(amounts).filter((name) => amounts?.[name]);
  return parts.map((name) => `${amount(name, amounts?.[name] ?? 0)} ${name}`).join(", ");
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
export function day(time) {
  return DAY.format(time);
}

/**
 * With its zone, which tells apart the hours that autumn repeats.
 * @param {number} time
 */
export function moment(time) {
  return CALENDAR.format(time);
}

/** @param {number} span */
export function duration(span) {
  if (span < 1000) return span < 1 ? "0s" : `${Math.round(span)}ms`;
  const seconds = Math.floor(span / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  return `${Math.floor(seconds / 86400)}d ${Math.floor(seconds / 3600) % 24}h`;
}

/**
 * Empty for none.
 * @param {number | null | undefined} span In seconds.
 */
export function seconds(span) {
  return typeof span === "number" ? duration(Math.round(span * 1000)) : "";
}

/** @param {string} resource */
export function hoursUnit(resource) {
  return isInBytes(resource) ? "GiB-hours" : "hours";
}

/**
 * In hours of a core, of a GiB, or of one of anything else, as a bill has them.
 * @param {string} resource
 * @param {number} hours Of the API's units.
 */
export function resourceHours(resource, hours) {
  const unit = isInBytes(resource) ? 2 ** 30 : resource === "vcore" ? 1000 : 1;
  return `${count(hours / unit)} ${hoursUnit(resource)} of ${resource}`;
}

/**
 * "No node fits" for "NoNodeFits".
 * @param {string} name
 */
export function words(name) {
  return name.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** @param {PodEnd} end */
export function endInWords({ endReason, exitCode }) {
  return [endReason, typeof exitCode === "number" && `exit code ${exitCode}`].filter(Boolean).join(", ");
}
