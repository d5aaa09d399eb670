//! A fix is offered when its error comes again, and only then.

use std::fs;

use serde_json::{Value, json};

use super::{Session, context};
use crate::support::{
    Home,
    agents::{agent, id_of},
    fixture,
};

/// What is injected after a command that failed with this output, in a new session.
fn after_failure(home: &Home, session: &str, output: &str) -> String {
    let error = format!("Exit code 1\n{output}");
    let event = json!({ "tool_name": "Bash", "tool_use_id": "call", "error": error });
    context(&Session::new(home, "claude-code", session).send("PostToolUseFailure", event))
}

/// The cases whose fix a prompt with the same error lacks, and those whose fix a different one gets.
fn mistakes(style: &str) -> [Vec<String>; 2] {
    let cases = fs::read_to_string(fixture("errors/errors.jsonl")).unwrap();
    let cases: Vec<Value> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let home = Home::new();
    let mut agent = agent(&home, "claude-code");
    let log = |case: &Value| {
        id_of(&agent.call("log_issue", json!({ "symptom": case["symptoms"][style], "fix": "So." })))
    };
    let ids: Vec<_> = cases.iter().map(log).collect();
    [("same", false), ("different", true)].map(|(which, is_wrong_if_offered)| {
        let is_wrong = |(case, id): &(&Value, &String)| {
            let prompt = format!("Why do I get this?\n{}", case[which]["output"].as_str().unwrap());
            let preview = home.call("preview_recall", json!({ "prompt": prompt }));
            preview["context"].as_str().unwrap().contains(*id) == is_wrong_if_offered
        };
        let wrong = cases.iter().zip(&ids).filter(is_wrong);
        wrong.map(|(case, _)| case["id"].as_str().unwrap().to_owned()).collect()
    })
}

#[test]
fn real_errors_are_told_apart_however_they_were_logged() {
    let none = [""; 0];
    assert_eq!(mistakes("whole"), [none, none]);
    assert_eq!(mistakes("worded"), [none, none]);
    // Two of these lines are the same for every error of their kind, and the third does not read as one.
    assert_eq!(mistakes("line"), [&none[..], &["rust-types", "javac-symbol", "npm-ci"]]);
}

#[test]
fn a_note_that_quotes_an_error_is_offered_like_an_issue() {
    let home = Home::new();
    let error = "/usr/bin/python3: No module named pytest";
    home.remember(&format!("`{error}` means that the quokka environment is not active."));
    home.remember(error);
    home.remember("We run pytest from the module root, and no test is named twice.");
    let offered = after_failure(&home, "same", "/opt/bin/python: No module named pytest");
    assert!(offered.contains("quokka") && offered.matches("pytest").count() == 1, "{offered}");

    let other = "/usr/bin/python3: No module named pip";
    assert_eq!(after_failure(&home, "other", other), "");
    assert!(!Session::new(&home, "codex", "typed").prompt(other).contains("quokka"));
    assert_eq!(after_failure(&home.at("elsewhere"), "far", error), "");
}
