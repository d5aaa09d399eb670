// The review queue.

/** @import { Decision } from "../parts/decisions.js" */
/** @import { Tone } from "../parts/record.js" */
/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { RecordView, ReviewItem, ReviewReason } from "../types.js" */
import { call } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { counted, number, prose, words } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { currentRoute, link, param, setParams } from "../lib/route.js";
import { button, filter, filterChoices, heading, section, split } from "../parts/controls.js";
import { DECISIONS, actionButtons, outcome } from "../parts/decisions.js";
import { dialog } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { empty, toast } from "../parts/notices.js";
import { citations, origin, related } from "../parts/record-parts.js";
import { badge, difference, meta, recordCard, recordRow } from "../parts/record.js";

/** @typedef {Pick<Output<"review_queue">, "items" | "total">} Queue */

const SHOWN = 200;

/** @type {Record<ReviewReason, [string, Tone]>} */
const REASONS = {
  pending: ["Pending", "info"],
  failed_check: ["Check failed", "bad"],
  contradiction: ["Contradiction", "bad"],
  code_missing: ["Code missing", "bad"],
  code_changed: ["Code changed", "warn"],
  stale: ["Stale", "warn"],
};

/** The length of the whole queue, for the sidebar. */
export const waiting = h("span", { class: "count strong", hidden: true });

export async function countWaiting() {
  // Where the whole queue is on the screen it is counted already, and says so if it cannot be read.
  if (currentRoute().view === "review" && !param("project")) return;
  showWaiting((await call("review_queue", { limit: 0 }).catch(() => undefined))?.total ?? 0);
}

/** @param {number} total */
function showWaiting(total) {
  waiting.hidden = !total;
  fill(waiting, number(total));
}

/** @returns {View} */
export function reviewView() {
  const panes = split("Queue", "Item");
  const project = filter("project", "Project", [["", "Any project"]]);
  const bulk = h("div", { class: "list-head" });
  /** @type {ReviewItem[]} */
  let items = [];
  /** The selected records as they were when they were selected, by id. @type {Map<string, RecordView>} */
  const selected = new Map();
  let current = "";
  let total = 0;
  /** @type {Queue | undefined} What to show next without asking the daemon. */
  let predicted;

  const showQueue = panel(panes.list, load, (queue) => {
    const place = items.findIndex(({ record }) => record.id === current);
    ({ items, total } = queue);
    for (const [id, { revision }] of selected)
      if (find(id)?.record.revision !== revision) selected.delete(id);
    // Once an item is decided, the one that took its place is next.
    if (!find(current))
      current = items[Math.max(0, Math.min(place, items.length - 1))]?.record.id ?? "";
    return list(queue);
  });
  const showItem = panel(
    panes.detail,
    async () => ({ item: find(current), isBulk: selected.size > 0 }),
    ({ item, isBulk }) => item && detail(item, isBulk, () => drop(item)),
  );

  async function load() {
    const [known, project] = [predicted, param("project") || undefined];
    predicted = undefined;
    const queue = known ?? (await call("review_queue", { project, limit: SHOWN }));
    if (!project) showWaiting(queue.total);
    return queue;
  }

  /**
   * Goes on to the next item at once. The daemon's own queue follows with its next event.
   * @param {ReviewItem} decided
   */
  function drop(decided) {
    const rest = items.filter(({ record }) => record.id !== decided.record.id);
    if (rest.length) predicted = { items: rest, total: total - (items.length - rest.length) };
    return refresh();
  }

  /** @param {string} id */
  function find(id) {
    return items.find(({ record }) => record.id === id);
  }

  /** @param {Queue} queue */
  function list({ total }) {
    if (!total)
      return empty(
        "done",
        "Nothing to review",
        "Rules that agents propose wait here for your approval. So do memories whose code has changed, and those that contradict each other.",
      );
    const rows = items.map(({ record, reasons }) => {
      const box = h("input", {
        type: "checkbox",
        "data-key": `select-${record.id}`,
        value: record.id,
        "aria-label": `Select: ${record.text.slice(0, 80)}`,
      });
      box.addEventListener("change", () => select([record], box.checked));
      return h(
        "li",
        {},
        box,
        recordRow(
          record,
          reasons.map((reason) => badge(...REASONS[reason])),
        ),
      );
    });
    const more =
      total > items.length &&
      h(
        "p",
        { class: "pager muted" },
        `${number(total - items.length)} more follow as you decide these.`,
      );
    return [bulk, h("ul", { class: "rows selectable" }, rows), more];
  }

  /**
   * @param {RecordView[]} records
   * @param {boolean} isSelected
   */
  function select(records, isSelected) {
    for (const record of records) {
      if (isSelected) selected.set(record.id, record);
      else selected.delete(record.id);
    }
    sync();
  }

  function sync() {
    const records = items.map(({ record }) => record);
    const all = h("input", {
      type: "checkbox",
      "data-key": "all",
      "aria-label": "Select all",
      "aria-keyshortcuts": "*",
    });
    all.addEventListener("change", () => select(records, all.checked));
    all.checked = selected.size === items.length;
    all.indeterminate = selected.size > 0 && !all.checked;
    const label = selected.size
      ? `${number(selected.size)} selected`
      : `${counted(items.length, "item")}, the most urgent first`;
    refill(
      bulk,
      all,
      h("span", { role: "status" }, label),
      h(
        "div",
        { class: "actions" },
        bulkButtons(
          items.filter(({ record }) => selected.has(record.id)),
          refresh,
        ),
      ),
    );
    for (const box of panes.list.querySelectorAll("li > input")) {
      if (!(box instanceof HTMLInputElement)) continue;
      box.checked = selected.has(box.value);
      if (box.value === current) box.setAttribute("aria-keyshortcuts", "x");
      else box.removeAttribute("aria-keyshortcuts");
    }
    panes.sync(current);
    return showItem();
  }

  async function refresh() {
    await showQueue();
    if (panes.element.isConnected && param("id") && param("id") !== current)
      setParams({ id: current });
    await sync();
  }

  const loadChoices = async () =>
    project.sync((await filterChoices().catch(() => undefined))?.projects);
  loadChoices();
  /** @type {string | undefined} */
  let shownProject;
  return {
    element: h(
      "div",
      { class: "view" },
      heading("Review", "Decide what your agents may rely on.", project.element),
      panes.element,
    ),
    navigate() {
      project.sync();
      current = param("id") || current;
      if (shownProject === param("project") && find(current)) sync();
      else refresh();
      shownProject = param("project");
    },
    refresh: () => Promise.all([refresh(), loadChoices()]),
  };
}

