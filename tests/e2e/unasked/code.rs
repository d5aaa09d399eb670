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

#[test]
fn a_plain_word_is_a_symbol_once_its_file_is_read_and_only_where_history_has_it_as_code() {
    let home = repository();
    home.write("orders.py", "def advance(order):\n    pass\n\ndef settle(order):\n    pass\n");
    Session::new(&home, "codex", "code").turn(
        "why are orders refunded twice?",
        "advance() must refuse cancelled orders, since finance reconciles nightly.",
    );
    Session::new(&home, "codex", "prose").turn(
        "which font is best?",
        "Designers seldom settle this, though serif faces suit printed invoices.",
    );
    for (prompt, expected) in
        [("advance is broken, fix it", true), ("settle is broken, fix it", false)]
    {
        let session = visitor(&home);
        assert_eq!(session.prompt(prompt), "");
        let told = session.on_file("Read", "orders.py");
        assert_eq!(
            (told.contains("finance reconciles"), told.is_empty()),
            (expected, !expected),
            "{told}"
        );
    }
}

/// A report of `parse_fare` in a session that is captured, and then a read of its file.
fn told_of_fares(home: &Home) -> [String; 2] {
    let session = Session::new(home, "claude-code", "now");
    let report =
        "Kiosk receipts were off on Saturday morning near the harbour; look at parse_fare.";
    [session.prompt(report), session.on_file("Read", "fares.py")]
}

#[test]
fn reading_the_symbol_that_was_named_brings_the_commit_that_shaped_it_once() {
    let home = repository();
    commit(
        &home,
        "fares.py",
        "RATE = 1\n",
        "Set a rate\n\nThe council fixes one flat rate every spring.",
    );
    commit(&home, "fares.py", "def parse_fare(text):\n    return 1\n", "Start over");
    let reason =
        "Count in pennies\n\nFloats drifted over a season, and auditors compare exact sums.";
    commit(&home, "fares.py", "def parse_fare(text):\n    return 100\n", reason);
    commit(&home, "fares.py", "def parse_fare(text):\n    return 10 * 10\n", "Tidy");
    let [at_prompt, at_read] = told_of_fares(&home);
    assert_eq!(at_prompt, "");
    assert_says(&at_read, &["Floats drifted"], &["council"]);
    assert_eq!(Session::new(&home, "claude-code", "now").on_file("Read", "fares.py"), "");
}

#[test]
fn of_two_sessions_that_name_a_symbol_the_one_that_settled_it_comes_and_the_chore_does_not() {
    let home = repository();
    commit(&home, "fares.py", "def parse_fare(text):\n    return 1\n", "Start");
    Session::new(&home, "codex", "chore").turn(
        "add type hints to parse_fare",
        "Annotated parse_fare and its three helpers. The checker accepts parse_fare and its callers.",
    );
    assert_says(&visitor(&home).prompt("parse_fare is broken, fix it"), &[], &["Annotated"]);
    Session::new(&home, "codex", "decision").turn(
        "can parse_fare give a float?",
        "It gives whole pennies, because floats drifted over a season and auditors compare sums.",
    );
    assert_says(&told_of_fares(&home).concat(), &["floats drifted"], &["Annotated"]);
}
