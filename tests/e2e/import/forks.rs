//! Forked and rolled-back turns count once, or not at all.

use serde_json::{Value, json};

use super::lines::*;
use crate::{
    hooks::Session,
    support::{Home, records::with},
};

const SHARED: [&str; 2] = ["person: Why is the export slow?", "agent: It lacks an index."];
const OWN: [&str; 2] = ["person: Try a partial index.", "agent: That halves the time."];

fn codex_fork(home: &Home, id: &str, parent: &str, lines: &[Vec<Value>]) {
    codex_session(home, json!({ "id": id, "forked_from_id": parent }), &lines.concat());
}

#[test]
fn a_codex_fork_adds_only_its_own_turns_in_any_order_and_when_its_parent_is_gone() {
    let home = Home::new();
    let shared = codex_turn("Why is the export slow?", "It lacks an index.");
    let own = codex_turn("Try a partial index.", "That halves the time.");
    codex_fork(&home, "a-leaf", "b-twig", &[shared.clone(), own.clone()]);
    codex_fork(&home, "b-twig", "c-parent", &[shared.clone(), own]);
    let parent = codex_session(&home, json!({ "id": "c-parent" }), &shared);
    assert_eq!(imported(&home), [SHARED, OWN].concat());
    std::fs::remove_file(parent).unwrap();
    assert_eq!(imported(&home), [SHARED, OWN].concat());
}

#[test]
fn a_claude_code_fork_is_told_by_its_lines_and_the_same_words_elsewhere_are_no_copy() {
    let home = Home::new();
    let line = |line: Value, id: &str| {
        with(line, json!({ "uuid": id, "timestamp": "2026-03-01T10:00:00Z" }))
    };
    let shared =
        [line(says("Why is the export slow?"), "1"), line(answers("It lacks an index."), "2")];
    claude_session(&home, "a", &shared);
    claude_session(&home, "b", &[&shared[..], &[line(says("Try a partial index."), "3")]].concat());
    claude_session(&home, "c", &[line(says("Why is the export slow?"), "4")]);
    claude_session(
        &home,
        "d",
        &[with(says("Said before a branch."), json!({ "forkedFrom": { "sessionId": "z" } }))],
    );
    assert_eq!(imported(&home), [SHARED[0], SHARED[1], OWN[0], SHARED[0]]);
}

#[test]
fn copies_that_a_harness_marks_are_left_out() {
    let home = Home::new();
    let started = |id: &str| vec![event("task_started", json!({ "turn_id": id }))];
    let lines = [
        started("external-import-turn-1"),
        codex_turn("Said to Claude Code.", "<EXTERNAL SESSION IMPORTED>"),
        started("t2"),
        codex_turn("Try a partial index.", "That halves the time."),
    ];
    codex_session(&home, json!({ "id": "x" }), &lines.concat());
    let typed = |text| kimi_says(json!({ "kind": "user" }), text);
    kimi_session(
        &home,
        &[typed("Said before the fork."), json!({ "type": "forked" }), typed("Said after it.")],
    );
    assert_eq!(imported(&home), [OWN[0], OWN[1], "person: Said after it."]);
}

#[test]
fn opencode_leaves_out_what_is_older_than_a_fork_and_what_was_undone() {
    let home = Home::new();
    let message = |id: &str, at: i64, text: &str| json!({ "info": { "id": id, "role": "user", "time": { "created": 1_790_000_000_000 + at } }, "parts": [{ "type": "text", "text": text }] });
    let export = json!({
        "info": { "id": "o", "time": { "created": 1_790_000_000_005_i64 }, "revert": { "messageID": "m3" } },
        "messages": [message("m1", 1, "Copied."), message("m2", 6, "Kept here."), message("m3", 7, "Undone."), message("m4", 8, "Undone too.")],
    });
    super::import(&home, "transcripts", &home.write("export/s.json", export.to_string()));
    assert_eq!(turns(&home), ["person: Kept here."]);
}

