// One record: what it says, where it came from, how it changed and where it was used.

/** @import { Output } from "../lib/api.js" */
import { h } from "../lib/dom.js";
import { setParams } from "../lib/route.js";
import { button, section } from "../parts/controls.js";
import { actionButtons } from "../parts/decisions.js";
import { resolveIssue } from "../parts/editing.js";
import { erase } from "../parts/erase.js";
import { warning } from "../parts/notices.js";
import { citations, fields, history, origin, recalls, related } from "../parts/record-parts.js";
import { meta } from "../parts/record.js";

/** A longer text would push the buttons off the screen, so they come before it. */
const LEAD_CHARS = 600;

/**
 * @param {Output<"trace_record">} trace
 * @param {(id: string) => unknown} show Shows a record anew after a change.
 */
export function recordDetail(trace, show) {
  const { record } = trace;
  const { facet } = record;
  // A note's only field is its kind, which its badge says.
  const details = facet?.type === "note" ? undefined : (facet?.data ?? record.activity);
  // "Still true" answers a doubt, so it is left out where there is none.
  const isDoubted =
    ["changed", "missing"].includes(record.code ?? "") || Boolean(record.flags?.length);
  const actions = trace.actions.filter((action) => action !== "confirm" || isDoubted);
  const isOpenIssue = facet?.type === "issue" && facet.data?.status === "open" && !record.deletedAt;
  const buttons = [
    isOpenIssue &&
      button("Resolve", () => resolveIssue(record.id, null, () => show(record.id)), {
        icon: "check",
      }),
    ...actionButtons(record, actions, show),
    button("Erase…", () => erase(record, () => setParams({ id: "" })), { tone: "danger" }),
  ];
  const bar = h("div", { class: "actions" }, buttons);
  const isLong = record.text.length > LEAD_CHARS;
  const text = h("p", { class: isLong ? "text" : "text lead", dir: "auto" }, record.text);
  return [
    h("div", { class: "stack" }, meta(record), isLong && bar, text),
    ...[record.disputed ?? [], trace.caveats].flat().map(warning),
    trace.inProjectFile &&
      h(
        "p",
        { class: "callout" },
        `This is kept in the project's ${record.source}. Edit it there.`,
      ),
    !isLong && bar,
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
