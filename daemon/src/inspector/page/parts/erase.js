// Erasing for good, after a look at every place that holds the text.

/** @import { Output } from "../lib/api.js" */
/** @import { RecordView } from "../types.js" */
import { ApiError, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, prose } from "../lib/format.js";
import { section } from "./controls.js";
import { dialog } from "./dialog.js";
import { toast } from "./notices.js";
import { debounced, panel } from "./panel.js";
import { badge, badges, meta } from "./record.js";
import { forgetDecisions } from "./undo.js";

const TYPING_PAUSE_MS = 400;
/** How much is shown before and after the words. */
const AROUND_CHARS = 70;

/**
 * @param {RecordView | undefined} record Without one, only words are erased.
 * @param {() => unknown} then
 */
export function erase(record, then) {
  const input = h("input", {
    class: "mono",
    autocomplete: "off",
    spellcheck: "false",
    autofocus: true,
  });
  input.value = getSelection()?.toString().trim() ?? "";
  const places = h("div", {
    class: "places stack",
    tabindex: 0,
    role: "region",
    "aria-label": "Places",
  });
  /** The words whose places are on the screen. @type {string | undefined} */
  let previewed;
  const load = async () => {
    const words = input.value.trim();
    previewed = undefined;
    const found = record || words ? await call("erase_text", { id: record?.id, words }) : undefined;
    return { found, words, at: performance.now() };
  };
  const show = panel(places, load, ({ found, words }) => {
    previewed = found && words;
    return found && preview(found, record, words);
  });
  input.addEventListener("input", debounced(TYPING_PAUSE_MS, show));
  const label = record
    ? "If it holds a secret, give that here, and it is cut out of everything else too"
    : "The exact words, such as a password";
  const content = [
    h(
      "p",
      { class: "muted" },
      "This is for good. After it, Undo no longer reaches your earlier decisions either.",
    ),
    h("label", { class: "stack" }, label, input),
    places,
  ];
  const submit = async () => {
    const words = input.value.trim();
    if (words !== previewed)
      throw new ApiError("the places that hold these words are not shown yet");
    const { places } = await call("erase_text", { id: record?.id, words, confirm: true });
    forgetDecisions();
    const left = [
      places.stillHeldBy.length > 0 && counted(places.stillHeldBy.length, "other record"),
      ...places.notScrubbed,
    ].filter(Boolean);
    toast("Erased.", { remarks: left.length ? [`It may still be in ${left.join(", ")}.`] : [] });
    await then();
  };
  dialog(record ? "Erase this record" : "Erase words", content, {
    label: "Erase",
    submit,
    isFinal: true,
  });
  show();
}

/**
 * @param {Output<"erase_text">} found
 * @param {RecordView | undefined} record
 * @param {string} words
 */
function preview({ places, records }, record, words) {
  /** @type {(title: string, ids: string[]) => HTMLElement | false} */
  const holders = (title, ids) => {
    const shown = records.filter(({ id }) => ids.includes(id));
    const more = ids.length > shown.length && h("p", {}, `And ${ids.length - shown.length} more.`);
    const cards = shown.map((holder) => place(holder, words || record?.text || ""));
    return ids.length > 0 && section(title, ids.length, h("ul", { class: "cards" }, cards), more);
  };
  /** @type {(title: string, lines: string[]) => HTMLElement | false} */
  const list = (title, lines) =>
    lines.length > 0 &&
    section(
      title,
      undefined,
      h(
        "ul",
        { class: "bullets" },
        lines.map((line) => h("li", {}, prose(line))),
      ),
    );
  const isNowhere = !record && !places.quotedBy.length && !places.stillHeldBy.length;
  return [
    record &&
      section(
        "Erased, with its history",
        undefined,
        h("ul", { class: "cards" }, place(record, words)),
      ),
    isNowhere && h("p", { class: "callout" }, "No record holds these words."),
    holders("Cut out of", places.quotedBy),
    list("Cut out of these files", places.files),
    holders("Stays in, until you erase these too", places.stillHeldBy),
    list("May stay in these files", places.notScrubbed),
    list("Out of reach", places.outOfReach),
  ];
}

/**
 * The part of a record that holds the words.
 * @param {RecordView} record
 * @param {string} words
 */
function place(record, words) {
  const tool = record.activity?.type === "tool" ? record.activity : undefined;
  /** @type {[string, string | undefined][]} */
  const parts = [
    ["", tool?.commandPreview ?? record.text],
    ["Arguments", tool?.inputPreview],
    ["Output", tool?.outputPreview],
    ...(record.history ?? []).map(
      ({ text }) => /** @type {[string, string]} */ (["History", text]),
    ),
  ];
  const [part, text = ""] = parts.find(([, text]) => text?.includes(words)) ?? parts[0];
  const at = words ? text.indexOf(words) : -1;
  const end = at + words.length;
  const excerpt =
    at < 0
      ? text
      : [
          at > AROUND_CHARS && "…",
          text.slice(Math.max(0, at - AROUND_CHARS), at),
          h("mark", {}, words),
          text.slice(end, end + AROUND_CHARS),
          text.length > end + AROUND_CHARS && "…",
        ];
  return h(
    "li",
    { class: "card" },
    h("div", { class: "clamp", dir: "auto" }, excerpt),
    meta(record, [...badges(record), part && badge(part, "warn")]),
  );
}
