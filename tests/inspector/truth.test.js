// What the page says is so: of sessions, of what a prompt would bring, and of its own freshness.

import assert from "node:assert/strict";
import { show } from "./browser.js";
import { pageTest } from "./fixture.js";

const DAY = 86_400_000;

/** Lines for the log, as many as a test could not make through the operations in good time. */
function importRecords(home, count, make) {
  const start = Date.now() - DAY;
  const lines = Array.from({ length: count }, (_, index) => {
    const at = new Date(start + index * 1000).toISOString();
    return JSON.stringify({
      id: `r${index}`,
      kind: "memory",
      createdAt: at,
      updatedAt: at,
      ...make(index),
    });
  });
  home.write("records.jsonl", lines.join("\n"));
  home.waymark("import", "records.jsonl");
}

pageTest("a session shows what was given then, and rating it leaves its date", async (test) => {
  const { home, page, open, see, click, agent } = test;
  home.setClock(new Date(Date.now() - 3.5 * DAY));
  const note = await agent("remember", { text: "Failed webhooks are retried 3 times." });
  home.hook("shop", "old", "UserPromptSubmit", { prompt: "How are failed webhooks retried?" });
  await agent("update_memory", { id: note.id, text: "Failed webhooks are retried 5 times." });
  home.setClock();
  home.hook("shop", "new", "UserPromptSubmit", { prompt: "Why is the basket empty?" });

  await open("sessions?id=old&agent=cursor");
  await see("Claude Code in shop", ".title");
  await see("retried 3 times", ".injection");
  await see("Edited since", ".injection");
  await see(/Matches .*webhook/, ".why");
  await click("Relevant");
  await see("Rated relevant", ".toasts");
  await show(page, "sessions?q=webho");
  await see("1 session,");
  await see("3 days ago", ".row");
  await show(page, `sessions?from=${new Date(Date.now() - DAY).toISOString().slice(0, 10)}`);
  await see("1 session,");
  await see("basket", ".row");
});

pageTest("a session shows the sentences that were given, and no others", async (test) => {
  const { home, page, open } = test;
  const steps = Array.from(
    { length: 150 },
    (_, step) => `Shelf ${step} holds <${step * 7}> spare bolts today.`,
  );
  const answer = ["warm_cache skips the catalogue because the supplier throttles reads.", ...steps];
  home.hook("shop", "talk", "UserPromptSubmit", {
    prompt: "Why does warm_cache skip the catalogue?",
  });
  home.hook("shop", "talk", "Stop", { last_assistant_message: answer.join("\n") });
  const injected = [
    home.hook("shop", "next", "SessionStart", { source: "startup" }),
    home.hook("shop", "next", "UserPromptSubmit", { prompt: "fix warm_cache" }),
  ];
  await open("sessions?id=next");
  const shown = await page.locator(".quoted").allTextContents();
  const within = (text) =>
    answer.filter((line) => text.replace(/&lt;(.*?)&gt;/g, "<$1>").includes(line));
  assert.deepEqual(shown.map(within), injected.map(within));
  assert.ok(within(shown[1]).length > 5 && within(shown[1]).length < steps.length);
  assert.match(shown[0], /^You: Why does warm_cache skip the catalogue\?Agent: warm_cache skips/);
});

pageTest("a wrong commit or passage is stopped, and allowed again", async (test) => {
  const { home, page, open, see, click } = test;
  home.write("shop/export.py", "pass\n");
  home.git("shop", "init");
  home.git("shop", "add", ".");
  const reason = "Auditors reject quarterly totals that spread the surcharge over invoice lines.";
  home.git(
    "shop",
    "commit",
    "--date=2020-01-01T12:00",
    "-m",
    `Keep surcharge_row apart\n\n${reason}`,
  );
  home.hook("shop", "talk", "UserPromptSubmit", {
    prompt: "Why does warm_cache skip the catalogue?",
  });
  const answer = "warm_cache skips it because the supplier feed throttles bulk reads overnight.";
  home.hook("shop", "talk", "Stop", { last_assistant_message: answer });
  home.setClock(new Date(Date.now() + DAY));

  await open("sessions");
  for (const [name, said] of [
    ["surcharge_row", reason],
    ["warm_cache", answer],
  ]) {
    const isGiven = (session) =>
      home
        .hook("shop", `${name}-${session}`, "UserPromptSubmit", { prompt: `fix ${name}` })
        .includes(said);
    assert.ok(isGiven("first"), name);
    await show(page, `sessions?id=${name}-first`);
    const card = `.injection:has-text("${said}")`;
    await click("Stop giving this", card);
    await see("Stopped", card);
    assert.ok(!isGiven("second"), name);
    await click("Allow again", card);
    await see("Allowed again", ".toasts");
    assert.ok(isGiven("third"), name);
  }
  await show(page, "health");
  assert.match(await page.locator(".ledger").innerText(), /gone now\s+0/);
});

