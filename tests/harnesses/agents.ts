// How each real agent is run once, without a terminal, against the scripted model. Allowing a Waymark
// tool is the work of `waymark install`, wherever the agent's settings can do that.
import type { ToolCall } from "./model.ts";

export interface Agent {
  /** Its name in `waymark install`. */
  name: string;
  /** What its user has in the home folder before Waymark arrives. */
  files: Record<string, string>;
  launch(url: string, prompt: string): { command: string[]; env: Record<string, string> };
  /** The session's id, from what the agent printed. */
  session: RegExp;
  shell(command: string): ToolCall;
  waymark(tool: string, input: object): ToolCall;
}

export const claude: Agent = {
  name: "claude-code",
  files: { ".claude/settings.json": '{ "permissions": { "allow": ["Bash(echo:*)"] } }\n' },
  launch: (url, prompt) => ({
    command: ["claude", "-p", prompt, "--output-format", "json", "--permission-mode", "default"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ENABLE_TOOL_SEARCH: "false",
    },
  }),
  session: /"session_id":\s*"([^"]+)"/,
  shell: (command) => ({ name: "Bash", input: { command } }),
  waymark: (tool, input) => ({ name: `mcp__waymark__${tool}`, input }),
};

/** With its default model, which calls tools from a script. */
export const codex: Agent = {
  name: "codex",
  files: { ".codex/config.toml": '# Mine.\nmodel_provider = "scripted"\n' },
  launch: (url, prompt) => ({
    command: [
      "codex",
      "exec",
      "--json",
      // Stands in for the person's review of the hooks, which needs a terminal.
      "--dangerously-bypass-hook-trust",
      "-c",
      `model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses",env_key="KEY"}`,
      // On a busy machine Codex would go ahead without the server's tools.
      "-c",
      "mcp_servers.waymark.required=true",
      prompt,
    ],
    env: { KEY: "dummy" },
  }),
  session: /"thread_id":\s*"([^"]+)"/,
  shell: (cmd) => codexScript("exec_command", { cmd }),
  waymark: (tool, input) => codexScript(`mcp__waymark__${tool}`, input),
};

function codexScript(tool: string, input: object): ToolCall {
  return { namespace: "functions", name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

export const gemini: Agent = {
  name: "gemini-cli",
  files: {
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      tools: { useRipgrep: false, allowed: ["run_shell_command(echo)"] },
    }),
  },
  launch: (url, prompt) => ({
    command: ["gemini", "-m", "gemini-2.5-flash", "-o", "json", "-p", prompt],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_TRUST_WORKSPACE: "true" },
  }),
  session: /"session_id":\s*"([^"]+)"/,
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  waymark: (tool, input) => ({ name: `mcp_waymark_${tool}`, input }),
};

export const opencode: Agent = {
  name: "opencode",
  // With a plugin present, opencode first installs its plugin package, unless these say it has.
  files: {
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
  },
  launch: (url, prompt) => ({
    command: ["opencode", "run", "--format", "json", prompt],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "scripted/model",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { model: { limit: { context: 200_000, output: 8000 } } },
          },
        },
      }),
    },
  }),
  session: /"sessionID":\s*"([^"]+)"/,
  shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
  waymark: (tool, input) => ({ name: `waymark_${tool}`, input }),
};

export const copilot: Agent = {
  name: "copilot-cli",
  files: { ".copilot/settings.json": "{}" },
  launch: (url, prompt) => ({
    // It has no setting that allows a tool everywhere.
    command: ["copilot", "-p", prompt, "--output-format", "json", "--allow-tool=waymark", "--allow-tool=shell"],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "scripted",
    },
  }),
  session: /"sessionId":\s*"([^"]+)"/,
  shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
  waymark: (tool, input) => ({ name: `waymark-${tool}`, input }),
};

export const kimi: Agent = {
  name: "kimi-code",
  files: { ".kimi-code/config.toml": '# Mine.\n[[hooks]]\nevent = "Stop"\ncommand = "true"\n' },
  launch: (url, prompt) => ({
    command: ["kimi", "-p", prompt, "--output-format", "stream-json"],
    env: {
      KIMI_MODEL_NAME: "scripted",
      KIMI_MODEL_API_KEY: "dummy",
      KIMI_MODEL_BASE_URL: `${url}/v1`,
      KIMI_MODEL_PROVIDER_TYPE: "openai",
    },
  }),
  session: /"session_id":\s*"([^"]+)"/,
  shell: (command) => ({ name: "Bash", input: { command } }),
  waymark: (tool, input) => ({ name: `mcp__waymark__${tool}`, input }),
};

/** The last two are installed from `more/`, and only for a run that needs them. */
export const ALL_AGENTS = [claude, codex, gemini, opencode, copilot, kimi];
