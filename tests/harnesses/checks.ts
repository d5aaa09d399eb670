// A decision made with one agent, and the question that should bring it up in another.
import assert from "node:assert/strict";
import type { Agent } from "./agents.ts";
import type { Home } from "./home.ts";

/** Found in the decision and nowhere in the question, so only memory can bring it to the model. */
export const SETTLED = "minisign";
// The tool is named late, past the words that a session's start quotes of the last one.
const DECISION = `We decided how to sign the release archives, now that the packagers have all answered: with ${SETTLED}.`;
export const QUESTION = "How do we sign the release archives?";

interface TraceEntry {
  type: "user" | "recall" | "tool" | "assistant";
  recordId: string;
  text?: string;
  memoryIds?: string[];
  commandPreview?: string;
}

export async function checkHandoff(home: Home, project: string, from: Agent, to: Agent): Promise<void> {
  const told = await home.talk(from, project, DECISION, ["Understood."]);
  const [command, answer] = ["echo checking-keys", "The signing tool was chosen earlier."];
  const asked = await home.talk(to, project, QUESTION, [to.shell(command), answer]);
  assert.ok(asked.opening.includes(SETTLED), `${to.name} was not given what ${from.name} was told`);

  async function traced(sessionId: string, type: TraceEntry["type"]): Promise<TraceEntry[]> {
    const call = ["call", "session_trace", JSON.stringify({ sessionId })];
    const { entries } = await home.waymark<{ entries: TraceEntry[] }>(call, project);
    return entries.filter((entry) => entry.type === type);
  }
  const fields = async (type: TraceEntry["type"], field: keyof TraceEntry): Promise<unknown[]> =>
    (await traced(asked.session, type)).flatMap((entry): unknown => entry[field]);
  const [decision] = await traced(told.session, "user");
  assert.equal(decision?.text, DECISION);
  // Each is there once, and the prompt is without what was injected beside it.
  assert.deepEqual(await fields("user", "text"), [QUESTION]);
  assert.deepEqual(new Set(await fields("recall", "memoryIds")), new Set([decision.recordId]));
  assert.deepEqual(await fields("tool", "commandPreview"), [command]);
  assert.deepEqual(await fields("assistant", "text"), [answer]);
}
