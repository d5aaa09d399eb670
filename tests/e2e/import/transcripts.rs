//! The harnesses' own transcripts.

use serde_json::{Value, json};

use super::{database, import, read, saved, skipped, tag, texts, transcript};
use crate::support::{Home, SHIM, WAYMARK, fixture, records::lines};

const EXCHANGE: [&str; 2] = ["How do we run the tests here?", "Run cargo nextest run."];
const CODEX_SESSION: &str = "01a2aba8-cb69-72c3-b6e2-00b68a9e4273";

#[test]
fn each_harness_gives_its_prompt_and_final_answer_and_no_commentary() {
    for (file, harness) in [
        ("claude-code/transcript.jsonl", "claude-code"),
        ("codex/transcript.jsonl", "codex"),
        ("opencode/export.json", "opencode"),
        ("gemini-cli/transcript.jsonl", "gemini-cli"),
    ] {
        let home = Home::new();
        import(&home, "transcripts", &fixture(&format!("harnesses/{file}")));
        // Gemini CLI stores a stop hook's request exactly as it does a prompt.
        let said: Vec<_> = texts(&home)
            .into_iter()
            .filter(|text| harness != "gemini-cli" || !text.starts_with("BLOCK_MARK"))
            .collect();
        assert_eq!(said, EXCHANGE, "{file}");
        let answer = saved(&home, "nextest");
        assert_eq!(
            (&answer["waymark"]["origin"]["harness"], tag(&answer, "role-")),
            (&json!(harness), Some("assistant".into()))
        );
        assert!(answer["createdAt"].as_str().unwrap().starts_with("2026-12-25T05:2"), "{answer}");
        // Gemini CLI's transcript gives only a hash of the folder.
        let place = tag(&answer, "project:").or_else(|| tag(&answer, "workspace:")).unwrap();
        assert_eq!(place, if harness == "gemini-cli" { "a79c507685ed" } else { "project" });

        let piped = Home::new();
        piped.pipe(WAYMARK, &["ingest", "--client", harness], transcript(file)).ok();
        assert_eq!(saved(&piped, "nextest")["id"], answer["id"]);
    }
}

#[test]
fn without_a_path_it_reads_every_harnesss_folder() {
    let home = Home::new();
    let at_home = home.at("");
    at_home.write(
        ".claude/projects/-home-dev-project/s.jsonl",
        transcript("claude-code/transcript.jsonl"),
    );
    at_home.write(".claude/projects/-home-dev-project/s/subagents/agent-1.meta.json", "{}");
    at_home.write(
        ".codex/sessions/2026/12/25/rollout-1.jsonl",
        transcript("codex/transcript-code-mode.jsonl"),
    );
    at_home.write(
        ".gemini/tmp/project/chats/session-1.jsonl",
        transcript("gemini-cli/transcript.jsonl"),
    );
    at_home.write(".gemini/tmp/project/.project_root", home.folder().to_str().unwrap());
    at_home.write(
        ".gemini/tmp/project/logs.json",
        r#"[{"sessionId":"s","type":"user","message":"x"}]"#,
    );
    database(&home, ".local/share/opencode/opencode.db", &read("opencode/opencode.sql"));

    let report = home.json(&["import-native", "transcripts"]);
    assert!(!report.to_string().contains("unreadable"), "{report}");
    let answers: Vec<_> =
        home.log_lines().into_iter().filter(|line| line["text"] == EXCHANGE[1]).collect();
    let origins = answers.iter().map(|answer| answer["waymark"]["origin"].clone());
    assert_eq!(
        crate::support::each(&origins.collect(), "harness"),
        ["claude-code", "codex", "gemini-cli", "opencode"]
    );
    assert_eq!(
        answers[2]["waymark"]["project"]["id"],
        home.call("get_config", json!({}))["project"]["id"]
    );
}

#[test]
fn a_turn_that_a_hook_captured_is_not_added_again() {
    let home = Home::new();
    for (event, field, text) in [
        ("UserPromptSubmit", "prompt", EXCHANGE[0]),
        ("Stop", "last_assistant_message", EXCHANGE[1]),
    ] {
        let payload = json!({ "hook_event_name": event, "session_id": CODEX_SESSION, "turn_id": "t1", "cwd": home.folder(), field: text });
        home.pipe(SHIM, &["hook", "codex"], payload.to_string()).ok();
    }
    crate::support::wait_until("both turns are saved", || home.search("tests nextest").len() == 2);
    assert_eq!(
        import(&home, "transcripts", &fixture("harnesses/codex/transcript.jsonl"))["imported"],
        0
    );
}

