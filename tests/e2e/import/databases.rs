//! Sources that are SQLite databases.

use serde_json::{Value, json};

use super::{copy, database, import, read, saved, skipped, tag, texts};
use crate::support::{Home, each};

#[test]
fn ghostpaws_beliefs_have_the_certainties_and_flags_that_it_computed() {
    let home = Home::new();
    let expected: Value = serde_json::from_str(&read("ghostpaw/expected.json")).unwrap();
    home.set_clock(&expected["now"].to_string());
    assert_eq!(
        import(&home, "ghostpaw", &database(&home, "old/codex.db", &read("ghostpaw/codex.sql")))["imported"],
        13
    );
    let view = |name: &str| {
        home.call("review_codex", json!({ "view": name }))["data"]["payload"]["data"].clone()
    };
    let id_of = |number: &Value| {
        home.call("show_memory", json!({ "id": format!("ghostpaw:{number}") }))["record"]["id"]
            .clone()
    };
    let assert_same =
        |found: &Value, expected: &Value, name: &str| match found.as_f64().zip(expected.as_f64()) {
            Some((found, expected)) => {
                assert!((found - expected).abs() < 1e-9, "{name}: {found}, not {expected}")
            }
            None => assert_eq!(found, expected, "{name}"),
        };

    let (flags, expected_flags) = (view("flags"), expected["flags"].as_array().unwrap());
    assert_eq!(flags.as_array().unwrap().len(), expected_flags.len());
    for (flag, expected) in flags.as_array().unwrap().iter().zip(expected_flags) {
        assert_eq!(flag["id"], id_of(&expected["id"]));
        for name in
            ["certainty", "evidence", "freshness", "reasonCodes", "reviewPriority", "lineageDepth"]
        {
            assert_same(&flag[name], &expected[name], name);
        }
    }
    let status = view("status");
    for (name, expected) in expected["status"].as_object().unwrap() {
        assert_same(&status[name], expected, name);
    }
    let trends = view("trends");
    for name in ["growingCategories", "revisedHighCertaintyCount", "repeatedlyRevisedCount"] {
        assert_eq!(trends[name], expected["trends"][name], "{name}");
    }
    let log = view("log");
    for event in expected["log"].as_array().unwrap() {
        let (id, mut found) = (id_of(&event["id"]), log.as_array().unwrap().iter());
        assert!(
            found.any(|own| own["id"] == id
                && own["type"] == event["type"]
                && own["at"] == event["at"]),
            "{event} in {log}"
        );
    }
    assert_eq!(home.search("floating dollars"), [""; 0]);
    assert_eq!(saved(&home, "floating")["supersededBy"], id_of(&json!(7)));
}

#[test]
fn engrams_memories_checkpoint_and_evidence_answer_as_they_did() {
    let home = Home::new();
    let code = home.path().join("code").to_str().unwrap().replace('\\', "/");
    let ledger = home.at("code/ledger");
    home.set_clock("2026-03-02T12:00:00Z");
    let report = import(
        &home,
        "engram",
        &database(
            &home,
            "old/memory.db",
            &read("engram/memory.sql").replace("/home/dev/code", &code),
        ),
    );
    assert_eq!(report["imported"], 12);
    assert!(skipped(&report, "two different projects").contains("000000000009"));

    let brief = ledger.call("codex_context", json!({}));
    assert_eq!(
        each(&brief["memories"], "content"),
        [
            "Migrate the test database before the webhook tests.",
            "Ledger amounts are integer cents."
        ]
    );
    assert_eq!(each(&brief["memories"], "layer"), ["procedural", "semantic"]);
    assert_eq!(each(&brief["checkpoints"], "task"), ["ship export"]);
    assert_eq!(brief["checkpoints"][0]["decisions"], json!(["Stay with CSV."]));
    let evidence = |id: &str| ledger.call("codex_evidence", json!({ "id": id }));
    assert_eq!(evidence("cents-check-1")["state"], "supported");
    assert_eq!(
        evidence("evidence-78404c07a8eba25926a33e6f4804c815b609ce1835b141eeb167de7bbe687240")["reason"],
        "source_forgotten"
    );
    assert_eq!(tag(&saved(&home, "floating point"), "project:").unwrap(), "ledger-old");
    assert!(home.search("Fridays").is_empty());
}

