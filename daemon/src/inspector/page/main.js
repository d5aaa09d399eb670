// The frame: signs in, shows the view that the address names, and keeps it up to date.

/** @import { View } from "./parts/panel.js" */
/** @import { IconName } from "./parts/icons.js" */
import { access, signIn } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { prose } from "./lib/format.js";
import { follow } from "./lib/live.js";
import { coalesced } from "./parts/panel.js";
import { currentRoute, link } from "./lib/route.js";
import { restoreTheme, switchTheme } from "./lib/theme.js";
import { icon } from "./parts/icons.js";
import { ignoreSecondClick, onKey, showKeys } from "./parts/keys.js";
import { toasts } from "./parts/notices.js";
import { undoButton, undone } from "./parts/undo.js";
import { healthView } from "./views/health.js";
import { lockedView } from "./views/locked.js";
import { memoriesView } from "./views/memories.js";
import { projectsView } from "./views/projects.js";
import { countWaiting, reviewView, waiting } from "./views/review.js";
import { sessionsView } from "./views/sessions.js";
import { tryView } from "./views/try.js";

/** @type {{ name: string, title: string, icon: IconName, make: () => View }[]} */
const VIEWS = [
  { name: "review", title: "Review", icon: "review", make: reviewView },
  { name: "memories", title: "Memories", icon: "search", make: memoriesView },
  { name: "sessions", title: "Sessions", icon: "sessions", make: sessionsView },
  { name: "try", title: "Try a prompt", icon: "spark", make: tryView },
  { name: "projects", title: "Projects", icon: "folder", make: projectsView },
  { name: "health", title: "Health", icon: "health", make: healthView },
];

const signedIn = new AbortController();
const main = h("main", { tabindex: -1 });
const liveness = h("span", { class: "liveness" }, "Connecting");
const offline = h("div", { class: "offline", role: "status" });
const links = VIEWS.map(({ name, title, icon: iconName }, index) =>
  h(
    "a",
    { href: link(name), "aria-keyshortcuts": index + 1 },
    icon(iconName),
    h("span", { class: "label" }, title),
    name === "review" && waiting,
  ),
);

/** @type {{ name: string, view: View } | undefined} */
let shown;

function frame() {
  /** @type {(label: string, iconName: IconName, click: () => void, key?: string) => HTMLElement} */
  const tool = (label, iconName, click, key) =>
    h(
      "button",
      { class: "quiet", "aria-label": label, title: label, "aria-keyshortcuts": key, click },
      icon(iconName),
    );
  const sidebar = h(
    "header",
    { class: "sidebar" },
    h("button", { class: "skip", click: () => main.focus() }, "Skip to the content"),
    h("div", { class: "brand" }, h("img", { src: "/icon.svg", alt: "" }), "Waymark"),
    h("nav", { "aria-label": "Views" }, links),
    h(
      "div",
      { class: "tools" },
      liveness,
      undoButton,
      tool("Keyboard shortcuts", "keyboard", showKeys, "?"),
      tool("Switch between light and dark", "theme", switchTheme),
    ),
  );
  return h("div", { class: "frame" }, sidebar, h("div", { class: "stage" }, offline, main));
}

function navigate() {
  const chosen = VIEWS.find(({ name }) => name === currentRoute().view) ?? VIEWS[0];
  if (chosen.name !== currentRoute().view) history.replaceState(null, "", link(chosen.name));
  if (chosen.name !== shown?.name) {
    const isFirst = !shown;
    shown = { name: chosen.name, view: chosen.make() };
    document.title = `${chosen.title} · Waymark`;
    links.forEach((element, index) =>
      element.setAttribute("aria-current", VIEWS[index] === chosen ? "page" : "false"),
    );
    fill(main, shown.view.element);
    if (!isFirst) main.querySelector("h1")?.focus();
  }
  shown.view.navigate();
}

/** The address changes a moment before the view does, which must not load another view's item. */
async function refreshShown() {
  if (shown?.name === currentRoute().view) await shown.view.refresh();
}

/** @param {boolean} isLive */
function showLiveness(isLive) {
  if (liveness.textContent === (isLive ? "Live" : "Offline")) return;
  liveness.classList.toggle("is-live", isLive);
  fill(liveness, isLive ? "Live" : "Offline");
  fill(
    offline,
    !isLive &&
      prose(
        "The daemon does not answer, so this page may be out of date. If it has stopped, `waymark inspect` opens the page in a new tab.",
      ),
  );
}

function lock() {
  signedIn.abort();
  document.title = "Waymark";
  fill(document.body, lockedView());
}

restoreTheme();
addEventListener("hashchange", () => /^#(token|ticket)=/.test(location.hash) && location.reload());
access.addEventListener("locked", lock, { once: true });
if (await signIn()) {
  const { signal } = signedIn;
  fill(document.body, frame(), toasts);
  addEventListener("hashchange", () => /^#(token|ticket)=/.test(location.hash) || navigate(), {
    signal,
  });
  addEventListener("keydown", onKey, { signal });
  addEventListener("click", ignoreSecondClick, { signal, capture: true });
  navigate();
  const refreshView = coalesced(refreshShown);
  // The queue costs the most to work out, and a badge can wait.
  const refreshCount = coalesced(countWaiting, 10);
  // Most heartbeats bring nothing new, so those may take less of the daemon's time.
  const lookAgain = coalesced(() => Promise.all([refreshShown(), countWaiting()]), 10);
  const refresh = () => Promise.all([refreshView(), refreshCount()]);
  undone.addEventListener("undone", refresh);
  follow((isCertain) => (isCertain ? refresh() : lookAgain()), showLiveness, signal);
} else {
  lock();
}