pageTest(
  "a long session has true totals and pages, and long lists say where they end",
  async (test) => {
    const { home, page, open, see, agent } = test;
    importRecords(home, 1010, (index) => {
      const tags = ["session:long", "project:shop"];
      if (index !== 1) return { text: `Parcel step ${index}`, tags: [...tags, "role-user"] };
      const injected = [{ id: "r0", reason: "matches parcel", chars: 321 }];
      return {
        text: "Injected",
        tags,
        activity: { type: "recall", trigger: "prompt", memoryIds: ["r0"], injected },
      };
    });
    await open("sessions?id=long&steps=6");
    await see("321 characters injected");
    await see("1,009 prompts", ".detail");
    await see("Parcel step 1009", ".timeline");
    await page.getByRole("link", { name: "First" }).first().click();
    await see("Matches parcel");
    await show(page, "sessions?id=long&step=r450");
    await see("Parcel step 450", ".is-sought");

    await agent("create_conclusion", { text: "Logs are JSON." });
    await show(page, "memories");
    await see("Proposed rule", ".row");
    await page.getByRole("link", { name: "Next" }).click();
    await see("From 51");
    await page.goBack();
    await see("Logs are JSON.", ".row");
    await show(page, "memories?q=parcel&page=20");
    await see("The list ends here, but more match");
  },
);

pageTest(
  "a tried prompt gets what a real session does, and the reason for the rest",
  async (test) => {
    const { home, page, open, see, agent, person } = test;
    await person("declare_conclusion", { text: "Invoice totals are rounded once, after tax." });
    await agent("remember", { text: "Rounding invoice totals for each tax line was a cent off." });
    const held = {
      "waits for your approval": [
        agent,
        "create_conclusion",
        "Show tax beside rounded invoice totals.",
      ],
      "another project, blog": [
        home.agent("codex", "blog"),
        "remember",
        "Blog invoice totals have no tax.",
      ],
      "another namespace, work": [
        agent,
        "remember",
        "At work invoice totals are rounded up.",
        "work",
      ],
    };
    for (const [call, operation, text, namespace] of Object.values(held))
      await call(operation, { text, namespace });
    await agent("remember", {
      text: "The printer in the hall jams on glossy paper, so use the matte tray.",
    });
    const prompt = "How are invoice totals rounded with tax?";
    const { id } = (await agent("browse_projects")).projects.find(({ name }) => name === "shop");
    const address = (prompt) =>
      `try?${new URLSearchParams({ project: id, agent: "claude-code", prompt })}`;
    const reasonOf = (text) => `.held:has-text("${text}") .why`;

    await open(address(prompt));
    for (const [reason, [, , text]] of Object.entries(held)) await see(reason, reasonOf(text));
    const tried = await page.locator("pre").allTextContents();
    const atStart = home.hook("shop", "real", "SessionStart", { source: "startup" });
    assert.deepEqual(tried, [home.hook("shop", "real", "UserPromptSubmit", { prompt }), atStart]);

    await show(page, address("Which paper explains consensus among replicas during partitions?"));
    await see(/too weak \(evidence/, reasonOf("printer"));
    await show(page, address(prompt));
    home.write(".waymark/config.toml", "proactive_recall = false");
    await see("turned off", reasonOf("a cent off"));
  },
);

pageTest("Health, status and doctor list the same problems", async ({ home, page, open, see }) => {
  const assertAllSay = async (...problems) => {
    const listed = home.waymark("status").problems;
    assert.deepEqual(home.waymark("doctor").problems, listed);
    assert.equal(listed.length, problems.length, JSON.stringify(listed));
    for (const [index, problem] of problems.entries()) {
      assert.match(listed[index].message, problem);
      await see(problem, ".problem");
      await see(listed[index].fix.replaceAll("`", ""), ".problem");
    }
    assert.equal(await page.locator(".problem").count(), problems.length);
  };
  const seeState = (state) => page.getByRole("row", { name: `Claude Code ${state}` }).waitFor();
  home.waymark("install", "claude-code", "--no-service", "--no-model", "--no-import");
  home.hook("shop", "s", "UserPromptSubmit", { prompt: "Why is the checkout page slow?" });
  await open("health");
  await see("No problems found");
  await seeState("Working");

  home.write(".waymark/config.toml", "capture = false");
  await seeState("Off");
  home.write(".claude/settings.json", "{}");
  await seeState("Not checked");
  await assertAllSay(/Capture is turned off/, /Claude Code lacks hooks/);
  await seeState("Needs mending");
});

pageTest(
  "the page follows files, keeps what is unfolded, and says when it is not live",
  async (test) => {
    const { home, page, open, see, agent, person } = test;
    await person("init_project");
    await person("declare_conclusion", { text: "Answer briefly.", scope: "global" });
    await agent("start_initiative", {
      codename: "Faster checkout",
      plan: "Measure.",
    });
    await open("projects");
    await see("Answer briefly.");
    await see("Faster checkout");
    const issue = { id: "shop-1", date: "2024-02-01", status: "open", symptom: "quokka crash" };
    home.write("shop/issues.jsonl", `${JSON.stringify(issue)}\n{"id": \n`);
    await see("quokka crash");
    await see("issues.jsonl", ".callout");
    await see("2 memories", ".row");
    await show(page, "memories?id=shop-1");
    await page.locator(".detail time").getByText("1 Feb 2024", { exact: true }).waitFor();

    home.write(".waymark/config.toml", "capture_tool_outputs = true");
    const call = { tool_name: "Bash", tool_use_id: "1", tool_input: { command: "make" } };
    home.hook("shop", "s", "PostToolUse", { ...call, tool_response: { stdout: "all is built" } });
    await show(page, "sessions?id=s");
    await page.getByText("Output").click();
    home.hook("shop", "s", "Stop", { last_assistant_message: "The build is done and dusted." });
    await see("done and dusted");
    assert.ok(await page.getByText("all is built").isVisible());

    const { pid } = home.waymark("daemon", "status");
    process.kill(pid, "SIGSTOP");
    try {
      await see("may be out of date", ".offline");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await see("Live", ".sidebar");
  },
);
