// The controls that narrow a list. Each is one parameter of the address.

/** @import { KnownProject } from "../types.js" */
import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { agentName, words } from "../lib/format.js";
import { WITHIN_ITEM, param, setParams } from "../lib/route.js";
import { icon } from "./icons.js";
import { debounced } from "./panel.js";

/** @typedef {[value: string, label: string]} Choice */

const TYPING_PAUSE_MS = 90;

/**
 * @param {string} name
 * @param {string} value
 */
function narrow(name, value) {
  setParams({ [name]: value, id: "", page: "", ...WITHIN_ITEM });
}

/**
 * A menu.
 * @param {string} name
 * @param {string} label
 * @param {Choice[]} [fixed] The choices that are always there; the first stands for no value.
 */
export function filter(name, label, fixed = []) {
  const element = h("select", { "aria-label": label });
  element.addEventListener("change", () => narrow(name, element.value));
  /** @type {Choice[]} */
  let found = [];
  let shown = "";
  /** @param {Choice[]} [more] */
  const sync = (more = found) => {
    found = more;
    const [value, choices] = [param(name), [...fixed, ...more]];
    if (!choices.some(([known]) => known === value)) choices.push([value, value]);
    // Filling a menu closes it, which a live update must not do.
    if (JSON.stringify(choices) !== shown)
      fill(
        element,
        choices.map(([value, text]) => h("option", { value }, text)),
      );
    shown = JSON.stringify(choices);
    element.value = value;
    element.classList.toggle("is-set", value !== "");
  };
  sync();
  return { element, sync };
}

/**
 * A search box, some menus and a range of days.
 * @param {string} placeholder
 * @param {ReturnType<typeof filter>[]} menus
 */
export function toolbar(placeholder, menus) {
  const box = h("input", {
    type: "search",
    name: "q",
    "aria-label": "Search",
    placeholder,
    autocomplete: "off",
  });
  box.addEventListener(
    "input",
    debounced(TYPING_PAUSE_MS, () => box.isConnected && narrow("q", box.value)),
  );
  const dates = ["from", "to"].map((name) => {
    const input = h("input", { type: "date", name, max: "9999-12-31" });
    input.addEventListener("change", () => narrow(name, input.value));
    return input;
  });
  const element = h(
    "div",
    { class: "toolbar", role: "search" },
    h("div", { class: "search" }, icon("search"), box),
    menus.map((menu) => menu.element),
    dates.map((input) => h("label", {}, words(input.name), input)),
  );
  const sync = () => {
    for (const input of [box, ...dates])
      if (document.activeElement !== input) input.value = param(input.name);
    for (const menu of menus) menu.sync();
  };
  return { element, sync };
}

/** When the chosen days begin and end, in local time. */
export function chosenDays() {
  return { from: midnight(param("from"), 0), before: midnight(param("to"), 1) };
}

/**
 * @param {string} day
 * @param {number} daysLater
 */
function midnight(day, daysLater) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  // While a year is being typed it is a very early one.
  return day && time.getFullYear() >= 1970 && time.getFullYear() < 9999
    ? time.toISOString()
    : undefined;
}

/** What the store has to filter by. */
export async function filterChoices() {
  const [{ projects }, { agents, facets }] = await Promise.all([
    call("browse_projects", {}),
    call("get_overview", { days: 1 }),
  ]);
  return {
    projects: projectChoices(projects),
    /** @type {Choice[]} */
    agents: agents.map(({ name }) => [name, agentName(name)]),
    facets: facets.map(({ name }) => name),
  };
}

/**
 * Projects of one name are told apart by their folders.
 * @param {KnownProject[]} projects
 * @returns {Choice[]}
 */
export function projectChoices(projects) {
  return projects.map(({ id, name, folder }) => {
    const isShared = projects.some((other) => other.name === name && other.id !== id);
    return [id, isShared ? `${name} (${folder ?? id})` : name];
  });
}
