// Where each project stands.

/** @import { Child } from "../lib/dom.js" */
/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { InitiativeSummary, IssueView, KnownProject, Protocol, RecordView } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ago, counted, number, words } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { isAt, link, param, recordLink, setParams } from "../lib/route.js";
import { button, heading, section, split, table } from "../parts/controls.js";
import { actionButtons } from "../parts/decisions.js";
import { resolveIssue } from "../parts/editing.js";
import { projectChoices } from "../parts/filters.js";
import { empty, warning } from "../parts/notices.js";
import { fields } from "../parts/record-parts.js";
import { badge, meta, recordCards } from "../parts/record.js";

const CARDS = 8;
const ROWS = 100;

/** @typedef {Protocol["facets"]} Facets */

/**
 * The columns of each facet that is shown as a table, by the name of their field.
 * @satisfies {{ [Name in keyof Facets]?: { [Field in keyof Facets[Name]]?: string } }}
 */
const TABLES = {
  fact: { fact_key: "Fact", fact_value: "Value", category: "Category" },
  interface: {
    name: "Name",
    interface_type: "Type",
    protocol: "Protocol",
    baud_rate: "Baud",
    tx_pin: "TX",
    rx_pin: "RX",
  },
  pin: {
    signal: "Signal",
    gpio: "Pin",
    peripheral: "Peripheral",
    board: "Board",
    direction: "Direction",
  },
};

/** @returns {View} */
export function projectsView() {
  const panes = split("Projects", "Project");
  panes.element.classList.add("narrow-list");
  /** @type {KnownProject[]} */
  let projects = [];
  /** Shown until the person chooses one. */
  let first = "";
  const chosen = () =>
    projects.find(({ id }) => id === (param("id") || first)) ??
    projects.find(({ name }) => name === param("id"));

  const showList = panel(
    panes.list,
    () => call("browse_projects", {}),
    (known) => {
      projects = known.projects;
      first ||= projects[0]?.id ?? "";
      if (projects.length)
        return h(
          "ul",
          { class: "rows" },
          projectChoices(projects).map(([, name], index) =>
            h("li", {}, row(projects[index], name)),
          ),
        );
      return empty(
        "folder",
        "No projects yet",
        "A folder becomes a project when an agent saves something in it. Its checkpoints, issues and decisions gather here.",
      );
    },
  );
  /** @type {() => Promise<void>} */
  const showProject = panel(
    panes.detail,
    () => load(chosen()),
    (data) =>
      data
        ? detail(data, showProject)
        : param("id") && empty("folder", "There is no such project", "Choose one from the list."),
  );
  const show = async () => {
    await showList();
    // A link may name the project rather than give its id.
    const id = chosen()?.id;
    if (id && param("id") && param("id") !== id && isAt("projects")) setParams({ id });
    panes.sync(first);
    await showProject();
  };
  return {
    element: h(
      "div",
      { class: "view" },
      heading("Projects", "Where the work stands, and what was decided."),
      panes.element,
    ),
    navigate: show,
    refresh: show,
  };
}

/**
 * @param {KnownProject} project
 * @param {string} name
 */
function row({ id, records, lastAt }, name) {
  const facts = h(
    "span",
    { class: "byline" },
    h("span", {}, counted(records, "memory", "memories")),
    ago(lastAt),
  );
  return h(
    "a",
    { class: "row", "data-key": id },
    h("strong", {}, name),
    h("div", { class: "meta" }, facts),
  );
}

/** @param {KnownProject | undefined} project */
async function load(project) {
  if (!project) return null;
  const { id } = project;
  /** @type {(facet: string, limit: number) => Promise<Output<"browse_records">>} */
  const ofFacet = (facet, limit) => call("browse_records", { project: id, facet, limit });
  const [checkpoints, issues, initiatives, approved, global, notes, facts, interfaces, pins] =
    await Promise.all([
      ofFacet("checkpoint", CARDS),
      call("list_open_issues", { project: id, limit: ROWS }),
      call("list_initiatives", { project: id }),
      call("browse_records", { project: id, standings: ["approved"], limit: CARDS }),
      call("browse_records", { global: true, standings: ["approved"], limit: CARDS }),
      call("browse_records", {
        project: id,
        facet: "note",
        standings: ["unreviewed"],
        limit: CARDS,
      }),
      ofFacet("fact", ROWS),
      ofFacet("interface", ROWS),
      ofFacet("pin", ROWS),
    ]);
  const pinMap = pins.records.length ? await call("list_project_pin_map", { cwd: id }) : null;
  const pinWarnings = pinMap?.warnings ?? [];
  return {
    project,
    checkpoints,
    issues,
    ...initiatives,
    approved,
    global,
    notes,
    facts,
    interfaces,
    pins,
    pinWarnings,
  };
}

/**
 * @param {NonNullable<Awaited<ReturnType<typeof load>>>} data
 * @param {() => Promise<void>} refresh
 */
