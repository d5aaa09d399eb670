// Deciding does no harm: one decision at a time, each can be undone, and nothing typed is lost.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { show } from "./browser.js";
import { pageTest } from "./fixture.js";

const RULES = { standings: ["approved"] };
const PROPOSED = { standings: ["pending"] };

pageTest("a double click decides one item, a typed word none, and each is undone", async (test) => {
  const { page, open, see, click, press, texts, agent } = test;
  const all = ["Deploy on Fridays.", "Images use WebP.", "Logs are JSON."];
  for (const text of all) await agent("create_conclusion", { text });
  await open("review");
  await page.keyboard.type("rare");
  const { x, y } = await page.getByRole("button", { name: "Reject" }).boundingBox();
  await page.mouse.click(x + 5, y + 5);
  await see("Images use WebP.", ".lead");
  // The second half of a double click, once the next item has taken the place.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press("a");
  await see("1 item,");
  assert.deepEqual([await texts(RULES), await texts(PROPOSED)], [[all[1]], [all[2]]]);

  await click("Undo");
  await see("2 items");
  await press("u");
  await see("3 items");
  assert.deepEqual(await texts(PROPOSED), all);

  await page.keyboard.press("*");
  await click("Reject 3", ".list-head");
  await click("Reject 3", "dialog");
  await see("Rejected 3 items", ".toasts");
  await click("Undo");
  await see("3 items,");

  await click("Reject");
  await see("2 items");
  await show(page, "memories?kind=rejected");
  await click("Review again");
  await see("Put back in Review", ".toasts");
  await show(page, "memories");
  await page.keyboard.type("deploy");
  await page.getByLabel("To", { exact: true }).focus();
  while (!(await page.locator(".row:focus").count())) await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await page.locator('li:nth-child(2) .row:focus[aria-current="true"]').waitFor();
  assert.deepEqual(await texts(PROPOSED), all);
});

pageTest(
  "a rule has one wording, in the store and in AGENTS.md, through every change",
  async (test) => {
    const { home, page, open, see, click, texts, agent, person } = test;
    await person("init_project");
    const [tabs, spaces] = ["Indent with tabs.", "Indent with spaces."];
    await agent("remember_preference", { text: tabs, scope: "project" });
    const assertInForce = async (...wanted) => {
      const inFile = [tabs, spaces].filter((text) => home.read("shop/AGENTS.md").includes(text));
      assert.deepEqual([await texts(RULES), inFile], [wanted, wanted]);
    };
    const decide = async (name, done, within) => {
      await click(name, within);
      await see(done, ".toasts");
    };
    await open("review");
    await decide("Approve", "Approved.");
    await assertInForce(tabs);
    await decide("Undo", "Undone");
    await assertInForce();
    await decide("Approve", "Approved.");

    await show(page, "memories?kind=approved");
    await see("Approved", "ol.cards");
    assert.doesNotMatch(
      await page.locator(".detail").innerText(),
      /approval-|preference|conclusion/i,
    );
    await click("Edit");
    await page.getByLabel("Text").fill(spaces);
    await decide("Save", "Saved.");
    await assertInForce(spaces);
    await page.locator("a.card", { hasText: tabs }).click();
    await decide("Go back to this", "Went back");
    await assertInForce(tabs);
    await decide("Undo", "Undone");
    await assertInForce(spaces);
  },
);

pageTest("a deletion is taken back in the checkpoints that quoted it too", async (test) => {
  const { page, open, see, click, texts, refused, agent } = test;
  const text = "The staging bank declines every card on Sundays";
  const { id } = await agent("remember", { text });
  await agent("save_checkpoint", { task: "cards", summary: `${text}, so wait.` });
  const before = await texts({ facet: "checkpoint" });
  await open(`memories?id=${id}`);
  for (const [name, done] of [
    ["Undo", "Undone"],
    ["Restore", "Restored"],
  ]) {
    await click("Delete");
    await see('cut from the checkpoint "cards"', ".toasts");
    await click(name);
    await see(done, ".toasts");
    assert.deepEqual(await texts({ facet: "checkpoint" }), before);
  }
  await agent("update_memory", { id, text: "The staging bank is mended." });
  await page.getByRole("button", { name: /^Take back/ }).click();
  await see("nothing was undone", ".toasts");
  assert.deepEqual(await texts({ facet: "checkpoint" }), before);
  refused(409);
});

