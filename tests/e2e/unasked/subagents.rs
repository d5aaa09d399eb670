//! A subagent has a context of its own.

use serde_json::json;

use crate::{
    hooks::{Session, context},
    support::{Home, records::approve, repository::assert_says},
};

const RULE: &str = "Write plain test functions.";

#[test]
fn each_subagent_gets_the_rules_and_nothing_about_the_last_session() {
    let home = Home::new();
    approve(&home, RULE, &[]);
    Session::new(&home, "codex", "past").turn("rewrite the tariff parser", "It is half rewritten.");
    let session = Session::new(&home, "claude-code", "s");
    assert_says(&session.start("startup"), &[RULE, "tariff"], &[]);
    for id in ["first", "second"] {
        assert_says(
            &context(&session.send("SubagentStart", json!({ "agent_id": id }))),
            &[RULE],
            &["tariff"],
        );
    }
}

#[test]
fn what_a_subagent_is_told_is_still_news_to_its_parent_even_after_a_restart() {
    let (home, error) = (Home::new(), "ModuleNotFoundError: No module named 'yaml'");
    home.call("log_issue", json!({ "symptom": error, "fix": "Activate the environment." }));
    let session = Session::new(&home, "claude-code", "s");
    let in_subagent = |id: &str| {
        let call =
            json!({ "agent_id": "a", "tool_name": "Bash", "tool_use_id": id, "error": error });
        context(&session.send("PostToolUseFailure", call))
    };
    assert_says(&in_subagent("first"), &["Activate"], &[]);
    home.stop_daemon();
    assert_eq!(in_subagent("second"), "");
    assert_says(&session.fail("python a.py", error), &["Activate"], &[]);
}

#[test]
fn gemini_cli_gets_the_rules_in_front_of_the_task_and_keeps_its_other_arguments() {
    let home = Home::new();
    approve(&home, RULE, &[]);
    let session = Session::new(&home, "gemini-cli", "s");
    let before = |tool: &str| {
        let task = json!({ "agent_name": "generalist", "prompt": "Add a test." });
        session.send("BeforeTool", json!({ "tool_name": tool, "tool_input": task }))
    };
    assert!(before("read_file").is_null());
    let task = &before("invoke_agent")["hookSpecificOutput"]["tool_input"];
    assert_says(task["prompt"].as_str().unwrap(), &[RULE, "</waymark-memory>", "Add a test."], &[]);
    assert_eq!(task["agent_name"], "generalist");
}
