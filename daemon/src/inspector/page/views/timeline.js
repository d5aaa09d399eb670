// One session: prompt, injected memories, tools and answer.

/** @import { Child } from "../lib/dom.js" */
/** @import { Output } from "../lib/api.js" */
/** @import { IconName } from "../parts/icons.js" */
/** @import { Given, Step, TraceEntry } from "../types.js" */
import { h } from "../lib/dom.js";
import { agentName, clock, counted, dateTime, day } from "../lib/format.js";
import { linkHere, recordLink } from "../lib/route.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { injection, stopButton } from "../parts/injection.js";
import { empty } from "../parts/notices.js";
import { badge } from "../parts/record.js";
import { decide } from "../parts/undo.js";

/** A longer prompt or answer is cut here, with a link to all of it. */
const TEXT_CHARS = 1500;
/** More tool calls in a row than this are folded away. */
const OPEN_TOOL_CALLS = 5;

/** @type {Record<string, string | undefined>} */
const TRIGGERS = {
  prompt: "Injected",
  tool_failure: "Injected after a failure",
  file: "Injected after a file was read or changed",
  subagent_start: "Injected when a subagent started",
  session_start: "Injected at the start",
  compaction: "Injected after the context was compacted",
};

/** @typedef {Extract<TraceEntry, { type: "tool" }>} ToolEntry */
/** @typedef {{ icon: IconName, title: string, content: Child }} Shown */
/** @typedef {{ folder?: string | null, refresh: () => Promise<void> }} Place */

/**
 * @param {{ sessionId: string, around?: string, page: Output<"browse_steps"> }} data
 * @param {() => Promise<void>} refresh
 */
export function timeline({ sessionId, around, page }, refresh) {
  if (!page.startedAt)
    return empty(
      "sessions",
      "Nothing is kept of this session",
      "It was not captured, or its records have been removed.",
    );
  const agent = page.agent ? agentName(page.agent) : "Agent";
  const facts = [
    dateTime(page.startedAt),
    counted(page.prompts, "prompt"),
    `${counted(page.injectedChars, "character")} injected`,
    sessionId,
  ];
  const title = [page.agent ? agent : "Session", page.project].filter(Boolean).join(" in ");
  const steps = grouped(page.steps).flatMap((group, index, groups) => {
    const { at } = group[0].entry;
    const shown = describe(group, agent, { folder: page.folder, refresh });
    const isSought = group.some(({ entry }) => entry.recordId === around);
    const isNewDay = index === 0 || day(groups[index - 1][0].entry.at) !== day(at);
    const head = h("div", { class: "step-head" }, h("h3", {}, shown.title), clock(at));
    return [
      isNewDay && h("li", { class: "step-day" }, day(at)),
      h(
        "li",
        { class: `step step-${shown.icon}${isSought ? " is-sought" : ""}` },
        icon(shown.icon),
        h("div", { class: "step-body" }, head, shown.content),
      ),
    ];
  });
  const byline = h(
    "span",
    { class: "byline" },
    facts.map((fact) => h("span", {}, fact)),
  );
  return [
    h("div", {}, h("h2", { class: "title" }, title), h("div", { class: "meta" }, byline)),
    pageLinks(sessionId, page),
    h("ol", { class: "timeline" }, steps),
    pageLinks(sessionId, page),
  ];
}

/**
 * @param {string} id The session's.
 * @param {Output<"browse_steps">} page
 */
function pageLinks(id, { page, pages }) {
  /** @type {(label: string, to: number) => HTMLElement} */
  const turn = (label, to) => h("a", { href: linkHere({ id, steps: String(to) }) }, label);
  return (
    pages > 1 &&
    h(
      "div",
      { class: "links" },
      h("span", { class: "muted" }, `Part ${page} of ${pages}`),
      page > 2 && turn("First", 1),
      page > 1 && turn("Earlier", page - 1),
      page < pages && turn("Later", page + 1),
      page < pages - 1 && turn("Last", pages),
    )
  );
}

/**
 * Each step by itself, except that tool calls in a row go together.
 * @param {Step[]} steps
 */
function grouped(steps) {
  /** @type {Step[][]} */
  const groups = [];
  for (const step of steps) {
    const last = groups.at(-1);
    if (step.entry.type === "tool" && last?.[0].entry.type === "tool") last.push(step);
    else groups.push([step]);
  }
  return groups;
}

