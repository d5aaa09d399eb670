import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { ALL_AGENTS, claude } from "./agents.ts";
import { checkHandoff, QUESTION, SETTLED } from "./checks.ts";
import { Home } from "./home.ts";

interface Found {
  results: { id: string; text: string }[];
}

interface Imported {
  imported: number;
  skippedBecause: { reason: string }[];
}

const UNRELATED = "Why is the sidebar blue on tablets?";

// Each agent is told by the one before it, so that each both captures and recalls.
for (const [index, agent] of ALL_AGENTS.entries()) {
  const other = ALL_AGENTS.at(index - 1) ?? claude;

  describe(agent.name, () => {
    let home: Home;
    let project: string;
    before(async () => {
      home = await Home.withWaymark();
      project = await home.project("shop");
    });
    after(() => home.remove());

    test(`is given what was settled with ${other.name}`, () => checkHandoff(home, project, other, agent));

    test("is given nothing for an unrelated prompt", async () => {
      const { opening } = await home.talk(agent, project, UNRELATED, ["Because."]);
      assert.ok(!opening.includes(SETTLED));
    });

    test("is given nothing in another project of the same name", async () => {
      const { opening } = await home.talk(agent, await home.project("elsewhere/shop"), QUESTION, ["No idea."]);
      assert.ok(!opening.includes(SETTLED));
    });

    test("saves without asking, but does not delete without asking", async () => {
      const { id } = await home.waymark<{ id: string }>(["call", "remember", '{"text":"Invoices use zloty."}'], project);
      const { opening, closing } = await home.talk(agent, project, "Tidy up the notes.", [
        agent.waymark("remember", { text: "Staging runs on Fridays." }),
        agent.waymark("delete_memory", { id }),
        "Done.",
      ]);
      assert.notEqual(closing, opening, "the agent stopped before it was told to delete");
      const search = async (query: string) =>
        (await home.waymark<Found>(["call", "search_memory", JSON.stringify({ query })], project)).results;
      assert.equal((await search("staging fridays")).length, 1, closing.slice(-2000));
      assert.deepEqual((await search("invoices zloty")).map((found) => found.id), [id]);
    });

    test(`starts with the checkpoint that ${other.name} saved`, async () => {
      const checkpoint = { task: "csv export", summary: "Quoting is done.", next_steps: ["Escape the semicolons"] };
      await home.talk(other, project, "Stop here for today.", [other.waymark("save_checkpoint", checkpoint), "Saved."]);
      const { opening } = await home.talk(agent, project, "Carry on.", ["Carrying on."]);
      assert.ok(opening.includes(checkpoint.summary) && opening.includes("Escape the semicolons"));
    });

    test("writes transcripts that hold what its hooks captured, and no more", async () => {
      const report = await home.waymark<Imported>(["import-native", "transcripts", "--dry-run"]);
      assert.equal(report.imported, 0);
      assert.deepEqual(report.skippedBecause.filter((skip) => skip.reason === "unreadable"), []);
      const fresh = ["--store", join(project, "../fresh")];
      await home.waymark([...fresh, "import-native", "transcripts"]);
      const { results } = await home.waymark<Found>([...fresh, "search", "sidebar blue tablets"]);
      await home.waymark([...fresh, "daemon", "stop"]);
      assert.equal(results[0]?.text, UNRELATED);
    });
  });
}
