// Decisions, and taking them back. The daemon keeps what each one changed.

/** @import { Input, Operation, Output } from "../lib/api.js" */
import { ApiError, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { attempt, toast } from "./notices.js";

/** @typedef {<Name extends Operation>(name: Name, input: Input<Name>, folder?: string | null) => Promise<Output<Name>>} Send */
/** @typedef {{ done: string, remarks?: string[], onUndo?: () => unknown }} Outcome */

/** The latest last. @type {({ key: string } & Outcome)[]} */
const made = [];

/** Sends `undone`. */
export const undone = new EventTarget();

/** Undoes one decision after another, long after their messages have gone. */
export const undoButton = h(
  "button",
  {
    class: "quiet",
    hidden: true,
    "aria-keyshortcuts": "u",
    click: () => attempt(() => undo(made[made.length - 1])),
  },
  icon("restore"),
);

/**
 * Makes one decision of all that `work` sends, and says what came of it.
 * @param {(send: Send) => Promise<Outcome>} work
 */
export async function decide(work) {
  const key = crypto.randomUUID();
  const decision = {
    key,
    ...(await work((name, input, folder) => call(name, input, folder, key))),
  };
  made.push(decision);
  labelButton();
  toast(`${decision.done}.`, { remarks: decision.remarks, undo: () => undo(decision) });
}

/** @param {(typeof made)[number]} decision */
async function undo(decision) {
  const place = made.indexOf(decision);
  if (place < 0) return;
  made.splice(place, 1);
  try {
    await call("undo_decision", { key: decision.key });
  } catch (error) {
    // Only what the daemon has not refused is worth another try.
    if (error instanceof ApiError && !error.code) made.splice(place, 0, decision);
    throw error;
  } finally {
    labelButton();
  }
  toast(`Undone: ${decision.done.charAt(0).toLowerCase()}${decision.done.slice(1)}.`);
  decision.onUndo?.();
  undone.dispatchEvent(new Event("undone"));
}

/** After an erasure the daemon undoes nothing, since that could bring the text back. */
export function forgetDecisions() {
  made.length = 0;
  labelButton();
}

function labelButton() {
  undoButton.hidden = !made.length;
  undoButton.title = `Take back the last decision: ${made.at(-1)?.done}`;
}
