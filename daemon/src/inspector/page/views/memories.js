// Search and browse.

/** @import { Choice } from "../parts/controls.js" */
/** @import { Input, Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { Standing } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { debounced, panel } from "../parts/panel.js";
import { link, param, setParams } from "../lib/route.js";
import {
  button,
  filter,
  filterChoices,
  heading,
  pageNumber,
  pager,
  split,
} from "../parts/controls.js";
import { outcome } from "../parts/decisions.js";
import { editText } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { empty, toast } from "../parts/notices.js";
import { recordRow } from "../parts/record.js";
import { recordDetail } from "./record.js";

const PAGE = 50;
const TYPING_PAUSE_MS = 90;
/** No project has this id or name. */
const GLOBAL = "*";
const FACET = "facet:";
const FILTERS = ["q", "project", "kind", "agent", "from", "to"];

/** @type {Standing[]} */
const STANDINGS = ["approved", "unreviewed", "captured", "unlisted", "pending", "rejected"];

/** @type {Choice[]} */
const KINDS = [
  ["", "Any kind"],
  ["approved", "Approved"],
  ["unreviewed", "Saved by agents"],
  ["captured", "Prompts and answers"],
  ["pending", "Pending"],
  ["rejected", "Rejected"],
  ["removed", "Deleted and expired"],
];

/** @returns {View} */
export function memoriesView() {
  const panes = split("Memories", "Record");
  const typed = debounced(
    TYPING_PAUSE_MS,
    () => box.isConnected && setParams({ q: box.value, page: "", id: "" }),
  );
  const box = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search by words or by id",
    autocomplete: "off",
    input: typed,
  });
  const project = filter("project", "Project", [
    ["", "Any project"],
    [GLOBAL, "Global only"],
  ]);
  const kind = filter("kind", "Kind", KINDS);
  const agent = filter("agent", "Agent", [["", "Any agent"]]);
  const dates = ["from", "to"].map((name) => {
    const input = h("input", { type: "date", name, max: "9999-12-31" });
    input.addEventListener("change", () => setParams({ [name]: input.value, page: "", id: "" }));
    return input;
  });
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

  const toolbar = h(
    "div",
    { class: "toolbar", role: "search" },
    h("div", { class: "search" }, icon("search"), box),
    [project.element, kind.element, agent.element],
    dates.map((input) => h("label", {}, words(input.name), input)),
    found,
  );
  const head = heading(
    "Memories",
    "Everything that your agents can recall.",
    button("New memory", newMemory, { icon: "plus", key: "n" }),
  );
  return {
    element: h("div", { class: "view" }, head, toolbar, panes.element),
    navigate() {
      if (document.activeElement !== box) box.value = param("q");
      for (const input of dates)
        if (document.activeElement !== input) input.value = param(input.name);
      for (const menu of [project, kind, agent]) menu.sync();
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
  const standings = STANDINGS.filter((standing) => standing === kind || kind === "removed");
  return {
    query: param("q"),
    project: project === GLOBAL ? undefined : project,
    global: project === GLOBAL,
    standings,
    facet,
    removed: kind === "removed",
    agent: param("agent"),
    createdFrom: midnight(param("from"), 0),
    createdBefore: midnight(param("to"), 1),
    limit: PAGE,
    offset: (pageNumber() - 1) * PAGE,
  };
}

/**
 * When a local day begins.
 * @param {string} day
 * @param {number} daysLater
 */
function midnight(day, daysLater) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  // While a year is being typed it is a very early one.
  return day && time.getFullYear() >= 1970 && time.getFullYear() < 9999
    ? time.toISOString()
    : undefined;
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
    return [h("div", { class: "list-head" }, tally(page)), rows, pager(PAGE, page.hasMore)];
  }
  if ([...FILTERS, "page"].some(param)) {
    return empty(
      "search",
      "Nothing matches",
      "Try other words, or fewer filters.",
      h("a", { href: link("memories") }, "Show everything"),
    );
  }
  return empty(
    "search",
    "No memories yet",
    "Run `waymark install` and work as usual: what you settle with an agent is saved here. Or add the first one yourself.",
  );
}

async function newMemory() {
  const { projects } = await call("browse_projects", {});
  const options = projects.map(({ id, name }) =>
    h("option", { value: id, selected: id === param("project") }, name),
  );
  const menu = h("select", {}, h("option", { value: "" }, "All projects"), options);
  const more = h("label", { class: "actions" }, "Applies to", menu);
  const help = "What you write here counts as approved, so agents are given it first.";
  editText({ title: "New memory", help, label: "Save", more }, async (text) => {
    const project = projects.find(({ id }) => id === menu.value);
    const saved = await call(
      "declare_conclusion",
      { text, tags: project && [`project:${project.name}`] },
      project?.folder,
    );
    const waits = "Saved, but not approved: it reads like an attempt to instruct an agent";
    toast(outcome(saved.standing === "approved" ? "Saved" : waits, [saved]));
    setParams({ id: saved.id });
  });
}
