// A part of the page that shows what the daemon answers.

/** @import { Child } from "../lib/dom.js" */
import { problem } from "./notices.js";
import { refill } from "../lib/dom.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => unknown} navigate Called when the view is first shown and when the address changes.
 * @property {() => Promise<unknown>} refresh Called when the store changes.
 */

const LONGEST_REST_MS = 30_000;

/**
 * Gives a function that loads and shows the data. It may be called at any rate: a late answer never
 * replaces a newer one, and an unchanged one leaves the selection and the focus alone.
 * @template Data
 * @param {HTMLElement} element
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Child} render
 * @returns {() => Promise<void>}
 */
export function panel(element, load, render) {
  let latest = 0;
  let shown = "";
  return async () => {
    const mine = ++latest;
    element.setAttribute("aria-busy", "true");
    try {
      const data = await load();
      // The minute is part of it so that ages such as "just now" move on.
      const state = JSON.stringify([data, Math.floor(Date.now() / 60_000)]);
      if (mine !== latest || state === shown) return;
      shown = state;
      refill(element, render(data));
    } catch (error) {
      if (mine !== latest) return;
      shown = "";
      refill(element, problem(error));
    } finally {
      if (mine === latest) element.removeAttribute("aria-busy");
    }
  };
}

/**
 * Runs `work` once the calls have paused.
 * @param {number} pauseMs
 * @param {() => void} work
 */
export function debounced(pauseMs, work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, pauseMs);
  };
}

/**
 * Never runs `work` twice at once, and rests after each run for longer than it took, so that an open
 * page cannot keep the daemon busy. Calls made meanwhile become one more run.
 * @param {() => Promise<unknown>} work
 * @param {number} [restFactor] How many times as long.
 */
export function coalesced(work, restFactor = 3) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        const started = performance.now();
        await work();
        const rest = Math.min(LONGEST_REST_MS, (performance.now() - started) * restFactor);
        await new Promise((resume) => setTimeout(resume, rest));
      }
    } finally {
      isRunning = false;
    }
  };
}
