// Builds elements. Nothing on the page is ever parsed as HTML, so stored text stays text.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/** Characters that hide or reorder text. A person must see all of what they approve. */
const HIDDEN = /[\u200B\u202A-\u202E\u2060-\u2064\u2066-\u2069\uFEFF\u{E0000}-\u{E007F}]/gu;

/**
 * An element. A function is a listener for the event that its key names.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's content.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(
    ...present.map((child) => (child instanceof Node ? child : reveal(String(child)))),
  );
}

/**
 * Replaces an element's content, and keeps the focus, and what was unfolded, by their `data-key`.
 * @param {Element} element
 * @param {...Child} children
 */
export function refill(element, ...children) {
  const focused = document.activeElement;
  const key = element.contains(focused) ? focused?.getAttribute("data-key") : null;
  const all = (/** @type {string} */ selector) => [...element.querySelectorAll(selector)];
  const unfolded = all("details[open]").map((details) => details.getAttribute("data-key"));
  fill(element, ...children);
  for (const details of all("details[data-key]"))
    if (unfolded.includes(details.getAttribute("data-key"))) details.setAttribute("open", "");
  const again = key ? element.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/**
 * @template {Element} Dressed
 * @param {Dressed} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {string} text */
function reveal(text) {
  return text.replace(
    HIDDEN,
    (hidden) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase()}⟩`,
  );
}