#[test]
fn a_turn_that_was_rolled_back_is_left_out() {
    let home = Home::new();
    let (wrong, back) =
        ("Keep them three years.", || vec![event("thread_rolled_back", json!({ "num_turns": 1 }))]);
    let lines = [
        codex_turn("Codex one.", "Answer one."),
        codex_turn(wrong, "So set."),
        codex_turn(wrong, "Again."),
        back(),
        back(),
    ];
    codex_session(&home, json!({ "id": "x" }), &lines.concat());
    let after = |parent: &str, line: Value| with(line, json!({ "parentUuid": parent }));
    claude_session(
        &home,
        "c",
        &[
            after("0", says("Claude one.")),
            after("1", says(wrong)),
            answers("So set."),
            after("1", says("Claude two.")),
        ],
    );
    let typed = |id: &str, text: &str| json!({ "id": id, "type": "user", "content": text });
    gemini_session(
        &home,
        &[
            typed("1", "Gemini one."),
            typed("2", wrong),
            json!({ "$rewindTo": "2" }),
            typed("3", "Gemini two."),
        ],
    );
    let typed = |text| kimi_says(json!({ "kind": "user" }), text);
    kimi_session(
        &home,
        &[typed("Kimi one."), typed(wrong), json!({ "type": "context.undo", "count": 1 })],
    );
    assert_eq!(
        imported(&home).join(" ").replace("person: ", ""),
        "Claude one. Claude two. Codex one. agent: Answer one. Gemini one. Gemini two. Kimi one."
    );
}

#[test]
fn no_capture_holds_even_if_its_turn_was_rolled_back() {
    let home = Home::new();
    let lines = [
        codex_turn("Why is the export slow?", "It lacks an index."),
        codex_turn("#no-capture the salaries", "Understood, then."),
        vec![event("thread_rolled_back", json!({ "num_turns": 1 }))],
        codex_turn("List the salaries.", "Here they are."),
    ];
    codex_session(&home, json!({ "id": "x" }), &lines.concat());
    codex_session(
        &home,
        json!({ "id": "y" }),
        &codex_turn("Try a partial index.", "That halves the time."),
    );
    assert_eq!(imported(&home), OWN);
}

#[test]
fn a_codex_fork_is_left_out_with_its_parent() {
    let home = Home::new();
    home.configure("capture_exclude = [\"~/private\"]");
    let secret = codex_turn("List the salaries.", "Here they are.");
    let later = codex_turn("Raise the first.", "It is raised.");
    let refers = |id: &str, parent: &str, lines: &[Value]| {
        let header =
            json!({ "id": id, "forked_from_id": parent, "history_base": { "thread_id": parent } });
        codex_session(&home, header, lines);
    };
    refers("grandchild", "child", &later);
    refers("child", "marked", &[]);
    codex_session(
        &home,
        json!({ "id": "marked" }),
        &codex_turn("#no-capture", "Understood, then."),
    );
    refers("moved-out", "inside", &later);
    codex_session(&home, json!({ "id": "inside", "cwd": home.path().join("private") }), &secret);
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), "codex", "gone")
        .prompt("List the salaries.");
    codex_fork(&home, "copy", "gone", &[secret, later]);
    refers("open", "unknown", &codex_turn("Try a partial index.", "That halves the time."));
    assert_eq!(imported(&home), OWN);
}

#[test]
fn an_unmarked_copy_of_a_private_session_stays_out_when_the_original_is_gone() {
    let home = Home::new();
    let line = |text: &str, id: &str| {
        with(says(text), json!({ "uuid": id, "promptId": id, "timestamp": "2026-03-01T10:00:00Z" }))
    };
    let private = home.with("WAYMARK_CAPTURE", "off");
    claude_session(&home, "open", &[line("Try a partial index.", "0")]);
    // Only a hook has seen this original.
    Session::new(&private, "claude-code", "a").prompt("List the salaries.");
    claude_session(
        &home,
        "a-copy",
        &[line("List the salaries.", "turn-1"), line("Raise one.", "1")],
    );
    // Only an import has seen this one's lines.
    Session::new(&private, "claude-code", "b").start("startup");
    let original = claude_session(&home, "b", &[line("Name the buyer.", "2")]);
    claude_session(
        &home,
        "copy-of-b",
        &[line("Name the buyer.", "2"), line("And the price.", "3")],
    );
    assert_eq!(imported(&home), [OWN[0]]);
    std::fs::remove_file(original).unwrap();
    assert_eq!(imported(&home), [OWN[0]]);
}

#[test]
fn a_branch_that_another_terminal_continues_is_not_rolled_back() {
    let home = Home::new();
    let after = |parent: &str, id: &str, line: Value| {
        with(line, json!({ "uuid": id, "parentUuid": parent }))
    };
    let lines = [
        after("0", "1", says("Begin the billing.")),
        after("1", "2", says("Left one.")),
        after("2", "3", json!({ "type": "system" })),
        after("1", "4", says("Right, taken back.")),
        after("3", "5", says("Left two.")),
        after("4", "6", says("Right, taken back too.")),
        after("1", "7", says("Right anew.")),
    ];
    claude_session(&home, "c", &lines);
    let kept = imported(&home).join(" ").replace("person: ", "");
    assert_eq!(kept, "Begin the billing. Left one. Left two. Right anew.");
}
