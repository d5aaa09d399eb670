//! `waymark why`.

use serde_json::json;

use super::printed_id;
use crate::{
    hooks::Session,
    support::{
        Home,
        agents::set_day,
        repository::{assert_says, commit},
    },
};

fn code(rounding: &str, joiner: &str) -> String {
    format!(
        "def human_size(n):\n    return {rounding}\n\n\n\n\ndef slug(s):\n    return {joiner}\n"
    )
}

/// Each of a file's two functions has a commit, a note and a session, and no commit names either.
fn project() -> Home {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    commit(&home, "src/text.py", &code("n", "s"), "Start");
    commit(&home, "src/text.py", &code("n // 1024", "s"), "Round down\n\nDashboards parse it.");
    commit(&home, "src/text.py", &code("n // 1024", "s.lower()"), "Lower the case");
    commit(&home, "src/context.py", "x = 1\n", "Add a context");
    for (text, file) in [
        ("1024K is intended.", "src/text.py#human_size"),
        ("Feeds need lower case.", "src/text.py#slug"),
        ("Contexts are cheap.", "src/context.py"),
    ] {
        home.call("remember", json!({ "text": text, "files": [file] }));
    }
    for (id, prompt, answer) in [
        ("sizes", "the sizes look wrong to me", "human_size rounds down now."),
        ("links", "links differ by their case", "slug lowers them now."),
    ] {
        let session = Session::new(&home, "claude-code", id);
        session.prompt(prompt);
        session.on_file("Edit", "src/text.py");
        session.stop(answer);
    }
    Session::new(&home, "codex", "garden").turn("what ate my lettuce", "A slug ate it.");
    home
}

#[test]
fn a_file_has_its_notes_sessions_and_commits_from_any_folder() {
    let home = project();
    let said = home.run(&["why", "src/text.py"]).ok();
    let expected = [
        "Rules and notes",
        "Feeds need",
        "1024K",
        "Sessions",
        "You: links differ by their case\n  Agent: slug lowers them now.",
        "You: the sizes look wrong",
        "Commits",
        "Round down — Dashboards parse it.",
    ];
    assert_says(&said, &expected, &["ontext", "lettuce"]);
    assert_eq!(home.at("project/src").run(&["why", "text.py"]).ok(), said);
    assert_eq!(home.run(&["why", "text.py"]).ok(), said);
    assert_says(&home.run(&["why", "src"]).ok(), &["Contexts are cheap", "Add a context"], &[]);
    assert_says(&home.run(&["why", "src/text.py", "-n", "1"]).ok(), &["and 2 more"], &[]);
    for text in ["1024K", "the sizes look wrong", "Round down"] {
        assert_says(&home.run(&["show", &printed_id(&said, text)]).ok(), &[text], &[]);
    }
    assert!(home.run(&["why", "src/none.py"]).failure().contains("has no src/none.py"));
    assert!(home.run(&["why", "../outside.py"]).failure().contains("inside this project"));
}

#[test]
fn a_file_is_followed_through_a_rename_and_a_very_large_commit() {
    let home = project();
    home.git(&["mv", "src/text.py", "src/words.py"]);
    home.git(&["commit", "--quiet", "--message", "Rename it"]);
    for number in 0..70 {
        home.write(format!("data/{number}.txt"), "x");
    }
    commit(&home, "src/words.py", &code("n // 1024", "s.casefold()"), "Sweep through all");
    let said = home.run(&["why", "src/words.py"]).ok();
    for subject in ["Sweep through all", "Rename it", "Round down"] {
        assert_says(&said, &[subject], &["Add a context"]);
    }
}

#[test]
fn a_symbol_has_the_commits_that_changed_its_lines() {
    let home = project();
    // Work that is not committed moves the lines.
    home.write(
        "src/text.py",
        format!("{}{}", "import os\n".repeat(6), code("n // 1024", "s.lower()")),
    );
    let size = home.run(&["why", "src/text.py#human_size"]).ok();
    assert_says(&size, &["1024K", "rounds down now", "Round down"], &["Feeds", "links", "Lower"]);
    let slug = home.run(&["why", "src/text.py#slug"]).ok();
    assert_says(&slug, &["Feeds", "links", "Lower the case"], &["1024K", "Round", "lettuce"]);
    assert_says(&home.run(&["why", "src/text.py:8"]).ok(), &["Lower the case"], &["Round"]);
    let unknown = home.run(&["why", "src/text.py#no_such"]).ok();
    assert_says(&unknown, &["Nothing is known", "could not be followed"], &[]);
}

#[test]
fn a_revert_is_named_and_no_program_of_the_repository_runs() {
    let home = project();
    let name = commit(&home, "src/text.py", &code("n / 1000", "s.lower()"), "Use decimal units");
    home.git(&["revert", "--no-edit", &name]);
    home.write(".gitattributes", "*.py diff=own\n");
    let touch = format!("touch '{}'", home.folder().join("ran").display());
    for key in ["diff.own.textconv", "diff.own.command", "diff.external", "core.pager"] {
        home.git(&["config", key, &touch]);
    }
    home.git(&["config", "log.follow", "true"]);
    home.run(&["why", "src/text.py"]).ok();
    let said = home.run(&["why", "src/text.py#human_size"]).ok();
    assert_says(&said, &["Use decimal units\n", "reverted by "], &["could not be followed"]);
    assert!(!home.folder().join("ran").exists());
}

#[test]
fn a_session_whose_tool_calls_have_expired_shows_the_turn_that_names_the_file() {
    let home = Home::new();
    home.write("a.py", "x = 1\n");
    set_day(&home, 0.0);
    let session = Session::new(&home, "claude-code", "past");
    session.prompt("the limit is too low for us");
    session.on_file("Edit", "a.py");
    session.stop("I raised it in a.py.");
    session.turn("what is the weather like", "It is sunny.");
    set_day(&home, 90.0);
    home.run(&["compact", "--apply"]).ok();
    assert!(home.log_lines().iter().all(|line| line.get("activity").is_none()));
    assert_says(&home.run(&["why", "a.py"]).ok(), &["the limit is too low"], &["weather"]);
}
