// An item as it was, or would be, put before an agent.

/** @import { Child } from "../lib/dom.js" */
/** @import { Send } from "./undo.js" */
/** @import { Change, Given, Quoted, RecordView } from "../types.js" */
import { h } from "../lib/dom.js";
import { capitalised, counted, prose } from "../lib/format.js";
import { recordLink } from "../lib/route.js";
import { decisionButton } from "./controls.js";
import { badge, kindOf, meta } from "./record.js";

/** More words than this are folded away behind their start. */
const UNFOLDED_CHARS = 600;

/** @type {Record<Change, string>} */
const CHANGES = {
  edited: "Edited since",
  overwritten: "Edited since; this is today's wording",
  replaced: "Replaced since",
  deleted: "Deleted since",
  gone: "Gone since",
};

/**
 * @param {Given} item
 * @param {string} key Tells it from the same item in another injection.
 * @param {Child} controls
 */
export function injection(item, key, controls) {
  const { id, record, reason, chars, quoted, since } = item;
  const size = counted(chars, "character");
  const marks = [
    record && badge(nameOf(record, item), record.standing === "approved" ? "good" : ""),
    since && badge(CHANGES[since], "warn"),
    item.isStopped && badge("Stopped", "bad", "It will not be given again."),
  ];
  const length = quoted.reduce((sum, { words }) => sum + words.replace(/\s+/g, " ").length, 0);
  const isLong = length > UNFOLDED_CHARS;
  const lines = h(
    "ol",
    { class: "quoted" },
    quoted.map((part) => h("li", {}, line(part, record))),
  );
  const start = (quoted.find((part) => part.id === id) ?? quoted[0])?.words;
  return h(
    "li",
    { class: "card injection" },
    isLong
      ? h(
          "details",
          { "data-key": `${key} ${id}` },
          h("summary", {}, h("span", { class: "clamp", dir: "auto" }, start)),
          lines,
        )
      : lines,
    !quoted.length && h("p", { class: "muted" }, "It has been erased, or taken out of its file."),
    record && meta(record, marks),
    // Of a record with fields, and in an old session, it is not known which words were left out.
    why(reason, chars > 0 && (length > chars ? `${size} of this` : size), controls),
  );
}

/**
 * The foot of a card.
 * @param {string} reason
 * @param {string | false} cost
 * @param {Child} controls
 */
export function why(reason, cost, controls) {
  const facts = [reason && h("span", {}, prose(capitalised(reason))), cost && h("span", {}, cost)];
  return h(
    "div",
    { class: "why" },
    h("span", { class: "byline" }, facts),
    h("div", { class: "rating" }, controls),
  );
}

/**
 * Stops a passage or a commit from coming again, or lets it.
 * @param {{ id: string, isStopped?: boolean | null }} item
 * @param {string | null | undefined} folder The checkout that has the commit.
 * @param {() => unknown} then
 */
export function stopButton({ id, isStopped }, folder, then) {
  const work = async (/** @type {Send} */ send) => {
    await send(isStopped ? "restore_memory" : "stop_passage", { id }, folder);
    return { done: isStopped ? "Allowed again" : "Stopped it from coming again" };
  };
  return (
    typeof isStopped === "boolean" &&
    decisionButton(isStopped ? "Allow again" : "Stop giving this", work, then)
  );
}

/**
 * Some words of a record, which lead to it. A commit and a harness's own note have no page.
 * @param {Quoted} part
 * @param {RecordView | null | undefined} record The one that stands for the item.
 */
export function line({ id, speaker, words }, record) {
  const text = [speaker && h("strong", {}, `${speaker}: `), words];
  const isCommit = record?.tags.includes("role-commit");
  return isCommit || id.startsWith("built-in-")
    ? h("p", { dir: "auto" }, isCommit && h("code", {}, `${id} `), words)
    : h("a", { class: "plain", dir: "auto", href: recordLink(id) }, text);
}

/**
 * @param {RecordView} record
 * @param {Given} item
 */
function nameOf(record, { pointer, isStopped }) {
  const kind = record.standing === "approved" ? "Rule" : kindOf(record);
  const isTurn = kind === "Prompt" || kind === "Answer";
  // Of all turns, only a correction cannot be stopped.
  const asTurn = typeof isStopped === "boolean" ? "Passage" : "Correction";
  const name = isTurn ? asTurn : kind;
  return pointer ? `${name}, in one line` : name;
}
