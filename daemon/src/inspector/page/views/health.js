// Whether memory works: capture, the store, and how much of it is of use.

/** @import { Child } from "../lib/dom.js" */
/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { Tone } from "../parts/record.js" */
/** @import { CaptureState, Problem, RecordView } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import {
  agentName,
  ago,
  bytes,
  capitalised,
  counted,
  number,
  percent,
  prose,
} from "../lib/format.js";
import { coalesced, panel } from "../parts/panel.js";
import { link, recordLink } from "../lib/route.js";
import { chart } from "../parts/chart.js";
import { heading, properties, section, table } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { badge, meta, sessionOf } from "../parts/record.js";

const DAYS = 30;
const EVENTS = 12;

/** @type {Record<CaptureState, [string, Tone]>} */
const CAPTURE_STATES = {
  working: ["Working", "good"],
  nothing_yet: ["Nothing yet", ""],
  tools_only: ["Tools only", ""],
  not_connected: ["Not connected", "warn"],
  not_found: ["Not installed", ""],
  needs_mending: ["Needs mending", "warn"],
  unchecked: ["Not checked", "warn"],
  failing: ["Failing", "bad"],
  off: ["Off", "warn"],
};

/** @returns {View} */
export function healthView() {
  const [problems, figures, days, agents, audit, events] = Array.from({ length: 6 }, () =>
    h("div", { class: "stack" }),
  );
  figures.className = "figures";
  const loadOverview = () => call("get_overview", { days: DAYS });
  const loadProblems = () => call("list_problems", {});
  const quick = [
    panel(problems, loadProblems, (found) =>
      found.problems.length
        ? found.problems.map(trouble)
        : h("p", { class: "callout good" }, icon("done"), "No problems found."),
    ),
    panel(figures, loadOverview, figureTiles),
    panel(days, loadOverview, (overview) =>
      section(`The last ${DAYS} days`, undefined, chart(overview.days)),
    ),
    panel(
      agents,
      () => Promise.all([loadProblems(), loadOverview()]),
      (data) => agentTable(...data),
    ),
    panel(
      events,
      () =>
        call("browse_records", {
          standings: ["approved", "unreviewed", "captured", "pending", "rejected", "activity"],
          limit: EVENTS,
        }),
      ({ records }) => feed(records),
    ),
  ];
  const showAudit = panel(audit, () => call("audit_memory", { days: DAYS }), auditFigures);
  // The audit reads many records, so the rest does not wait for it.
  const showAuditSoon = coalesced(async () => element.isConnected && showAudit());
  const refresh = () => {
    showAuditSoon();
    return Promise.all(quick.map((show) => show()));
  };
  const columns = h(
    "div",
    { class: "columns" },
    h("div", { class: "column" }, agents, audit),
    events,
  );
  const sheet = h(
    "div",
    { class: "sheet", tabindex: 0, role: "region", "aria-label": "Health" },
    h("div", { class: "column" }, problems, figures, days, columns),
  );
  const element = h(
    "div",
    { class: "view" },
    heading("Health", "Whether memory is being captured, and whether it is of use."),
    sheet,
  );
  return { element, navigate: refresh, refresh };
}

/** @param {Output<"get_overview">} overview */
function figureTiles({ standings, logBytes, indexBytes }) {
  const count = (/** @type {string} */ standing) =>
    standings.find(({ name }) => name === standing)?.records ?? 0;
  /** @type {(label: string, value: string, note: string, href?: string) => HTMLElement} */
  const tile = (label, value, note, href) =>
    h(
      href ? "a" : "div",
      { class: "card", href },
      h("span", { class: "muted" }, label),
      h("strong", {}, value),
      h("span", { class: "meta" }, note),
    );
  return [
    tile(
      "Rules",
      number(count("approved")),
      `${number(count("pending"))} more proposed`,
      link("memories", { kind: "approved" }),
    ),
    tile(
      "Saved by agents",
      number(count("unreviewed")),
      "Recalled as unreviewed",
      link("memories", { kind: "unreviewed" }),
    ),
    tile(
      "Prompts and answers",
      number(count("captured")),
      `${counted(count("activity"), "record")} of activity`,
      link("memories", { kind: "captured" }),
    ),
    tile(
      "Store",
      bytes(logBytes + indexBytes),
      `Log ${bytes(logBytes)}, index ${bytes(indexBytes)}`,
    ),
  ];
}

