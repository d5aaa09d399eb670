// The keyboard.

import { h } from "../lib/dom.js";
import { WITHIN_ITEM, link, setParams } from "../lib/route.js";
import { properties } from "./controls.js";
import { dialog } from "./dialog.js";

/** @type {[string[], string][]} */
const KEYS = [
  [["1–6"], "Go to a view, from Review to Health"],
  [["/"], "Search"],
  [["j", "k", "↓", "↑"], "Next and previous in a list"],
  [["a", "r"], "Approve or reject a proposed rule"],
  [["c"], "Confirm that a record is still true"],
  [["b"], "Keep both sides of a contradiction"],
  [["e"], "Edit; Ctrl+Enter saves"],
  [["Del"], "Delete"],
  [["u"], "Undo the last decision"],
  [["x", "*"], "Select one, or all, to decide together"],
  [["n"], "New rule"],
  [["?"], "This list"],
];

/** A key that has another this near it is part of a word, or was pressed twice. */
const TYPING_MS = 300;

let lastKeyAt = -Infinity;
let pendingPress = 0;

export function showKeys() {
  const row = (/** @type {[string[], string]} */ [keys, meaning]) =>
    /** @type {[string, Node[]]} */ ([meaning, keys.map((key) => h("kbd", {}, key))]);
  dialog("Keyboard", h("div", { class: "keys" }, properties(KEYS.map(row))));
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (
    target instanceof HTMLElement &&
    target.matches("textarea, select, input:not([type=checkbox])")
  ) {
    if (key === "Escape") target.blur();
    return;
  }
  const isInList = target instanceof Element && target.closest(".list-pane .rows") !== null;
  const step = { j: 1, k: -1, ...(isInList && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  if (key.length > 1 && key !== "Delete" && !step) return;
  const isAlone = event.timeStamp - lastKeyAt > TYPING_MS && !event.repeat;
  lastKeyAt = event.timeStamp;
  clearTimeout(pendingPress);
  if (step) move(step);
  else if (key === "/") search();
  else if (!press(key, isAlone)) return;
  event.preventDefault();
}

/**
 * After a decision the next item has its button in the same place, where the second half of a double
 * click would decide that one too.
 * @param {MouseEvent} event
 */
export function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button"))
    return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Presses the visible control that has this key. A button is pressed only by a key that stands alone.
 * @param {string} key
 * @param {boolean} isAlone So far.
 */
function press(key, isAlone) {
  const controls = [...document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key)}"]`)];
  const control = controls.find((control) => control.getClientRects().length > 0);
  if (!(control instanceof HTMLElement)) return false;
  if (!(control instanceof HTMLButtonElement)) control.click();
  else if (isAlone) pendingPress = setTimeout(() => control.click(), TYPING_MS);
  return true;
}

/** @param {number} step */
function move(step) {
  const rows = [...document.querySelectorAll(".list-pane a[data-key]")];
  // On a narrow screen a row that is chosen hides the list, so there only the focus moves.
  const showsOnlyList = !document.querySelector(".detail-pane")?.getClientRects().length;
  const isPresent = (/** @type {Element} */ row) =>
    showsOnlyList ? row === document.activeElement : row.getAttribute("aria-current") === "true";
  const next = rows[rows.findIndex(isPresent) + step];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  if (!showsOnlyList) setParams({ id: next.dataset.key, ...WITHIN_ITEM });
}

function search() {
  if (!document.querySelector("input[type=search]")) {
    history.pushState(null, "", link("memories"));
    dispatchEvent(new Event("hashchange"));
  }
  const box = document.querySelector("input[type=search]");
  if (box instanceof HTMLInputElement) box.focus();
}
