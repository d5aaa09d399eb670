//! Conversations that another program hands over.

use serde_json::{Value, json};

use crate::support::records::text;
use crate::support::{Home, WAYMARK, each};

fn ingest(home: &Home, input: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    home.pipe(WAYMARK, &[&["ingest", "--client=kimi"], flags].concat(), input).json()
}

fn messages() -> Value {
    json!([
        {"role": "system", "text": "Be nice."},
        {"role": "user", "text": "Why does DB_PASSWORD=made-up-value fail?", "sessionId": "S1", "createdAt": "2026-05-01T10:00:00Z"},
        {"role": "Assistant", "content": [{"type": "text", "text": "It expired."}, {"type": "image"}], "session_id": "S1", "timestamp": 1_777_629_605},
        {"role": "user", "content": "thanks", "sessionId": "S1"},
    ])
}

#[test]
fn messages_become_captured_turns_once_in_whatever_form_they_come() {
    let home = Home::new();
    let scope = ["--namespace=work", "--tag=Chat"];
    assert_eq!(ingest(&home, messages().to_string(), &["--dry-run"])["imported"], 2);
    let done = ingest(&home, messages().to_string(), &scope);
    assert_eq!((&done["imported"], &done["skipped"]), (&json!(2), &json!(2)));
    let entries = &home.call("session_trace", json!({"sessionId": "S1"}))["entries"];
    assert_eq!(each(entries, "text"), ["Why does DB_PASSWORD=[REDACTED] fail?", "It expired."]);
    assert_eq!(each(entries, "at"), ["2026-05-01T10:00:00.000Z", "2026-05-01T10:00:05.000Z"]);
    let found = &home
        .call("search_memory", json!({"query": "expired", "namespace": "work", "tags": ["chat"]}))
        ["results"][0];
    assert_eq!(
        json!([found["standing"], found["project"], found["origin"]["harness"]]),
        json!(["captured", "project", "kimi"])
    );

    let by_line = crate::support::records::lines(messages().as_array().unwrap());
    for input in [
        format!("{:#}", json!({"messages": messages()})).into_bytes(),
        json!({"title": "Login", "messages": messages()}).to_string().into_bytes(),
        format!("\u{FEFF}{by_line}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let again = ingest(&home, input, &scope);
        assert_eq!((&again["imported"], &again["skipped"]), (&json!(0), &json!(4)), "{again}");
    }
}

#[test]
fn a_conversation_without_ids_or_times_can_grow_and_be_handed_over_again() {
    let home = Home::new();
    let mut messages = vec![json!({"role": "user", "text": "Run the tests."}); 2];
    assert_eq!(ingest(&home, json!(messages).to_string(), &[])["imported"], 2);
    messages.push(json!({"role": "assistant", "text": "They pass."}));
    messages.push(json!({"text": "Who said this?"}));
    let grown = ingest(&home, format!("{:#}", json!(messages)), &[]);
    assert_eq!(grown["imported"], 1);
    let example = text(&grown["skippedBecause"][1]["examples"][0]);
    assert!(example.starts_with("line 14: ") && example.contains("role"), "{grown}");
    assert!(
        home.pipe(WAYMARK, &["ingest", "--client=kimi"], "hello")
            .failure()
            .contains("holds no message")
    );
}
