//! Citations, beliefs, checkpoints, issues and project files, as hooks inject them.

use std::fs;

use serde_json::{Value, json};

use super::{Session, activities, context};
use crate::support::Home;

const ERROR: &str =
    "Error: listen EADDRINUSE: address already in use 127.0.0.1:4317 at /srv/a/collector.js:12";
const SAME_ERROR: &str =
    "Error: listen EADDRINUSE: address already in use 127.0.0.1:9090 at /opt/b/collector.js:48";

fn ask(home: &Home, session: &str, prompt: &str) -> String {
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), "claude-code", session).prompt(prompt)
}

#[test]
fn changed_code_is_flagged_and_missing_code_withholds_all_but_a_conclusion() {
    let home = Home::new();
    let file = home.write("src/rate.rs", "const BURST: u32 = 20;\n");
    let files = ["src/rate.rs:1-1"];
    home.call(
        "remember",
        json!({ "text": "The throttle burst allowance is twenty.", "files": files }),
    );
    let proposed = home.call(
        "create_conclusion",
        json!({ "text": "Never raise the throttle burst allowance.", "files": files }),
    );
    home.call("approve_conclusion", json!({ "id": proposed["proposal"]["id"] }));
    Session::new(&home, "codex", "earlier")
        .stop("The tenant quota ledger is reconciled in src/rate.rs nightly.");
    let (burst, quota) =
        ("what is the throttle burst allowance", "where is the tenant quota ledger reconciled");

    assert_eq!(ask(&home, "a", burst).matches("code current").count(), 2);
    home.write("src/rate.rs", "const BURST: u32 = 50;\n");
    assert_eq!(ask(&home, "b", burst).matches("code changed: src/rate.rs").count(), 2);
    assert!(ask(&home, "b", quota).contains("nightly"));
    fs::remove_file(file).unwrap();
    let gone = ask(&home, "c", burst);
    assert!(
        gone.contains("code missing: src/rate.rs")
            && gone.contains("Never raise")
            && !gone.contains("twenty"),
        "{gone}"
    );
    assert_eq!(ask(&home, "c", quota), "");
    assert!(Session::new(&home, "codex", "d").start("startup").contains("code missing"));
}

#[test]
fn a_belief_comes_with_its_flags() {
    let home = Home::new();
    home.set_clock("2026-01-01T00:00:00Z");
    let claim = "The staging cluster autoscaler ignores spot nodes.";
    home.call(
        "remember_belief",
        json!({ "claim": claim, "source": "inferred", "category": "fact" }),
    );
    home.set_clock("2029-01-01T00:00:00Z");
    let context = ask(&home, "s", "does the staging cluster autoscaler see spot nodes");
    assert!(context.contains("stale") && context.contains("low_trust"), "{context}");
}

#[test]
fn a_session_starts_with_the_open_checkpoints_but_no_prompt_recalls_one() {
    let home = Home::new();
    let summary = format!("Ported the tokenizer. {}", "Details. ".repeat(300));
    home.call("save_checkpoint", json!({ "task": "parser port", "summary": summary, "next_steps": ["port <heredoc> handling"] }));

    let context = Session::new(&home, "claude-code", "s").start("startup");
    assert!(
        context.contains("[unreviewed, checkpoint, just now")
            && context.contains("Next: port &lt;heredoc&gt; handling"),
        "{context}"
    );
    assert_eq!(Session::new(&home.at("other"), "claude-code", "t").start("startup"), "");
    assert_eq!(ask(&home, "u", "parser port tokenizer heredoc handling"), "");
}

