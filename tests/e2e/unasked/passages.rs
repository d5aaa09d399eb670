//! Stretches of earlier sessions.

use serde_json::json;

use crate::{
    hooks::Session,
    support::{
        Home,
        agents::set_day,
        each,
        repository::{assert_says, repository, visitor},
    },
};

const REPORT: &str = "the invoice exporter drops the zloty surcharge from quarterly totals again";

/// A long session of long ago, with one decision in its middle.
fn decided() -> Home {
    let home = repository();
    set_day(&home, 0.0);
    let past = Session::new(&home, "codex", "past");
    for (number, colour) in ["teal", "amber", "violet", "coral", "olive"].iter().enumerate() {
        past.turn(
            &format!("Paint sidebar panel {number} {colour}."),
            &format!("Panel {number} is {colour} now."),
        );
    }
    past.turn(
        "why does the invoice exporter drop the zloty surcharge from quarterly totals?",
        "It filters by currency. I can add the surcharge to each line.",
    );
    past.turn(
        "no, auditors want it as one separate row, never per line",
        "The surcharge is one separate row now.",
    );
    past.turn("Next, translate the footer into Welsh.", "The footer reads in Welsh.");
    past.turn("Now shrink the logo.", "The logo is smaller.");
    set_day(&home, 200.0);
    home
}

#[test]
fn a_passage_of_any_age_comes_dated_with_its_outcome_and_without_the_rest_of_its_session() {
    let (home, expected) =
        (decided(), ["2026-01-01", "User: why does", "Agent: It filters", "never per line"]);
    let session = visitor(&home);
    assert_says(&session.prompt(REPORT), &expected, &["teal", "logo"]);
    assert_eq!(session.prompt(&format!("{REPORT}, as I said")), "");
}

#[test]
fn a_later_session_that_amends_a_decision_comes_after_it() {
    let home = decided();
    set_day(&home, 20.0);
    Session::new(&home, "claude-code", "later").turn(
        "the auditors changed their mind about the separate surcharge row in the invoice exporter",
        "The zloty surcharge now goes into an appendix, and the separate row is gone from quarterly totals.",
    );
    set_day(&home, 200.0);
    assert_says(&visitor(&home).prompt(REPORT), &["never per line", "2026-01-21", "appendix"], &[]);
}

#[test]
fn work_that_was_taken_back_in_another_session_comes_with_that() {
    let home = repository();
    set_day(&home, 0.0);
    Session::new(&home, "codex", "first").turn(
        "the size formatter prints 1024K and should print 1M",
        "bytes2human now picks the unit after rounding.",
    );
    set_day(&home, 1.0);
    Session::new(&home, "codex", "second")
        .turn("revert bytes2human, a dashboard parses it", "It is as it was.");
    let told = visitor(&home).prompt("the size formatter prints 1024K instead of 1M");
    assert_says(&told, &["after rounding", "a dashboard parses it"], &[]);
    let limited = visitor(&home.with("WAYMARK_RAW_RECALL_LIMIT", "2"));
    assert_eq!(limited.prompt("the size formatter prints 1024K instead of 1M"), "");
}

#[test]
fn a_chore_a_request_that_came_to_nothing_and_another_tickets_work_are_not_given() {
    let home = repository();
    Session::new(&home, "codex", "chore")
        .turn("resolve the merge conflicts from our parent branch", "Done.");
    Session::new(&home, "codex", "cut off")
        .prompt("please migrate the ledger tables to partitioned storage");
    Session::new(&home, "codex", "ticket").turn(
        "address the reviewer's remarks on pull/41",
        "Renamed the flag, split the parser and documented both.",
    );
    for prompt in [
        "got merge conflicts from the parent branch, resolve them",
        "migrate the ledger tables to partitioned storage",
        "address the reviewer's remarks on pull/57",
    ] {
        assert_eq!(visitor(&home).prompt(prompt), "", "{prompt}");
    }
}

#[test]
fn a_doubtful_match_is_one_line_that_a_search_opens() {
    let home = decided();
    // Other sessions have two of the prompt's three words, so only one is rare.
    for day in 1..=5 {
        let other = Session::new(&home, "codex", &format!("other-{day}"));
        other.turn("Is the invoice exporter up?", &format!("It has run for {day} days."));
    }
    set_day(&home, 300.0);
    let told = visitor(&home).prompt("zloty invoice");
    assert_says(&told, &["Perhaps related"], &["never per line"]);
    assert!(told.len() < 600, "{told}");
    let id = told.split_once(", id ").unwrap().1.split(']').next().unwrap();
    let opened = home.shim(&[]).call("search_memory", json!({ "id": id }));
    assert_says(&each(&opened["results"], "text").join("\n"), &["never per line"], &["teal"]);
}

#[test]
fn deleting_one_of_its_turns_stops_a_passage_until_that_is_restored() {
    let home = decided();
    let id = each(&home.call("search_memory", json!({ "query": "auditors" }))["results"], "id")
        .remove(0);
    home.run(&["forget", &id]).ok();
    assert_eq!(visitor(&home).prompt(REPORT), "");
    home.run(&["restore", &id]).ok();
    assert_says(&visitor(&home).prompt(REPORT), &["never per line"], &[]);
}

#[test]
fn the_person_is_shown_what_kind_of_thing_was_recalled_and_none_of_its_text() {
    let output = visitor(&decided()).send("UserPromptSubmit", json!({ "prompt": REPORT }));
    assert_eq!(output["systemMessage"], "Waymark: Recalled 1 earlier session.");
}

#[test]
fn small_talk_is_silent_in_other_languages_too() {
    let home = Home::new();
    home.remember("Non usare la cache per le fatture, perché questo non funziona ancora.");
    home.remember("Il ne faut plus déployer le vendredi, ne fais pas encore ça.");
    for prompt in ["questo non funziona ancora", "ne fais pas encore ça"] {
        assert_eq!(visitor(&home).prompt(prompt), "", "{prompt}");
    }
    assert_says(&visitor(&home).prompt("usiamo la cache per le fatture?"), &["Non usare"], &[]);
}
