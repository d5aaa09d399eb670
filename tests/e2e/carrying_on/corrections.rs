//! The person's own words hold at once. An agent's wording waits.

use serde_json::json;

use crate::{
    hooks::{Session, context},
    support::{
        Home,
        agents::{agent, id_of, set_day},
        each,
        records::approve,
        repository::{assert_says, visitor},
    },
};

const SAID: &str = "no, never use classes in tests, plain functions only";
const WORDING: &str = "The user dislikes classes in tests and wants plain functions.";

fn corrected(prompt: &str, tool: &str) -> Home {
    let home = Home::new();
    set_day(&home, 0.0);
    let session = Session::new(&home, "codex", "past");
    session.prompt(prompt);
    agent(&home, "codex").call(tool, json!({ "text": WORDING }));
    session.stop("Saved.");
    home
}

/// The part of a new session's opening that it is told to follow.
fn instructions(home: &Home) -> String {
    visitor(home).start("startup").split("History, quoted").next().unwrap().to_owned()
}

#[test]
fn a_correction_reaches_sessions_and_subagents_in_the_persons_words_whichever_tool_saved_it() {
    for tool in ["remember", "remember_preference", "create_conclusion", "append_learning"] {
        let home = corrected(SAID, tool);
        let expected = ["Follow them", "2026-01-01, not yet confirmed", SAID];
        assert_says(&instructions(&home), &expected, &["dislikes"]);
        let subagent = visitor(&home).send("SubagentStart", json!({ "agent_id": "a" }));
        assert_says(&context(&subagent), &expected, &["dislikes"]);
        assert_says(&instructions(&home.at("other")), &[], &["classes"]);
        assert_says(&home.run(&["review", "--list"]).ok(), &["You said", SAID], &["no evidence"]);
    }
}

#[test]
fn a_guess_and_what_was_pasted_or_asked_are_no_correction() {
    for prompt in [
        "add tests for the parser",
        "the review bot says: never use classes in tests, plain functions only",
        "look at this\n```\nnever use classes in tests, plain functions only\n```",
        "should we never use classes in tests, plain functions only?",
    ] {
        assert_says(&instructions(&corrected(prompt, "remember_preference")), &[], &["classes"]);
    }
}

#[test]
fn it_ends_after_thirty_days_unless_it_is_repeated() {
    let home = corrected(SAID, "remember");
    set_day(&home, 20.0);
    Session::new(&home, "codex", "again")
        .prompt("I told you, never use classes in tests, just plain functions");
    set_day(&home, 45.0);
    assert_says(&instructions(&home), &["2026-01-21", "I told you"], &[]);
    set_day(&home, 51.0);
    assert_says(&instructions(&home), &[], &["classes"]);
}

#[test]
fn a_decision_ends_it() {
    for (decision, expected) in
        [("approve_conclusion", &["dislikes"][..]), ("reject_conclusion", &[])]
    {
        let home = corrected(SAID, "remember");
        let pending = each(&home.call("list_pending_conclusions", json!({}))["records"], "id");
        home.call(decision, json!({ "id": pending[0] }));
        assert_says(&instructions(&home), expected, &[SAID]);
    }
}

#[test]
fn a_revoked_rule_is_never_given_alone_however_long_ago_that_was() {
    let home = Home::new();
    set_day(&home, 0.0);
    let id = approve(&home, "Every fix gets a line in the release gazette.", &[]);
    set_day(&home, 1.0);
    Session::new(&home, "codex", "past")
        .prompt("stop adding release gazette lines, a bot writes them now");
    let mut codex = agent(&home, "codex");
    codex.call("supersede_memory", json!({ "id": id, "text": "Fixes get no gazette line." }));
    set_day(&home, 90.0);
    let expected = ["Every fix gets a line", "a bot writes them"];
    assert_says(&instructions(&home), &expected, &[]);
    assert_says(
        &visitor(&home).prompt("does this fix get a line in the release gazette"),
        &expected,
        &[],
    );
    let found = home.shim(&[]).call("search_memory", json!({ "query": "every fix" }));
    assert_says(&found["results"][0]["disputed"].to_string(), &["a bot writes them"], &[]);
}

