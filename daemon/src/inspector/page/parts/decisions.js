// What a person can do to a record. Each decision names the revision that was on the screen.

/** @import { Look } from "./controls.js" */
/** @import { Send } from "./undo.js" */
/** @import { Action, RecordView } from "../types.js" */
import { button, decisionButton } from "./controls.js";
import { approveEdited, correct, confirmElsewhere } from "./editing.js";

/** @typedef {{ warnings?: string[], editedCheckpoints?: string[] }} Remarks */

/**
 * @typedef {object} Decision
 * @property {string} label
 * @property {string} done
 * @property {Look} look
 * @property {(send: Send, record: RecordView) => Promise<Remarks & object>} make
 */

/** @type {Record<Exclude<Action, "edit" | "approve_edited">, Decision>} */
export const DECISIONS = {
  approve: {
    label: "Approve",
    done: "Approved",
    look: { icon: "check", key: "a", tone: "primary" },
    make: (send, { id, revision }) => send("approve_conclusion", { id, revision }),
  },
  reject: {
    label: "Reject",
    done: "Rejected",
    look: { icon: "cross", key: "r", tone: "danger" },
    make: (send, { id, revision }) => send("reject_conclusion", { id, revision }),
  },
  confirm: {
    label: "Still true",
    done: "Confirmed",
    look: { icon: "check", key: "c", tone: "primary" },
    make: (send, { id, revision }) => send("confirm_memory", { id, revision }),
  },
  delete: {
    label: "Delete",
    done: "Deleted",
    look: { icon: "trash", key: "Delete", tone: "danger" },
    make: (send, { id }) => send("delete_memory", { id }),
  },
  restore: {
    label: "Restore",
    done: "Restored",
    look: { icon: "restore", tone: "primary" },
    make: (send, { id }) => send("restore_memory", { id }),
  },
};

/**
 * A button for each action that the daemon allows.
 * @param {RecordView} record With its whole text.
 * @param {Action[]} actions
 * @param {(id: string) => unknown} then Is given the record that is in force afterwards.
 */
export function actionButtons(record, actions, then) {
  const isCodeGone = record.citations?.some(
    (cited) => !cited.mentioned && cited.state === "missing",
  );
  return actions.map((action) => {
    if (action === "edit" || action === "approve_edited") {
      const edit = action === "edit" ? correct : approveEdited;
      return button("Edit", () => edit(record, then), { icon: "edit", key: "e" });
    }
    const { label, done, look, make } = { ...DECISIONS[action], ...ownWording(record, action) };
    if (action === "confirm" && isCodeGone)
      return button(label, () => confirmElsewhere(record, then), look);
    const work = async (/** @type {Send} */ send) => ({
      done,
      remarks: remarks([await make(send, record)]),
    });
    return decisionButton(label, work, () => then(record.id), look);
  });
}

/**
 * What an action is called where it means something more particular.
 * @param {RecordView} record
 * @param {Action} action
 * @returns {Partial<Decision>}
 */
function ownWording({ facet, standing, deletedAt, supersededBy, id }, action) {
  const isCheckpoint = facet?.type === "checkpoint";
  if (action === "delete" && isCheckpoint)
    return { label: "Mark done", done: "Marked done", look: { icon: "check" } };
  if (action !== "restore") return {};
  if (isCheckpoint) return { label: "Reopen", done: "Reopened" };
  if (supersededBy && supersededBy !== id)
    return { label: "Go back to this", done: "Went back to it" };
  if (standing === "rejected" && !deletedAt)
    return { label: "Review again", done: "Put back in Review" };
  return {};
}

/**
 * The daemon's warnings, and the checkpoints that changed as a result.
 * @param {Remarks[]} results
 */
export function remarks(results) {
  const tasks = new Set(results.flatMap(({ editedCheckpoints = [] }) => editedCheckpoints));
  return [
    ...results.flatMap(({ warnings = [] }) => warnings),
    ...[...tasks].map((task) => `Its words were cut from the checkpoint "${task}".`),
  ];
}
