//! The issue log with no set-up.

use serde_json::json;

use super::{found, log, refusal};
use crate::support::{Home, each, files_holding, files_in};

#[test]
fn an_issue_is_logged_resolved_and_found_without_touching_the_project() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "core"]);
    let file = home.folder().join("src/upload.rs");
    let logged = shim.call(
        "log_issue",
        json!({"symptom": "Uploads stall at 99 percent", "files": [file], "tags": "Upload"}),
    );
    let id = logged["id"].as_str().unwrap();
    assert!(id.starts_with("project-"), "{id}");
    assert_eq!(
        (&logged["status"], &logged["files"], &logged["tags"]),
        (&json!("open"), &json!(["src/upload.rs"]), &json!(["upload"]))
    );
    assert_eq!(each(&shim.call("list_open_issues", json!({}))["issues"], "id"), [id]);

    let resolved = shim.call("resolve_issue", json!({"id": id, "fix": "Flush the last chunk"}));
    assert_eq!(resolved["status"], "resolved");
    assert_eq!(shim.call("list_open_issues", json!({}))["issues"], json!([]));
    assert_eq!(
        home.search("flush chunk"),
        ["Uploads stall at 99 percent\nFix: Flush the last chunk"]
    );
    assert_eq!(
        home.call("show_memory", json!({"id": id}))["record"]["history"][0]["text"],
        "Uploads stall at 99 percent"
    );

    let note = home.remember("src/upload.rs retries three times");
    let about = shim.call("find_by_file", json!({"file": "src\\upload.rs"}));
    assert_eq!(
        (each(&about["issues"], "id"), each(&about["notes"], "id")),
        (vec![id.to_owned()], vec![note])
    );

    home.call(
        "update_memory",
        json!({"id": id, "text": "Uploads stall at 99 percent\nFix: Close the stream"}),
    );
    assert_eq!(
        shim.call("search_issues", json!({"query": "stall"}))["issues"][0]["fix"],
        "Close the stream"
    );
    assert!(
        refusal(&home, "resolve_issue", json!({"id": "project-0", "fix": "x"}))
            .contains("no issue has the id")
    );
    assert_eq!(files_in(home.folder()).len(), 0);
}

#[test]
fn the_same_error_in_another_project_finds_the_fix_before_issues_that_share_its_paths() {
    let home = Home::new();
    let panic = |place: &str, address: &str| {
        format!("thread 'main' panicked at {place}: misaligned pointer dereference at {address}")
    };
    let fixed = log(
        &home.at("first"),
        json!({"symptom": panic("src/codec.rs:10:5", "0x7ffd12"), "fix": "Use read_unaligned"}),
    );
    let here = home.at("second");
    log(&here, json!({"symptom": "crates/wire/src/frame_reader.rs is slow in the main thread"}));

    let again = panic("crates/wire/src/frame_reader.rs:212:17", "0x55aa01");
    let best = &here.call("search_issues", json!({"query": again}))["issues"][0];
    assert_eq!(
        (&best["id"], &best["sameError"], &best["project"]),
        (&json!(fixed), &json!(true), &json!("first"))
    );
    assert_eq!(
        each(&here.call("log_issue", json!({"symptom": again}))["seenBefore"], "fix"),
        ["Use read_unaligned"]
    );
    assert_eq!(found(&here.with("WAYMARK_NAMESPACE", "work"), &again), [""; 0]);
}

#[test]
fn secrets_reach_neither_the_store_nor_a_file() {
    let home = Home::new();
    for project in [home.clone(), super::opted_in(&home, "shop")] {
        let id = log(&project, json!({"symptom": "Login fails with DB_PASSWORD=made-up-value"}));
        project.call("resolve_issue", json!({"id": id, "fix": "Set DB_PASSWORD=made-up-value"}));
        project.call("append_learning", json!({"text": "Staging has DB_PASSWORD=made-up-value"}));
        project.call(
            "start_initiative",
            json!({"codename": "Rotate", "plan": "Drop DB_PASSWORD=made-up-value"}),
        );
    }
    assert_eq!(files_holding(home.path(), "made-up-value"), [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn notes_of_a_project_that_has_not_opted_in_stay_in_the_store() {
    let home = Home::new();
    home.set_clock("2026-03-04T10:00:00Z");
    home.write("AGENTS.md", "# Mine\n");
    assert_eq!(home.call("append_decision", json!({"text": "Use SQLite."}))["created"], true);
    assert_eq!(home.call("append_decision", json!({"text": "use  SQLite."}))["created"], false);
    home.call("append_learning", json!({"text": "WAL needs\n## a local disk."}));
    assert_eq!(
        home.call("get_project", json!({}))["text"],
        "# project\n\n## Decisions\n- 2026-03-04: Use SQLite.\n\n## Learnings\n- 2026-03-04: WAL needs ## a local disk.\n\n## Preferences\n"
    );
    assert_eq!(home.search("sqlite"), ["Use SQLite."]);
    assert_eq!(
        (super::read(&home, "AGENTS.md"), files_in(home.folder()).len()),
        ("# Mine\n".into(), 1)
    );
}

#[test]
fn an_issue_says_when_its_file_changed_after_the_fix() {
    let home = Home::new();
    home.write("rate.rs", "const MAX: u8 = 1;");
    let id = log(&home, json!({"symptom": "Throttled too soon", "files": ["rate.rs"]}));
    home.write("rate.rs", "const MAX: u8 = 9;");
    assert_eq!(
        home.call("resolve_issue", json!({"id": id, "fix": "Raise MAX"}))["code"],
        "current"
    );
    home.write("rate.rs", "const MAX: u8 = 2;");
    assert_eq!(
        home.call("search_issues", json!({"query": "throttled"}))["issues"][0]["code"],
        "changed"
    );
}
