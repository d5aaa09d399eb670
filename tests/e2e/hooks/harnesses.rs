//! Each harness's own payloads, as recorded from the real programs, and its own reply shape.

use std::fs;

use serde_json::{Value, json};

use super::{activities, context, hook, said, tagged};
use crate::support::{
    Home,
    agents::agent,
    each, files_in, fixture,
    records::{approve, lines, with},
};

const QUESTION: &str = "How do we run the tests here?";
const ANSWER: &str = "Run cargo nextest run.";

fn recorded(home: &Home, harness: &str, name: &str) -> Value {
    let file = fs::read(fixture(&format!("harnesses/{harness}/hooks/{name}.json"))).unwrap();
    let mut payload: Value = serde_json::from_slice(&file).unwrap();
    payload["cwd"] = json!(home.folder());
    payload["transcript_path"] = json!(home.path().join("transcript.jsonl"));
    payload
}

/// Sends each payload twice, as a harness does when a hook is registered in two places.
fn replay(home: &Home, harness: &str, names: &[&str]) {
    for name in names.iter().flat_map(|name| [name, name]) {
        assert_eq!(
            hook(home, harness, recorded(home, harness, name).to_string()),
            Value::Null,
            "{name}"
        );
    }
}

fn write_transcript(home: &Home, entries: &[Value]) {
    home.write(home.path().join("transcript.jsonl"), lines(entries));
}