/**
 * @param {ReviewItem} item
 * @param {boolean} isBulk Whether the keys belong to a selection rather than to this item.
 * @param {() => Promise<void>} then
 */
function detail(
  { record, actions, reasons, explanation, evidence = [], replaces, contradicts },
  isBulk,
  then,
) {
  const isPending = record.standing === "pending";
  const keepBoth = async (/** @type {string} */ otherId) => {
    await call("dismiss_contradiction", { id: record.id, otherId });
    toast("Both are kept.");
    await then();
  };
  // Confirming one side does not settle a contradiction; "Both are true" does.
  const isOnlyContradicted = reasons.every((reason) => reason === "contradiction");
  const offered = actions.filter((action) => action !== "confirm" || !isOnlyContradicted);
  const buttons = [
    contradicts &&
      !isPending &&
      button("Both are true", () => keepBoth(contradicts.id), { key: "b" }),
    ...actionButtons(record, offered, then),
  ];
  const tone = REASONS[reasons[0]][1];
  return [
    h(
      "div",
      { class: "stack" },
      meta(record),
      h("p", { class: "text lead", dir: "auto" }, record.text),
    ),
    h(
      "div",
      { class: `callout ${tone}` },
      icon(isPending ? "spark" : "warning"),
      h("p", {}, prose(explanation)),
    ),
    h(
      "div",
      { class: "actions" },
      isBulk
        ? h("p", { class: "muted" }, "The buttons above the list decide the selected items.")
        : buttons,
    ),
    replaces &&
      section(
        "Change to what is in force",
        undefined,
        h("div", { class: "card" }, difference(replaces.text, record.text), meta(replaces)),
      ),
    contradicts && section("Seems to contradict", undefined, recordCard(contradicts)),
    citations(record),
    related("Evidence", evidence),
    isPending &&
      !evidence.length &&
      !replaces &&
      section("Evidence", undefined, h("p", { class: "muted" }, "The agent named none.")),
    origin(record),
    h("p", {}, h("a", { href: link("memories", { id: record.id }) }, "History and recalls")),
  ];
}

/**
 * A button for each decision that fits some of the items. It lists them before it acts.
 * @param {ReviewItem[]} items
 * @param {() => Promise<void>} then
 */
function bulkButtons(items, then) {
  return /** @type {const} */ (["approve", "reject", "confirm", "delete"]).map((action) => {
    const chosen = items.flatMap(({ record, actions }) => (actions.includes(action) ? record : []));
    const label = `${words(action)} ${number(chosen.length)}`;
    const decision = DECISIONS[action];
    const ask = () => {
      const texts = chosen.map((record) =>
        h(
          "li",
          { class: "card" },
          h("p", { class: "text", dir: "auto" }, record.text),
          meta(record),
        ),
      );
      const left = new Set(chosen);
      dialog(
        `${label} ${chosen.length === 1 ? "item" : "items"}?`,
        h("ul", { class: "cards", tabindex: 0 }, texts),
        {
          label,
          submit: () => decideAll(decision, left).finally(then),
        },
      );
    };
    return chosen.length > 0 && button(label, ask, { ...decision.look, icon: undefined });
  });
}

/**
 * Decides all that can be decided, and takes those out of `left`.
 * @param {Decision} decision
 * @param {Set<RecordView>} left
 */
async function decideAll({ make, undo, done }, left) {
  /** @type {RecordView[]} */
  const decided = [];
  const results = [];
  /** @type {unknown[]} */
  const failures = [];
  for (const record of left) {
    try {
      results.push(await make(record));
      decided.push(record);
      left.delete(record);
    } catch (error) {
      failures.push(error);
    }
  }
  if (decided.length)
    toast(
      outcome(`${done} ${counted(decided.length, "item")}`, results),
      undo && (() => Promise.all(decided.map(undo))),
    );
  if (failures[0] instanceof Error)
    failures[0].message = `${number(decided.length)} done, ${number(left.size)} not: ${failures[0].message}`;
  if (failures.length) throw failures[0];
}
