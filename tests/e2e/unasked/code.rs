//! What a file or a symbol brings to mind.

use serde_json::json;

use crate::{
    hooks::Session,
    support::{
        Home,
        agents::set_day,
        each,
        repository::{assert_says, commit, repository, visitor},
    },
};

fn noted() -> Home {
    let home = repository();
    let note = json!({ "text": "Leave the rounding alone: a dashboard parses it.", "files": ["sizes.py#bytes2human"] });
    home.call("remember", note);
    home
}

#[test]
fn reading_a_file_by_a_tool_or_from_a_shell_brings_its_notes_once() {
    let home = noted();
    home.write("other.py", "");
    let session = visitor(&home);
    assert_eq!(session.on_file("Read", "other.py") + &session.shell("ls sizes.py"), "");
    assert_says(&session.on_file("Read", "sizes.py"), &["a dashboard parses it"], &[]);
    assert_eq!(session.on_file("Read", "sizes.py") + &session.shell("cat sizes.py"), "");
    assert_says(
        &visitor(&home).shell("sed -n 1,80p sizes.py | head"),
        &["a dashboard parses it"],
        &[],
    );
}

#[test]
fn a_note_comes_at_its_files_new_name() {
    let home = noted();
    home.git(&["mv", "sizes.py", "units.py"]);
    home.git(&["commit", "--message", "Rename"]);
    // A read never waits for git.
    crate::support::wait_until("the move is known", || {
        visitor(&home).on_file("Read", "units.py").contains("a dashboard parses it")
    });
}

#[test]
fn a_named_symbol_or_path_brings_its_note_even_in_a_few_words() {
    let home = noted();
    for prompt in ["why is bytes2human like this", "tidy up sizes.py"] {
        assert_says(&visitor(&home).prompt(prompt), &["a dashboard parses it"], &[]);
    }
}

#[test]
fn a_newer_note_on_the_same_symbol_comes_with_the_older() {
    let home = repository();
    let (error, files) =
        ("AssertionError: expected '1M' from bytes2human, got '1024K'", ["sizes.py#bytes2human"]);
    set_day(&home, 0.0);
    home.call("log_issue", json!({ "symptom": error, "fix": "Round first.", "files": files }));
    set_day(&home, 1.0);
    home.call("remember", json!({ "text": "That was undone for the dashboard.", "files": files }));
    assert_says(
        &visitor(&home).fail("pytest", error),
        &["Round first", "undone for the dashboard"],
        &[],
    );
}

#[test]
fn a_named_symbol_brings_what_settled_it_and_a_busy_file_brings_no_history() {
    let home = repository();
    let reason = "Keep binary units\n\nbytes2human divides by 1024, because the storage quotas are sold in mebibytes.";
    commit(&home, "sizes.py", "def bytes2human(n):\n    return n / 1024\n", reason);
    assert_says(&visitor(&home).prompt("bytes2human is broken, fix it"), &["mebibytes"], &[]);
    let session = visitor(&home);
    assert_eq!(
        session.prompt("add a licence header everywhere") + &session.on_file("Read", "sizes.py"),
        ""
    );
}

#[test]
fn find_by_file_gives_notes_turns_and_commits() {
    let home = noted();
    let session = Session::new(&home, "claude-code", "past");
    session.prompt("speed up the formatter");
    session.on_file("Edit", "sizes.py");
    session.stop("It caches the unit table now.");
    let found = home.call("find_by_file", json!({ "file": "sizes.py" }));
    assert_says(&found["notes"].to_string(), &["a dashboard parses it"], &[]);
    assert_eq!(each(&found["turns"], "text"), ["It caches the unit table now."]);
    assert_eq!(each(&found["commits"], "text"), ["Start"]);
}