/**
 * @param {Output<"list_problems">} health
 * @param {Output<"get_overview">} overview
 */
function agentTable({ agents: known, spooled }, { agents }) {
  const names = new Set([
    ...known.map(({ harness }) => harness),
    ...agents.map(({ name }) => name),
  ]);
  const rows = [...names].map((name) => {
    const { capture, lastCapture } = known.find(({ harness }) => harness === name) ?? {};
    return [
      h("a", { href: link("memories", { agent: name }) }, agentName(name)),
      capture ? badge(...CAPTURE_STATES[capture]) : badge("No hook has run"),
      lastCapture ? ago(lastCapture) : "Never",
      number(agents.find((agent) => agent.name === name)?.records ?? 0),
    ];
  });
  return section(
    "Agents",
    undefined,
    spooled > 0 &&
      h("p", { class: "callout warn" }, `${counted(spooled, "captured event")} still to be saved.`),
    rows.length
      ? table(["Agent", "Capture", "Last capture", "Records"], rows)
      : h(
          "p",
          { class: "muted" },
          prose("No agent has used this memory yet. `waymark install` connects them."),
        ),
  );
}

/** @param {Output<"audit_memory">} audit */
function auditFigures({ inventory, recall, synthesis, precision }) {
  const share = (/** @type {number | null} */ value) =>
    value === null ? "None yet" : percent(value);
  const { median } = recall.ageDays;
  /** @type {[string, Child][]} */
  const rows = [
    ["Recalls", `${number(recall.events)}, of ${counted(recall.uniqueRecalledRecords, "record")}`],
    [
      "Rated relevant",
      precision.value === null
        ? h("a", { href: link("sessions") }, "Rate some in Sessions")
        : `${percent(precision.value)} of ${number(precision.labeledReferences)} rated`,
    ],
    ["Median age when recalled", median === null ? "None yet" : counted(Math.round(median), "day")],
    ["Not recalled", counted(recall.notRecalledInWindow, "record")],
    ["Recalls of a record that is gone now", number(recall.missingReferences)],
    ["Turns that a rule cites", share(synthesis.rawEvidenceConclusionCoverage)],
    ["Exact duplicates", number(inventory.exactDuplicateRecords)],
  ];
  return section(
    `Audit of the last ${DAYS} days`,
    undefined,
    h("div", { class: "ledger" }, properties(rows)),
  );
}

/** @param {RecordView[]} records */
function feed(records) {
  const event = (/** @type {RecordView} */ record) => {
    const session = record.activity && sessionOf(record);
    const href = session
      ? link("sessions", { id: session, step: record.id })
      : recordLink(record.id);
    return h(
      "li",
      {},
      h(
        "a",
        { class: "row", href, "data-key": record.id },
        h("div", { class: "clamp", dir: "auto" }, record.text),
        meta(record),
      ),
    );
  };
  const none = h(
    "p",
    { class: "muted" },
    "Captures, saves and recalls appear here as they happen.",
  );
  return section(
    "Latest events",
    undefined,
    records.length ? h("ul", { class: "rows feed" }, records.map(event)) : none,
  );
}

/** @param {Problem} problem */
function trouble({ message, fix, file }) {
  return h(
    "div",
    { class: "callout warn problem" },
    icon("warning"),
    h(
      "div",
      {},
      h("strong", {}, prose(capitalised(message))),
      h("p", {}, prose(capitalised(fix))),
      file && h("p", {}, h("code", {}, file)),
    ),
  );
}
