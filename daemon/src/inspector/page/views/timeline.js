// One session: prompt, injected memories, tools and answer.

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "../parts/icons.js" */
/** @import { SessionSummary, TraceEntry } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { agentName, clock, counted, dateTime } from "../lib/format.js";
import { recordLink } from "../lib/route.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { injection } from "../parts/injection.js";
import { empty } from "../parts/notices.js";
import { badge } from "../parts/record.js";

/** The most that one request gives. */
const MOST = 500;
/** A longer prompt or answer is cut here, with a link to all of it. */
const TEXT_CHARS = 1500;

/** @type {Record<string, string | undefined>} */
const TRIGGERS = {
  prompt: "Injected",
  tool_failure: "Injected after a failure",
  file: "Injected after a file was read or changed",
  subagent_start: "Injected when a subagent started",
  session_start: "Injected at the start",
  compaction: "Injected after the context was compacted",
};

/** @typedef {Extract<TraceEntry, { type: "recall" }>} RecallEntry */
/** @typedef {Extract<TraceEntry, { type: "tool" }>} ToolEntry */
/** @typedef {Awaited<ReturnType<typeof loadTimeline>>} Timeline */

/** @param {string} sessionId */
export async function loadTimeline(sessionId) {
  const [trace, activity] = await Promise.all([
    call("session_trace", { sessionId, limit: MOST }),
    call("browse_records", {
      standings: ["activity"],
      tags: [`session:${sessionId}`],
      limit: MOST,
    }),
  ]);
  const ids = [
    ...new Set(trace.entries.flatMap((entry) => (entry.type === "recall" ? entry.memoryIds : []))),
  ].slice(-MOST);
  const ratings = activity.records.flatMap(({ activity }) =>
    activity?.type === "recall_feedback" ? [activity] : [],
  );
  return {
    trace,
    ratings,
    records: ids.length ? (await call("browse_records", { ids })).records : [],
  };
}

/**
 * @param {Timeline} data
 * @param {SessionSummary | undefined} session
 * @param {() => Promise<void>} refresh
 */
export function timeline(data, session, refresh) {
  const { entries, truncated, sessionId } = data.trace;
  if (!entries.length)
    return empty(
      "sessions",
      "Nothing is kept of this session",
      "It was not captured, or its records have been removed.",
    );
  const agent = session?.agent ? agentName(session.agent) : "Agent";
  const injected = entries.flatMap((entry) =>
    entry.type === "recall" ? (entry.injected ?? []) : [],
  );
  const facts = [
    dateTime(entries[0].at),
    `${counted(cost(injected), "character")} injected`,
    sessionId,
  ];
  const title = [session?.agent ? agent : "Session", session?.project].filter(Boolean).join(" in ");
  const steps = grouped(entries).map((group) => {
    const [entry] = group;
    if (entry.type === "recall") return recall(entry, data, refresh);
    if (entry.type === "tool") return tools(group.filter((each) => each.type === "tool"));
    const isCut = entry.text.length > TEXT_CHARS;
    const text = h(
      "p",
      { class: "text", dir: "auto" },
      isCut
        ? [
            [...entry.text].slice(0, TEXT_CHARS).join(""),
            "… ",
            h("a", { href: recordLink(entry.recordId) }, "Read it all"),
          ]
        : entry.text,
    );
    return entry.type === "user"
      ? step("person", "You", entry.at, h("div", { class: "block" }, text))
      : step("sessions", agent, entry.at, text);
  });
  return [
    h(
      "div",
      {},
      h("h2", { class: "title" }, title),
      h(
        "div",
        { class: "meta" },
        h(
          "span",
          { class: "byline" },
          facts.map((fact) => h("span", {}, fact)),
        ),
      ),
    ),
    truncated &&
      h(
        "p",
        { class: "callout" },
        `These are the latest ${MOST} steps. Earlier prompts and answers are under Memories.`,
      ),
    h("ol", { class: "timeline" }, steps),
  ];
}

/**
 * Each entry by itself, except that tool calls in a row go together.
 * @param {TraceEntry[]} entries
 */
function grouped(entries) {
  /** @type {TraceEntry[][]} */
  const groups = [];
  for (const entry of entries) {
    const last = groups.at(-1);
    if (entry.type === "tool" && last?.[0].type === "tool") last.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

/**
 * @param {IconName} iconName
 * @param {string} title
 * @param {string} at
 * @param {Child} content
 */
function step(iconName, title, at, content) {
  const head = h("div", { class: "step-head" }, h("h3", {}, title), clock(at));
  return h(
    "li",
    { class: `step step-${iconName}` },
    icon(iconName),
    h("div", { class: "step-body" }, head, content),
  );
}

/**
 * @param {RecallEntry} entry
 * @param {Timeline} data
 * @param {() => Promise<void>} refresh
 */
function recall(
  { recordId: recallId, at, trigger, memoryIds, injected = [] },
  { records, ratings },
  refresh,
) {
  const cards = memoryIds.map((id) => {
    const latest = ratings.find(
      (rating) =>
        rating.recallId === recallId &&
        [...rating.relevantIds, ...rating.irrelevantIds].includes(id),
    );
    /** @type {(label: string, list: "relevantIds" | "irrelevantIds", iconName: IconName) => HTMLElement} */
    const rate = (label, list, iconName) => {
      const isChosen = latest?.[list].includes(id) ?? false;
      const element = button(
        label,
        () => isChosen || call("rate_recall", { recallId, [list]: [id] }).then(refresh),
        { icon: iconName },
      );
      element.setAttribute("aria-pressed", String(isChosen));
      element.dataset.key = `${recallId} ${id} ${list}`;
      return element;
    };
    const controls = h(
      "div",
      { class: "rating", role: "group", "aria-label": "Was it relevant?" },
      rate("Relevant", "relevantIds", "check"),
      rate("Not relevant", "irrelevantIds", "cross"),
    );
    return injection(
      injected.find((item) => item.id === id) ?? { id },
      records.find((record) => record.id === id),
      controls,
    );
  });
  const verb = TRIGGERS[trigger ?? ""] ?? "Recalled";
  const amount = [
    counted(cards.length, "memory", "memories"),
    injected.length > 0 && counted(cost(injected), "character"),
  ];
  return step(
    "spark",
    `${verb}: ${cards.length ? amount.filter(Boolean).join(", ") : "nothing"}`,
    at,
    cards.length > 0 && h("ul", { class: "cards" }, cards),
  );
}

/** @param {ToolEntry[]} calls */
function tools(calls) {
  const rows = calls.map(
    ({
      toolName,
      status,
      exitCode,
      commandPreview,
      inputPreview,
      outputPreview,
      changedFiles = [],
      summary,
    }) =>
      h(
        "li",
        {},
        toolName && h("strong", {}, toolName),
        h(
          "code",
          {},
          commandPreview ?? (changedFiles.join(", ") || inputPreview) ?? (toolName ? "" : summary),
        ),
        status === "error" && badge(exitCode ? `Exit ${exitCode}` : "Failed", "bad"),
        outputPreview &&
          h("details", {}, h("summary", {}, "Output"), h("pre", { class: "block" }, outputPreview)),
      ),
  );
  return step(
    "tool",
    counted(calls.length, "tool call"),
    calls[0].at,
    h("ul", { class: "tool-calls" }, rows),
  );
}

/** @param {{ chars: number }[]} injected */
function cost(injected) {
  return injected.reduce((sum, { chars }) => sum + chars, 0);
}
