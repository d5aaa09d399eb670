// The captured sessions, and one of them step by step.

/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { SessionSummary } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { agentName, ago, counted } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { link, param } from "../lib/route.js";
import { filter, filterChoices, heading, pageNumber, pager, split } from "../parts/controls.js";
import { empty } from "../parts/notices.js";
import { badge } from "../parts/record.js";
import { loadTimeline, timeline } from "./timeline.js";

const PAGE = 50;

/** @returns {View} */
export function sessionsView() {
  const panes = split("Sessions", "Timeline");
  const project = filter("project", "Project", [["", "Any project"]]);
  const agent = filter("agent", "Agent", [["", "Any agent"]]);
  /** @type {SessionSummary[]} */
  let sessions = [];
  /** Shown until the person chooses one. */
  let first = "";

  const request = () => ({
    project: param("project"),
    agent: param("agent"),
    limit: PAGE,
    offset: (pageNumber() - 1) * PAGE,
  });
  const showList = panel(
    panes.list,
    async () => ({ asked: request(), page: await call("browse_sessions", request()) }),
    ({ page }) => {
      sessions = page.sessions;
      if (!sessions.some(({ id }) => id === first)) first = sessions[0]?.id ?? "";
      return list(page);
    },
  );
  /** @type {() => Promise<void>} */
  const showTimeline = panel(
    panes.detail,
    async () => (param("id") || first ? loadTimeline(param("id") || first) : null),
    (data) =>
      data &&
      timeline(
        data,
        sessions.find(({ id }) => id === data.trace.sessionId),
        () => showTimeline(),
      ),
  );
  const show = async () => {
    await showList();
    panes.sync(first);
    await showTimeline();
  };
  const loadChoices = async () => {
    const choices = await filterChoices().catch(() => undefined);
    project.sync(choices?.projects);
    agent.sync(choices?.agents);
  };
  loadChoices();

  const head = heading(
    "Sessions",
    "What each agent was asked, was given and did.",
    project.element,
    agent.element,
  );
  return {
    element: h("div", { class: "view" }, head, panes.element),
    navigate() {
      project.sync();
      agent.sync();
      panes.sync(first);
      show();
    },
    refresh: () => Promise.all([show(), loadChoices()]),
  };
}

/** @param {Output<"browse_sessions">} page */
function list({ sessions, total }) {
  if (sessions.length) {
    const rows = h(
      "ul",
      { class: "rows" },
      sessions.map((session) => h("li", {}, row(session))),
    );
    return [
      h("div", { class: "list-head" }, `${counted(total, "session")}, the latest first`),
      rows,
      pager(PAGE, total > pageNumber() * PAGE),
    ];
  }
  if (["project", "agent", "page"].some(param)) {
    return empty(
      "sessions",
      "No session matches",
      "Try fewer filters.",
      h("a", { href: link("sessions") }, "Show every session"),
    );
  }
  return empty(
    "sessions",
    "No sessions yet",
    "Run `waymark install`, then start an agent. Its prompts, tool calls and answers appear here as they happen.",
  );
}

/** @param {SessionSummary} session */
function row({ id, title, agent, project, lastAt, prompts, recalled }) {
  const facts = [project, counted(prompts, "prompt"), recalled > 0 && `${recalled} recalled`];
  return h(
    "a",
    { class: "row", "data-key": id },
    h(
      "div",
      { class: "meta apart" },
      badge(agent ? agentName(agent) : "Unknown agent"),
      ago(lastAt),
    ),
    h("div", { class: "clamp", dir: "auto" }, title ?? "A session without a captured prompt"),
    h("div", { class: "meta" }, facts.filter(Boolean).join(" · ")),
  );
}
