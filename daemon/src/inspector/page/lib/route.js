// The address: `#/view?name=value`. All of a view's state is in it, so Back and reload work.

/** @typedef {Record<string, string | null | undefined>} Params */

/** Clears the parameters that say where in the chosen item one is. */
export const WITHIN_ITEM = { steps: "", step: "" };

export function currentRoute() {
  const [, view = "", query = ""] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, params: new URLSearchParams(query) };
}

/**
 * An answer may come after the person has left a view, which must then leave the address alone.
 * @param {string} view
 */
export function isAt(view) {
  return currentRoute().view === view;
}

/** @param {string} name */
export function param(name) {
  return currentRoute().params.get(name) ?? "";
}

/**
 * @param {string} view
 * @param {Params} [params]
 */
export function link(view, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return query.size ? `#/${view}?${query}` : `#/${view}`;
}

/**
 * This view with some parameters changed.
 * @param {Params} changes
 */
export function linkHere(changes) {
  const { view, params } = currentRoute();
  return link(view, { ...Object.fromEntries(params), ...changes });
}

/**
 * Changes parameters without adding to the browser's history, as typing should.
 * @param {Params} changes
 */
export function setParams(changes) {
  history.replaceState(null, "", linkHere(changes));
  dispatchEvent(new Event("hashchange"));
}

/**
 * A record's own view, beside the present list if there is one.
 * @param {string} id
 */
export function recordLink(id) {
  return currentRoute().view === "memories" ? linkHere({ id }) : link("memories", { id });
}
