import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { claude } from "./agents.ts";
import { Home } from "./home.ts";

interface Found {
  results: { id: string }[];
}

test("a note that Claude Code saves in a worktree is of that worktree's branch", async (context) => {
  const home = await Home.withWaymark();
  context.after(() => home.remove());
  const project = await home.project("shop");
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  execFileSync("git", [...author, "commit", "--allow-empty", "-m", "First"], { cwd: project });
  await home.talk(claude, project, "Work on the feature in a worktree.", [
    { name: "EnterWorktree", input: { name: "feat" } },
    claude.waymark("remember", { text: "Staging runs on Fridays." }),
    "Done.",
  ]);
  const { results } = await home.waymark<Found>(["search", "staging fridays"], project);
  const note = await home.waymark(["show", results[0]?.id ?? ""], project);
  assert.match(JSON.stringify(note), /"branch":"worktree-feat"/);
});
