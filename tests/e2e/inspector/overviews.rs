//! The lists and counts that the page shows.

use serde_json::{Value, json};

use crate::support::{Home, each, records::with};

fn texts(home: &Home, arguments: Value) -> Vec<String> {
    each(&home.call("browse_records", arguments)["records"], "text")
}

/// Two sessions of one project, and a note that both recalled.
fn home_with_sessions() -> Home {
    let home = Home::new().with("TZ", "UTC");
    let line = |id: &str, at: &str, harness: &str, tags: &[&str], more: Value| {
        let record = json!({
            "id": id, "kind": "memory", "text": format!("text of {id}"), "tags": ([tags, &["project:shop"]].concat()),
            "createdAt": at, "updatedAt": at, "waymark": { "origin": { "channel": "hook", "harness": harness } },
        });
        format!("{}\n", with(record, more))
    };
    let recall = |ids: &[&str]| {
        let injected: Vec<_> = ids
            .iter()
            .map(|id| json!({ "id": id, "reason": "matches cache", "chars": 40 }))
            .collect();
        json!({ "activity": { "type": "recall", "memoryIds": ids, "memoryCount": ids.len(), "injected": injected } })
    };
    let log = [
        line("note", "2026-03-01T09:00:00Z", "codex", &[], json!({})),
        line("a1", "2026-03-02T23:58:00Z", "codex", &["session:a", "role-user"], json!({})),
        line(
            "a2",
            "2026-03-02T23:58:01Z",
            "codex",
            &["session:a", "pathmark-activity"],
            recall(&["note"]),
        ),
        line("a3", "2026-03-03T00:00:00Z", "codex", &["session:a", "role-assistant"], json!({})),
        line("a4", "2026-03-03T00:01:00Z", "codex", &["session:a", "role-user"], json!({})),
        line("b1", "2026-03-03T10:00:00Z", "cursor", &["session:b", "role-user"], json!({})),
        line(
            "b2",
            "2026-03-03T10:00:01Z",
            "cursor",
            &["session:b", "pathmark-activity"],
            recall(&["a1", "note"]),
        ),
        line(
            "b3",
            "2026-03-03T10:00:02Z",
            "cursor",
            &["session:b", "pathmark-activity"],
            recall(&[]),
        ),
    ];
    home.write(home.log(), log.concat());
    home.set_clock("2026-03-03T12:00:00Z");
    home
}

#[test]
fn browsing_filters_and_pages() {
    let home = Home::new();
    let other = home.at("other");
    for (place, day, text) in
        [(&home, 1, "first cache"), (&other, 2, "second cache"), (&home, 3, "third queue")]
    {
        home.set_clock(&format!("2026-03-0{day}T12:00:00Z"));
        place.remember(text);
    }
    home.set_clock("2026-03-04T12:00:00Z");
    let global = home
        .shim(&[])
        .call("remember", json!({ "text": "fourth cache", "tags": ["global-memory"] }));

    let page = home.call("browse_records", json!({ "limit": 2, "offset": 1 }));
    assert_eq!(each(&page["records"], "text"), ["third queue", "second cache"]);
    assert_eq!((&page["total"], &page["hasMore"]), (&json!(4), &json!(true)));
    assert_eq!(texts(&home, json!({ "offset": 9 })), [""; 0]);
    assert_eq!(texts(&home, json!({ "project": "other" })), ["second cache"]);
    assert_eq!(texts(&home, json!({ "project": "project", "query": "caches" })), ["first cache"]);
    assert_eq!(texts(&home, json!({ "global": true })), ["fourth cache"]);
    assert_eq!(texts(&home, json!({ "agent": "test-harness" })), ["fourth cache"]);
    assert_eq!(
        texts(&home, json!({ "createdFrom": "2026-03-02", "createdBefore": "2026-03-03" })),
        ["second cache"]
    );

    home.call("delete_memory", json!({ "id": global["id"] }));
    assert_eq!(texts(&home, json!({ "removed": true })), ["fourth cache"]);
    assert_eq!(texts(&home, json!({ "removed": true, "query": "cache" })), ["fourth cache"]);
    assert_eq!(texts(&home, json!({ "query": global["id"] })), ["fourth cache"]);
    let projects = home.call("browse_projects", json!({}));
    assert_eq!(each(&projects["projects"], "name"), ["project", "other"]);
    assert_eq!(
        (&projects["projects"][0]["records"], &projects["globalRecords"]),
        (&json!(2), &json!(0))
    );
}

