// A made-up month of work on three projects, saved through the real operations.

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

const LIMITER = `pub struct Limiter {
    window: Duration,
    limit: u32,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { window: Duration::from_secs(60), limit: 100 }
    }
}
`;

const ERRANDS = [
  [
    "storefront",
    "Why does the cart badge flicker on the first render?",
    "The count was read before hydration. It now comes from the server snapshot.",
  ],
  [
    "payments-api",
    "Add an index for the refunds lookup by merchant",
    "Added a partial index on refunds(merchant_id). The query went from a scan to an index lookup.",
  ],
  [
    "storefront",
    "Make the size picker usable with a keyboard",
    "It is a radio group now, so the arrow keys move between sizes.",
  ],
  [
    "payments-api",
    "Split the settlement report into daily files",
    "Reports are written per day, and a manifest lists them.",
  ],
  [
    "greenhouse",
    "The soil sensor reads zero after deep sleep",
    "The ADC needs 20 ms after its supply is switched on. Added the delay.",
  ],
  [
    "storefront",
    "Lazy-load the images below the fold on the category page",
    "Images after the first row load lazily and keep their aspect ratio.",
  ],
  [
    "payments-api",
    "Tidy the error type in the ledger module",
    "One LedgerError enum replaces the three string errors.",
  ],
];