pageTest("a contradiction is settled by keeping either side, and not in bulk", async (test) => {
  const { page, open, see, click, texts, agent, person } = test;
  const [rule, note] = [24, 72].map(
    (hours) => `Product images are cached for ${hours} hours at the CDN.`,
  );
  await person("declare_conclusion", { text: rule });
  await agent("remember", { text: note });
  await open("review");
  await page.keyboard.press("*");
  await see("1 selected");
  assert.equal(await page.locator(".list-head button").count(), 0);
  await page.keyboard.press("*");
  for (const [name, kept] of [
    ["Keep this one", [rule]],
    ["Keep that one", [note]],
    ["Both are true", [rule, note]],
  ]) {
    await click(name);
    await see("Nothing to review");
    assert.deepEqual(await texts({}), kept);
    await click("Undo");
    await see("1 item,");
  }
});

pageTest("cited code is followed, cited anew, and never dropped unsaid", async (test) => {
  const { home, page, open, see, click, agent } = test;
  const cited = async (query) => (await agent("browse_records", { query })).records[0].citations;
  home.write("shop/limits.txt", "uploads: 5\n");
  home.write("shop/ports.txt", "http: 80\n");
  await agent("create_conclusion", { text: "Serve on port 80.", files: ["ports.txt:1"] });
  await agent("remember", { text: "Five uploads may run at once.", files: ["limits.txt:1"] });
  home.write("shop/ports.txt", "http: eighty\n");
  rmSync(join(home.path, "shop/limits.txt"));
  home.write("shop/quota.txt", "at once: 5\n");
  await open("review");
  await click("Edit");
  await page.getByLabel("Text").fill("Serve on port eighty.");
  await click("Approve", "dialog");
  await see("1 item,");
  assert.deepEqual(await cited("port"), [{ file: "ports.txt:1", state: "current" }]);

  await see("Five uploads", ".lead");
  await click("Edit");
  await click("Save");
  await see("limits.txt:1 is gone and no longer cited; edit the record", ".toasts");
  await click("Undo");
  await click("Still true");
  await page.getByLabel("Cited code").fill("quota.txt:1");
  await click("Confirm");
  await see("Nothing to review");
  assert.deepEqual(await cited("uploads"), [{ file: "quota.txt:1", state: "current" }]);
});

pageTest("code that was moved, or is only in a worktree, needs no review", async (test) => {
  const { home, page, open, see, agent } = test;
  home.write("shop/limits.txt", "uploads: 5\n");
  const commit = (...args) =>
    [args, ["commit", "-m", "Step"]].forEach((step) => home.git("shop", ...step));
  home.git("shop", "init");
  commit("add", ".");
  const { id } = await agent("remember", { text: "Five uploads.", files: ["limits.txt:1"] });
  commit("mv", "limits.txt", "quota.txt");
  home.git("shop", "worktree", "add", "../task");
  home.write("task/ports.txt", "http: 80\n");
  await home.agent("codex", "task")("remember", { text: "Port 80.", files: ["ports.txt:1"] });
  await open("review");
  await see("Nothing to review");
  await show(page, `memories?id=${id}`);
  await see("quota.txt:1", ".citation");
});

pageTest("a draft outlives Escape and a change made meanwhile", async (test) => {
  const { page, open, see, click, texts, refused, agent } = test;
  const { proposal } = await agent("create_conclusion", { text: "Backups run nightly." });
  await open("review");
  await click("Edit");
  await page.getByLabel("Text").fill("Backups run hourly.");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await see("is not saved", "dialog");
  await agent("update_memory", { id: proposal.id, text: "Backups run never." });
  await click("Approve", "dialog");
  await see("never", "dialog ins");
  assert.deepEqual(await texts(RULES), []);
  refused(409);
  await click("Approve", "dialog");
  await see("Nothing to review");
  assert.deepEqual(await texts(RULES), ["Backups run hourly."]);
});

