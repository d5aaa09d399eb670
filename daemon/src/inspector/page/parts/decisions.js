// What a person can do to a record. Each decision names the revision that was on the screen.

/** @import { Look } from "./controls.js" */
/** @import { Action, RecordView } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "./controls.js";
import { editText } from "./dialog.js";
import { toast } from "./notices.js";

/** @typedef {{ warnings?: string[], editedCheckpoints?: string[] }} Remarks */

/**
 * @typedef {object} Decision
 * @property {string} label
 * @property {string} done
 * @property {Look} look
 * @property {(record: RecordView) => Promise<Remarks & object>} make
 * @property {(record: RecordView) => Promise<unknown>} [undo]
 */

/** @type {Record<Exclude<Action, "edit" | "approve_edited">, Decision>} */
export const DECISIONS = {
  approve: {
    label: "Approve",
    done: "Approved",
    look: { icon: "check", key: "a", tone: "primary" },
    make: ({ id, revision }) => call("approve_conclusion", { id, revision }),
  },
  reject: {
    label: "Reject",
    done: "Rejected",
    look: { icon: "cross", key: "r", tone: "danger" },
    make: ({ id, revision }) => call("reject_conclusion", { id, revision }),
  },
  confirm: {
    label: "Still true",
    done: "Confirmed",
    look: { icon: "check", key: "c", tone: "primary" },
    make: ({ id, revision }) => call("confirm_memory", { id, revision }),
  },
  delete: {
    label: "Delete",
    done: "Deleted",
    look: { icon: "trash", key: "d", tone: "danger" },
    make: ({ id }) => call("delete_memory", { id }),
    undo: ({ id }) => call("restore_memory", { id }),
  },
  restore: {
    label: "Restore",
    done: "Restored",
    look: { icon: "restore", tone: "primary" },
    make: ({ id }) => call("restore_memory", { id }),
  },
};

/**
 * A button for each action that the daemon allows.
 * @param {RecordView} record With its whole text.
 * @param {Action[]} actions
 * @param {(id: string) => unknown} then Is given the record that is in force afterwards.
 */
export function actionButtons(record, actions, then) {
  return actions.map((action) => {
    if (action === "edit" || action === "approve_edited") {
      const edit = action === "edit" ? correct : approveEdited;
      return button("Edit", () => edit(record, then), { icon: "edit", key: "e" });
    }
    const { label, done, look, make, undo } = DECISIONS[action];
    const decide = async () => {
      toast(outcome(done, [await make(record)]), undo && (() => undo(record)));
      await then(record.id);
    };
    return button(label, decide, look);
  });
}

/**
 * What was done, followed by the daemon's warnings and the checkpoints that changed as a result.
 * @param {string} done
 * @param {Remarks[]} results
 */
export function outcome(done, results) {
  const warnings = results.flatMap(({ warnings = [] }) => warnings);
  const tasks = new Set(results.flatMap(({ editedCheckpoints = [] }) => editedCheckpoints));
  const cuts = [...tasks].map((task) => `Its words were cut from the checkpoint "${task}"`);
  return [done, ...warnings, ...cuts].map((sentence) => sentence.replace(/\.?$/, ".")).join(" ");
}

/** @type {(record: RecordView, then: (id: string) => unknown) => void} */
function approveEdited({ id, revision, text }, then) {
  const help = "Your wording is what the agents will be given.";
  editText({ title: "Edit and approve", help, label: "Approve", text }, async (text) => {
    await call("approve_conclusion", { id, revision, text });
    toast("Approved.");
    await then(id);
  });
}

/** @type {(record: RecordView, then: (id: string) => unknown) => void} */
function correct({ id, revision, text, citations = [] }, then) {
  const cited = citations.filter(({ mentioned }) => !mentioned).map(({ file }) => file);
  const rows = Math.max(2, cited.length);
  const input = h("textarea", { rows, class: "mono", spellcheck: "false" });
  input.value = cited.join("\n");
  const more =
    cited.length > 0 && h("label", { class: "stack" }, "Cited code, one place a line", input);
  const help = "The earlier wording is kept.";
  editText({ title: "Edit", help, label: "Save", text, more }, async (text) => {
    const given = input.value.split("\n").filter((file) => file.trim());
    const files = given.join() === cited.join() ? undefined : given;
    const saved = await call("correct_memory", { id, revision, text, files });
    toast(outcome("Saved", [saved]));
    await then(saved.record.id);
  });
}
