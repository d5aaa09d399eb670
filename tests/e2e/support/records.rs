//! Logs written by hand, and conclusions.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Home;

pub const NOW: &str = "2026-06-01T12:00:00.000Z";

/// A home whose clock stands at [`NOW`], and whose log holds these records.
pub fn home_with(records: &[Value]) -> Home {
    let home = Home::new();
    home.set_clock(NOW);
    home.write(home.log(), lines(records));
    home
}

/// A record as Pathmark writes it, with `fields` laid over it.
pub fn record(id: &str, text: &str, fields: Value) -> Value {
    let at = fields.get("createdAt").cloned().unwrap_or(json!("2026-05-30T12:00:00.000Z"));
    let record = json!({
        "id": id, "kind": "memory", "text": text, "tags": [], "source": "mcp", "createdAt": at, "updatedAt": at,
    });
    with(record, fields)
}

/// The object with `fields` laid over it.
pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn path(value: &Value) -> PathBuf {
    text(value).into()
}

pub fn propose(home: &Home, claim: &str, tags: &[&str]) -> String {
    text(&home.call("create_conclusion", json!({"text": claim, "tags": tags}))["proposal"]["id"])
        .into()
}

pub fn approve(home: &Home, claim: &str, tags: &[&str]) -> String {
    let id = propose(home, claim, tags);
    home.call("approve_conclusion", json!({ "id": id }));
    id
}

/// The message of an operation that must fail.
#[track_caller]
pub fn refusal(home: &Home, operation: &str, arguments: Value) -> String {
    text(&home.try_call(operation, arguments).unwrap_err()["message"]).into()
}