/**
 * @param {Step[]} group
 * @param {string} agent
 * @param {Place} place
 * @returns {Shown}
 */
function describe(group, agent, place) {
  const [{ entry, given }] = group;
  if (entry.type === "recall")
    return recall(entry.recordId, TRIGGERS[entry.trigger ?? ""], given, place);
  if (entry.type === "tool")
    return tools(group.flatMap(({ entry }) => (entry.type === "tool" ? entry : [])));
  const start = [...entry.text].slice(0, TEXT_CHARS).join("");
  const isCut = start !== entry.text;
  const open = h(
    "a",
    { class: "open", href: recordLink(entry.recordId) },
    isCut ? "Read it all" : "Open",
  );
  const text = h("p", { class: "text", dir: "auto" }, start, isCut ? "… " : " ", open);
  return entry.type === "user"
    ? { icon: "person", title: "You", content: h("div", { class: "block" }, text) }
    : { icon: "sessions", title: agent, content: text };
}

/**
 * @param {string} recallId
 * @param {string | undefined} occasion Absent if the agent asked.
 * @param {Given[]} given
 * @param {Place} place
 * @returns {Shown}
 */
function recall(recallId, occasion, given, place) {
  const cards = given.map((item) => {
    const ratings = [true, false].map((isRelevant) => rating(recallId, item, isRelevant, place));
    return injection(item, recallId, [...ratings, stopButton(item, place.folder, place.refresh)]);
  });
  const chars = given.reduce((sum, item) => sum + item.chars, 0);
  const amount = [counted(given.length, "item"), chars > 0 && counted(chars, "character")];
  return {
    icon: "spark",
    title: `${occasion ?? "Recalled"}: ${given.length ? amount.filter(Boolean).join(", ") : "nothing"}`,
    content: given.length > 0 && h("ul", { class: "cards" }, cards),
  };
}

/**
 * @param {string} recallId
 * @param {Given} item
 * @param {boolean} isRelevant
 * @param {Place} place
 */
function rating(recallId, item, isRelevant, { folder, refresh }) {
  const label = isRelevant ? "Relevant" : "Not relevant";
  const isChosen = item.isRelevant === isRelevant;
  const rate = async () => {
    await decide(async (send) => {
      await send(
        "rate_recall",
        { recallId, [isRelevant ? "relevantIds" : "irrelevantIds"]: [item.id] },
        folder,
      );
      const stops = !isRelevant && item.isStopped === false;
      return {
        done: `Rated ${label.toLowerCase()}${stops ? ", which stops it from coming again" : ""}`,
      };
    });
    await refresh();
  };
  const element = button(label, () => isChosen || rate(), {
    icon: isRelevant ? "check" : "cross",
    tone: isChosen && !isRelevant ? "danger" : undefined,
  });
  element.setAttribute("aria-pressed", String(isChosen));
  element.dataset.key = `${recallId} ${item.id} ${label}`;
  return element;
}

/**
 * @param {ToolEntry[]} calls
 * @returns {Shown}
 */
function tools(calls) {
  const list = h("ul", { class: "tool-calls" }, calls.map(toolCall));
  const failed = calls.filter(({ status }) => status === "error").length;
  const names = [...new Set(calls.map(({ toolName }) => toolName))].join(", ");
  const summary = h("summary", {}, names || "Calls", failed > 0 && `; ${failed} failed`);
  const isFolded = calls.length > OPEN_TOOL_CALLS;
  return {
    icon: "tool",
    title: counted(calls.length, "tool call"),
    content: isFolded
      ? h("details", { "data-key": `calls ${calls[0].recordId}` }, summary, list)
      : list,
  };
}

/** @param {ToolEntry} entry */
function toolCall(entry) {
  const { toolName, exitCode, changedFiles = [], outputPreview } = entry;
  const subject = entry.commandPreview ?? (changedFiles.join(", ") || entry.inputPreview);
  return h(
    "li",
    {},
    toolName && h("strong", {}, toolName),
    h("code", {}, subject ?? (toolName ? "" : entry.summary)),
    entry.status === "error" && badge(exitCode ? `Exit ${exitCode}` : "Failed", "bad"),
    outputPreview &&
      h(
        "details",
        { "data-key": entry.recordId },
        h("summary", {}, "Output"),
        h("pre", { class: "block" }, outputPreview),
      ),
  );
}
