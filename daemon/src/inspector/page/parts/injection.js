// An item as it was, or would be, put before an agent.

/** @import { Child } from "../lib/dom.js" */
/** @import { Change, Given, RecordView } from "../types.js" */
import { h } from "../lib/dom.js";
import { capitalised, counted, prose } from "../lib/format.js";
import { recordLink } from "../lib/route.js";
import { button } from "./controls.js";
import { badge, kindOf, meta } from "./record.js";
import { decide } from "./undo.js";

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
export function injection({ id, reason, chars, pointer, quoted, since, isStopped }, key, controls) {
  const main = quoted.find((record) => record.id === id);
  const length = quoted.reduce((sum, { text }) => sum + [...text].length, 0);
  const size = counted(chars, "character");
  const cost = pointer
    ? `only pointed at, in ${size}`
    : length > chars
      ? `shortened to ${size}`
      : size;
  const marks = [
    main && badge(nameOf(main, quoted.length), main.standing === "approved" ? "good" : ""),
    since && badge(CHANGES[since], "warn"),
    isStopped && badge("Stopped", "bad", "It will not be given again."),
  ];
  const turns = quoted.map((turn) => h("li", {}, h("strong", {}, kindOf(turn)), text(turn)));
  return h(
    "li",
    { class: "card injection" },
    main ? text(main) : h("p", { class: "muted" }, "It has been erased, or taken out of its file."),
    quoted.length > 1 &&
      h(
        "details",
        { "data-key": `${key} ${id}` },
        h("summary", {}, `All ${quoted.length} parts that were quoted`),
        h("ol", { class: "stack quoted" }, turns),
      ),
    main && meta(main, marks),
    why(reason, chars > 0 && cost, controls),
  );
}

/**
 * The foot of a card.
 * @param {string} reason
 * @param {string | false} cost
 * @param {Child} controls
 */
export function why(reason, cost, controls) {
  const facts = [
    reason && h("span", {}, prose(capitalised(reason))),
    cost && h("span", { class: "whole" }, cost),
  ];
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
  const work = async () => {
    await decide(async (send) => {
      await send(isStopped ? "restore_memory" : "stop_passage", { id }, folder);
      return { done: isStopped ? "Allowed again" : "Stopped it from coming again" };
    });
    await then();
  };
  return (
    typeof isStopped === "boolean" && button(isStopped ? "Allow again" : "Stop giving this", work)
  );
}

/**
 * A record's text, which leads to the record. A commit has no page of its own.
 * @param {RecordView} record
 */
export function text({ id, text, tags }) {
  return tags.includes("role-commit")
    ? h("p", { class: "clamp text", dir: "auto" }, h("code", {}, id), " ", text)
    : h("a", { class: "clamp text plain", dir: "auto", href: recordLink(id) }, text);
}

/**
 * @param {RecordView} main
 * @param {number} parts
 */
function nameOf(main, parts) {
  if (main.standing === "approved") return "Rule";
  const kind = kindOf(main);
  return parts > 1 && ["Prompt", "Answer"].includes(kind) ? "Passage" : kind;
}
