//! An install ends with a full memory, if the person wants that.

use serde_json::json;

use super::install;
use crate::{
    hooks::Session,
    import::lines::{answers, claude_session, says, turns},
    support::Home,
};

const QUESTION: &str = "Why is the nightly ledger export so slow?";
const ANSWER: &str =
    "The ledger table lacks an index on its booking day, so the nightly export scans it.";

/// Works in `shop`, where one session was had. Another was had in a folder that is excluded.
fn used_home() -> Home {
    let home = super::home();
    home.configure("capture_exclude = [\"~/private\"]");
    claude_session(&home.at("shop"), "a", &[says(QUESTION), answers(ANSWER)]);
    claude_session(&home.at("private"), "b", &[says("What does the chief executive earn here?")]);
    home.at("shop")
}

#[test]
fn without_a_terminal_only_the_flag_imports_and_nothing_comes_in_twice() {
    let home = used_home();
    assert!(install(&home, &[]).ok().contains("waymark install --import"));
    assert!(!install(&home, &["--no-import"]).ok().contains("--import"));
    assert!(install(&home, &["--import", "--dry-run"]).ok().contains("would import 2 records"));
    assert!(home.search("ledger").is_empty());

    let report = install(&home, &["--import", "--json"]).json();
    let question = format!("What did we say about \"{QUESTION}\" before?");
    let example = json!({ "words": QUESTION, "question": question, "folder": home.folder() });
    assert_eq!(report["imported"]["try"], example);
    assert!(Session::new(&home, "codex", "new").prompt(&question).contains("lacks an index"));
    assert!(
        install(&home, &["--import"])
            .ok()
            .contains("imported 0 records; 2 already here; 1 excluded")
    );
    assert_eq!(turns(&home)[..2], [format!("person: {QUESTION}"), format!("agent: {ANSWER}")]);
    assert!(home.search("executive").is_empty());
}

#[test]
fn an_old_order_is_only_asked_about() {
    let home = super::home().at("shop");
    let order = "rename the billing queue to payments everywhere";
    claude_session(&home, "a", &[says(order), answers("Renamed it in twelve files.")]);
    let said = install(&home, &["--import"]).ok();
    assert!(
        said.contains(&format!("ask:\n  What did we say about \"{order}\" before?\n")),
        "{said}"
    );
}

#[test]
fn a_source_that_cannot_be_read_holds_up_no_other() {
    let home = used_home();
    home.at(".claude-mem").write("claude-mem.db", "not a database");
    let said = install(&home, &["--import"]).ok();
    assert!(
        said.contains("not a SQLite database") && said.contains("imported 2 records"),
        "{said}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_asks_once_and_again_only_if_it_got_no_answer() {
    let at_terminal = |home: &Home, typed: &str| {
        let command = format!("{} install --no-model", crate::support::WAYMARK);
        home.pipe("/usr/bin/script", &["-qec", &command, "/dev/null"], typed).stdout
    };
    let home = used_home();
    assert!(at_terminal(&home, "\u{4}").contains("Import it now?"));
    assert!(home.search("ledger").is_empty());
    let said = at_terminal(&home, "\n");
    for words in ["2 sessions", "Import it now?", "imported 2 records", "~/shop", QUESTION] {
        assert!(said.contains(words), "{words} in {said}");
    }
    assert!(!at_terminal(&home, "\n").contains("Import it now?"));

    let declining = used_home();
    assert!(at_terminal(&declining, "n\n").contains("Nothing was imported"));
    assert!(!at_terminal(&declining, "y\n").contains("Import it now?"));
    assert!(declining.search("ledger").is_empty());
}