/** Fills the home, and gives the ids of records and sessions that are worth a look. */
export async function fillWithSample(home, { days = 29 } = {}) {
  const now = Date.now();
  let time;
  const at = (daysAgo, minutesAgo = 0) =>
    home.setClock((time = new Date(now - daysAgo * DAY - minutesAgo * MINUTE)));
  const [claude, codex] = ["claude-code", "codex"].map((name) => home.agent(name, "payments-api"));
  const [cursor, gemini] = [
    home.agent("cursor", "storefront"),
    home.agent("gemini-cli", "greenhouse"),
  ];
  const approved = async (agent, input) => {
    const { proposal } = await agent("create_conclusion", input);
    return (await agent("approve_conclusion", { id: proposal.id })).approved;
  };
  const session = (harness, project, id) => {
    const hook = home.agent(harness, project, { session: id, channel: "hook" });
    let calls = 0;
    return (moment, fields) => {
      home.setClock((time = new Date(time.getTime() + 20_000)));
      const tool = fields.name && { callId: String(++calls), status: "success", ...fields };
      return hook("hook_event", { moment, at: time.toISOString(), ...(tool ? { tool } : fields) });
    };
  };

  home.write("payments-api/.git/HEAD", "ref: refs/heads/main\n");
  home.write(
    "payments-api/.git/config",
    '[remote "origin"]\nurl = https://example.com/acme/payments-api.git\n',
  );
  home.write("payments-api/src/rate.rs", LIMITER);
  home.write(
    "payments-api/src/webhooks/retry.rs",
    "pub fn backoff(attempt: u32) -> u64 {\n    1 << attempt\n}\n",
  );
  at(200);
  await cursor("remember_belief", {
    claim: "The storefront is deployed from the release branch on Thursdays.",
    source: "inferred",
    category: "procedure",
  });
  at(29);
  await approved(claude, {
    text: "Money is always an integer of minor units with its currency. Never a float, not even in tests.",
  });
  const review = await approved(codex, {
    text: "Database migrations need one reviewer and run before the deploy.",
  });
  await approved(cursor, {
    text: "Use pnpm in the storefront. A package-lock.json breaks the CI cache.",
  });
  await codex("remember", {
    text: "The public API allows 100 requests a minute for each key.",
    files: ["src/rate.rs:6-10"],
  });
  const retries = await claude("remember", {
    text: "Failed webhooks are retried 3 times, a minute apart.",
    tags: ["webhooks"],
    files: ["src/webhooks/retry.rs#backoff"],
  });
  await cursor("remember", { text: "Product images are cached for 24 hours at the CDN." });
  await claude("append_decision", {
    text: "The ledger is append-only: a correction is a new entry, because auditors must see both.",
  });
  await codex("append_learning", {
    text: "The sandbox bank answers 200 to a declined card. Read the status field, not the HTTP code.",
  });
  await claude("upsert_project_fact", {
    category: "runtime",
    key: "database",
    value: "PostgreSQL 16",
  });
  await claude("upsert_project_fact", {
    category: "build",
    key: "test command",
    value: "cargo nextest run",
  });
  await gemini("upsert_project_fact", {
    category: "hardware",
    key: "chip",
    value: "ESP32-S3",
  });
  await gemini("upsert_project_interface", {
    name: "CO2 sensor",
    interface_type: "uart",
    baud_rate: "9600",
    tx_pin: "GPIO17",
    rx_pin: "GPIO18",
    protocol: "Modbus",
  });
  for (const [peripheral, signal, gpio] of [
    ["i2c0", "SDA", "GPIO8"],
    ["i2c0", "SCL", "GPIO9"],
    ["pump", "ENABLE", "GPIO9"],
  ]) {
    await gemini("upsert_project_pin", { board: "rev-b", peripheral, signal, gpio });
  }
  at(12);
  await codex("update_memory", {
    id: retries.id,
    text: "Failed webhooks are retried 5 times with exponential backoff, then parked in the dead-letter queue.",
  });

  for (let day = days; day > 0; day--) {
    const count = day % 7 < 2 ? day % 2 : 2 + ((day * 5) % 3);
    for (let index = 0; index < count; index++) {
      const [project, prompt, answer] = ERRANDS[(day * 3 + index) % ERRANDS.length];
      at(day, index * 45);
      const event = session(
        ["claude-code", "codex", "claude-code", "cursor"][(day + index) % 4],
        project,
        `errand-${day}-${index}`,
      );
      await event("start", {});
      await event("prompt", { text: prompt });
      await event("stop", { text: answer });
    }
  }

  at(9);
  const earlier = session("codex", "payments-api", "b81d04e6-7c2f-4a35-9d10-6e3f5a7c2b94");
  await earlier("prompt", { text: "Could a retried webhook get a merchant charged twice?" });
  await earlier("stop", {
    text: "Yes, after a timeout. A guard in Redis was rejected, because it can lose keys.",
  });

  at(2);
  await cursor("remember", { text: "Product images are cached for 72 hours at the CDN." });
  await codex("log_issue", {
    symptom: "deadlock detected while updating balances in settle_batch",
    cause: "Two batches lock the same accounts in different orders.",
  });
  await claude("create_conclusion", {
    text: "Prefer short commit subjects in the imperative, with the reason in the body.",
    tags: ["global-preference"],
  });
  await codex("update_memory", {
    id: review.id,
    text: "Database migrations need two reviewers and run before the deploy, never in the same release as the code that needs them.",
  });
  home.write("payments-api/src/rate.rs", LIMITER.replace("100", "250"));

  at(0, 50);
  const event = session("claude-code", "payments-api", "7f3c9a52-41d8-4e0b-9b6e-2a5d8c1f0e47");
  await event("prompt", {
    text: "A merchant was charged twice when a failed webhook was retried. Why are webhooks retried without a guard?",
  });
  await event("tool", { name: "Bash", command: "rg -n 'event_id' src/webhooks" });
  await event("tool", {
    name: "Bash",
    command: "cargo nextest run webhooks::replay",
    status: "error",
    exitCode: 100,
  });
  await event("tool", {
    name: "Edit",
    filesChanged: true,
    changedFiles: ["src/webhooks/handler.rs"],
  });
  await event("tool", { name: "Bash", command: "cargo nextest run webhooks" });
  await event("stop", {
    text: "The handler captured the payment before it recorded the event, so a retry after a timeout captured it again. It now inserts the event id first, in the same transaction.",
  });
  await event("prompt", {
    text: "Good. From now on every handler must be idempotent on the event id, this cannot happen again.",
  });
  await event("stop", {
    text: "Understood. I have proposed that as a rule; it waits for your approval.",
  });
  const { records } = await claude("browse_records", {
    tags: ["session:7f3c9a52-41d8-4e0b-9b6e-2a5d8c1f0e47"],
  });
  await claude("save_checkpoint", {
    task: "idempotent-webhooks",
    summary:
      "The payment handler is guarded and tested. The refund and dispute handlers are not yet.",
    next_steps: ["Guard the refund handler", "Add a unique index on webhook_events(event_id)"],
    blockers: ["The sandbox bank cannot replay dispute events"],
  });
  const { proposal } = await claude("create_conclusion", {
    text: "Every webhook handler must be idempotent: insert the event id first, in the same transaction as its effect.",
    tags: ["webhooks"],
    files: ["src/webhooks/retry.rs#backoff"],
    evidenceIds: [records[1].id, records[2].id],
  });
  home.setClock();
  return {
    proposal: proposal.id,
    edited: retries.id,
    session: "7f3c9a52-41d8-4e0b-9b6e-2a5d8c1f0e47",
  };
}

/** An address for every view of the sample, by name. */
export function sampleViews({ proposal, edited, session }) {
  return {
    review: `review?id=${proposal}`,
    memories: "memories",
    record: `memories?q=webho&id=${edited}`,
    sessions: `sessions?id=${session}`,
    try: "try?prompt=How+often+are+failed+webhooks+retried%3F",
    projects: "projects?id=payments-api",
    hardware: "projects?id=greenhouse",
    health: "health",
  };
}
