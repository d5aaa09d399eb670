// What the page says about itself: nothing here yet, that worked, that failed.

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */
import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capitalised, prose } from "../lib/format.js";
import { icon } from "./icons.js";

const TOAST_MS = 8000;

/** Screen readers announce what is put into this. */
export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {IconName} iconName
 * @param {string} title
 * @param {string} help
 * @param {...Child} more
 */
export function empty(iconName, title, help, ...more) {
  return h(
    "div",
    { class: "empty" },
    icon(iconName),
    h("h2", {}, title),
    h("p", {}, prose(help)),
    ...more,
  );
}

/** @param {unknown} error */
export function problem(error) {
  const hint = error instanceof ApiError && error.hint;
  const message = error instanceof Error ? error.message : String(error);
  return h(
    "div",
    { class: "callout bad", role: "alert" },
    icon("warning"),
    h(
      "div",
      {},
      h("strong", {}, prose(capitalised(message))),
      hint && h("p", {}, prose(capitalised(hint))),
    ),
  );
}

/**
 * Says what was done. With remarks it stays until it is dismissed.
 * @param {string} message
 * @param {{ remarks?: string[], undo?: () => Promise<unknown> }} [more]
 */
export function toast(message, { remarks = [], undo } = {}) {
  const element = h(
    "div",
    { class: "toast" },
    icon(remarks.length ? "warning" : "check"),
    h("span", {}, [message, ...remarks].join(" ")),
    undo && h("button", { click: () => attempt(undo) }, "Undo"),
  );
  fill(toasts, element);
  if (remarks.length) addDismissal(element);
  else setTimeout(() => element.remove(), TOAST_MS);
}

/**
 * Runs what the person asked for. A failure stays on the screen until it is dismissed.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    fill(toasts, addDismissal(problem(error)));
  }
}

/** @param {HTMLElement} element */
function addDismissal(element) {
  const click = () => element.remove();
  element.append(h("button", { class: "quiet", "aria-label": "Dismiss", click }, icon("cross")));
  return element;
}

/**
 * One of Waymark's own sentences that the person should not miss.
 * @param {string} sentence
 */
export function warning(sentence) {
  return h("div", { class: "callout warn" }, icon("warning"), h("p", {}, prose(sentence)));
}
