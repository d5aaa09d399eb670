//! `waymark forget` and `restore`, and a rule that replaces another.

use serde_json::json;

use super::{agents_shell, printed_id, rule};
use crate::{
    hooks::Session,
    support::{Home, agents::id_of, repository::assert_says},
};

#[test]
fn several_go_at_once_or_none_does() {
    let home = Home::new();
    let (one, other) = (rule(&home, "Deploy on Tuesdays."), home.remember("Pools are small."));
    home.run(&["forget", &one, "no-such-id", &other]).failure();
    assert_eq!(home.search("").len(), 2);

    let said = home.run(&["forget", &one[..8], &other[..8], &one]).ok();
    let expected = format!(
        "Forgot the rule \"Deploy on Tuesdays.\". To undo it: waymark restore {one}\n\
         Forgot the note \"Pools are small.\". To undo it: waymark restore {other}\n"
    );
    assert_eq!((said, home.search("").len()), (expected, 0));
    assert!(agents_shell(&home).run(&["restore", &one[..8]]).failure().contains("agent's shell"));
    home.run(&["restore", &one[..8], &other[..8]]).ok();
    assert_eq!(home.search("").len(), 2);
}

#[test]
fn an_agents_shell_removes_a_note_and_no_rule() {
    let home = Home::new();
    let rule = id_of(&home.json(&["remember", "--tag", "deploys", "Deploy on Tuesdays."]));
    let shell = agents_shell(&home);
    for removal in [
        &["forget", &rule][..],
        &["purge", "--id", &rule, "--apply"],
        &["purge", "--tag", "deploys", "--apply"],
    ] {
        assert!(shell.run(removal).failure().contains("own terminal"), "{removal:?}");
    }
    shell.run(&["forget", &home.remember("Pools are small.")]).ok();
    shell.run(&["purge", "--id", &home.remember("Pools are large."), "--apply"]).ok();
    assert_eq!(home.search(""), ["Deploy on Tuesdays."]);
}

#[test]
fn an_agents_shell_removes_no_rule_by_importing_its_removal() {
    let (home, elsewhere) = (Home::new(), Home::new());
    let forgotten = rule(&home, "Deploy on Tuesdays.");
    let purged = rule(&home, "Review every migration.");
    let note = home.remember("Pools are small.");
    let file = home.path().join("export.jsonl");
    let file = file.to_str().unwrap();
    home.run(&["export", "--output", file]).ok();
    elsewhere.run(&["import", file]).ok();
    elsewhere.run(&["forget", &forgotten, &note]).ok();
    elsewhere.run(&["purge", "--id", &purged, "--apply"]).ok();
    elsewhere.run(&["export", "--include-deleted", "--output", file]).ok();

    let said = agents_shell(&home).run(&["import", "--merge", file]).ok();
    let mut left = home.search("");
    left.sort();
    assert_eq!(left, ["Deploy on Tuesdays.", "Review every migration."]);
    assert_says(&said, &["only the person may remove a rule"], &[]);
    home.run(&["import", "--merge", file]).ok();
    assert!(home.search("").is_empty());
}

#[test]
fn the_turns_that_say_the_same_are_named_with_the_command_that_takes_them() {
    let home = Home::new();
    Session::new(&home, "codex", "past")
        .turn("make slugs friendlier", "Done: slugify with ascii now returns str.")
        .turn("tidy the invoice table", "The invoice table is tidy.");
    let id = home.remember("slugify with ascii returns str");
    let said = home.run(&["forget", &id]).ok();
    assert_says(&said, &["said in 1 turn", "Done: slugify"], &["invoice"]);
    let command = said.trim().rsplit_once(": waymark ").unwrap().1;
    home.run(&command.split(' ').collect::<Vec<_>>()).ok();
    assert!(home.search("slugify").is_empty());
}

#[test]
fn an_entry_of_a_file_is_printed_whole_since_nothing_can_restore_it() {
    let home = Home::new();
    home.run(&["project", "init"]).ok();
    let text = format!("Sessions live in Redis, {}and nowhere else.", "not on disk, ".repeat(9));
    home.call("append_decision", json!({ "text": text }));
    let id = printed_id(&home.run(&["list"]).ok(), "Sessions live");
    let said = home.run(&["forget", &id[..10]]).ok();
    assert_says(&said, &["Taken out of AGENTS.md", &text], &["restore"]);
}

#[test]
fn a_new_rule_replaces_the_one_that_it_names_unless_an_agent_typed_it() {
    let home = Home::new();
    let old = rule(&home, "Every fix gets a changelog line.");
    let replace = ["remember", "--replaces", &old[..8], "Only releases get a changelog line."];
    assert!(agents_shell(&home).run(&replace).ok().starts_with("Proposed as a rule"));
    assert_eq!(home.search("changelog"), ["Every fix gets a changelog line."]);

    assert_says(&home.run(&replace).ok(), &["Saved the rule", "It replaces", &old[..8]], &[]);
    assert_eq!(home.search("changelog"), ["Only releases get a changelog line."]);
    assert_eq!(home.json(&["review"])["total"], 0);
}
