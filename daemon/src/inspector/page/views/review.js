// The review queue.

/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { RecordView, ReviewItem } from "../types.js" */
import { call } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { isAt, link, param, setParams } from "../lib/route.js";
import { heading, split } from "../parts/controls.js";
import { filter, filterChoices } from "../parts/filters.js";
import { empty } from "../parts/notices.js";
import { recordRow } from "../parts/record.js";
import { bulkButtons } from "./review-bulk.js";
import { itemDetail, reasonBadges } from "./review-item.js";

/** @typedef {Pick<Output<"review_queue">, "items" | "total"> & { isStoreEmpty?: boolean }} Queue */

const SHOWN = 200;

/** The length of the whole queue, for the sidebar. */
export const waiting = h("span", { class: "count strong", hidden: true });

export async function countWaiting() {
  // Where the whole queue is on the screen it is counted already, and says so if it cannot be read.
  if (isAt("review") && !param("project")) return;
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
    ({ item, isBulk }) => item && itemDetail(item, isBulk, () => drop(item)),
  );

  async function load() {
    const [known, project] = [predicted, param("project") || undefined];
    predicted = undefined;
    const queue = known ?? (await call("review_queue", { project, limit: SHOWN }));
    if (!project) showWaiting(queue.total);
    if (queue.total) return queue;
    return { ...queue, isStoreEmpty: !(await call("browse_records", { limit: 1 })).total };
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
  function list({ total, isStoreEmpty }) {
    if (isStoreEmpty)
      return empty(
        "spark",
        "Nothing is remembered yet",
        "Run `waymark install` to connect your agents, and work as usual. Each session is then kept, and what you settle comes back when it matters.",
        h("a", { href: link("health") }, "See which agents are connected"),
        h("a", { href: link("memories") }, "Write a first rule"),
      );
    if (!total)
      return empty(
        "done",
        "Nothing to review",
        "Rules that agents propose wait here for your approval. So do memories whose code has changed, and those that contradict each other.",
      );
    const rows = items.map((item) => {
      const { record } = item;
      const box = h("input", {
        type: "checkbox",
        "data-key": `select-${record.id}`,
        value: record.id,
        "aria-label": `Select: ${record.text.slice(0, 80)}`,
      });
      box.addEventListener("change", () => select([record], box.checked));
      return h("li", {}, box, recordRow(record, reasonBadges(item)));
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
    // The address may have changed while the queue was on its way.
    if (find(param("id"))) current = param("id");
    if (isAt("review") && param("id") && param("id") !== current) setParams({ id: current });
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
