//! Transcripts, line by line, where their harnesses keep them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{
    Home,
    records::{self, with},
};

pub fn says(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content.into() } })
}

pub fn answers(text: &str) -> Value {
    json!({ "type": "assistant", "message": { "stop_reason": "end_turn", "content": [{ "type": "text", "text": text }] } })
}

pub fn calls(tool: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": "t1", "name": tool, "input": input }] } })
}

pub fn claude_session(home: &Home, id: &str, lines: &[Value]) -> PathBuf {
    let place = json!({ "sessionId": id, "cwd": home.folder() });
    let lines: Vec<Value> = lines.iter().map(|line| with(place.clone(), line.clone())).collect();
    home.write(home.path().join(format!(".claude/projects/any/{id}.jsonl")), records::lines(&lines))
}

pub fn event(kind: &str, fields: Value) -> Value {
    json!({ "type": "event_msg", "payload": with(json!({ "type": kind }), fields) })
}

pub fn codex_turn(prompt: &str, answer: &str) -> Vec<Value> {
    vec![
        event("user_message", json!({ "message": prompt })),
        event("agent_message", json!({ "message": answer, "phase": "final_answer" })),
    ]
}

pub fn codex_session(home: &Home, header: Value, lines: &[Value]) -> PathBuf {
    let file = format!(".codex/sessions/rollout-{}.jsonl", header["id"].as_str().unwrap());
    let header =
        json!({ "type": "session_meta", "payload": with(json!({ "cwd": home.folder() }), header) });
    home.write(home.path().join(file), records::lines(&[&[header], lines].concat()))
}

pub fn gemini_session(home: &Home, lines: &[Value]) {
    let header = json!({ "sessionId": "g1", "projectHash": "0" });
    home.write(
        home.path().join(".gemini/tmp/p/chats/s.jsonl"),
        records::lines(&[&[header], lines].concat()),
    );
}

pub fn kimi_session(home: &Home, lines: &[Value]) {
    let dir = home.path().join(".kimi-code/sessions/wd_p/session_1");
    let header = json!({ "type": "metadata", "protocol_version": "1.5" });
    home.write(dir.join("state.json"), json!({ "cwd": home.folder() }).to_string());
    home.write(dir.join("agents/main/wire.jsonl"), records::lines(&[&[header], lines].concat()));
}

pub fn kimi_says(origin: Value, text: &str) -> Value {
    json!({ "type": "context.append_message", "message": { "role": "user", "content": [{ "type": "text", "text": text }], "origin": origin } })
}

/// Imports every transcript of the home, twice, and gives the turns as "person: …" or "agent: …".
#[track_caller]
pub fn imported(home: &Home) -> Vec<String> {
    let report = home.json(&["import-native", "transcripts"]);
    assert!(!report.to_string().contains("unreadable"), "{report}");
    assert_eq!(home.json(&["import-native", "transcripts"])["imported"], 0);
    turns(home)
}

pub fn turns(home: &Home) -> Vec<String> {
    let turn = |line: &Value| {
        let who = match super::tag(line, "role-")?.as_str() {
            "user" => "person",
            "assistant" => "agent",
            _ => return None,
        };
        Some(format!("{who}: {}", line["text"].as_str()?))
    };
    home.log_lines().iter().filter_map(turn).collect()
}
