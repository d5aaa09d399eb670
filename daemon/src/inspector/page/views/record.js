// One record: what it says, where it came from, how it changed and where it was used.

/** @import { Output } from "../lib/api.js" */
import { h } from "../lib/dom.js";
import { section } from "../parts/controls.js";
import { actionButtons } from "../parts/decisions.js";
import { citations, fields, history, origin, recalls, related } from "../parts/record-parts.js";
import { meta } from "../parts/record.js";

/**
 * @param {Output<"trace_record">} trace
 * @param {(id: string) => unknown} show Shows a record anew after a change.
 */
export function recordDetail(trace, show) {
  const { record } = trace;
  const details = record.facet?.data ?? record.activity;
  // "Still true" answers a doubt, so it is left out where there is none.
  const isDoubted = record.code === "changed" || Boolean(record.flags?.length);
  const actions = trace.actions.filter((action) => action !== "confirm" || isDoubted);
  return [
    h(
      "div",
      { class: "stack" },
      meta(record),
      h("p", { class: "text lead", dir: "auto" }, record.text),
    ),
    trace.inProjectFile
      ? h(
          "p",
          { class: "callout" },
          `This is kept in the project's ${record.source}. Change it there.`,
        )
      : h("div", { class: "actions" }, actionButtons(record, actions, show)),
    related("Replaced by", trace.successors),
    citations(record),
    related("Evidence", trace.evidence),
    history(record),
    related("Replaces", trace.predecessors),
    details && section("Details", undefined, fields(details)),
    origin(record, trace.projectId),
    recalls(trace),
  ];
}
