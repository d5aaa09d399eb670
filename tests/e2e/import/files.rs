//! Sources that are text files.

use serde_json::json;

use super::{copy, import, read, saved, skipped, tag, texts};
use crate::support::{Home, each, fixture};

/// The same text as editors save it.
fn encodings(text: &str) -> [Vec<u8>; 3] {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        format!("\n{text}\n\n").into(),
    ]
}

#[test]
fn pathmarks_approvals_stand() {
    let home = Home::new();
    let line = |id: &str, status: &str| {
        json!({ "id": id, "kind": "conclusion", "text": format!("Deploys are {status}."), "tags": [], "source": "mcp",
            "createdAt": "2026-01-05T09:00:00.000Z", "updatedAt": "2026-01-05T09:00:00.000Z", "approval": { "status": status } })
    };
    home.write(
        home.path().join(".pathmark/memory/memory.jsonl"),
        format!("{}\n{}\n", line("a", "approved"), line("b", "pending")),
    );

    assert_eq!(import(&home, "pathmark", &home.path().join(".pathmark"))["imported"], 2);
    assert_eq!(home.search("deploys"), ["Deploys are approved."]);
    assert_eq!(home.json(&["doctor"])["approvedConclusions"], 1);
}

#[test]
fn the_legacy_store_comes_in_redacted_and_backed_up() {
    let home = Home::new();
    home.remember("Here before the import.");
    home.write(
        "old/conclusions.jsonl",
        "{\"id\":\"c1\",\"text\":\"Use pnpm.\",\"createdAt\":\"2025-11-02T08:00:00Z\"}\n{\"id\":\n",
    );
    home.write("old/sessions/s1.jsonl", r#"{"session":"s1","role":"user","text":"Set DB_PASSWORD=made-up-value-123","at":1762070400000}"#);

    let report = import(&home, "legacy", &home.folder().join("old"));
    assert_eq!(report["imported"], 2);
    assert!(skipped(&report, "unreadable").contains("conclusions.jsonl: line 2"));
    assert!(report["backupFile"].is_null(), "it only added");
    assert_eq!(
        each(&home.call("list_conclusions", json!({}))["records"], "createdAt"),
        ["2025-11-02T08:00:00.000Z"]
    );
    let turn = saved(&home, "DB_PASSWORD");
    assert_eq!(
        (&turn["text"], tag(&turn, "role-")),
        (&json!("Set DB_PASSWORD=[REDACTED]"), Some("user".into()))
    );
    assert_eq!(home.json(&["import-native", "legacy", "--source-dir", "old"])["imported"], 0);
}

#[test]
fn server_memory_gives_a_record_for_each_observation_and_relation() {
    let home = Home::new();
    import(&home, "server-memory", &fixture("imports/server-memory/memory.jsonl"));
    assert_eq!(
        texts(&home),
        [
            "Ledger API (service): Listens on port 8410",
            "Ledger API (service): Stores amounts as \"integer cents\"",
            "Ledger API (service): 错误日志保留七天",
            "Billing team (team)",
            "größe-db (database): Backups run at 02:00\nand are kept 30 days",
            "Billing team maintains Ledger API",
            "Ledger API reads from größe-db",
        ]
    );
    for bytes in encodings(&read("server-memory/memory.jsonl")) {
        let report = import(&home, "server-memory", &home.write("graph/memory.json", bytes));
        assert_eq!((&report["imported"], &report["skipped"]), (&json!(0), &json!(7)));
    }
}

#[test]
fn what_was_deleted_or_purged_does_not_come_back() {
    let home = Home::new();
    let file = fixture("imports/server-memory/memory.jsonl");
    import(&home, "server-memory", &file);
    home.call("delete_memory", json!({ "id": saved(&home, "8410")["id"] }));
    home.run(&["purge", "--apply", "--id", saved(&home, "Backups")["id"].as_str().unwrap()]).ok();
    assert_eq!(import(&home, "server-memory", &file)["imported"], 0);
}

#[test]
fn claude_codes_notes_find_their_project_and_follow_their_files() {
    let home = Home::new();
    let project = home.at("code/my_app.v2");
    let slug =
        project.folder().to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = home.at(format!(".claude/projects/{slug}/memory"));
    let note = |body: &str, day: u8| {
        format!(
            "---\nname: tests\ndescription: >\n  How to run\n  the tests\nmodified: 2026-02-0{day}T10:00:00Z\nmetadata:\n  type: feedback\n---\n{body}\n"
        )
    };
    memory.write(
        "MEMORY.md",
        "# Memory\n- [Tests](tests.md) — how to run them\n## Style\n- Tabs, not spaces.\n",
    );
    memory.write("tests.md", &encodings(&note("Use nextest.", 1))[0]);
    memory.write("unlisted.md", "The index forgot this note.");
    home.write(
        home.path().join(".claude/projects/-gone-shop/memory/a.md"),
        "From a folder that is gone.",
    );
    home.write(
        home.path().join(".claude/projects/-gone-shop/s.jsonl"),
        r#"{"type":"user","cwd":"/gone/shop/ui"}"#,
    );

    assert_eq!(
        home.json(&["import-native", "claude-code", "--project", "my_app", "--dry-run"])["imported"],
        3
    );
    assert_eq!(import(&home, "claude-code", &home.path().join(".claude"))["imported"], 4);
    let record = saved(&home, "nextest");
    assert_eq!(
        (&record["text"], &record["kind"]),
        (&json!("How to run the tests\n\nUse nextest."), &json!("memory"))
    );
    assert_eq!(
        (&record["createdAt"], tag(&record, "memory-type:")),
        (&json!("2026-02-01T10:00:00.000Z"), Some("feedback".into()))
    );
    assert_eq!(
        record["waymark"]["project"]["id"],
        project.call("get_config", json!({}))["project"]["id"]
    );
    assert_eq!(saved(&home, "Tabs")["text"], "Style: Tabs, not spaces.");
    assert_eq!(tag(&saved(&home, "is gone"), "project:").unwrap(), "shop");

    home.set_clock("2026-01-01T00:00:00Z");
    home.call("delete_memory", json!({ "id": saved(&home, "forgot")["id"] }));
    memory.write("unlisted.md", "The index forgot this note, still.");
    memory.write("tests.md", note("Use cargo test.", 2));
    assert_eq!(home.json(&["import-native", "claude-code"])["merged"], 1);
    let shown = home.call("show_memory", json!({ "id": record["id"] }))["record"].clone();
    assert_eq!(shown["text"], "How to run the tests\n\nUse cargo test.");
    assert_eq!(shown["history"][0]["text"], record["text"]);
    assert!(home.search("forgot").is_empty());
}

#[test]
fn codexs_bullets_keep_their_project_and_date() {
    let home = Home::new();
    let report = import(&home, "codex", &fixture("imports/codex"));
    assert!(skipped(&report, "repeats").contains("memory_summary.md"));
    assert_eq!(
        texts(&home),
        [
            "Keep exports in CSV.\n(from: Ledger exports)",
            "The cursor query needs the index on `posted_at`.\n  - Without it the planner sorts the whole table.\n(from: Ledger exports)",
            "Garbage on the console meant a wrong baud rate, not a bad flash.\n(from: Gateway firmware)",
            "# The monthly export now streams",
        ]
    );
    let projects: Vec<_> =
        home.log_lines().iter().map(|line| tag(line, "project:").unwrap()).collect();
    assert_eq!(projects, ["ledger", "ledger", "sensor-gw", "ledger"]);
    assert_eq!(saved(&home, "CSV")["createdAt"], "2026-03-03T17:00:00.000Z");
    assert_eq!(saved(&home, "streams")["waymark"]["origin"]["branch"], "fast-export");
    assert_eq!(home.json(&["doctor"])["conclusions"], 0);
    for bytes in encodings(&read("codex/MEMORY.md")) {
        let report = import(&home, "codex", &home.write("other/MEMORY.md", bytes));
        assert_eq!((&report["imported"], &report["skipped"]), (&json!(0), &json!(3)));
    }
}

#[test]
fn project_memorys_issues_and_notes_answer_to_their_tools() {
    let home = Home::new();
    let root = copy(&home, "project-memory/code", "code");
    let log = root.join("ledger/issues.jsonl");
    home.write(&log, std::fs::read_to_string(&log).unwrap() + "{\"id\":\"ledger-004\",\"sym");

    let report = import(&home, "project-memory", &root);
    // 6 issues, 4 decisions, 3 learnings, 2 preferences, an initiative and a day of the work log.
    assert_eq!(report["imported"], 17);
    assert!(skipped(&report, "unreadable").contains("issues.jsonl, line 4"));
    let ledger = home.at("code/ledger");
    assert_eq!(
        each(&ledger.call("list_open_issues", json!({ "project": "ledger" }))["issues"], "symptom"),
        ["Monthly export times out above 50000 rows"]
    );
    ledger.call("resolve_issue", json!({ "id": "ledger-003", "fix": "Stream it" }));
    assert!(
        ledger
            .call("get_initiative", json!({ "codename": "fast export" }))
            .to_string()
            .contains("Add a cursor query")
    );
    let decision = saved(&home, "integer cents in src/amount.rs");
    assert_eq!(
        (&decision["createdAt"], tag(&decision, "project:")),
        (&json!("2026-03-02T00:00:00.000Z"), Some("ledger".into()))
    );
    assert_eq!(
        saved(&home, "weak Wi-Fi")["text"],
        "Uploads stall on weak Wi-Fi.\nRetry with smaller chunks."
    );
    let preference = saved(&home, "linter");
    assert_eq!((&preference["kind"], tag(&preference, "project:")), (&json!("memory"), None));
    assert_eq!(import(&home, "project-memory", &root.join("sensor-gw"))["imported"], 0);

    let array = format!(
        "[\n{}]",
        read("project-memory/code/ledger/issues.jsonl").trim().replace('\n', ",\n")
    );
    let report = import(&home, "project-memory", &ledger.write("old-issues.json", array));
    assert_eq!((&report["imported"], &report["skipped"]), (&json!(0), &json!(3)));
    assert_eq!(each(&report["skippedBecause"], "reason"), ["already here"]);
}