#[test]
fn a_known_error_brings_its_fix_once_from_a_prompt_or_a_failed_command() {
    let home = Home::new();
    home.call("log_issue", json!({ "symptom": ERROR, "fix": "Stop the old collector first." }));
    assert_eq!(
        ask(&home, "typed", &format!("help: {SAME_ERROR}"))
            .matches("Stop the old collector")
            .count(),
        1
    );

    let session = Session::new(&home, "claude-code", "s");
    assert_eq!(
        session.tool("Bash", json!({ "command": "cat old.log" }), json!({ "stdout": SAME_ERROR })),
        ""
    );
    let fail = |id: &str| {
        let error = format!("Exit code 1\n{SAME_ERROR}");
        session.send(
            "PostToolUseFailure",
            json!({ "tool_name": "Bash", "tool_use_id": id, "error": error }),
        )
    };
    let output = fail("first");
    assert_eq!(output["hookSpecificOutput"]["hookEventName"], "PostToolUseFailure");
    assert!(context(&output).contains("Fix: Stop the old collector"));
    assert_eq!(fail("second"), Value::Null);
    assert_eq!(activities(&home, "recall")[0]["trigger"], "tool_failure");
    let codex = Session::new(&home, "codex", "without an exit code");
    assert!(
        codex
            .tool("Bash", json!({ "command": "npm start" }), json!(SAME_ERROR))
            .contains("old collector")
    );
}

#[test]
fn project_files_are_recalled_at_a_prompt_and_left_to_the_harness_at_the_start() {
    let home = Home::new();
    home.run(&["project", "init"]).ok();
    home.write(
        "AGENTS.md",
        "# Shop\n\n## Decisions\n- 2026-03-02: Invoice totals are stored as integer cents.\n",
    );
    let session = Session::new(&home, "codex", "s");
    assert_eq!(session.start("startup"), "");
    let context = session.prompt("how are invoice totals stored, as cents?");
    assert!(context.contains("from AGENTS.md") && context.contains("integer cents"), "{context}");
    assert_eq!(session.prompt("are invoice totals stored as integer cents"), "");
}

#[test]
fn other_projects_join_only_by_the_setting_and_only_with_what_is_settled() {
    let home = Home::new();
    let ledger = home.at("ledger");
    let about = "The webhook signature is rejected behind the proxy";
    ledger.call("log_issue", json!({ "symptom": about, "fix": "Verify the raw body." }));
    ledger
        .call("log_issue", json!({ "symptom": format!("{about} on Sundays, still unexplained") }));
    ledger.call("append_learning", json!({ "text": format!("{about} if gzip transcoding runs.") }));
    ledger.remember(&format!("{about}, says a plain note."));
    let prompt = "why is the webhook signature rejected behind the proxy";

    assert_eq!(ask(&home, "off", prompt), "");
    let context = ask(&home.with("WAYMARK_CROSS_PROJECT_RECALL", "on"), "on", prompt);
    assert_eq!(context.matches("in ledger").count(), 2, "{context}");
    assert!(context.contains("raw body") && context.contains("gzip"), "{context}");
}

#[test]
fn the_hook_mode_governs_the_engineering_context_alone() {
    let home = Home::new();
    home.call(
        "upsert_project_fact",
        json!({ "category": "hardware", "key": "chip", "value": "STM32G474" }),
    );
    home.remember("The bootloader watchdog resets after nine seconds.");
    let mode = |mode: &str| home.with("CODEX_PROJECT_CONTEXT_HOOK_MODE", mode);
    let fault = "serial HMI crc mismatch";

    let alert = ask(&home, "default", fault);
    assert!(alert.contains("case-serial-crc") && !alert.contains("STM32"), "{alert}");
    assert_eq!(ask(&mode("silent"), "silent", fault), "");
    assert!(
        ask(&mode("silent"), "silent", "when does the bootloader watchdog reset").contains("nine")
    );
    let full = ask(&mode("full"), "full", fault);
    assert!(full.contains("STM32G474") && full.ends_with("</waymark-memory>"), "{full}");
    // The first scan may change the context once more.
    crate::support::wait_until("it is not repeated", || {
        ask(&mode("full"), "full", "go on").is_empty()
    });
}

#[test]
fn a_line_about_the_turn_is_shown_only_if_it_was_asked_for_and_saved() {
    let home = Home::new().with("CODEX_TURN_SUMMARY_DISPLAY", "systemMessage");
    let shown = Session::new(&home, "codex", "s").stop("Set DB_PASSWORD=made-up-value there.");
    assert!(shown["systemMessage"].as_str().unwrap().contains("DB_PASSWORD=[REDACTED]"));
    assert_eq!(
        Session::new(&home.with("WAYMARK_CAPTURE", "off"), "codex", "t").stop("An answer."),
        Value::Null
    );
}
