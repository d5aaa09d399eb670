// The decisions that need something typed: a wording, a place in the code, a fix.

/** @import { Send } from "./undo.js" */
/** @import { RecordView } from "../types.js" */
import { ApiError, call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { param, setParams } from "../lib/route.js";
import { projectChoices } from "./filters.js";
import { dialog, editText } from "./dialog.js";
import { difference } from "./record.js";
import { decide } from "./undo.js";

/** @typedef {(record: RecordView, then: (id: string) => unknown) => void} Editor */
/** @typedef {{ id: string, warnings?: string[] }} Saved */

/** @type {Editor} */
export function approveEdited(record, then) {
  const help = "Your wording is what the agents will be given.";
  const form = { title: "Edit and approve", help, label: "Approve", done: "Approved" };
  reword(record, form, then, async (send, { id, revision }, text) => {
    return (await send("approve_conclusion", { id, revision, text })).approved;
  });
}

/** @type {Editor} */
export function correct(record, then) {
  const cited = citationField(record);
  const more = (record.project || record.citations) && cited.element;
  const form = {
    title: "Edit",
    help: "The earlier wording is kept.",
    label: "Save",
    done: "Saved",
    more,
  };
  reword(record, form, then, async (send, { id, revision }, text) => {
    const saved = await send("correct_memory", { id, revision, text, files: cited.changed() });
    return { id: saved.record.id, warnings: saved.warnings };
  });
}

/**
 * Confirms a record whose code is gone, which would otherwise just lose the citation.
 * @type {Editor}
 */
export function confirmElsewhere({ id, revision, citations }, then) {
  const cited = citationField({ citations });
  const help = "Its code is gone. Say where that is now, or leave it out to cite it no longer.";
  dialog("Still true", [h("p", { class: "muted" }, help), cited.element], {
    label: "Confirm",
    submit: async () => {
      await decide(async (send) => {
        const { warnings } = await send("confirm_memory", { id, revision, files: cited.changed() });
        return { done: "Confirmed", remarks: warnings };
      });
      await then(id);
    },
  });
}

export async function newRule() {
  const { projects } = await call("browse_projects", {});
  const options = projectChoices(projects).map(([value, name]) =>
    h("option", { value, selected: value === param("project") }, name),
  );
  const menu = h("select", {}, h("option", { value: "" }, "All projects"), options);
  const more = h("label", { class: "actions" }, "Applies to", menu);
  const help = "Agents are given a rule at the start of every session, as your instruction.";
  editText({ title: "New rule", help, label: "Save", more }, async (text) => {
    const project = projects.find(({ id }) => id === menu.value);
    await decide(async (send) => {
      const tags = project && [`project:${project.name}`];
      const saved = await send("declare_conclusion", { text, tags }, project?.folder);
      setParams({ id: saved.id });
      const remarks = await remarksOn(saved);
      if (saved.standing !== "approved")
        remarks.push("It is no rule, because it reads like an attempt to take over an agent.");
      return { done: "Saved", remarks };
    });
  });
}

/**
 * @param {string} id
 * @param {string | null | undefined} folder The project's.
 * @param {() => unknown} then
 */
export function resolveIssue(id, folder, then) {
  const help = "Say what fixed it. An agent that meets the error again is given this.";
  editText({ title: "Resolve", help, label: "Resolve" }, async (fix) => {
    await decide((send) =>
      send("resolve_issue", { id, fix }, folder).then(() => ({ done: "Resolved" })),
    );
    await then();
  });
}

/**
 * Asks for a new wording. If the record changes meanwhile, it shows how, and keeps the draft for the
 * record as it is now.
 * @param {RecordView} record
 * @param {Parameters<typeof editText>[0] & { done: string }} form
 * @param {(id: string) => unknown} then
 * @param {(send: Send, shown: RecordView, text: string) => Promise<Saved>} save
 */
function reword(record, form, then, save) {
  const meanwhile = h("div", { class: "stack" });
  let shown = record;
  const more = h("div", { class: "stack" }, form.more, meanwhile);
  editText({ ...form, text: record.text, more }, async (text) => {
    let id = shown.id;
    try {
      await decide(async (send) => {
        const saved = await save(send, shown, text);
        id = saved.id;
        const onUndo = () => param("id") === id && setParams({ id: shown.id });
        return { done: form.done, remarks: await remarksOn(saved), onUndo };
      });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "conflict") throw error;
      const trace = await call("trace_record", { id });
      const present = (await call("trace_record", { id: trace.successors.at(-1)?.id ?? id }))
        .record;
      if (present.revision === shown.revision || present.deletedAt) throw error;
      fill(meanwhile, h("div", { class: "card" }, difference(shown.text, present.text)));
      shown = present;
      throw new ApiError(
        "it has been edited since you opened it, as shown above",
        `your text is kept: choose ${form.label} again to use it`,
      );
    }
    await then(id);
  });
}

/**
 * What the person would not expect of what they have just saved.
 * @param {Saved} saved
 */
async function remarksOn({ id, warnings = [] }) {
  // It is saved, so a failure here must not say otherwise.
  const trace = await call("trace_record", { id }).catch(() => undefined);
  return [...warnings, ...(trace?.caveats ?? [])];
}

/** @param {Pick<RecordView, "citations">} record */
function citationField({ citations = [] }) {
  const cited = citations.filter(({ mentioned }) => !mentioned).map(({ file }) => file);
  const input = h("textarea", {
    rows: Math.max(2, cited.length),
    class: "mono",
    spellcheck: "false",
    placeholder: "src/rate.rs, src/rate.rs:10-24 or src/rate.rs#Limiter",
  });
  input.value = cited.join("\n");
  return {
    element: h("label", { class: "stack" }, "Cited code, one place a line", input),
    /** The places, unless they are those that it had. */
    changed() {
      const given = input.value.split("\n").filter((file) => file.trim());
      return given.join() === cited.join() ? undefined : given;
    },
  };
}
