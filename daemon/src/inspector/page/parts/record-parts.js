// The sections of a record's own view.

/** @import { Child } from "../lib/dom.js" */
/** @import { Tone } from "./record.js" */
/** @import { Output } from "../lib/api.js" */
/** @import { CodeState, HistoryEntry, RecordView } from "../types.js" */
import { h } from "../lib/dom.js";
import { agentName, ago, capitalised, dateTime, words } from "../lib/format.js";
import { link } from "../lib/route.js";
import { properties, section } from "./controls.js";
import { icon } from "./icons.js";
import { author, badge, difference, recordCards, sessionOf, tagValue } from "./record.js";

/** @type {Record<CodeState, [Tone, string]>} */
const CODE_STATES = {
  current: ["good", "Unchanged"],
  unknown: ["", "Not checked"],
  changed: ["warn", "Changed"],
  missing: ["bad", "Missing"],
};

/** @type {Record<string, string | undefined>} */
const CHANNELS = {
  mcp: "through MCP",
  hook: "captured by a hook",
  cli: "on the command line",
  terminal: "in a terminal",
  inspector: "in the inspector",
  http: "through the API",
};

/** @type {Record<string, [string, Tone]>} */
const APPROVALS = {
  "approval-approved": ["Approved", "good"],
  "approval-rejected": ["Rejected", "bad"],
  "approval-pending": ["Back in Review", "info"],
};

/** Tags that only repeat what is shown by name. */
const BOOKKEEPING =
  /^(project:|workspace:|session:|namespace:|role-|approval-|(global-)?preference$)/;

/** @param {RecordView} record */
export function citations({ citations = [] }) {
  const rows = citations.map(({ file, state, mentioned }) => {
    const [tone, label] = CODE_STATES[state];
    return h(
      "li",
      { class: "citation" },
      icon("code"),
      h("code", {}, file),
      badge(mentioned && state === "current" ? "Exists" : label, tone),
    );
  });
  return rows.length > 0 && section("Cited code", undefined, h("ul", { class: "cards" }, rows));
}

/**
 * @param {string} title
 * @param {RecordView[]} records
 */
export function related(title, records) {
  return (
    records.length > 0 &&
    section(title, records.length > 1 ? records.length : undefined, recordCards(records))
  );
}

/**
 * @param {RecordView} record
 * @param {string} [projectId]
 */
export function origin(record, projectId) {
  const { origin, approval, project, tags } = record;
  const session = sessionOf(record);
  const speaker = tags.includes("role-user") ? `You, to ${author(record)}` : author(record);
  const decision = approval?.decidedAt && [
    dateTime(approval.decidedAt),
    approval.decidedBy,
    CHANNELS[approval.channel ?? ""],
  ];
  const reach = project
    ? h("a", { href: link("projects", { id: projectId ?? project }) }, project)
    : "All projects";
  return section(
    "Origin",
    undefined,
    properties([
      ["Said by", [speaker, CHANNELS[origin?.channel ?? ""]].filter(Boolean).join(", ")],
      ["Saved", dateTime(record.createdAt)],
      ["Project", reach],
      ["Namespace", tagValue(record, "namespace:")],
      ["Branch", origin?.branch && h("code", {}, origin.branch)],
      [
        "Session",
        session && h("a", { href: link("sessions", { id: session, step: record.id }) }, session),
      ],
      [words(record.standing), decision && decision.filter(Boolean).join(", ")],
      ["Note", approval?.note],
      ["Expires", record.expiresAt && dateTime(record.expiresAt)],
      ["Removed", record.deletedAt && dateTime(record.deletedAt)],
      ["Tags", ownTags(tags).map((tag) => badge(tag))],
      ["Id", h("code", {}, record.id)],
    ]),
  );
}

/**
 * The fields of a facet or of activity, of whatever kind.
 * @param {object} data
 */
export function fields(data) {
  return properties(Object.entries(data).map(([name, value]) => [words(name), fieldValue(value)]));
}

/**
 * Each change, the latest first.
 * @param {RecordView} record
 */
export function history(record) {
  const versions = [...(record.history ?? []), record];
  const changes = versions.slice(1).map((after, index) => change(versions[index], after));
  return (
    changes.length > 0 &&
    section("History", changes.length, h("ol", { class: "cards" }, changes.reverse()))
  );
}

/**
 * @param {Output<"trace_record">} trace
 * @returns {HTMLElement | false}
 */
export function recalls({ recalls, recallCount, record }) {
  if (!["approved", "unreviewed", "captured"].includes(record.standing)) return false;
  const rows = recalls.map(({ at, agent, project, session, step, reason }) => {
    const where = [agent && agentName(agent), project].filter(Boolean).join(" in ") || "A session";
    const place = session
      ? h("a", { href: link("sessions", { id: session, step }) }, where)
      : where;
    return h(
      "li",
      { class: "recollection" },
      h(
        "div",
        {},
        place,
        h("p", { class: "muted" }, capitalised(reason ?? "the agent asked for it")),
      ),
      ago(at),
    );
  });
  const none = h("p", { class: "muted" }, "Not recalled in the activity that is kept.");
  return section("Recalled", recallCount, rows.length ? h("ul", {}, rows) : none);
}

/**
 * @param {HistoryEntry} before
 * @param {HistoryEntry} after
 */
function change(before, after) {
  const [oldData, newData] = [before.facet?.data ?? {}, after.facet?.data ?? {}];
  /** @type {[string, string, string][]} */
  const others = [
    ["Tags", listedTags(before), listedTags(after)],
    ["Source", before.source, after.source],
  ];
  for (const name of Object.keys({ ...oldData, ...newData }))
    others.push([words(name), plain(oldData[name]), plain(newData[name])]);
  const decision = Object.keys(APPROVALS).find(
    (tag) => after.tags.includes(tag) && !before.tags.includes(tag),
  );
  const changed = others.filter(([, old, fresh]) => old !== fresh);
  return h(
    "li",
    { class: "card" },
    h(
      "div",
      { class: "meta" },
      decision && badge(...APPROVALS[decision]),
      dateTime(after.updatedAt),
    ),
    before.text !== after.text && difference(before.text, after.text),
    changed.length > 0 &&
      properties(changed.map(([name, old, fresh]) => [name, difference(old, fresh)])),
  );
}

/**
 * @param {unknown} value
 * @returns {Child}
 */
function fieldValue(value) {
  if (Array.isArray(value))
    return (
      value.length > 0 &&
      h(
        "ul",
        { class: "bullets" },
        value.map((item) => h("li", {}, fieldValue(item))),
      )
    );
  if (typeof value === "object") return value && Object.keys(value).length > 0 && fields(value);
  if (typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value) && Date.parse(value))
    return dateTime(value);
  return plain(value);
}

/** @param {unknown} value */
function plain(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** @param {HistoryEntry} version */
function listedTags({ tags }) {
  return tags.filter((tag) => !Object.hasOwn(APPROVALS, tag)).join(" ");
}

/** @param {string[]} tags */
function ownTags(tags) {
  return tags.filter((tag) => !BOOKKEEPING.test(tag));
}
