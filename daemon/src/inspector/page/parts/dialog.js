// Questions that need an answer before the page goes on.

/** @import { Child } from "../lib/dom.js" */
import { fill, h } from "../lib/dom.js";
import { problem } from "./notices.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {() => Promise<unknown>} submit
 * @property {boolean} [isFinal] It cannot be undone, so no stray Enter may do it.
 */

/**
 * Shows a form. It closes only once `submit` has worked, and asks before it drops what was typed.
 * @param {string} title
 * @param {Child} content
 * @param {Action} [action]
 */
export function dialog(title, content, action) {
  const element = h("dialog", { "aria-labelledby": "dialog-title" });
  const notice = h("div");
  const submit = async () => {
    if (!confirm || confirm.disabled) return;
    confirm.disabled = true;
    try {
      await action.submit();
      element.close();
    } catch (error) {
      fill(notice, problem(error));
    }
    confirm.disabled = false;
  };
  const confirm =
    action &&
    h(
      "button",
      action.isFinal
        ? { type: "button", class: "danger", click: submit }
        : { class: "primary", autofocus: true },
      action.label,
    );
  const close = () => element.close();
  const cancel = h("button", { type: "button", click: close }, action ? "Cancel" : "Close");
  const form = h(
    "form",
    {},
    h("h2", { id: "dialog-title" }, title),
    content,
    notice,
    h("div", { class: "actions" }, cancel, confirm),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!action?.isFinal) submit();
  });
  const drafts = () =>
    JSON.stringify([...form.querySelectorAll("textarea")].map(({ value }) => value));
  const untouched = drafts();
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key !== "Escape" || drafts() === untouched) return;
    event.preventDefault();
    const discard = h("button", { type: "button", class: "danger", click: close }, "Discard it");
    const question = h("p", {}, "What you have typed is not saved.");
    fill(notice, h("div", { class: "callout warn question", role: "alert" }, question, discard));
  });
  element.append(form);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
}

/**
 * Asks for a text.
 * @param {{ title: string, help: string, label: string, text?: string, more?: Child }} form
 * @param {(text: string) => Promise<unknown>} save
 */
export function editText({ title, help, label, text = "", more }, save) {
  const input = h("textarea", {
    "aria-label": "Text",
    rows: 7,
    required: true,
    autofocus: true,
    dir: "auto",
  });
  input.value = text;
  dialog(title, h("div", { class: "stack" }, h("p", { class: "muted" }, help), input, more), {
    label,
    submit: () => save(input.value),
  });
}
