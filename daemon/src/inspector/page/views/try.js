// What a prompt would have injected, without sending it.

/** @import { Output } from "../lib/api.js" */
/** @import { View } from "../parts/panel.js" */
/** @import { RecordView } from "../types.js" */
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { debounced, panel } from "../parts/panel.js";
import { link, param, setParams } from "../lib/route.js";
import { filter, filterChoices, heading, section } from "../parts/controls.js";
import { injection } from "../parts/injection.js";
import { empty } from "../parts/notices.js";

const TYPING_PAUSE_MS = 200;
const NO_PROJECT = "*";

/** @returns {View} */
export function tryView() {
  const typed = debounced(
    TYPING_PAUSE_MS,
    () => prompt.isConnected && setParams({ prompt: prompt.value }),
  );
  const prompt = h("textarea", {
    "aria-label": "Prompt",
    rows: 3,
    dir: "auto",
    placeholder: "Type what you would ask an agent",
    input: typed,
  });
  const project = filter("project", "Project", [[NO_PROJECT, "Outside any project"]]);
  const result = h("div", { class: "detail" });
  const announced = h("p", { class: "unseen", role: "status" });

  const load = async () => {
    if (!param("prompt").trim() || !param("project")) return null;
    const preview = await call("preview_recall", {
      prompt: param("prompt"),
      project: param("project") === NO_PROJECT ? undefined : param("project"),
    });
    const ids = preview.withheld.map(({ id }) => id);
    return {
      preview,
      withheld: ids.length ? (await call("browse_records", { ids })).records : [],
      prompt: param("prompt"),
    };
  };
  const show = panel(result, load, (data) => {
    announced.textContent =
      data && `${counted(data.preview.items.length, "memory", "memories")} would be injected`;
    return data
      ? outcome(data.preview, data.withheld)
      : empty(
          "spark",
          "See what an agent would be given",
          "This runs the same recall as a real prompt in a new session. Nothing is sent or saved.",
        );
  });
  const refresh = async () => {
    const projects = (await filterChoices().catch(() => undefined))?.projects;
    project.sync(projects);
    if (!param("project") && prompt.isConnected)
      setParams({ project: projects?.[0]?.[0] ?? NO_PROJECT });
    await show();
  };
  refresh();

  const head = heading("Try a prompt", "Check what would be recalled, and why.", project.element);
  return {
    element: h(
      "div",
      { class: "view" },
      head,
      h("div", { class: "sheet" }, h("div", { class: "detail" }, prompt, announced, result)),
    ),
    navigate() {
      if (document.activeElement !== prompt) prompt.value = param("prompt");
      project.sync();
      show();
    },
    refresh,
  };
}

/**
 * @param {Output<"preview_recall">} preview
 * @param {RecordView[]} records Those that were withheld.
 */
function outcome({ context, items, withheld }, records) {
  const search = h(
    "a",
    { href: link("memories", { q: param("prompt") }) },
    "Search for weaker matches",
  );
  const left = withheld.map((item) =>
    injection(
      item,
      records.find(({ id }) => id === item.id),
    ),
  );
  return [
    items.length > 0 &&
      section(
        "Would be injected",
        items.length,
        h(
          "ul",
          { class: "cards" },
          items.map((item) => injection(item, item.record)),
        ),
      ),
    !context &&
      empty(
        "done",
        "Nothing would be injected",
        "No memory matches well enough. Waymark says nothing rather than something doubtful.",
        search,
      ),
    left.length > 0 && section("Held back", left.length, h("ul", { class: "cards" }, left)),
    context &&
      section(
        `What the agent reads, ${counted([...context].length, "character")}`,
        undefined,
        h("pre", { class: "block" }, context),
      ),
  ];
}