#[test]
fn a_word_is_found_at_every_letter_of_typing_it() {
    let home = Home::new();
    home.remember("Run migrations before deploying");
    home.remember("The linter is strict");
    for typed in (2..=10).map(|letters| &"Migrations"[..letters]) {
        assert_eq!(
            texts(&home, json!({ "query": typed })),
            ["Run migrations before deploying"],
            "{typed}"
        );
    }
    assert_eq!(texts(&home, json!({ "query": "migr " })), [""; 0]);
}

#[test]
fn entries_of_project_files_are_browsed_with_the_log() {
    let home = Home::new();
    home.remember("Queues are durable");
    home.run(&["project", "init"]).ok();
    home.call("append_decision", json!({ "text": "Invoices are immutable" }));

    assert_eq!(home.call("browse_records", json!({}))["total"], 2);
    assert_eq!(texts(&home, json!({ "query": "invoices" })), ["Invoices are immutable"]);
    assert_eq!(texts(&home, json!({ "agent": "codex" })), [""; 0]);
    let id = &home.call("browse_records", json!({ "facet": "note" }))["records"][0]["id"];
    assert_eq!(texts(&home, json!({ "ids": [id] })), ["Invoices are immutable"]);
    assert_eq!(home.call("trace_record", json!({ "id": id }))["inProjectFile"], true);
}

#[test]
fn a_trace_has_history_and_lineage() {
    let home = Home::new();
    let replace = |id: &Value, text: &str| {
        home.call("supersede_memory", json!({ "id": id, "text": text }))["replacement"]["id"]
            .clone()
    };
    let middle = replace(&json!(home.remember("one worker")), "two workers");
    home.call("update_memory", json!({ "id": middle, "text": "2 workers" }));
    replace(&replace(&middle, "three workers"), "four workers");

    let trace = home.call("trace_record", json!({ "id": middle }));
    assert_eq!(each(&trace["record"]["history"], "text"), ["two workers"]);
    assert_eq!(each(&trace["predecessors"], "text"), ["one worker"]);
    assert_eq!(each(&trace["successors"], "text"), ["three workers", "four workers"]);
}

#[test]
fn sessions_recalls_and_days_are_counted() {
    let home = home_with_sessions();
    let sessions = &home.call("browse_sessions", json!({}))["sessions"];
    assert_eq!(each(sessions, "title"), ["text of b1", "text of a1"]);
    assert_eq!((&sessions[0]["recalled"], &sessions[1]["prompts"]), (&json!(2), &json!(2)));
    assert_eq!(
        each(
            &home.call("browse_sessions", json!({ "agent": "codex", "project": "shop" }))["sessions"],
            "id"
        ),
        ["a"]
    );

    let trace = home.call("trace_record", json!({ "id": "note" }));
    assert_eq!(each(&trace["recalls"], "session"), ["b", "a"]);
    assert_eq!(trace["recalls"][0]["reason"], "matches cache");

    let overview = home.call("get_overview", json!({ "days": 3 }));
    assert_eq!(
        overview["days"],
        json!([
            { "date": "2026-03-01", "captures": 0, "saves": 1, "recalls": 0 },
            { "date": "2026-03-02", "captures": 1, "saves": 0, "recalls": 1 },
            { "date": "2026-03-03", "captures": 3, "saves": 0, "recalls": 1 },
        ])
    );
    assert_eq!(each(&overview["agents"], "name"), ["codex", "cursor"]);
    assert_eq!(overview["logBytes"], std::fs::metadata(home.log()).unwrap().len());
}
