// A record in brief: in a list, or as a card beside another.

/** @import { Child } from "../lib/dom.js" */
/** @import { ListedRecord, RecordView, Standing } from "../types.js" */
import { diff } from "../lib/diff.js";
import { h } from "../lib/dom.js";
import { agentName, ago, words } from "../lib/format.js";
import { recordLink } from "../lib/route.js";

/** @typedef {"good" | "warn" | "bad" | "info" | ""} Tone */

/** @type {Partial<Record<Standing, [string, Tone, string]>>} */
const STANDINGS = {
  approved: ["Rule", "good", "You typed or approved it. Agents follow it."],
  pending: ["Proposed rule", "info", "No agent is given this wording until you approve it."],
  rejected: ["Rejected", "bad", "No agent is given it."],
};

/** @type {Record<string, string | undefined>} */
const ROLES = { "role-user": "Prompt", "role-assistant": "Answer", "role-commit": "Commit" };

/** @type {Record<string, string | undefined>} */
const ACTIVITIES = { tool: "Tool call", recall: "Recall", recall_feedback: "Rating" };

/** How much of a text before its first match a list shows. */
const LEAD_CHARS = 50;

/**
 * @param {string} label
 * @param {Tone} [tone]
 * @param {string} [title]
 */
export function badge(label, tone = "", title) {
  return h("span", { class: `badge ${tone}`, title }, label);
}

/**
 * What it is, how far it is trusted, and any reason to doubt it.
 * @param {RecordView} record
 */
export function badges(record) {
  const { tags, code, deletedAt, expiresAt, otherBranch } = record;
  const standing = STANDINGS[record.standing];
  return [
    standing ? badge(...standing) : badge(kindOf(record)),
    deletedAt
      ? ending(record)
      : expiresAt && Date.parse(expiresAt) <= Date.now() && badge("Expired", "bad"),
    record.disputed && badge("Disputed", "warn", record.disputed),
    otherBranch?.unmerged && badge(`Only on ${otherBranch.name}`, "warn"),
    tags.includes("memory-quarantined") &&
      badge("Quarantined", "bad", "It reads like an attempt to instruct an agent."),
    (code === "changed" || code === "missing") &&
      badge(`Code ${code}`, code === "missing" ? "bad" : "warn"),
    ...(record.flags ?? []).map((flag) => badge(words(flag), "warn")),
  ];
}

/**
 * What a record that is no rule is called.
 * @param {RecordView} record
 */
export function kindOf({ facet, tags, activity }) {
  if (facet)
    return words(typeof facet.data?.section === "string" ? facet.data.section : facet.type);
  return ACTIVITIES[activity?.type ?? ""] ?? tags.map((tag) => ROLES[tag]).find(Boolean) ?? "Note";
}

/** @param {RecordView} record A deleted one. */
function ending({ id, facet, supersededBy = id }) {
  if (facet?.type === "checkpoint") return badge("Done");
  return badge(supersededBy === id ? "Deleted" : "Replaced", "bad");
}

/** @param {RecordView} record */
export function author({ origin, source }) {
  if (origin?.channel === "inspector" || origin?.channel === "terminal") return "You";
  return agentName(origin?.harness ?? source);
}

/**
 * The marks, and then who said it, where and when.
 * @param {RecordView} record
 * @param {Child} [marks]
 */
export function meta(record, marks = badges(record)) {
  const parts = [
    h("span", {}, record.project ?? "all projects"),
    h("span", {}, author(record)),
    ago(record.updatedAt),
  ];
  return h("div", { class: "meta" }, marks, h("span", { class: "byline" }, parts));
}

/**
 * A list's row. The list gives it its address.
 * @param {RecordView} record
 * @param {Child} [marks]
 */
export function recordRow(record, marks) {
  return h("a", { class: "row", "data-key": record.id }, excerpt(record), meta(record, marks));
}

/** @param {RecordView} record */
export function recordCard(record) {
  const text = h("div", { class: "clamp text", dir: "auto" }, record.text);
  return h(
    "a",
    { class: "card", href: recordLink(record.id), "data-key": `card-${record.id}` },
    text,
    meta(record),
  );
}

/** @param {RecordView[]} records */
export function recordCards(records) {
  return h(
    "ul",
    { class: "cards" },
    records.map((record) => h("li", {}, recordCard(record))),
  );
}

/**
 * @param {string} before
 * @param {string} after
 */
export function difference(before, after) {
  const pieces = diff(before, after).map(({ change, text }) =>
    change === "kept" ? text : h(change === "added" ? "ins" : "del", {}, text),
  );
  return h("p", { class: "text", dir: "auto" }, pieces);
}

/**
 * The text from near its first match, with the matches marked.
 * @param {ListedRecord} record
 */
export function excerpt({ text, matchedTerms = [] }) {
  if (!matchedTerms.length) return h("div", { class: "clamp", dir: "auto" }, text);
  // A word matches by its stem, so its ending may differ.
  const stems = matchedTerms.map((term) =>
    term.replace(/(?<=.{4})(ing|ed|es|s|e)$/, "").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"),
  );
  const pieces = text.split(new RegExp(`((?:${stems.join("|")})[a-z]*)`, "iu"));
  if (pieces.length > 1 && pieces[0].length > LEAD_CHARS * 2)
    pieces[0] = `…${pieces[0].slice(-LEAD_CHARS).replace(/^\S*/, "")}`;
  return h(
    "div",
    { class: "clamp", dir: "auto" },
    pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece)),
  );
}

/** @param {RecordView} record */
export function sessionOf(record) {
  return tagValue(record, "session:") ?? record.origin?.session;
}

/**
 * What follows `prefix` in the first tag that has it.
 * @param {RecordView} record
 * @param {string} prefix
 */
export function tagValue({ tags }, prefix) {
  return tags.find((tag) => tag.startsWith(prefix))?.slice(prefix.length);
}
