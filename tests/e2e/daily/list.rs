//! `waymark list`, and the ids that it prints.

use serde_json::json;

use super::{checkpoint, printed_id, rule};
use crate::{
    hooks::Session,
    support::{
        Home,
        agents::set_day,
        records::{home_with, propose, record},
        repository::{assert_says, commit, repository, visitor},
    },
};

#[test]
fn it_has_what_was_saved_here_by_kind_and_no_turns() {
    let home = Home::new();
    rule(&home, "Deploy on Tuesdays.");
    home.run(&["remember", "--global", "Write in British English."]).ok();
    home.remember("The pool has 4 workers.");
    home.call("log_issue", json!({ "symptom": "ENOSPC in the cache" }));
    checkpoint(&home, "export", "Half of the columns are done.");
    propose(&home, "Prefer tabs.", &[]);
    rule(&home.at("other"), "Squash every branch.");
    Session::new(&home, "codex", "one").turn("rename the quokka module", "It is renamed.");

    let expected = [
        "Rules\n  Write in British English.\n    rule, just now, from cli, global · ",
        "Deploy on Tuesdays.",
        "Checkpoints",
        "export: Half of the columns are done.\n    checkpoint, ",
        "Issues\n  ENOSPC in the cache\n    open issue, ",
        "Notes\n  The pool has 4 workers.\n    note, ",
        "Waiting in `waymark review`: 1 proposed rule.",
    ];
    let listed = home.run(&["list"]).ok();
    assert_says(&listed, &expected, &["quokka", "Squash", "tabs", "more"]);
    assert_eq!(listed.matches("ENOSPC").count(), 1);
    assert_says(&home.run(&["list", "rules", "--all"]).ok(), &["Squash", "Deploy"], &["pool"]);
    assert_says(&home.at("").run(&["list", "rules"]).ok(), &["Squash", "Deploy"], &[]);
    let first = home.run(&["list", "rules", "-n", "1"]).ok();
    assert_says(&first, &["British", "and 1 more: add --limit 2"], &["Deploy"]);
    assert!(home.at("other").run(&["list", "notes"]).ok().starts_with("Nothing to list in other."));
}

#[test]
fn a_checkpoint_is_listed_with_what_has_passed_it_and_can_be_closed() {
    let home = repository();
    set_day(&home, 0.0);
    checkpoint(&home, "export", "Half of the quokka columns are done.");
    commit(&home, "export.py", "done\n", "Finish the export");
    let listed = home.run(&["list", "checkpoints"]).ok();
    assert_says(&listed, &["export: Half", "since, so it may be done"], &[]);

    let id = printed_id(&listed, "export: Half");
    assert!(home.run(&["forget", &id]).ok().starts_with("Closed the checkpoint \"export: Half"));
    assert_says(&visitor(&home).start("startup"), &[], &["quokka"]);
    assert_says(&home.run(&["list"]).ok(), &["Nothing to list"], &[]);
    assert_says(&home.run(&["list", "--forgotten"]).ok(), &["export: Half", &id], &[]);
    home.run(&["restore", &id]).ok();
    assert_eq!(home.call("resume_work", json!({}))["checkpoints"][0]["task"], "export");
}

#[test]
fn the_start_of_an_id_does_in_every_command() {
    let home = Home::new();
    let id = home.remember("The quokka pool has 4 workers.");
    assert_eq!(printed_id(&home.run(&["search", "quokka"]).ok(), "quokka"), id);
    let short = id[..8].to_owned();
    if cfg!(target_os = "linux") {
        let command = format!("{} search quokka", crate::support::WAYMARK);
        let shown = home.pipe("/usr/bin/script", &["-qec", &command, "/dev/null"], "").stdout;
        assert!(shown.contains(&short) && !shown.contains(&id), "{shown}");
    }
    assert_eq!(home.json(&["show", &format!("{short}…")])["id"], id);
    assert_eq!(home.json(&["confirm", &short])["record"]["id"], id);
    assert_eq!(
        home.json(&["edit", &short, "--text", "The quokka pool has 8."])["record"]["id"],
        id
    );
    let recall = home.json(&["ask", "quokka pool"])["recallId"].as_str().unwrap().to_owned();
    let rated = home.json(&["feedback", "--recall-id", &recall[..8], "--relevant", &short]);
    assert_eq!(rated["relevantIds"], json!([id]));
    assert_eq!(home.json(&["forget", &short])["deleted"]["id"], id);
    assert_eq!(home.json(&["restore", &short])["restored"]["id"], id);
    assert_eq!(home.json(&["purge", "--id", &short, "--apply"])["removedRecords"], 1);
    assert!(home.run(&["show", &short]).failure().contains("no memory has the id"));
}

#[test]
fn a_start_that_several_ids_have_changes_nothing_and_a_whole_id_wins() {
    let by_time = ["0199aaaa-1111-7000-8000-000000000001", "0199aaaa-2222-7000-8000-000000000002"];
    let home = home_with(&[
        record("abcd", "Whole.", json!({})),
        record("abcd-1", "First.", json!({})),
        record("abcd-2", "Second, on \"abcd-1x\".", json!({})),
        record(by_time[0], "Earlier.", json!({})),
        record(by_time[1], "Later.", json!({})),
        record("a b; echo", "Odd.", json!({})),
    ]);
    assert_eq!(
        home.run(&["forget", "abcd-"]).failure(),
        "error: 2 ids begin with abcd-\nhint: give more of it: abcd-1, abcd-2\n"
    );
    assert!(home.run(&["purge", "--id", "abcd-", "--apply"]).failure().contains("2 ids"));
    assert!(home.run(&["forget", "abc"]).failure().contains("at least 4"));
    assert!(home.run(&["forget", "abcd-1x"]).failure().contains("no memory has the id"));
    assert_eq!(home.json(&["show", "abcd"])["text"], "Whole.");
    let listed = home.run(&["list"]).ok();
    assert_eq!(listed.matches(" · ").count(), 6);
    assert_eq!(printed_id(&listed, "Later."), by_time[1]);
    assert_eq!(printed_id(&listed, "Odd."), "'a b; echo'");
}
