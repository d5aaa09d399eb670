// Deciding several items of the review queue at once.

/** @import { Decision } from "../parts/decisions.js" */
/** @import { RecordView, ReviewItem } from "../types.js" */
import { h } from "../lib/dom.js";
import { counted, number, words } from "../lib/format.js";
import { button } from "../parts/controls.js";
import { DECISIONS, remarks } from "../parts/decisions.js";
import { dialog } from "../parts/dialog.js";
import { meta } from "../parts/record.js";
import { decide } from "../parts/undo.js";
import { settling } from "./review-item.js";

/**
 * A button for each decision that settles some of the items. It lists them before it acts.
 * @param {ReviewItem[]} items
 * @param {() => Promise<void>} then
 */
export function bulkButtons(items, then) {
  return /** @type {const} */ (["approve", "reject", "confirm", "delete"]).map((action) => {
    // To confirm a record whose code is gone, the person must say where it went.
    const fits = (/** @type {ReviewItem} */ item) =>
      settling(item).includes(action) &&
      !(action === "confirm" && item.reasons.includes("code_missing"));
    const chosen = items.filter(fits).map(({ record }) => record);
    const label = `${words(action)} ${number(chosen.length)}`;
    const decision = DECISIONS[action];
    const ask = () => {
      const texts = chosen.map((record) =>
        h(
          "li",
          { class: "card" },
          h("p", { class: "text", dir: "auto" }, record.text),
          meta(record),
        ),
      );
      const left = new Set(chosen);
      dialog(
        `${label} ${chosen.length === 1 ? "item" : "items"}?`,
        h("ul", { class: "cards", tabindex: 0 }, texts),
        { label, submit: () => decideAll(decision, left).finally(then) },
      );
    };
    return chosen.length > 0 && button(label, ask, { ...decision.look, icon: undefined });
  });
}

/**
 * Decides all that can be decided, as one decision, and takes those out of `left`.
 * @param {Decision} decision
 * @param {Set<RecordView>} left
 */
async function decideAll({ make, done }, left) {
  const count = left.size;
  /** @type {unknown[]} */
  const failures = [];
  await decide(async (send) => {
    const results = [];
    for (const record of left) {
      try {
        results.push(await make(send, record));
        left.delete(record);
      } catch (error) {
        failures.push(error);
      }
    }
    if (!results.length) throw failures[0];
    return { done: `${done} ${counted(results.length, "item")}`, remarks: remarks(results) };
  });
  if (failures[0] instanceof Error)
    failures[0].message = `${number(count - left.size)} done, ${number(left.size)} not: ${failures[0].message}`;
  if (failures.length) throw failures[0];
}