#[test]
fn claude_mems_rows_come_in_under_old_column_names_too() {
    let current = read("claude-mem/claude-mem.sql");
    let old = current
        .replace("content_session_id", "claude_session_id")
        .replace("memory_session_id", "sdk_session_id");
    for sql in [current, old] {
        let home = Home::new();
        let report = import(&home, "claude-mem", &database(&home, "old/claude-mem.db", &sql));
        assert!(skipped(&report, "unreadable").contains("table observations, row 3: `created_at`"));
        assert_eq!(
            texts(&home),
            [
                "Refund rounding fixed\n\nTax was split in floats.\n\n- The remainder goes to the last line\n\nFiles changed: src/amount.rs",
                "Staging uses DB_PASSWORD=[REDACTED]",
                "Request: Find the lost cent\n\nLearned: Floats lose cents\n\nNext steps: Backfill old invoices",
                "Why is the total off by one?",
            ]
        );
        assert!(home.log_lines().iter().all(|line| tag(line, "project:").unwrap() == "ledger"));
        let fix = saved(&home, "Refund");
        assert_eq!(fix["tags"], json!(["project:ledger", "bugfix", "gotcha"]));
        assert_eq!(
            (&fix["createdAt"], &fix["waymark"]["origin"]["session"]),
            (&json!("2026-03-02T09:00:00.000Z"), &json!("session-1"))
        );
    }
}

#[test]
fn a_database_that_is_in_use_or_was_copied_with_its_log_is_read_whole() {
    let home = Home::new();
    let path = database(&home, "live #1 100%/claude-mem.db", &read("claude-mem/claude-mem.sql"));
    let live = rusqlite::Connection::open(&path).unwrap();
    live.execute("UPDATE observations SET title = 'Only in the log' WHERE id = 1", []).unwrap();
    home.json(&["import-native", "claude-mem", path.to_str().unwrap()]);
    saved(&home, "Only in the log");

    let other = Home::new();
    for name in ["claude-mem.db", "claude-mem.db-wal"] {
        other.write(format!("copy/{name}"), std::fs::read(path.with_file_name(name)).unwrap());
    }
    import(&other, "claude-mem", &other.folder().join("copy"));
    saved(&other, "Only in the log");
}

#[test]
fn codex_memory_servers_rows_answer_to_their_tools() {
    let home = Home::new();
    let root = copy(&home, "codex-memory-server", "old");
    database(
        &home,
        "old/engineering_memory.sqlite",
        &read("codex-memory-server/engineering_memory.sql"),
    );
    let report = import(&home, "codex-memory-server", &root);
    assert_eq!((&report["imported"], &report["skipped"]), (&json!(9), &json!(2)));

    // The project lay at another path then.
    let gateway = home.at("firmware/sensor-gw");
    gateway.run(&["project", "link", "sensor-gw"]).ok();
    let ask = |tool: &str, mut arguments: Value| {
        arguments["cwd"] = json!(gateway.folder());
        gateway.call(tool, arguments)
    };
    let fact = ask("list_project_facts", json!({ "category": "hardware" }))["facts"][0].clone();
    assert_eq!((&fact["fact_value"], &fact["verified"]), (&json!("ESP32-S3"), &json!(1)));
    assert_eq!(saved(&home, "ESP32-S3")["updatedAt"], "2026-03-02T01:00:00.000Z");
    assert_eq!(
        ask("list_project_action_configs", json!({}))["actions"][0]["command"],
        json!(["idf.py", "flash"])
    );
    assert_eq!(
        ask("list_project_interfaces", json!({}))["interfaces"][0]["settings"],
        json!({ "parity": "none" })
    );
    assert_eq!(each(&ask("list_project_pin_map", json!({}))["pins"], "gpio"), ["GPIO7"]);
    assert!(saved(&home, "GPIO7")["history"][0]["text"].as_str().unwrap().contains("GPIO4"));
    assert_eq!(
        each(&ask("list_project_progress", json!({}))["progress"], "summary"),
        ["Fixed the UART CRC", "Waiting for new probes"]
    );
    let found =
        home.call("search_troubleshooting_memory", json!({ "query": "my ds18b20 reads -127" }));
    assert_eq!(found["matches"][0]["title"], "Probe reads -127");
    assert_eq!(
        home.search("capacitor"),
        ["Brownout on USB power\n\nWi-Fi bursts need a 470 µF capacitor."]
    );
}

#[test]
fn no_capture_leaves_out_the_earlier_prompts_that_claude_mem_saved_too() {
    let home = Home::new();
    let marker = "INSERT INTO user_prompts VALUES (3, 1, 'session-1', 3, '#no-capture', '2026-03-02T11:00:00Z', NULL);";
    let sql = read("claude-mem/claude-mem.sql") + marker;
    let report = import(&home, "claude-mem", &database(&home, "old/claude-mem.db", &sql));
    assert!(skipped(&report, "excluded").contains("session-1"));
    assert!(super::lines::turns(&home).is_empty());
}