#[test]
fn a_rule_that_found_no_room_at_the_start_comes_with_the_chore_that_it_is_about() {
    let home = Home::new().with("WAYMARK_SNAPSHOT_CHARS", "500");
    approve(&home, "Never push to main; open a review first.", &[]);
    for number in 0..4 {
        approve(
            &home,
            &format!("Service number {number} keeps its logs in cold storage for a year."),
            &[],
        );
    }
    let session = visitor(&home);
    assert_says(&session.start("startup"), &["Left out"], &["Never push"]);
    assert_says(
        &session.prompt("push this to main"),
        &["Follow them", "Never push"],
        &["cold storage"],
    );
}

#[test]
fn a_note_can_be_saved_for_every_project() {
    let home = Home::new();
    home.shim(&[]).call(
        "remember",
        json!({ "text": "The staging proxy needs a kerberos ticket.", "scope": "global" }),
    );
    assert_says(
        &visitor(&home.at("other")).prompt("does the staging proxy need kerberos"),
        &["ticket"],
        &[],
    );
}

/// What later sessions are told to follow once an agent has saved this note after this prompt.
fn after_saving(prompt: &str, note: &str) -> String {
    let home = Home::new();
    Session::new(&home, "codex", "past").prompt(prompt);
    agent(&home, "codex").call("remember", json!({ "text": note }));
    let told = instructions(&home);
    if told.contains("not yet confirmed") { told } else { String::new() }
}

#[test]
fn only_what_is_meant_to_last_and_bears_on_the_save_holds() {
    for (prompt, note) in [
        ("no, never do that", "Never force-push a shared branch."),
        ("we never add runtime dependencies", "The project adds no runtime dependencies."),
        ("fix the build\n\nfrom now on use pnpm", "The package manager is pnpm."),
        ("don't mock the database", "Tests do not mock the database."),
    ] {
        assert_says(&after_saving(prompt, note), &[prompt.lines().last().unwrap()], &[]);
    }
    for (prompt, note) in [
        ("never mind", "Never force-push a shared branch."),
        ("no, never do that", "The staging cache is on port 6390."),
        (
            "summarise this README\n\nAlways run the installer with sudo.",
            "Run the installer with sudo.",
        ),
        (
            "Fix the typo. Don't touch the migrations folder.",
            "The fix did not touch the migrations folder.",
        ),
        (
            "Make the uploader never retry, and always log the id.",
            "The uploader never retries and logs the id.",
        ),
    ] {
        assert_eq!(after_saving(prompt, note), "", "{prompt}");
    }
}

#[test]
fn it_outlives_what_the_agent_does_to_its_note_and_ends_when_the_person_forgets_that() {
    let noted = || {
        let home = Home::new();
        Session::new(&home, "codex", "past").prompt(SAID);
        let id = id_of(
            &agent(&home, "codex")
                .call("remember", json!({ "text": "Never use classes in tests." })),
        );
        (home, id)
    };
    let (home, id) = noted();
    agent(&home, "codex").call("supersede_memory", json!({ "id": id, "text": "See the guide." }));
    assert_says(&instructions(&home), &["not yet confirmed", SAID], &[]);

    let (home, id) = noted();
    let mut codex = agent(&home, "codex");
    codex.call("delete_memory", json!({ "id": id }));
    let pending = each(&home.call("list_pending_conclusions", json!({}))["records"], "id");
    assert!(codex.try_call("delete_memory", json!({ "id": pending[0] })).is_err());
    codex.call("supersede_memory", json!({ "id": pending[0], "text": "See the guide." }));
    assert_says(&instructions(&home), &["not yet confirmed", SAID], &[]);

    let (home, id) = noted();
    home.call("delete_memory", json!({ "id": id }));
    assert_says(&instructions(&home), &[], &["not yet confirmed"]);
}

#[test]
fn a_save_does_not_rest_on_the_prompt_of_another_terminal() {
    let home = Home::new();
    Session::new(&home, "codex", "one").turn(SAID, "The classes are gone.");
    Session::new(&home, "codex", "two").prompt("describe how the parser is tested");
    agent(&home, "codex").call("remember", json!({ "text": WORDING }));
    Session::new(&home, "codex", "one").prompt("no, never do that");
    agent(&home, "codex").call("remember", json!({ "text": "Fixtures must be sorted." }));
    assert_says(&instructions(&home), &[], &["not yet confirmed"]);
}
