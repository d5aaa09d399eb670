//! Taking a decision back.

use std::fs;

use serde_json::{Value, json};

use super::{Reply, Site};
use crate::{
    hooks::Session,
    support::{
        Home,
        agents::id_of,
        records::approve,
        repository::{assert_says, visitor},
    },
};

fn decide(site: &Site, key: &str, operation: &str, arguments: Value) -> Reply {
    site.as_page(operation, &[&format!("Idempotency-Key: {key}")], arguments)
}

#[test]
fn a_wording_that_was_undone_does_not_count_as_forgotten() {
    let home = Home::new();
    Session::new(&home, "codex", "past").turn(
        "which port does the staging database use?",
        "The staging database listens on port 6543, because pgbouncer holds 5432.",
    );
    let id = approve(&home, "The staging database listens on port 6543.", &[]);
    let site = Site::open(&home, &[]);
    let text = "The staging database always listens on port 6543.";
    decide(&site, "one", "correct_memory", json!({ "id": id, "text": text })).json();
    decide(&site, "two", "undo_decision", json!({ "key": "one" })).json();
    assert_says(&visitor(&home).prompt("carry on"), &["pgbouncer"], &[]);
}

#[test]
fn an_undo_that_the_log_refuses_leaves_the_files_as_they_were() {
    let home = Home::new();
    home.call("init_project", json!({}));
    let issue = id_of(&home.call("log_issue", json!({ "symptom": "Uploads stall" })));
    let note = home.remember("Uploads are chunked.");
    let site = Site::open(&home, &[]);
    decide(&site, "one", "resolve_issue", json!({ "id": issue, "fix": "Flush" })).json();
    decide(&site, "one", "delete_memory", json!({ "id": note })).json();
    home.call("restore_memory", json!({ "id": note }));
    let refused = decide(&site, "two", "undo_decision", json!({ "key": "one" }));
    assert_says(&refused.body, &["nothing was undone"], &[]);
    assert_says(&fs::read_to_string(home.folder().join("issues.jsonl")).unwrap(), &["Flush"], &[]);
}
