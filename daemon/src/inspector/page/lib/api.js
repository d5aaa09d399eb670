// Signing in, and calling the daemon's operations.

/** @import { Protocol } from "../types.js" */

/** @typedef {keyof Protocol["operations"]} Operation */
/** @template {Operation} Name @typedef {Protocol["operations"][Name]["input"]} Input */
/** @template {Operation} Name @typedef {Protocol["operations"][Name]["output"]} Output */

const TOKEN_KEY = "waymark-token";

/** Sends `locked` when the daemon does not take the token. */
export const access = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string} [hint] The next step.
   * @param {Protocol["error"]["error"]["code"]} [code]
   */
  constructor(message, hint, code) {
    super(message);
    this.hint = hint;
    this.code = code;
  }
}

/** Where storage is blocked, the token lasts as long as the page. */
let token = "";

/** Whether the person has just given a token or a ticket, so that they should hear if it fails. */
export let wasOffered = false;

/** Takes the token, or a ticket for it, out of the address. Says whether there is a token to try. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  const ticket = given.get("ticket");
  let offered = given.get("token");
  wasOffered = Boolean(ticket || offered);
  if (wasOffered) history.replaceState(null, "", `/#/${given.get("view") ?? ""}`);
  if (ticket) {
    const reply = await fetch("/v1/token", {
      method: "POST",
      headers: { authorization: `Bearer ${ticket}` },
    });
    if (reply.ok) offered = /** @type {{ token: string }} */ (await reply.json()).token;
  }
  token = offered ?? "";
  try {
    if (offered) localStorage.setItem(TOKEN_KEY, offered);
    token = localStorage.getItem(TOKEN_KEY) ?? "";
  } catch {
    // Storage is blocked.
  }
  return /^\w+$/.test(token);
}

/**
 * @template {Operation} Name
 * @param {Name} name
 * @param {Input<Name>} input
 * @param {string | null} [folder] The checkout that the call is made from.
 * @param {string} [decision] The name under which the daemon keeps its changes for an undo.
 * @returns {Promise<Output<Name>>}
 */
export async function call(name, input, folder, decision) {
  const headers = {
    "waymark-channel": "inspector",
    "waymark-folder": encodeURIComponent(folder ?? ""),
    ...(decision && { "idempotency-key": decision }),
  };
  const reply = await request(`/v1/ops/${name}`, {
    method: "POST",
    headers,
    body: JSON.stringify(input),
  });
  return reply.json();
}

/**
 * A reply that is a success; anything else is thrown as an `ApiError`.
 * @param {string} path
 * @param {RequestInit & { headers?: Record<string, string> }} options
 */
export async function request(path, options) {
  const headers = { ...options.headers, authorization: `Bearer ${token}` };
  const reply = await fetch(path, { ...options, headers }).catch(() => {
    throw new ApiError("the daemon does not answer", "run `waymark inspect` again");
  });
  if (reply.ok) {
    wasOffered = false;
    return reply;
  }
  if (reply.status === 401) access.dispatchEvent(new Event("locked"));
  const { error } = /** @type {Protocol["error"]} */ (await reply.json());
  throw new ApiError(error.message, error.hint, error.code);
}
