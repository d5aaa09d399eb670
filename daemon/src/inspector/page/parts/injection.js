// A memory as it was, or would be, put into a prompt.

/** @import { Child } from "../lib/dom.js" */
/** @import { RecordView } from "../types.js" */
import { h } from "../lib/dom.js";
import { capitalised, counted } from "../lib/format.js";
import { recordLink } from "../lib/route.js";
import { meta } from "./record.js";

/**
 * @param {{ id: string, reason?: string, chars?: number }} item
 * @param {RecordView | undefined} record
 * @param {Child} [controls]
 */
export function injection({ id, reason, chars }, record, controls) {
  const text = record
    ? h(
        "a",
        { class: "clamp text plain", dir: "auto", href: recordLink(id), "data-key": `card-${id}` },
        record.text,
      )
    : h("p", { class: "muted" }, "This memory is no longer in the store.");
  const why = [
    reason && h("span", {}, capitalised(reason)),
    chars !== undefined && h("span", { class: "whole" }, counted(chars, "character")),
  ];
  return h(
    "li",
    { class: "card injection" },
    text,
    record && meta(record),
    h("div", { class: "why" }, h("span", { class: "byline" }, why), controls),
  );
}