pageTest("saving says what was redacted, and what agents will not get whole", async (test) => {
  const { home, page, open, see, click, agent } = test;
  for (const folder of ["one/api", "two/api"])
    await home.agent("codex", folder)("remember", { text: folder });
  const expiresAt = new Date(Date.now() - 1000).toISOString();
  const expired = await agent("remember", { text: "The freeze is on.", expiresAt });
  await open(`memories?id=${expired.id}`);
  await click("Edit");
  await click("Save");
  await see("It has expired", ".toasts");
  for (const [text, remark] of [
    [`Push with ghp_${"a1B2c3".repeat(6)} only.`, "a secret was taken out"],
    ["Name things plainly. ".repeat(400), "too long to quote"],
  ]) {
    await click("New rule");
    await page.getByLabel("Text").fill(text);
    await page.getByLabel("Applies to").selectOption({ label: `api (${home.path}/two/api)` });
    await click("Save");
    await see(remark, ".toasts");
  }
  assert.match(home.hook("two/api", "s", "SessionStart", { source: "startup" }), /Push with/);
});

pageTest("erasing previews each place that holds a secret, and leaves none", async (test) => {
  const { home, page, open, see, click, agent } = test;
  const secret = "marmot-7-fjord";
  home.hook("shop", "s", "UserPromptSubmit", { prompt: `The lab door opens with ${secret} now` });
  home.hook("shop", "s", "PostToolUse", {
    tool_name: "Bash",
    tool_use_id: "1",
    tool_input: { command: `door -k${secret}` },
    tool_response: {},
  });
  home.hook("shop", "s", "Stop", { last_assistant_message: `I opened it with ${secret}.` });
  const [answer, prompt] = (await agent("browse_records", {})).records;
  await agent("update_memory", { id: answer.id, text: "I opened it." });
  await agent("delete_memory", { id: prompt.id });
  await agent("save_checkpoint", {
    task: "door",
    summary: "Opened.",
    next_steps: [`Change ${secret}`],
  });
  const backup = home.waymark("backup").file;

  await open(`memories?id=${prompt.id}`);
  await click("Erase…");
  await page.getByLabel("If it holds a secret").fill(secret);
  for (const place of ["History", "Tool call", "Checkpoint", backup]) await see(place, ".places");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".places mark").count(), 4);
  assert.ok(home.holds(secret));
  await click("Erase", "dialog");
  await see("Erased.", ".toasts");
  assert.ok(!home.holds(secret) && !home.holds("The lab door opens"));
  await show(page, "sessions");
  await see("door -k[purged]");
  await assert.rejects(agent("erase_text", { words: "opened" }), /only the person/);
});

pageTest("a correction is confirmed, a checkpoint closed and an issue resolved", async (test) => {
  const { home, page, open, see, click, texts, person } = test;
  await person("init_project");
  const agent = home.agent("claude-code", "shop");
  home.hook("shop", "s", "UserPromptSubmit", { prompt: "No, never use classes in tests." });
  await agent("remember", { text: "Tests never use classes, only plain functions." });
  await agent("save_checkpoint", { task: "tax", summary: "Begun." });
  await agent("log_issue", { symptom: "deadlock in settle_batch" });
  const issueLog = home.read("shop/issues.jsonl");
  await open("review");
  await see("Your correction");
  await see("Agents follow your own words already");
  await click("Approve my words instead");
  await see("Nothing to review");
  assert.match((await texts(RULES)).join(), /^No, never use classes in tests/);

  await show(page, "projects");
  await click("Mark done");
  await see("Marked done", ".toasts");
  assert.deepEqual(await texts({ facet: "checkpoint" }), []);
  await click("Resolve");
  await page.getByLabel("Text").fill("Lock accounts in order.");
  await click("Resolve", "dialog");
  await see("Resolved", ".toasts");
  assert.match(home.read("shop/issues.jsonl"), /"resolved".*Lock accounts in order/);
  await click("Undo");
  await see("Undone", ".toasts");
  assert.equal(home.read("shop/issues.jsonl"), issueLog);
});
