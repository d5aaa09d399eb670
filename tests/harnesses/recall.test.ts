// What each real agent's model is sent although nobody saved or asked, and what one agent leaves to the next.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { type Agent, claude, codex, gemini, opencode } from "./agents.ts";
import { Home } from "./home.ts";
import type { ToolCall } from "./model.ts";

const READS = new Map<Agent, (path: string) => ToolCall>([
  [claude, (path) => ({ name: "Read", input: { file_path: path } })],
  [codex, (path) => codex.shell(`sed -n 1,40p '${path}'`)],
  [gemini, (path) => ({ name: "read_file", input: { file_path: path } })],
  [opencode, (path) => ({ name: "read", input: { filePath: path } })],
]);

function commit(project: string, message: string): void {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: project });
  git("add", "--all");
  git("commit", "--message", message);
}

describe("unasked", () => {
  let home: Home;
  before(async () => {
    home = await Home.withWaymark();
  });
  after(() => home.remove());

  for (const [agent, read] of READS) {
    test(`${agent.name} gets a passage, a commit's reason, and a note once its file is read`, async () => {
      const [project, other] = [await home.project(agent.name), agent === codex ? claude : codex];
      await writeFile(join(project, "sizes.py"), "def bytes2human(n):\n    return n\n");
      commit(project, "Round before picking the unit\n\nSizes just under a megabyte printed 1024K, which upset Grafana.");
      const note = { text: "Leave the separators alone: Splunk parses them.", files: ["sizes.py#bytes2human"] };
      await home.waymark(["call", "remember", JSON.stringify(note)], project);
      await home.talk(other, project, "Why does the invoice exporter drop the zloty surcharge?", [
        "It filters the lines by currency first, and it has done so ever since the spring. The auditors at Deloitte want a separate row.",
      ]);

      const passage = await home.talk(agent, project, "The invoice exporter drops the zloty surcharge again.", ["I see."]);
      assert.match(passage.opening, /Deloitte/);
      const { opening, closing } = await home.talk(agent, project, "Sizes just under a megabyte print as 1024K.", [
        read(join(project, "sizes.py")),
        "Done.",
      ]);
      assert.match(opening, /Grafana/);
      assert.doesNotMatch(opening, /Splunk/);
      assert.match(closing, /Splunk/);
    });
  }

  test("Codex carries on where Claude Code was killed", async () => {
    const project = await home.project("killed");
    const settings = { permissions: { allow: ["Write", "Bash"] } };
    await writeFile(join(project, "settings.json"), JSON.stringify(settings));
    const allowed: Agent = {
      ...claude,
      launch(url, prompt) {
        const { command, env } = claude.launch(url, prompt);
        return { command: [...command, "--settings", "settings.json"], env };
      },
    };
    const killed = home.talk(allowed, project, "Port the tariff parser to the streaming reader.", [
      { name: "Write", input: { file_path: join(project, "tariffs.py"), content: "half = True\n" } },
      claude.shell("python3 -m absent_checker tariffs.py"),
      // The shell's parent is the agent.
      claude.shell("kill -KILL $PPID"),
    ]);
    await assert.rejects(killed, { signal: "SIGKILL" });
    const { opening } = await home.talk(codex, project, "carry on", ["Carrying on."]);
    assert.match(opening, /Where the last session stopped.*streaming reader.*tariffs\.py.*absent_checker/s);
  });

  test("a correction given in Codex reaches Claude Code's next session and its subagent", async () => {
    const [project, said] = [await home.project("corrected"), "no, never use classes in tests, plain functions only"];
    const saving = codex.waymark("remember", { text: "Tests are plain functions and never classes." });
    await home.talk(codex, project, said, [saving, "Noted."]);
    const task = { description: "Add a test", prompt: "Cover the tariff parser.", subagent_type: "general-purpose" };
    const { requests } = await home.talk(claude, project, "Have a test added.", [
      { name: "Agent", input: task },
      "The subagent is done.",
      "Done.",
    ]);
    const correction = new RegExp(`not yet confirmed.{0,80}${said}`);
    const subagents = requests.find((request) => !request.includes("Have a test added."));
    assert.match(requests[0] ?? "", correction);
    assert.match(subagents ?? "", correction);
  });
});
