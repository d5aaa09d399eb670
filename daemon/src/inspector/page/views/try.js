// What a new session would be given, without starting one.

/** @import { Output } from "../lib/api.js" */
/** @import { Choice } from "../parts/filters.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { Harness, HeldBack, Injection } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { agentName, capitalised, counted, isHarness, prose } from "../lib/format.js";
import { debounced, panel } from "../parts/panel.js";
import { isAt, param, setParams } from "../lib/route.js";
import { heading, section } from "../parts/controls.js";
import { filter, filterChoices } from "../parts/filters.js";
import { injection, line, stopButton, why } from "../parts/injection.js";
import { meta } from "../parts/record.js";

const TYPING_PAUSE_MS = 200;
const NO_PROJECT = "*";
const USUAL_AGENT = "claude-code";

/** @returns {View} */
export function tryView() {
  const typed = debounced(
    TYPING_PAUSE_MS,
    () => isAt("try") && setParams({ prompt: prompt.value }),
  );
  const prompt = h("textarea", {
    "aria-label": "Prompt",
    rows: 3,
    dir: "auto",
    placeholder: "Type what you would ask an agent",
    input: typed,
  });
  const project = filter("project", "Project", [[NO_PROJECT, "Outside any project"]]);
  const agent = filter("agent", "Agent");
  const result = h("div", { class: "detail" });
  const announced = h("p", { class: "unseen", role: "status" });

  const load = async () => {
    if (!param("project") || !param("agent")) await loadChoices();
    if (!isAt("try")) return null;
    const asked = {
      prompt: param("prompt").trim(),
      project: param("project") === NO_PROJECT ? undefined : param("project"),
      agent: /** @type {Harness} */ (param("agent")),
    };
    return { trial: await call("try_prompt", asked), prompt: asked.prompt };
  };
  /** @type {() => Promise<void>} */
  const show = panel(result, load, (data) => {
    if (!data) return null;
    announced.textContent =
      data.prompt && `The prompt brings ${counted(data.trial.atPrompt.given.length, "item")}`;
    return outcome(data.trial, data.prompt, show);
  });
  const loadChoices = async () => {
    const choices = await filterChoices().catch(() => undefined);
    project.sync(choices?.projects);
    const used = choices?.agents.filter(([name]) => isHarness(name)) ?? [];
    /** @type {Choice[]} */
    const agents = used.length ? used : [[USUAL_AGENT, agentName(USUAL_AGENT)]];
    agent.sync(agents);
    if (isAt("try") && !(param("project") && param("agent")))
      setParams({
        project: param("project") || (choices?.projects[0]?.[0] ?? NO_PROJECT),
        agent: param("agent") || agents[0][0],
      });
  };
  loadChoices();

  const lead = "What a new session would be given, and why. Nothing is sent or saved.";
  return {
    element: h(
      "div",
      { class: "view" },
      heading("Try a prompt", lead, project.element, agent.element),
      h("div", { class: "sheet" }, h("div", { class: "detail" }, prompt, announced, result)),
    ),
    navigate() {
      if (document.activeElement !== prompt) prompt.value = param("prompt");
      project.sync();
      agent.sync();
      show();
    },
    refresh: () => Promise.all([show(), loadChoices()]),
  };
}

/**
 * @param {Output<"try_prompt">} trial
 * @param {string} prompt
 * @param {() => Promise<void>} refresh
 */
function outcome({ folder, atStart, atPrompt, heldBack, silence }, prompt, refresh) {
  /** @type {(title: string, given: Injection, none: string) => HTMLElement} */
  const part = (title, { given, context }, none) => {
    const cards = given.map((item) => injection(item, title, stopButton(item, folder, refresh)));
    const exact = h(
      "details",
      { "data-key": title },
      h("summary", {}, `The exact text, ${counted([...context].length, "character")}`),
      h("pre", { class: "block" }, context),
    );
    return context
      ? section(title, given.length, h("ul", { class: "cards" }, cards), exact)
      : section(title, undefined, h("p", { class: "muted" }, prose(none)));
  };
  /** @param {HeldBack} held */
  const card = ({ record, reason, isStopped }) =>
    h(
      "li",
      { class: "card held" },
      h(
        "div",
        { class: "clamp" },
        line({ id: record.id, speaker: null, words: record.text }, record),
      ),
      meta(record),
      why(
        reason,
        false,
        isStopped && !record.deletedAt && stopButton({ id: record.id, isStopped }, folder, refresh),
      ),
    );
  const nothingMore = atStart.given.length ? "Nothing beyond what the start gives." : "Nothing.";
  return [
    prompt &&
      part(
        "For this prompt",
        atPrompt,
        silence ? `Nothing. ${capitalised(silence)}.` : nothingMore,
      ),
    part("At the session's start", atStart, "Nothing."),
    heldBack.length > 0 &&
      section("Held back", heldBack.length, h("ul", { class: "cards" }, heldBack.map(card))),
  ];
}
