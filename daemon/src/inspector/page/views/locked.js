// What shows in place of the page when there is no token that works.

import { wasOffered } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, problem } from "../parts/notices.js";

export function lockedView() {
  const input = h("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "The token or the address",
    autocomplete: "off",
    required: true,
  });
  const refusal = h("div", {}, wasOffered && problem("that token is wrong, or no longer valid"));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const address = withToken(input.value.trim());
    if (address) location.assign(address);
    else
      fill(
        refusal,
        problem("that is neither a token nor an address that `waymark inspect` printed"),
      );
  };
  const form = h(
    "form",
    { class: "actions", submit },
    input,
    h("button", { class: "primary" }, "Open"),
  );
  const help =
    "Your memory is private, so this page needs a token. Run `waymark inspect` in a terminal, or paste what it printed.";
  return h(
    "main",
    { class: "locked" },
    h("h1", { class: "unseen" }, "Waymark"),
    empty("lock", "The inspector is locked", help, form, refusal),
  );
}

/**
 * The address that signs in and goes on to the view that was asked for.
 * @param {string} pasted
 */
function withToken(pasted) {
  const found = /^(?:(http:\/\/(?:127\.0\.0\.1|localhost):\d+)\/?#(token|ticket)=)?(\w+)$/.exec(
    pasted,
  );
  if (!found) return undefined;
  const [, origin = location.origin, kind = "token", secret] = found;
  return `${origin}/#${new URLSearchParams({ [kind]: secret, view: location.hash.slice(2) })}`;
}