#[test]
fn pathmarks_turns_are_not_doubled_and_its_commentary_is_deleted() {
    let home = Home::new();
    let turn = |id: &str, role: &str, text: &str, at: &str| json!({ "id": id, "kind": "memory", "text": text, "tags": [format!("role-{role}"), format!("session:{CODEX_SESSION}")], "createdAt": at, "updatedAt": at });
    let store = home.write(
        "old/memory.jsonl",
        lines(&[
            turn("prompt", "user", EXCHANGE[0], "2026-12-25T05:24:58.169Z"),
            turn(
                "commentary",
                "assistant",
                "Let me check memory first.",
                "2026-12-25T05:24:58.841Z",
            ),
            turn(
                "said-another-time",
                "assistant",
                "Let me check memory first.",
                "2026-12-25T05:40:00.000Z",
            ),
        ]),
    );
    import(&home, "pathmark", &store);

    let report = import(&home, "transcripts", &fixture("harnesses/codex/transcript.jsonl"));
    assert_eq!((&report["imported"], &report["commentaryDeleted"]), (&json!(1), &json!(1)));
    let deleted: Vec<_> =
        home.log_lines().into_iter().filter(|line| line["deletedAt"].is_string()).collect();
    assert_eq!(crate::support::each(&deleted.into(), "id"), ["commentary"]);

    home.call("restore_memory", json!({ "id": "commentary" }));
    home.call("update_memory", json!({ "id": "prompt", "text": "A prompt that was corrected." }));
    let again = import(&home, "transcripts", &fixture("harnesses/codex/transcript.jsonl"));
    assert_eq!((&again["imported"], &again["commentaryDeleted"]), (&json!(0), &json!(null)));
}

#[test]
fn the_forms_that_older_releases_wrote_are_read() {
    let claude = |kind: &str, id: &str, content: Value| json!({ "type": kind, "sessionId": "s", "message": { "id": id, "stop_reason": null, "content": content } });
    let codex = |kind: &str, payload: Value| json!({ "type": kind, "payload": payload });
    let gemini =
        |id: &str, kind: &str, text: &str| json!({ "id": id, "type": kind, "content": text });
    let transcripts = [
        lines(&[
            json!({ "type": "summary", "leafUuid": "x" }),
            claude(
                "user",
                "",
                json!([{ "type": "image" }, { "type": "text", "text": EXCHANGE[0] }]),
            ),
            claude("assistant", "m1", json!([{ "type": "text", "text": "Let me look." }])),
            claude("assistant", "m1", json!([{ "type": "tool_use" }])),
            claude("user", "", json!([{ "type": "tool_result", "content": "output" }])),
            claude("assistant", "m2", json!([{ "type": "thinking", "thinking": "Hm." }])),
            claude("assistant", "m2", json!([{ "type": "text", "text": EXCHANGE[1] }])),
        ]),
        lines(&[
            codex("session_meta", json!({ "id": "s", "source": "cli" })),
            codex("event_msg", json!({ "type": "user_message", "message": EXCHANGE[0] })),
            codex("event_msg", json!({ "type": "agent_message", "message": "Let me look." })),
            codex("response_item", json!({ "type": "function_call" })),
            codex("event_msg", json!({ "type": "agent_message", "message": EXCHANGE[1] })),
        ]),
        format!(
            "{:#}",
            json!({ "sessionId": "s", "projectHash": "0", "messages": [gemini("1", "user", EXCHANGE[0]), gemini("2", "info", "Switched model."), gemini("3", "gemini", EXCHANGE[1])] })
        ),
    ];
    for transcript in transcripts {
        let home = Home::new();
        import(&home, "transcripts", &home.write("old/s.jsonl", &transcript));
        assert_eq!(texts(&home), EXCHANGE, "{transcript}");
    }
}

#[test]
fn a_transcript_that_was_cut_short_gives_the_rest_once_it_has_grown() {
    let home = Home::new();
    let whole = transcript("claude-code/transcript.jsonl");
    let report = import(
        &home,
        "transcripts",
        &home.write("live/s.jsonl", &whole[..whole.find(EXCHANGE[1]).unwrap()]),
    );
    assert!(skipped(&report, "unreadable").contains("s.jsonl: line "));
    assert_eq!(import(&home, "transcripts", &home.write("live/s.jsonl", &whole))["imported"], 1);
    assert_eq!(texts(&home), EXCHANGE);
}

#[test]
fn subagents_and_excluded_folders_are_left_out() {
    let home = Home::new();
    home.configure(&format!("capture_exclude = [{}]", json!(home.folder().join("secret"))));
    let session = |meta: Value| {
        lines(&[
            json!({ "type": "session_meta", "payload": meta }),
            json!({ "type": "event_msg", "payload": { "type": "user_message", "message": EXCHANGE[0] } }),
        ])
    };
    home.write(
        "sessions/a.jsonl",
        session(json!({ "id": "a", "source": { "subagent": "review" } })),
    );
    home.write(
        "sessions/b.jsonl",
        session(json!({ "id": "b", "cwd": home.folder().join("secret/app") })),
    );

    let report = import(&home, "transcripts", &home.folder().join("sessions"));
    assert_eq!(report["imported"], 0);
    assert_eq!(
        [skipped(&report, "subagent"), skipped(&report, "excluded")],
        [r#"["a"]"#, r#"["session b"]"#]
    );
}
