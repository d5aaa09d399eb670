//! Traces, ratings and the audit.

use serde_json::{Value, json};

use crate::support::records::{approve, home_with, record, refusal, text};
use crate::support::{Home, each, files_holding};

fn step(id: &str, second: u32, tag: &str, activity: Value) -> Value {
    let at = format!("2026-06-01T10:00:{second:02}.000Z");
    record(
        id,
        &format!("Text of {id}."),
        json!({"tags": [tag, "session:abc"], "createdAt": at, "activity": activity}),
    )
}

fn recall_of(ids: &[&str]) -> Value {
    json!({"type": "recall", "queryHash": "h", "memoryIds": ids, "memoryCount": ids.len()})
}

#[test]
fn a_trace_shows_one_session_in_the_order_of_time() {
    let tool = json!({"type": "tool", "toolName": "Bash", "status": "error", "filesChanged": "unknown", "exitCode": 2, "outputPreview": "boom"});
    let home = home_with(&[
        step("answer", 9, "role-assistant", Value::Null),
        step("prompt", 1, "role-user", Value::Null),
        step("recall", 1, "pathmark-activity", recall_of(&["m"])),
        step("call", 5, "pathmark-activity", tool),
        record("other", "Another session.", json!({"tags": ["role-user", "session:xyz"]})),
    ]);
    home.call("rate_recall", json!({"recallId": "recall", "relevantIds": ["m"]}));
    let trace = home.shim(&["--tools", "core"]).call("session_trace", json!({"sessionId": "ABC"}));
    assert_eq!(each(&trace["entries"], "type"), ["user", "recall", "tool", "assistant"]);
    let entries = &trace["entries"];
    assert_eq!(
        entries[0],
        json!({"recordId": "prompt", "at": "2026-06-01T10:00:01.000Z", "type": "user", "text": "Text of prompt."})
    );
    assert_eq!(
        json!([entries[1]["memoryIds"], entries[2]["outputPreview"], trace["truncated"]]),
        json!([["m"], "boom", false])
    );

    let latest = home
        .call("session_trace", json!({"sessionId": "abc", "limit": 2, "includeOutputs": false}));
    assert_eq!(each(&latest["entries"], "recordId"), ["call", "answer"]);
    assert!(latest["truncated"] == true && !latest.to_string().contains("boom"));
    assert_eq!(
        home.with("WAYMARK_NAMESPACE", "work").call("session_trace", json!({"sessionId": "abc"}))["entries"],
        json!([])
    );
}

#[test]
fn a_trace_that_is_too_long_for_a_result_keeps_its_end() {
    let turn = |n| {
        record(
            &format!("t{n}"),
            &"long ".repeat(200),
            json!({"tags": ["role-user", "session:abc"]}),
        )
    };
    let home = home_with(&(0..90).map(turn).collect::<Vec<_>>());
    let trace = home.shim(&["--tools", "core"]).call("session_trace", json!({"sessionId": "abc"}));
    assert_eq!(
        (each(&trace["entries"], "recordId").pop().unwrap().as_str(), &trace["truncated"]),
        ("t89", &json!(true))
    );
}

#[test]
fn precision_is_unknown_until_a_recall_is_rated() {
    let home = Home::new().with("PATHMARK_NAMESPACE", "work");
    let good = approve(&home, "Invoices are rounded to cents.", &[]);
    let poor = approve(&home, "Invoices have rounded corners.", &[]);
    let answer = home.run(&["chat", "rounded invoices"]).json();
    let precision = || home.run(&["audit"]).json()["precision"].clone();
    assert_eq!(json!([precision()["status"], precision()["value"]]), json!(["unlabeled", null]));

    let recall = text(&answer["recallId"]);
    let note = "--note=DB_PASSWORD=made-up-value";
    let rated = home
        .run(&["feedback", "--recall-id", recall, "--relevant", &good, "--irrelevant", &poor, note])
        .json();
    assert_eq!(
        json!([rated["relevantIds"], rated["note"]]),
        json!([[good], "DB_PASSWORD=[REDACTED]"])
    );
    assert_eq!(json!([precision()["status"], precision()["value"]]), json!(["labeled", 0.5]));
    home.call("rate_recall", json!({"recallId": recall, "relevantIds": [poor]}));
    assert_eq!(precision()["value"], 1.0);
    assert!(
        files_holding(&home.store(), "made-up-value").is_empty()
            && home.search("recall answer").is_empty()
    );

    for (rating, cause) in [
        (json!({"recallId": good, "relevantIds": [good]}), "no recall"),
        (json!({"recallId": recall}), "at least one"),
        (json!({"recallId": recall, "relevantIds": ["stranger"]}), "not part of"),
        (json!({"recallId": recall, "relevantIds": [good], "irrelevantIds": [good]}), "both"),
    ] {
        assert!(refusal(&home, "rate_recall", rating).contains(cause), "{cause}");
    }
}

#[test]
fn the_audit_counts_what_is_stored_and_what_was_recalled() {
    let within = |id, said, day: &str, tag| {
        record(
            id,
            said,
            json!({"tags": ["session:abc", tag], "createdAt": format!("2026-{day}T10:00:00.000Z")}),
        )
    };
    let home = home_with(&[
        within("stale", "An old turn.", "04-22", "role-user"),
        within("fresh", "A new turn.", "05-30", "role-user"),
        within("note", "A note.", "05-31", "x"),
        within("twin", "a  NOTE.", "05-31", "x"),
        record("outside", "Another scope.", json!({})),
        record("rule", "A rule.", json!({"kind": "conclusion", "evidenceIds": ["fresh"]})),
        step("r1", 0, "pathmark-activity", recall_of(&["stale", "fresh", "outside"])),
        step("r2", 0, "pathmark-activity", recall_of(&["fresh", "gone"])),
    ]);
    let audit = home.run(&["audit", "--tag=session:abc", "--days=7"]).json();
    assert_eq!(
        audit["recall"],
        json!({
            "events": 2, "totalReferences": 5, "uniqueRecalledRecords": 2, "capturesPerRecallEvent": 1.5,
            "notRecalledInWindow": 2, "ageDays": {"mean": 14.6667, "median": 2.0, "p95": 40.0},
            "staleRawReferences": 1, "outOfScopeReferences": 1, "missingReferences": 1,
        })
    );
    let inventory = &audit["inventory"];
    assert_eq!(
        json!([
            inventory["activeRecords"],
            inventory["exactDuplicateRecords"],
            inventory["exactDuplicateRate"]
        ]),
        json!([6, 1, 0.25])
    );
    assert_eq!(audit["synthesis"]["rawEvidenceConclusionCoverage"], 0.5);
}
