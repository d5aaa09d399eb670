// The captured sessions, and one of them step by step.

/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { SessionSummary } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { agentName, ago, counted } from "../lib/format.js";
import { panel } from "../parts/panel.js";
import { link, param } from "../lib/route.js";
import { heading, pageNumber, pager, split } from "../parts/controls.js";
import { chosenDays, filter, filterChoices, toolbar } from "../parts/filters.js";
import { empty } from "../parts/notices.js";
import { badge, excerpt } from "../parts/record.js";
import { timeline } from "./timeline.js";

const PAGE = 50;

/** @returns {View} */
export function sessionsView() {
  const panes = split("Sessions", "Timeline");
  const project = filter("project", "Project", [["", "Any project"]]);
  const agent = filter("agent", "Agent", [["", "Any agent"]]);
  const bar = toolbar("Search what was said, or by a session's id", [project, agent]);
  /** @type {SessionSummary[]} */
  let sessions = [];
  /** Shown until the person chooses one. */
  let first = "";
  let askedFor = "";

  const request = () => ({
    query: param("q"),
    activeFrom: chosenDays().from,
    activeBefore: chosenDays().before,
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
  const asked = () => {
    const sessionId = param("id") || first;
    const around = param("step") || sessions.find(({ id }) => id === sessionId)?.matched?.id;
    return { sessionId, around, page: Number(param("steps")) || undefined };
  };
  const loadSteps = async () => {
    const wanted = asked();
    return wanted.sessionId ? { ...wanted, page: await call("browse_steps", wanted) } : null;
  };
  /** @type {() => Promise<void>} */
  const showTimeline = panel(
    panes.detail,
    loadSteps,
    (data) => data && timeline(data, () => showTimeline()),
  );
  let scrolledTo = "";
  const show = async () => {
    await showList();
    panes.sync(first);
    await showTimeline();
    if (scrolledTo === JSON.stringify(asked())) return;
    scrolledTo = JSON.stringify(asked());
    panes.detail.parentElement?.scrollTo(0, 0);
    panes.detail.querySelector(".is-sought")?.scrollIntoView({ block: "center" });
  };
  const loadChoices = async () => {
    const choices = await filterChoices().catch(() => undefined);
    project.sync(choices?.projects);
    agent.sync(choices?.agents);
  };
  loadChoices();

  const head = heading("Sessions", "What each agent was asked, was given and did.");
  return {
    element: h("div", { class: "view" }, head, bar.element, panes.element),
    navigate() {
      bar.sync();
      if (askedFor !== JSON.stringify(request())) first = "";
      askedFor = JSON.stringify(request());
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
      h(
        "div",
        { class: "list-head" },
        `${counted(total, "session")}, the ${param("q") ? "best match" : "latest"} first`,
      ),
      rows,
      pager(PAGE, total > pageNumber() * PAGE),
    ];
  }
  if (["q", "project", "agent", "from", "to", "page"].some(param)) {
    return empty(
      "sessions",
      "No session matches",
      "Try other words, or fewer filters.",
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
function row({ id, title, agent, project, lastAt, prompts, recalled, matched }) {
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
    matched
      ? excerpt(matched)
      : h("div", { class: "clamp", dir: "auto" }, title ?? "A session without a captured prompt"),
    h("div", { class: "meta" }, facts.filter(Boolean).join(" · ")),
  );
}
