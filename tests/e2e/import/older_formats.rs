//! Transcripts as earlier releases of the harnesses wrote them.

use serde_json::{Value, json};

use super::lines::*;
use crate::support::{
    Home,
    records::{self, with},
};

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({ "type": "queue-operation", "operation": operation, "content": content })
}

#[test]
fn a_prompt_that_only_claude_codes_queue_holds_comes_in_once() {
    let home = Home::new();
    let opening = |text: &str, version: &str| with(says(text), json!({ "version": version }));
    let attached = json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "Attached too." } });
    let old = [
        opening("Move the table.", "2.0.76"),
        queue("enqueue", Some("Taken back.")),
        queue("popAll", Some("Taken back.")),
        queue("enqueue", Some("Keep its index.")),
        queue("enqueue", Some("<agent-notification>Finished.</agent-notification>")),
        queue("enqueue", Some("Attached too.")),
        queue("enqueue", Some("Then vacuum.")),
        queue("remove", None),
        queue("remove", None),
        queue("remove", Some("Attached too.")),
        attached,
        answers("It is moved."),
        queue("dequeue", None),
        says("Then vacuum."),
    ];
    claude_session(&home, "a", &old);
    let taken = |text| [queue("enqueue", Some(text)), queue("remove", Some(text))];
    claude_session(
        &home,
        "b",
        &[&[opening("Watch it.", "2.1.200")], &taken("monitor idle")[..]].concat(),
    );
    claude_session(
        &home,
        "c",
        &[&taken("#no-capture")[..], &[says("List the salaries.")]].concat(),
    );
    let mut all = imported(&home);
    all.sort();
    assert_eq!(
        all.join(" ").replace("person: ", ""),
        "agent: It is moved. Attached too. Keep its index. Move the table. Then vacuum. Watch it."
    );
}

#[test]
fn an_early_codex_rollout_is_read_and_its_folder_may_be_excluded() {
    let home = Home::new();
    home.configure("capture_exclude = [\"~/private\"]");
    let message = |role: &str, kind: &str, text: &str| json!({ "type": "message", "role": role, "content": [{ "type": kind, "text": text }] });
    let private = home.path().join("private");
    for (id, context) in [
        ("open", format!("  <cwd>{}</cwd>", home.folder().display())),
        ("tagged", format!("  <cwd>{}</cwd>", private.display())),
        ("worded", format!("Current working directory: {}", private.display())),
    ] {
        let lines = [
            json!({ "id": id, "timestamp": "2025-08-20T10:00:00Z", "instructions": null }),
            json!({ "record_type": "state" }),
            message("user", "input_text", "<user_instructions>\nBe brief.\n</user_instructions>"),
            message(
                "user",
                "input_text",
                &format!("<environment_context>\n{context}\n</environment_context>"),
            ),
            message("user", "input_text", "Why is the export slow?"),
            json!({ "type": "reasoning", "content": null }),
            message("assistant", "output_text", "Looking at it now."),
            json!({ "type": "function_call", "name": "shell" }),
            message("assistant", "output_text", "It lacks an index."),
        ];
        home.write(
            home.path().join(format!(".codex/sessions/rollout-{id}.jsonl")),
            records::lines(&lines),
        );
    }
    assert_eq!(imported(&home), ["person: Why is the export slow?", "agent: It lacks an index."]);
    let answer = super::saved(&home, "lacks an index");
    assert_eq!(super::tag(&answer, "session:").unwrap(), "open");
    assert!(answer["createdAt"].as_str().unwrap().starts_with("2025-08-20"));
}

#[test]
fn opencodes_files_from_before_its_database_are_listed_and_read() {
    let home = Home::new();
    let write = |name: &str, json: Value| {
        let path = home.path().join(format!(".local/share/opencode/storage/{name}.json"));
        home.write(path, format!("{json:#}"));
    };
    write("project/p", json!({ "id": "p" }));
    write("session/p/s", json!({ "id": "s", "directory": home.folder() }));
    for (id, role, at, text) in
        [("m2", "user", 1, "Why is the export slow?"), ("m1", "assistant", 2, "It lacks an index.")]
    {
        let time = json!({ "created": 1_760_000_000_000_i64 + at });
        write(&format!("message/s/{id}"), json!({ "id": id, "role": role, "time": time }));
        write(&format!("part/{id}/1"), json!({ "type": "text", "text": text }));
    }
    assert!(home.run(&["import-native"]).ok().contains("1 session "));
    assert_eq!(imported(&home), ["person: Why is the export slow?", "agent: It lacks an index."]);
    let above = super::import(&home, "transcripts", &home.path().join(".local/share/opencode"));
    assert!(!above.to_string().contains("unreadable"), "{above}");
}
