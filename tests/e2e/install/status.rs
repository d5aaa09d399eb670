//! `waymark status` names each problem and its fix.

use serde_json::json;

use super::{edit_json, home, install, text};
use crate::support::Home;

#[track_caller]
fn assert_only_problem(home: &Home, message: &str, fix: &str) {
    let status = home.json(&["status"]);
    let [problem] = &status["problems"].as_array().unwrap()[..] else { panic!("{status:#}") };
    let says = |field: &str, text: &str| problem[field].as_str().unwrap().contains(text);
    assert!(
        says("message", message) && says("fix", fix) && status["healthy"] == false,
        "{problem}"
    );
}

#[test]
fn each_fault_in_the_wiring_is_named_with_its_fix() {
    let home = home();
    home.at(".claude");
    assert_only_problem(&home, "Claude Code is not connected", "waymark install claude-code");
    install(&home, &[]).ok();
    assert!(home.run(&["status"]).ok().contains("No problems found."));

    let gone = home.path().join("old/waymark-shim");
    edit_json(&home, ".claude.json", |settings| {
        settings["mcpServers"]["waymark"]["command"] = json!(gone)
    });
    assert_only_problem(&home, "which is gone", "waymark install claude-code");
    install(&home, &[]).ok();

    edit_json(&home, ".claude/settings.json", |settings| settings["hooks"]["Stop"] = json!([]));
    assert_only_problem(&home, "has no hook for Stop, so", "waymark install claude-code");
    edit_json(&home, ".claude/settings.json", |settings| settings["hooks"] = json!({}));
    assert_only_problem(&home, "lacks hooks", "waymark install claude-code");
    install(&home, &[]).ok();

    home.configure("tools = \"all\"");
    assert_only_problem(&home, "list of tools", "waymark install claude-code");
    install(&home, &[]).ok();

    edit_json(&home, ".claude/settings.json", |settings| settings["disableAllHooks"] = json!(true));
    assert_only_problem(&home, "hooks turned off", "disableAllHooks");
    home.write(".claude/settings.json", "{");
    assert_only_problem(&home, "settings.json: line 1", "correct it");
}

#[test]
fn a_daemon_that_cannot_start_is_a_problem_and_fails_the_install() {
    let home = home();
    home.at(".waymark/memory.jsonl");
    assert_only_problem(&home, "memory.jsonl", "");
    assert!(install(&home, &[]).failure().contains("memory.jsonl"));
}

#[test]
fn codex_awaits_a_review_until_every_hook_is_trusted() {
    let home = home();
    let hooks = home.write(
        ".codex/hooks.json",
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"codex-legacy stop"}]}]}}"#,
    );
    home.run(&["codex", "install", "--no-model"]).ok();
    assert_eq!(home.run(&["codex", "status"]).json()["legacyHooksPresent"], true);
    home.run(&["codex", "install", "--no-model", "--replace-legacy-hooks"]).ok();
    home.remember("One record.");

    for event in ["session_start", "subagent_start", "user_prompt_submit", "post_tool_use", "stop"]
    {
        assert_only_problem(&home, "reviewed", "start `codex`");
        let key = json!(format!("{}:{event}:0:0", hooks.display()));
        let review = format!("[hooks.state.{key}]\ntrusted_hash = \"sha256:1\"\n");
        home.write(".codex/config.toml", text(&home, ".codex/config.toml") + &review);
    }
    let status = home.run(&["codex", "status"]).json();
    assert_eq!(
        (&status["problems"], &status["recordCount"], &status["invalidRecordCount"]),
        (&json!([]), &json!(1), &json!(0))
    );
    assert!(
        status["hooksInstalled"] == true
            && status["mcpRegistered"] == true
            && status["legacyHooksPresent"] == false
    );

    assert!(!install(&home, &[]).ok().contains("reviewed"));
    assert!(install(&home, &["--store", "elsewhere"]).ok().contains("reviewed"));

    home.run(&["codex", "uninstall"]).ok();
    assert_eq!(home.run(&["codex", "status"]).json()["mcpRegistered"], false);
}

#[cfg(unix)]
#[test]
fn the_installed_hook_captures_and_status_says_when_it_did_and_when_it_fails() {
    let home = home();
    install(&home, &["claude-code"]).ok();
    assert!(home.run(&["status"]).ok().contains("nothing captured yet"));
    let settings = super::json_file(&home, ".claude/settings.json");
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let prompt = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": home.at("shop").folder(),
        "prompt": "Move the invoice job to the night queue.",
    });
    home.pipe("/bin/sh", &["-c", command], prompt.to_string()).ok();
    crate::support::wait_until("the prompt is captured", || {
        home.json(&["status"])["harnesses"][0]["lastCaptureAt"].is_string()
    });
    assert!(home.run(&["status"]).ok().contains("connected, last capture"));

    home.pipe("/bin/sh", &["-c", command], "not an event").ok();
    assert_only_problem(&home, "Capture from Claude Code began to fail", "");
}
