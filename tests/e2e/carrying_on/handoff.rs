//! Carrying on from a session that left no checkpoint.

use serde_json::json;

use crate::{
    hooks::{Session, claude_transcript},
    support::{
        Home,
        agents::set_day,
        repository::{assert_says, repository, visitor},
    },
};

const WHERE_IT_STOOD: [&str; 5] = [
    "negative ranges",
    "splits on every dash",
    "try the lookbehind",
    "sizes.py",
    "pytest tests/ranges",
];

/// A session of Claude Code that was cut off an hour ago.
fn cut_off() -> Home {
    let home = repository();
    set_day(&home, 0.0);
    let past = Session::new(&home, "claude-code", "past");
    past.turn("negative ranges break the page list parser", "parse_ranges splits on every dash.");
    past.prompt("try the lookbehind pattern in the range splitter");
    past.on_file("Edit", "sizes.py");
    past.fail("pytest tests/ranges", "1 failed");
    set_day(&home, 1.0 / 24.0);
    home
}

#[test]
fn a_start_says_in_a_line_where_work_stopped_and_carry_on_gives_all_of_it() {
    let home = cut_off();
    let next = Session::new(&home, "codex", "next");
    let opening = next.start("startup");
    assert_says(&opening, &["Not a task", "1 hour ago", "claude-code", "no answer"], &["pytest"]);
    assert!(opening.len() < 500, "{opening}");
    assert_says(&next.prompt("carry on"), &WHERE_IT_STOOD, &[]);
    let last = home.call("resume_work", json!({}))["last_session"].to_string();
    assert!(WHERE_IT_STOOD.iter().all(|part| last.contains(part)), "{last}");
}

#[test]
fn a_first_prompt_that_follows_the_work_gets_it_and_another_does_not() {
    let home = cut_off();
    let follows = "finish the lookbehind pattern for negative ranges in the page list parser";
    assert_says(&visitor(&home).prompt(follows), &WHERE_IT_STOOD, &[]);
    assert_eq!(visitor(&home).prompt("draw a lighthouse logo for the newsletter"), "");
}

#[test]
fn an_empty_session_a_greeting_and_a_chore_hide_nothing() {
    let home = cut_off();
    Session::new(&home, "codex", "empty").start("startup");
    Session::new(&home, "codex", "greeting").turn("hello there", "Hello! What shall we do?");
    Session::new(&home, "codex", "failed").prompt("carry on");
    assert_says(&visitor(&home).prompt("where were we?"), &WHERE_IT_STOOD, &[]);
}

#[test]
fn it_outlasts_the_expiry_of_tool_activity() {
    let home = cut_off();
    set_day(&home, 400.0);
    home.run(&["compact", "--apply"]).ok();
    assert!(home.log_lines().iter().all(|line| line["activity"]["type"] != "tool"));
    assert_says(&visitor(&home).prompt("continue"), &WHERE_IT_STOOD, &[]);
}

#[test]
fn an_imported_session_can_be_carried_on() {
    let home = repository();
    claude_transcript(
        &home,
        "old",
        "main",
        &[(home.folder(), "port the tariff parser to the streaming reader")],
    );
    home.run(&["import-native", "transcripts"]).ok();
    assert_says(&visitor(&home).prompt("carry on"), &["tariff parser"], &[]);
}

#[test]
fn a_worktrees_own_work_comes_first_and_other_work_is_labelled() {
    let home = repository();
    let [mocks, new] = ["mocks", "new"].map(|name| {
        let tree = home.at(name);
        home.git(&["worktree", "add", "-b", name, tree.folder().to_str().unwrap()]);
        tree
    });
    Session::new(&mocks, "codex", "one")
        .turn("replace the payment mocks with fakes", "Three mocks are left.");
    Session::new(&home, "codex", "two").turn("rewrite the tariff parser", "It is half rewritten.");
    assert_says(
        &visitor(&mocks).prompt("carry on"),
        &["Three mocks are left"],
        &["tariff", "another worktree"],
    );
    assert_says(
        &visitor(&new).prompt("carry on"),
        &["branch main, in another worktree", "tariff"],
        &[],
    );
}

#[test]
fn the_line_ends_with_the_last_answer_that_says_something() {
    let home = repository();
    let past = Session::new(&home, "claude-code", "past");
    past.turn("negative ranges break the page list parser", "parse_ranges splits on every dash.");
    past.turn("commit it", "Committed.");
    assert_says(&visitor(&home).start("startup"), &["splits on every dash"], &["Committed"]);
}

#[test]
fn a_first_request_that_was_forgotten_or_stopped_is_in_no_handoff() {
    const REQUEST: &str = "The gateway's staging tenant is called marsupial-seven";
    for is_stopped in [false, true] {
        let home = repository();
        let past = Session::new(&home, "claude-code", "past");
        past.turn(REQUEST, "Noted about that.");
        past.on_file("Edit", "sizes.py");
        for number in 0..9 {
            past.turn(&format!("run the tests {number}"), &format!("All {number} pass."));
        }
        let resumed = || home.call("resume_work", json!({})).to_string();
        assert!(resumed().contains("marsupial"));
        if is_stopped {
            let turn = home.log_lines().into_iter().find(|line| line["text"] == REQUEST).unwrap();
            home.call("stop_passage", json!({ "id": turn["id"] }));
        } else {
            home.call("delete_memory", json!({ "id": home.remember(REQUEST) }));
        }
        let next = visitor(&home);
        for told in [next.start("startup"), next.prompt("carry on"), resumed()] {
            assert_says(&told, &["pass"], &["marsupial"]);
        }
    }
}
