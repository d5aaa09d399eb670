// Buttons, and the pieces that every view is laid out with.

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */
import { h } from "../lib/dom.js";
import { number, prose } from "../lib/format.js";
import { WITHIN_ITEM, linkHere, param } from "../lib/route.js";
import { icon } from "./icons.js";
import { attempt } from "./notices.js";
import { decide } from "./undo.js";

/** @typedef {{ icon?: IconName, key?: string, tone?: "primary" | "danger" | "quiet" }} Look */

/**
 * A button that ignores clicks while its work is under way.
 * @param {string} label
 * @param {() => unknown} work
 * @param {Look} [look] `key` presses it from anywhere on the page.
 */
export function button(label, work, look = {}) {
  const click = async () => {
    if (element.hasAttribute("aria-disabled")) return;
    element.setAttribute("aria-disabled", "true");
    await attempt(async () => work());
    element.removeAttribute("aria-disabled");
  };
  const element = h(
    "button",
    { type: "button", class: look.tone, "aria-keyshortcuts": look.key, "data-key": label, click },
    look.icon && icon(look.icon),
    label,
    look.key && h("kbd", { "aria-hidden": "true" }, look.key.slice(0, 3)),
  );
  return element;
}

/**
 * A button that makes one decision, which can be undone.
 * @param {string} label
 * @param {Parameters<typeof decide>[0]} work
 * @param {() => unknown} then
 * @param {Look} [look]
 */
export function decisionButton(label, work, then, look) {
  return button(label, () => decide(work).then(() => then()), look);
}

/**
 * @param {string} title
 * @param {string} lead
 * @param {...Child} actions
 */
export function heading(title, lead, ...actions) {
  const text = h("div", {}, h("h1", { tabindex: -1 }, title), h("p", {}, prose(lead)));
  return h("header", { class: "heading" }, text, h("div", { class: "actions" }, ...actions));
}

/**
 * @param {string} title
 * @param {number | undefined} count
 * @param {...Child} children
 */
export function section(title, count, ...children) {
  const tally = count !== undefined && h("span", { class: "count" }, number(count));
  return h("section", { class: "section" }, h("h2", {}, title, " ", tally), ...children);
}

/**
 * Names and values. One without a value is left out.
 * @param {[string, Child][]} rows
 */
export function properties(rows) {
  const given = rows.filter(([, value]) => (Array.isArray(value) ? value.length : value));
  return h(
    "dl",
    { class: "properties" },
    given.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * A list beside what is chosen in it. A narrow screen shows one at a time.
 * @param {string} listName
 * @param {string} detailName
 */
export function split(listName, detailName) {
  const list = h("section", { class: "list-pane", "aria-label": listName });
  const detail = h("div", { class: "detail" });
  const back = h("a", { class: "back" }, icon("back"), listName);
  const pane = h(
    "section",
    { class: "detail-pane", "aria-label": detailName, tabindex: 0 },
    back,
    detail,
  );
  const element = h("div", { class: "split" }, list, pane);
  let chosen = "";
  /** Marks the row that the address names, or else the one with the id `fallback`. */
  const sync = (fallback = "") => {
    const id = param("id") || fallback;
    element.classList.toggle("has-choice", param("id") !== "");
    back.href = linkHere({ id: "", ...WITHIN_ITEM });
    const rows = [...list.querySelectorAll("a[data-key]")];
    const current = rows.find((row) => row.getAttribute("data-key") === id);
    for (const row of rows) {
      row.setAttribute("href", linkHere({ id: row.getAttribute("data-key"), ...WITHIN_ITEM }));
      row.setAttribute("aria-current", String(row === current));
      // Tab reaches only the chosen row, so the keys never act on another than the one in focus.
      for (const stop of row.parentElement?.children ?? [])
        stop.setAttribute("tabindex", row === (current ?? rows[0]) ? "0" : "-1");
    }
    for (const turn of list.querySelectorAll("a[data-page]"))
      turn.setAttribute("href", linkHere({ page: turn.getAttribute("data-page") }));
    if (id !== chosen) pane.scrollTop = 0;
    // On a narrow screen the row that had the focus has just gone.
    if (id !== chosen && element.isConnected && !list.offsetParent) {
      back.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    chosen = id;
  };
  return { element, list, detail, sync };
}

/**
 * Links to the pages before and after this one. The list gives them their addresses.
 * @param {number} size
 * @param {boolean} hasMore
 */
export function pager(size, hasMore) {
  const page = pageNumber();
  /** @type {(label: string, to: number) => HTMLElement} */
  const turn = (label, to) => {
    const click = () => document.querySelector(".list-pane")?.scrollTo(0, 0);
    return h("a", { "data-page": to > 1 ? to : "", click }, label);
  };
  const position = h("span", {}, `From ${number((page - 1) * size + 1)}`);
  return (
    (page > 1 || hasMore) &&
    h(
      "div",
      { class: "pager" },
      position,
      page > 1 && turn("Previous", page - 1),
      hasMore && turn("Next", page + 1),
    )
  );
}

export function pageNumber() {
  return Math.max(1, Math.floor(Number(param("page"))) || 1);
}

/**
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      columns.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((cells) =>
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ),
  );
  return h("table", {}, head, body);
}
