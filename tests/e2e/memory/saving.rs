//! Saving, changing and deleting records.

use serde_json::json;

use crate::support::{Home, SHIM, Shim, each};

#[test]
fn one_agent_finds_what_another_saved_and_sees_who_said_it() {
    let home = Home::new();
    let mut codex = Shim::spawn(&mut home.command(SHIM));
    codex.initialize("codex-mcp-client");
    let saved = codex.call(
        "remember",
        json!({"text": "  We sign releases with minisign. ", "tags": ["Release", " release"]}),
    );
    assert_eq!(saved["text"], "We sign releases with minisign.");
    assert_eq!(
        (&saved["kind"], &saved["source"], &saved["tags"][0]),
        (&json!("memory"), &json!("mcp"), &json!("release"))
    );

    let recalled = home
        .shim(&["--tools", "core"])
        .call("recall_memory", json!({"query": "how are releases signed?"}));
    assert_eq!(recalled["mode"], "transparent_recall");
    assert_eq!(each(&recalled["usedMemories"], "id"), [saved["id"].as_str().unwrap()]);
    let context = recalled["context"].as_str().unwrap();
    assert!(
        context.contains("[unreviewed, just now, from codex, in project] We sign releases"),
        "{context}"
    );
}

#[test]
fn the_same_text_with_the_same_tags_is_saved_once_in_a_project() {
    let home = Home::new();
    let id = home.remember("Use the ﬁle cache");
    let again = home.call("remember", json!({"text": "use  the FILE\ncache"}));
    assert_eq!((&again["id"], &again["created"]), (&json!(id), &json!(false)));
    assert_ne!(
        home.call("remember", json!({"text": "Use the file cache", "tags": ["x"]}))["id"],
        id
    );
    assert_ne!(home.at("other").remember("Use the file cache"), id);
    assert_ne!(home.remember("Use the file cache!"), id);
}

#[test]
fn an_update_appends_and_keeps_the_last_fifty_versions() {
    let home = Home::new();
    let id = home.remember("version 0");
    let mut shim = home.shim(&["--tools", "core"]);
    for version in 1..=52 {
        shim.call("update_memory", json!({"id": id, "text": format!("version {version}")}));
    }
    let history = each(&home.json(&["show", &id])["history"], "text");
    assert_eq!((history.len(), &*history[0], &*history[49]), (50, "version 2", "version 51"));
    assert_eq!(home.search("version"), ["version 52"]);
    let lines = home.log_lines();
    assert_eq!(lines.len(), 53);
    assert!(lines.iter().all(|line| line.get("history").is_none()));
}

#[test]
fn an_expiry_hides_a_record_until_it_is_cleared() {
    let home = Home::new();
    home.set_clock("2026-01-01");
    let id = home
        .call("remember", json!({"text": "freeze until spring", "expiresAt": "2026-03-01"}))["id"]
        .clone();
    home.call("update_memory", json!({"id": id, "tags": ["release"]}));
    assert_eq!(home.search("freeze").len(), 1);
    home.set_clock("2026-03-01");
    assert!(home.search("freeze").is_empty());
    assert_eq!(home.call("recall_memory", json!({"ids": [id]}))["usedMemories"], json!([]));
    assert_eq!(home.json(&["doctor"])["expiredRecords"], 1);
    home.call("update_memory", json!({"id": id, "expiresAt": null}));
    assert_eq!(home.search("freeze").len(), 1);
}

#[test]
fn superseding_links_both_records_and_keeps_the_scope() {
    let home = Home::new();
    let old = home.call(
        "remember",
        json!({"text": "the port is 8410", "tags": ["api"], "namespace": "work"}),
    );
    let result = home
        .at("elsewhere")
        .call("supersede_memory", json!({"id": old["id"], "text": "the port is 8411"}));
    let new = &result["replacement"];
    assert_eq!(
        (&result["status"], &new["supersedes"], &new["tags"]),
        (&json!("superseded"), &old["id"], &old["tags"])
    );
    assert_eq!(home.search("port"), ["the port is 8411"]);
    assert_eq!(home.json(&["show", old["id"].as_str().unwrap()])["supersededBy"], new["id"]);
    let error = home.try_call("update_memory", json!({"id": old["id"], "text": "x"})).unwrap_err();
    assert!(error["hint"].as_str().unwrap().contains(new["id"].as_str().unwrap()));
}

#[test]
fn a_forgotten_record_can_be_restored() {
    let home = Home::new();
    let id = home.remember("staging needs the VPN");
    assert!(home.run(&["forget", &id]).ok().contains(&format!("waymark restore {}", &id[..8])));
    assert!(home.search("VPN").is_empty());
    assert_eq!(home.json(&["doctor"])["deletedRecords"], 1);
    home.run(&["restore", &id]).ok();
    assert_eq!(home.search("VPN"), ["staging needs the VPN"]);
}

#[test]
fn callers_cannot_set_reserved_tags() {
    let tags = [
        "approval-approved",
        "pathmark-activity",
        "redacted",
        "memory-quarantined",
        "approval-flow",
    ];
    let saved = Home::new().at("").call("remember", json!({"text": "x", "tags": tags}));
    assert_eq!(
        (&saved["tags"], &saved["standing"]),
        (&json!(["approval-flow"]), &json!("unreviewed"))
    );
}
