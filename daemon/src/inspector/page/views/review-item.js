// One item of the review queue: why it is there, and what can be done about it.

/** @import { Tone } from "../parts/record.js" */
/** @import { Send } from "../parts/undo.js" */
/** @import { OwnWords, RecordView, ReviewItem, ReviewReason } from "../types.js" */
import { h } from "../lib/dom.js";
import { dateTime, prose } from "../lib/format.js";
import { link, recordLink } from "../lib/route.js";
import { decisionButton, section } from "../parts/controls.js";
import { actionButtons } from "../parts/decisions.js";
import { icon } from "../parts/icons.js";
import { citations, origin, related } from "../parts/record-parts.js";
import { badge, difference, meta, recordCard } from "../parts/record.js";

/** @typedef {() => Promise<void>} Then */

/** @type {Record<ReviewReason, [string, Tone]>} */
const REASONS = {
  pending: ["Proposed rule", "info"],
  failed_check: ["Check failed", "bad"],
  contradiction: ["Contradiction", "bad"],
  code_missing: ["Code missing", "bad"],
  code_changed: ["Code changed", "warn"],
  stale: ["Stale", "warn"],
};

/** @param {ReviewItem} item */
export function reasonBadges({ reasons, said }) {
  return reasons.map((reason) =>
    reason === "pending" && said ? badge("Your correction", "info") : badge(...REASONS[reason]),
  );
}

/**
 * The actions that would settle the item. Of two records in force that disagree, neither is simply
 * confirmed or deleted: the person says which one holds.
 * @param {ReviewItem} item
 */
export function settling({ record, actions, contradicts }) {
  const isChoice = contradicts && record.standing !== "pending";
  return actions.filter((action) => !isChoice || action === "edit");
}

/**
 * @param {ReviewItem} item
 * @param {boolean} isBulk Whether the keys belong to a selection rather than to this item.
 * @param {Then} then
 */
export function itemDetail(item, isBulk, then) {
  const { record, reasons, explanation, evidence = [], replaces, contradicts, said } = item;
  const isPending = record.standing === "pending";
  const rival = !isPending && !isBulk && contradicts;
  const buttons = [
    rival && keepButton("Keep this one", record, rival, then),
    rival && keepBothButton(record, rival, then),
    ...actionButtons(record, settling(item), then),
  ];
  const inBulk = h(
    "p",
    { class: "muted" },
    "The buttons above the list decide the selected items.",
  );
  return [
    h(
      "div",
      { class: "stack" },
      meta(record),
      h("p", { class: "text lead", dir: "auto" }, record.text),
    ),
    h(
      "div",
      { class: `callout ${REASONS[reasons[0]][1]}` },
      icon(isPending ? "spark" : "warning"),
      h("p", {}, prose(explanation)),
    ),
    h("div", { class: "actions" }, isBulk ? inBulk : buttons),
    said && ownWords(said, record, !isBulk && item.actions.includes("approve_edited") && then),
    replaces &&
      replaces.text !== record.text &&
      section(
        "Change to what is in force",
        undefined,
        h("div", { class: "card" }, difference(replaces.text, record.text), meta(replaces)),
      ),
    contradicts &&
      section(
        "Seems to contradict",
        undefined,
        recordCard(contradicts),
        rival && h("div", { class: "actions" }, keepButton("Keep that one", rival, record, then)),
      ),
    citations(record),
    related("Evidence", evidence),
    isPending &&
      !(evidence.length || replaces || said) &&
      section("Evidence", undefined, h("p", { class: "muted" }, "The agent named none.")),
    origin(record),
    h("p", {}, h("a", { href: link("memories", { id: record.id }) }, "History and recalls")),
  ];
}

/**
 * @param {OwnWords} said
 * @param {RecordView} proposal
 * @param {Then | false} then False if they cannot be approved here.
 */
function ownWords({ words, at, turn }, { id, revision }, then) {
  const approve = async (/** @type {Send} */ send) => {
    await send("approve_conclusion", { id, revision, text: words });
    return { done: "Approved in your own words" };
  };
  return section(
    "What you said",
    undefined,
    h(
      "a",
      { class: "card", href: recordLink(turn) },
      h("p", { class: "text", dir: "auto" }, words),
      h("div", { class: "meta" }, dateTime(at)),
    ),
    then &&
      h("div", { class: "actions" }, decisionButton("Approve my words instead", approve, then)),
  );
}

/**
 * @param {string} label
 * @param {RecordView} kept
 * @param {RecordView} other
 * @param {Then} then
 */
function keepButton(label, kept, other, then) {
  const work = async (/** @type {Send} */ send) => {
    await send("replace_memory", { id: other.id, successorId: kept.id });
    const endsRule = other.standing === "approved" && kept.standing !== "approved";
    const remarks = endsRule ? ["The rule has ended, and what you kept is only a note."] : [];
    return { done: "Kept one in place of the other", remarks };
  };
  return decisionButton(label, work, then, { icon: "check" });
}

/**
 * @param {RecordView} one
 * @param {RecordView} other
 * @param {Then} then
 */
function keepBothButton(one, other, then) {
  const work = async (/** @type {Send} */ send) => {
    await send("dismiss_contradiction", { id: one.id, otherId: other.id });
    return { done: "Kept both" };
  };
  return decisionButton("Both are true", work, then, { key: "b" });
}