function detail(data, refresh) {
  const {
    project,
    checkpoints,
    issues,
    initiatives,
    approved,
    global,
    notes,
    facts,
    interfaces,
    pins,
  } = data;
  /** @type {(title: string, kind: string, found: Output<"browse_records">, content: Child, of?: string) => Child} */
  const part = (title, kind, { records, total, hasMore }, content, of = project.id) => {
    const all =
      hasMore &&
      h(
        "p",
        {},
        h("a", { href: link("memories", { project: of, kind }) }, `Show all ${number(total ?? 0)}`),
      );
    return records.length > 0 && section(title, total, content, all);
  };
  const warnings = data.pinWarnings.map(warning);
  const parts = [
    part(
      "Checkpoints",
      "facet:checkpoint",
      checkpoints,
      h(
        "ul",
        { class: "cards" },
        checkpoints.records.map((record) => checkpoint(record, refresh)),
      ),
    ),
    ...(issues.warnings ?? []).map(warning),
    issues.issues.length > 0 &&
      section(
        issues.hasMore ? "Latest open issues" : "Open issues",
        issues.issues.length,
        h(
          "ul",
          { class: "cards" },
          issues.issues.map((open) => issue(open, project, refresh)),
        ),
      ),
    initiatives.length > 0 &&
      section(
        "Initiatives",
        initiatives.length,
        table(["Initiative", "Status", "Done", "Updated"], initiatives.map(initiative)),
      ),
    part("Rules", "approved", approved, recordCards(approved.records)),
    part("Rules for every project", "approved", global, recordCards(global.records), "*"),
    part("Decisions and learnings", "facet:note", notes, recordCards(notes.records)),
    part("Facts", "facet:fact", facts, facetTable(TABLES.fact, facts.records)),
    part(
      "Interfaces",
      "facet:interface",
      interfaces,
      facetTable(TABLES.interface, interfaces.records),
    ),
    part("Pins", "facet:pin", pins, [...warnings, facetTable(TABLES.pin, pins.records)]),
  ].flat();
  const places = [project.remote, project.folder].map((place) => place && h("span", {}, place));
  const elsewhere = ["memories", "sessions", "review"].map((view) =>
    h("a", { href: link(view, { project: project.id }) }, words(view)),
  );
  return [
    h(
      "div",
      { class: "stack" },
      h(
        "div",
        {},
        h("h2", { class: "title" }, project.name),
        h("div", { class: "meta" }, h("span", { class: "byline" }, places)),
      ),
      h("div", { class: "links" }, elsewhere),
    ),
    ...(parts.some(Boolean)
      ? parts
      : [
          empty(
            "folder",
            "Nothing is settled yet",
            "Ask an agent to save a checkpoint, log an issue or note a decision, and it appears here.",
          ),
        ]),
  ];
}

/** @param {InitiativeSummary} initiative */
function initiative({ title, status, done, total, updated }) {
  return [title, words(status), `${done} of ${total}`, updated];
}

/**
 * @param {RecordView} record
 * @param {() => unknown} then
 */
function checkpoint(record, then) {
  const data = /** @type {Partial<Facets["checkpoint"]>} */ (record.facet?.data ?? {});
  const { task, summary, decisions, next_steps, blockers } = data;
  return h(
    "li",
    { class: "card" },
    h("a", { class: "plain", href: recordLink(record.id) }, h("strong", {}, task)),
    h("p", { class: "text", dir: "auto" }, summary),
    fields({ next_steps, blockers, decisions }),
    h(
      "div",
      { class: "actions apart" },
      meta(record, null),
      actionButtons(record, ["delete"], then),
    ),
  );
}

/**
 * @param {IssueView} issue
 * @param {KnownProject} project
 * @param {() => unknown} then
 */
function issue({ id, symptom, cause, files = [], date, code }, { folder }, then) {
  const title = h("a", { class: "clamp text plain mono", href: recordLink(id) }, symptom);
  const doubt = (code === "changed" || code === "missing") && badge(`Code ${code}`, "warn");
  const facts = [`Logged ${date || "on an unknown day"}`, ...files].map((fact) =>
    h("span", {}, fact),
  );
  return h(
    "li",
    { class: "card" },
    title,
    cause && h("p", { class: "text", dir: "auto" }, cause),
    h(
      "div",
      { class: "actions apart" },
      h("div", { class: "meta" }, doubt, h("span", { class: "byline" }, facts)),
      button("Resolve", () => resolveIssue(id, folder, then), { icon: "check" }),
    ),
  );
}

/**
 * @param {Record<string, string>} columns
 * @param {RecordView[]} records
 */
function facetTable(columns, records) {
  /** @type {(record: RecordView, field: string) => string} */
  const value = (record, field) => String(record.facet?.data?.[field] ?? "");
  const used = Object.keys(columns).filter((field) =>
    records.some((record) => value(record, field)),
  );
  const sorted = records.toSorted((one, other) =>
    one.text.localeCompare(other.text, "en", { numeric: true }),
  );
  const rows = sorted.map((record) =>
    used.map((field, index) =>
      index
        ? value(record, field)
        : h("a", { href: recordLink(record.id) }, value(record, field) || "(unnamed)"),
    ),
  );
  return h(
    "div",
    { class: "scroller" },
    table(
      used.map((field) => columns[field]),
      rows,
    ),
  );
}
