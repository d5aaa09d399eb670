// Written by `waymark install`, which replaces this file; `waymark uninstall` removes it.
// opencode has plugins in place of hooks. This one hands its events to Waymark's hook command.
import { spawn } from "node:child_process";

const COMMAND: [string, ...string[]] = ["waymark-shim", "hook", "opencode"];
const TIMEOUT_MS = 5000;

interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  tool?: string;
  callID?: string;
  state?: { status: string; input?: unknown; error?: string };
}

interface Event {
  type: string;
  properties: {
    sessionID?: string;
    info?: { id: string; sessionID?: string; parentID?: string; role?: string; summary?: unknown };
    part?: Part;
  };
}

interface ToolResult {
  output?: string;
  content?: unknown;
  metadata?: { exit?: number; answers?: unknown };
}

interface Session {
  /** Why the session has yet to be given its opening context, if so. */
  starting?: "startup" | "resume";
  /** For a subagent, the session that it works for. Its prompts are the model's, so they are not saved. */
  parent?: string;
  /** Context from after a compaction, until there is a prompt to attach it to. */
  waiting?: Promise<string | undefined>;
  /** The prompt being answered, and the text of the assistant's latest message. */
  turn?: { promptId: string; messageId?: string; texts: Map<string, string> };
}

interface Reply {
  hookSpecificOutput?: { additionalContext?: string };
  systemMessage?: string;
}

interface Client {
  tui: { showToast(toast: { body: { message: string; variant: "info" } }): Promise<unknown> };
}

/** Runs the hook and gives what it printed. It never fails: memory must not stop work. */
function runHook(payload: object): Promise<Reply> {
  return new Promise<string>((resolve, reject) => {
    const [program, ...args] = COMMAND;
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true });
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (printed += chunk));
    child.on("error", reject).on("close", () => resolve(printed));
    child.stdin.on("error", reject).end(JSON.stringify(payload));
  })
    .then((printed): Reply => JSON.parse(printed))
    .catch(() => ({}));
}

export const Waymark = async ({ directory, client }: { directory: string; client?: Client }) => {
  const sessions = new Map<string, Session>();
  // opencode does not wait for event handlers, so a queue keeps a turn's events in order.
  let queue: Promise<string | undefined> = Promise.resolve(undefined);

  function send(name: string, id: string, fields: object): Promise<string | undefined> {
    const { parent, turn } = session(id);
    const who = parent ? { session_id: parent, agent_id: id } : { session_id: id, prompt_id: turn?.promptId };
    queue = queue.then(async () => {
      const { hookSpecificOutput, systemMessage: message } = await runHook({ hook_event_name: name, cwd: directory, ...who, ...fields });
      if (message) client?.tui.showToast({ body: { message, variant: "info" } }).catch(() => undefined);
      return hookSpecificOutput?.additionalContext;
    });
    return queue;
  }

  function session(id: string): Session {
    const known = sessions.get(id) ?? { starting: "resume" };
    sessions.set(id, known);
    return known;
  }

  function notePart({ sessionID, messageID, id, type, text, tool, callID, state }: Part): void {
    const { turn } = session(sessionID);
    if (type === "text" && turn?.messageId === messageID) turn.texts.set(id, text ?? "");
    // A tool that throws never reaches `tool.execute.after`.
    if (turn && state?.status === "error") {
      const call = { tool_name: tool, tool_input: state.input, tool_use_id: callID };
      void send("PostToolUseFailure", sessionID, { ...call, error: state.error });
    }
  }

  function endTurn(id: string): void {
    const { turn } = session(id);
    if (turn) void send("Stop", id, { last_assistant_message: [...turn.texts.values()].join("\n") });
    session(id).turn = undefined;
  }

  async function contextFor(id: string, promptId: string, prompt: string): Promise<string> {
    const { starting, parent, waiting } = session(id);
    if (parent) {
      sessions.set(id, { parent });
      return (starting && (await send("SubagentStart", id, {}))) ?? "";
    }
    const opening = starting ? send("SessionStart", id, { source: starting }) : waiting;
    sessions.set(id, { turn: { promptId, texts: new Map() } });
    const recalled = send("UserPromptSubmit", id, { prompt });
    return [await opening, await recalled].filter(Boolean).join("\n\n");
  }

  return {
    async event({ event: { type, properties } }: { event: Event }): Promise<void> {
      const { sessionID, info, part } = properties;
      if (type === "session.created" && info) {
        const parent = info.parentID && (session(info.parentID).parent ?? info.parentID);
        Object.assign(session(info.id), { starting: "startup", parent });
      } else if (type === "message.updated" && info?.sessionID && info.role === "assistant" && !info.summary) {
        const { turn } = session(info.sessionID);
        // Ids ascend, and an earlier message can still be updated after the next has begun.
        if (turn && info.id > (turn.messageId ?? "")) Object.assign(turn, { messageId: info.id, texts: new Map() });
      } else if (type === "message.part.updated" && part) {
        notePart(part);
      } else if (type === "session.compacted" && sessionID && !session(sessionID).parent) {
        session(sessionID).waiting = send("SessionStart", sessionID, { source: "compact" });
      } else if (type === "session.idle" && sessionID) {
        endTurn(sessionID);
      }
    },

    async "chat.message"(
      { sessionID }: { sessionID: string },
      { message, parts }: { message: { id: string }; parts: Part[] },
    ): Promise<void> {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      const text = await contextFor(sessionID, message.id, typed.map((part) => part.text).join("\n"));
      if (!text) return;
      // Parts are stored in the order of their ids.
      const id = `${parts.at(-1)?.id}waymark`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    async "experimental.chat.system.transform"(
      { sessionID }: { sessionID?: string },
      { system }: { system: string[] },
    ): Promise<void> {
      const context = sessionID && (await session(sessionID).waiting);
      if (context) system.push(context);
    },

    async "tool.execute.after"(
      { tool, sessionID, callID, args }: { tool: string; sessionID: string; callID: string; args: unknown },
      result?: ToolResult,
    ): Promise<void> {
      const { exit: exit_code, answers } = result?.metadata ?? {};
      const tool_response = { output: result?.output ?? result?.content, exit_code, answers };
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response };
      const text = await send("PostToolUse", sessionID, call);
      if (!text || !result) return;
      // An MCP tool's result is a list of parts, and any other's a string.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output = `${result.output ?? ""}\n\n${text}`;
    },

    async dispose(): Promise<void> {
      await queue;
    },
  };
};