#[test]
fn a_claude_code_turn_is_captured_once() {
    let home = Home::new();
    let tools = ["post-tool-use-mcp", "post-tool-use-shell", "post-tool-use-failure"];
    replay(&home, "claude-code", &["session-start", "user-prompt-submit"]);
    replay(&home, "claude-code", &tools);
    replay(&home, "claude-code", &["subagent-stop", "stop", "stop-after-block", "session-end"]);

    assert_eq!(
        (said(&home, "user"), said(&home, "assistant")),
        (vec![QUESTION.into()], vec![ANSWER.into()])
    );
    let prompt = &tagged(&home, "role-user")[0];
    assert_eq!(prompt["waymark"]["origin"]["harness"], "claude-code");
    assert_eq!(prompt["waymark"]["project"]["name"], "project");
    assert_eq!(tagged(&home, "session:1023fb17-711b-4627-ad33-466f567df36f").len(), 4);
    let [mcp, shell, failed] = &activities(&home, "tool")[..] else { panic!("not three calls") };
    assert_eq!(
        (&mcp["toolName"], &mcp["inputPreview"]),
        (&json!("mcp__mem__recall"), &json!(r#"{"query":"tests"}"#))
    );
    assert_eq!(
        (&shell["commandPreview"], &shell["status"], &shell["durationMs"]),
        (&json!("echo hello"), &json!("success"), &json!(442))
    );
    assert_eq!(shell["outputHash"], waymark_protocol::ids::sha256_hex("hello"));
    assert_eq!(shell["outputPreview"], Value::Null);
    assert_eq!((&failed["status"], &failed["exitCode"]), (&json!("error"), &json!(2)));
}

#[test]
fn a_codex_turn_is_captured_once_with_the_exit_code_from_its_transcript() {
    let home = Home::new();
    let item = json!({ "type": "CommandExecution", "id": "call_2", "exit_code": 3 });
    write_transcript(&home, &[json!({ "type": "event_msg", "payload": { "item": item } })]);
    let tools = ["post-tool-use-mcp", "post-tool-use-shell"];
    replay(
        &home,
        "codex",
        &["session-start", "user-prompt-submit", tools[0], tools[1], "stop", "stop-after-block"],
    );
    let mut unlisted = recorded(&home, "codex", "post-tool-use-shell");
    unlisted["tool_use_id"] = "call_3".into();
    hook(&home, "codex", unlisted.to_string());

    assert_eq!(
        (said(&home, "user"), said(&home, "assistant")),
        (vec![QUESTION.into()], vec![ANSWER.into()])
    );
    let calls = activities(&home, "tool");
    assert_eq!(each(&json!(calls), "status"), ["success", "error", "unknown"]);
    assert_eq!(calls[1]["exitCode"], 3);
}

#[test]
fn a_gemini_turn_is_captured_without_its_context_and_commentary() {
    let home = Home::new();
    let message = |text: &str| json!({ "type": "gemini", "content": text });
    write_transcript(
        &home,
        &[message("Let me check memory first."), message(ANSWER), json!({ "$set": {} })],
    );
    let tools = ["after-tool-mcp", "after-tool-shell"];
    replay(
        &home,
        "gemini-cli",
        &["session-start", "before-agent", "pre-compress", tools[0], tools[1]],
    );
    replay(&home, "gemini-cli", &["after-agent", "after-agent-after-block"]);
    let mut failed = recorded(&home, "gemini-cli", "after-tool-shell");
    failed["timestamp"] = "2026-12-25T05:26:00.000Z".into();
    failed["tool_response"]["llmContent"] =
        "<untrusted_context>\nOutput: no\nExit Code: 7\nProcess Group PGID: 9\n</untrusted_context>".into();
    hook(&home, "gemini-cli", failed.to_string());

    assert_eq!(
        (said(&home, "user"), said(&home, "assistant")),
        (vec![QUESTION.into()], vec![ANSWER.into()])
    );
    let calls = activities(&home, "tool");
    assert_eq!(each(&json!(calls), "status"), ["success", "success", "error"]);
    assert_eq!(calls[2]["exitCode"], 7);
}

#[test]
fn gemini_gets_its_opening_context_again_at_the_prompt_after_a_compression() {
    let home = Home::new();
    approve(&home, "Releases are signed with minisign.", &[]);
    let send = |name: &str, trigger: &str| {
        let mut payload = recorded(&home, "gemini-cli", name);
        payload["trigger"] = trigger.into();
        hook(&home, "gemini-cli", payload.to_string())
    };
    assert!(context(&send("session-start", "")).contains("minisign"));
    send("pre-compress", "auto");
    assert_eq!(send("before-agent", ""), Value::Null);
    send("pre-compress", "manual");
    let output = send("before-agent", "");
    assert_eq!(output["hookSpecificOutput"]["hookEventName"], "BeforeAgent");
    assert!(context(&output).contains("minisign"));
}

#[test]
fn an_opencode_turn_loses_the_quotes_around_its_prompt() {
    let home = Home::new();
    let session = super::Session::new(&home, "opencode", "ses_A1");
    session.prompt(&format!("\"{QUESTION}\""));
    session.tool("bash", json!({ "command": "false" }), json!({ "output": "", "exit_code": 1 }));
    session.tool(
        "edit",
        json!({ "filePath": home.folder().join("src/a.rs") }),
        json!({ "output": "ok" }),
    );

    assert_eq!(said(&home, "user"), [QUESTION]);
    let calls = activities(&home, "tool");
    assert_eq!(
        (&calls[0]["status"], &calls[1]["changedFiles"]),
        (&json!("error"), &json!(["src/a.rs"]))
    );
}

#[test]
fn cursor_is_answered_in_its_own_shape_whichever_hook_it_runs() {
    let home = Home::new();
    home.configure("stop_check = true");
    approve(&home, "Releases are signed with minisign.", &[]);
    home.remember("The ledger importer rounds refunds with banker's rounding.");
    // Cursor runs a person's hooks in its own folder.
    let elsewhere = home.at(".cursor");
    let send = |harness: &str, event: &str, mut payload: Value| {
        payload["hook_event_name"] = event.into();
        (payload["conversation_id"], payload["generation_id"]) = ("c1".into(), "g1".into());
        payload["workspace_roots"] = json!([home.folder()]);
        hook(&elsewhere, harness, payload.to_string())
    };
    let started = send("cursor", "sessionStart", json!({}));
    assert!(started["additional_context"].as_str().unwrap().contains("minisign"));
    let prompt = json!({ "prompt": "how does the ledger importer round refunds" });
    let prompted = send("claude-code", "beforeSubmitPrompt", prompt.clone());
    assert!(prompted["additional_context"].as_str().unwrap().contains("banker"));
    assert_eq!(send("cursor", "beforeSubmitPrompt", prompt), json!({ "continue": true }));
    let shell = json!({ "tool_name": "Shell", "tool_use_id": "t1", "tool_input": { "command": "ls" }, "tool_output": r#"{"exitCode":0,"stdout":"a"}"#, "duration": 12.5 });
    assert_eq!(send("cursor", "postToolUse", shell), json!({}));
    send(
        "cursor",
        "postToolUse",
        json!({ "tool_name": "Write", "tool_use_id": "t2", "tool_input": { "file_path": "a.rs" } }),
    );
    send("cursor", "afterAgentResponse", json!({ "text": "It rounds half to even." }));
    assert_eq!(send("cursor", "stop", json!({ "status": "aborted", "loop_count": 0 })), json!({}));
    assert!(send("cursor", "stop", json!({ "status": "completed", "loop_count": 0 }))["followup_message"].is_string());

    assert_eq!(each(&tagged(&home, "role-user").into(), "source"), ["cursor"]);
    assert_eq!(said(&home, "assistant"), ["It rounds half to even."]);
    assert_eq!(activities(&home, "tool")[0]["exitCode"], 0);
}

/// The payloads of one recorded turn, with `fields` set in each.
fn recorded_turn(harness: &str, fields: &Value) -> Vec<Value> {
    let lines = fs::read_to_string(fixture(&format!("harnesses/{harness}/hooks.jsonl"))).unwrap();
    lines.lines().map(|line| with(serde_json::from_str(line).unwrap(), fields.clone())).collect()
}

#[track_caller]
fn assert_recorded_turn_is_captured(home: &Home) {
    assert_eq!(
        (said(home, "user"), said(home, "assistant")),
        (vec![QUESTION.into()], vec![ANSWER.into()])
    );
    let failed = &activities(home, "tool")[1];
    assert_eq!((&failed["status"], &failed["exitCode"]), (&json!("error"), &json!(3)));
}

#[test]
fn a_copilot_turn_is_captured_and_its_subagents_get_context_but_say_nothing() {
    let home = Home::new();
    approve(&home, "Releases are signed with minisign.", &[]);
    let transcript = fixture("harnesses/copilot-cli/transcript.jsonl");
    let turn = recorded_turn(
        "copilot-cli",
        &json!({ "cwd": home.folder(), "transcript_path": transcript }),
    );
    let send = |payload: &Value| hook(&home, "copilot-cli", payload.to_string());
    let replies: Vec<Value> = turn.iter().map(send).collect();
    assert!(replies[0]["additionalContext"].as_str().unwrap().contains("minisign"));

    let subagent =
        json!({ "cwd": home.folder(), "agent_id": "a1", "parent_agent_id": turn[0]["session_id"] });
    assert!(send(&subagent)["additionalContext"].as_str().unwrap().contains("minisign"));
    send(&with(
        subagent,
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "a1", "prompt": "Look around." }),
    ));
    assert_recorded_turn_is_captured(&home);
}

#[test]
fn a_kimi_turn_is_captured_and_its_opening_context_goes_with_the_prompt() {
    let home = Home::new();
    approve(&home, "Releases are signed with minisign.", &[]);
    let fields = json!({ "cwd": home.folder(), "session_id": "session_1" });
    let turn = recorded_turn("kimi-code", &fields);
    let record = fs::read_to_string(fixture("harnesses/kimi-code/transcript.jsonl")).unwrap();
    let so_far = |record: &str| {
        home.at(".kimi-code/sessions/wd_p/session_1/agents/main").write("wire.jsonl", record)
    };
    let send = |payload: &Value| hook(&home, "kimi-code", payload.to_string());

    // A subagent's stop comes while its parent is in a call.
    so_far(&record[..record.rfind("tool.result").unwrap()]);
    assert_eq!(send(turn.last().unwrap()), Value::Null);
    so_far(&record);
    let replies: Vec<Value> = turn.iter().map(send).collect();
    assert_eq!(replies[0], Value::Null);
    assert!(replies[1]["message"].as_str().unwrap().contains("minisign"));
    assert_recorded_turn_is_captured(&home);
}

#[test]
fn a_harness_that_runs_claude_codes_hooks_is_known_as_itself() {
    let home = Home::new();
    let devin = home.with("DEVIN_PROJECT_DIR", home.folder());
    for (index, (home, fields)) in [
        (&devin, json!({})),
        (&devin, json!({ "transcript_path": "/home/dev/.claude/projects/p/s.jsonl" })),
        (&home, json!({ "transcript_path": "/code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/s.jsonl" })),
        (&home.with("COPILOT_PROJECT_DIR", home.folder()), json!({ "timestamp": "2026-03-01T10:00:00Z" })),
    ]
    .into_iter()
    .enumerate()
    {
        let prompt = json!({ "hook_event_name": "UserPromptSubmit", "session_id": index.to_string(), "prompt": QUESTION });
        hook(home, "claude-code", with(prompt, fields).to_string());
    }
    assert_eq!(
        each(&tagged(&home, "role-user").into(), "source"),
        ["devin", "claude-code", "vscode", "copilot-cli"]
    );
}

#[test]
fn a_call_follows_claude_code_into_a_worktree_but_not_into_a_scratch_folder() {
    let home = Home::new();
    home.git(&["init"]);
    home.git(&["commit", "--allow-empty", "-m", "first"]);
    home.git(&["worktree", "add", "-b", "feat", ".claude/worktrees/feat"]);
    let mut shim = agent(&home, "claude-code");
    for (folder, branch) in [("project/.claude/worktrees/feat", "feat"), ("scratch", "main")] {
        let call = json!({ "tool_name": "mcp__waymark__remember", "tool_use_id": folder });
        super::Session::new(&home.at(folder), "claude-code", "s1").send("PreToolUse", call);
        let note = json!({ "text": format!("Saved on {branch}.") });
        shim.request("tools/call", json!({ "name": "remember", "arguments": note, "_meta": { "claudecode/toolUseId": folder } }));
        let origin = &home.log_lines().pop().unwrap()["waymark"]["origin"];
        assert_eq!((&origin["branch"], &origin["session"]), (&json!(branch), &json!("s1")));
    }
    assert!(files_in(&home.store().join("hooks/calls")).is_empty());
}
