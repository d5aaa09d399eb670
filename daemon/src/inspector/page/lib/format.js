// Numbers, times and names as people read them.

import { h } from "./dom.js";

/** @type {Map<string, string>} */
const AGENTS = new Map(await (await fetch("/harnesses.json")).json());

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

const relative = new Intl.RelativeTimeFormat("en");

/** @param {string} name */
export function agentName(name) {
  return AGENTS.get(name) ?? name;
}

/** @param {string} name */
export function isHarness(name) {
  return AGENTS.has(name);
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** @param {number} share From 0 to 1. */
export function percent(share) {
  return share.toLocaleString("en", {
    style: "percent",
    maximumFractionDigits: share < 0.1 ? 1 : 0,
  });
}

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${(count / 1000 ** power).toFixed(power > 1 ? 1 : 0)}\u00A0${["B", "kB", "MB", "GB"][power]}`;
}

/**
 * `exitCode`, `exit_code` and `exit-code` as "Exit code".
 * @param {string} name
 */
export function words(name) {
  return capitalised(
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[_-]/g, " ")
      .toLowerCase(),
  );
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * An entry of a project's file has a day and no time, which the daemon gives as midnight in UTC.
 * @param {string} time
 */
function isWholeDay(time) {
  return Date.parse(time) % 86_400_000 === 0;
}

/** @param {string} time */
export function dateTime(time) {
  if (Date.parse(time) === 0) return "Unknown";
  const part = isWholeDay(time)
    ? { timeZone: "UTC" }
    : { timeStyle: /** @type {const} */ ("short") };
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", ...part });
}

/** @param {string} time */
export function day(time) {
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "full" });
}

/**
 * "3 days ago", with the full time on hover.
 * @param {string} time
 */
export function ago(time) {
  if (Date.parse(time) === 0) return h("time", {}, "age unknown");
  if (isWholeDay(time)) return h("time", { datetime: time }, dateTime(time));
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const fitting = SECONDS_IN.find(([, length]) => Math.abs(seconds) >= length);
  const text = fitting ? relative.format(Math.trunc(seconds / fitting[1]), fitting[0]) : "just now";
  return h("time", { datetime: time, title: dateTime(time) }, text);
}

/** @param {string} time */
export function clock(time) {
  const text = new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
  return h("time", { datetime: time, title: dateTime(time) }, text);
}

/**
 * One of Waymark's own messages, with what stands in backticks as code.
 * @param {string} message
 */
export function prose(message) {
  return message.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
