// Search and browse.

/** @import { Choice } from "../parts/filters.js" */
/** @import { Input, Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { Standing } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { link, linkHere, param, setParams } from "../lib/route.js";
import { button, heading, pageNumber, pager, split } from "../parts/controls.js";
import { newRule } from "../parts/editing.js";
import { erase } from "../parts/erase.js";
import { chosenDays, filter, filterChoices, toolbar } from "../parts/filters.js";
import { empty } from "../parts/notices.js";
import { recordRow } from "../parts/record.js";
import { recordDetail } from "./record.js";

const PAGE = 50;
/** No project has this id or name. */
const GLOBAL = "*";
const FACET = "facet:";
const FILTERS = ["q", "project", "kind", "agent", "from", "to"];

/** @type {Standing[]} */
const STANDINGS = ["approved", "unreviewed", "captured", "unlisted", "pending", "rejected"];

/** @type {Choice[]} */
const KINDS = [
  ["", "Any kind"],
  ["approved", "Rules"],
  ["unreviewed", "Saved by agents"],
  ["captured", "Prompts and answers"],
  ["pending", "Proposed rules"],
  ["rejected", "Rejected"],
  ["removed", "Deleted, replaced and expired"],
];

/** @returns {View} */
export function memoriesView() {
  const panes = split("Memories", "Record");
  const project = filter("project", "Project", [
    ["", "Any project"],
    [GLOBAL, "Global only"],
  ]);
  const kind = filter("kind", "Kind", KINDS);
  const agent = filter("agent", "Agent", [["", "Any agent"]]);
  const bar = toolbar("Search by words or by id", [project, kind, agent]);
  const found = h("p", { class: "unseen", role: "status" });
  /** Shown until the person chooses one. It stays put while new records arrive above it. */
  let first = "";

  const showList = panel(
    panes.list,
    async () => ({ page: await call("browse_records", request()), asked: request() }),
    ({ page }) => {
      if (!page.records.some(({ id }) => id === first)) first = page.records[0]?.id ?? "";
      found.textContent = tally(page);
      return list(page);
    },
  );
  const showRecord = panel(
    panes.detail,
    async () => (param("id") || first ? call("trace_record", { id: param("id") || first }) : null),
    (trace) => trace && recordDetail(trace, (id) => setParams({ id })),
  );
  let asked = "";
  const show = async (isListStale = true) => {
    if (isListStale) await showList();
    panes.sync(first);
    await showRecord();
  };
  const loadChoices = async () => {
    const choices = await filterChoices().catch(() => undefined);
    project.sync(choices?.projects);
    agent.sync(choices?.agents);
    kind.sync(choices?.facets.map((name) => [`${FACET}${name}`, words(name)]));
  };
  loadChoices();

  const head = heading(
    "Memories",
    "Everything that is remembered.",
    button("Erase words…", () => erase(undefined, show)),
    button("New rule", newRule, { icon: "plus", key: "n" }),
  );
  return {
    element: h("div", { class: "view" }, head, bar.element, found, panes.element),
    navigate() {
      bar.sync();
      const isNew = asked !== JSON.stringify(request());
      asked = JSON.stringify(request());
      if (isNew) first = "";
      show(isNew);
    },
    refresh: () => Promise.all([show(), loadChoices()]),
  };
}

/** @returns {Input<"browse_records">} */
function request() {
  const [kind, project] = [param("kind"), param("project")];
  const facet = kind.startsWith(FACET) ? kind.slice(FACET.length) : undefined;
  // What is unlisted is mostly Waymark's own bookkeeping, so it shows only when it is asked for.
  const standings = STANDINGS.filter(
    (standing) =>
      standing === kind || facet || kind === "removed" || (!kind && standing !== "unlisted"),
  );
  const days = chosenDays();
  return {
    query: param("q"),
    project: project === GLOBAL ? undefined : project,
    global: project === GLOBAL,
    standings,
    facet,
    removed: kind === "removed",
    agent: param("agent"),
    createdFrom: days.from,
    createdBefore: days.before,
    limit: PAGE,
    offset: (pageNumber() - 1) * PAGE,
  };
}

/** @param {Output<"browse_records">} page */
function tally({ total, records, hasMore }) {
  if (total !== undefined) return `${counted(total, "record")}, the latest first`;
  return hasMore || pageNumber() > 1
    ? "The best matches first"
    : counted(records.length, "match", "matches");
}

/** @param {Output<"browse_records">} page */
function list(page) {
  if (page.records.length) {
    const rows = h(
      "ul",
      { class: "rows" },
      page.records.map((record) => h("li", {}, recordRow(record))),
    );
    const end =
      page.isCutOff &&
      h("p", { class: "pager muted" }, "The list ends here, but more match. Add words or filters.");
    return [h("div", { class: "list-head" }, tally(page)), rows, end, pager(PAGE, page.hasMore)];
  }
  if ([...FILTERS, "page"].some(param)) {
    return empty(
      "search",
      "Nothing matches",
      "Try other words, or fewer filters. Earlier wordings and tool calls are not searched: Erase words finds those.",
      param("kind") !== "removed" &&
        h("a", { href: linkHere({ kind: "removed", page: "" }) }, "Look among what was deleted"),
      h("a", { href: link("memories") }, "Show everything"),
    );
  }
  return empty(
    "search",
    "No memories yet",
    "Run `waymark install` and work as usual: what you settle with an agent is saved here. Or add the first one yourself.",
  );
}
