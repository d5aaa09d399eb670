//! What every command prints: its own words, and nothing that drives the terminal.

use serde_json::json;
use waymark_protocol::catalogue;

use super::{checkpoint, rule};
use crate::support::{
    Home,
    records::{home_with, propose, record},
    repository::{assert_says, commit},
};

#[test]
fn help_has_every_command_once_and_the_daily_ones_first() {
    let help = Home::new().run(&["--help"]).ok();
    let order =
        ["Every day:", "  list ", "  why ", "  sessions ", "Set up", "  install ", "  call "];
    assert_says(&help, &[&order[..], &["Options:", "--store"]].concat(), &["  man "]);
    for command in waymark_cli::command_line().get_subcommands().filter(|own| !own.is_hide_set()) {
        let lines: Vec<_> = (help.lines())
            .filter(|line| line.starts_with(&format!("  {} ", command.get_name())))
            .collect();
        assert!(matches!(lines[..], [line] if line.len() <= 80), "{command}: {lines:?}");
    }
}

#[test]
fn errors_name_flags_and_never_tools() {
    let home = Home::new();
    let saved = checkpoint(&home, "export", "Half done.");
    let proposed = propose(&home, "Prefer tabs.", &[]);
    for (arguments, expected) in [
        (&["search", "--limit", "100"][..], "--limit is 100, over the limit of 50"),
        (&["review", "-n", "5000"], "--limit is 5000"),
        (&["consolidate", "--limit", "0"], "--limit is 0"),
        (&["consolidate", "--cursor", "x", "--tag", "a"], "--cursor names no turn"),
        (&["list", "--namespace", "!"], "--namespace has no letters"),
        (&["remember", " "], "the text must not be empty"),
        (&["feedback", "--recall-id", "none"], "no recall has the id"),
        (&["confirm", &saved], "is a checkpoint"),
        (&["confirm", &proposed], "is a proposed rule"),
    ] {
        let said = home.run(arguments).failure();
        let mut tools: Vec<_> = catalogue::all().map(|spec| spec.name).collect();
        tools.retain(|name| name.contains('_'));
        tools.extend(["{", "Id`", "Cursor`", "conclusion"]);
        assert_says(&said, &[expected], &tools);
    }
    assert!(home.run(&["call", "search_memory", "{\"limit\": 100}"]).failure().contains("`limit`"));
}

#[test]
fn a_rule_is_called_a_rule() {
    let home = Home::new();
    let id = rule(&home, "Deploy on Tuesdays.");
    propose(&home, "Prefer tabs.", &[]);
    for arguments in [
        &["--help"][..],
        &["list"],
        &["search", "deploy", "--kind", "rule"],
        &["search", "deploy", "--kind", "conclusion"],
        &["show", &id],
        &["review"],
        &["remember", "Squash fixups."],
        &["forget", &id],
    ] {
        assert_says(&home.run(arguments).ok(), &["rule"], &["onclusion", "roposal", "approved"]);
    }
}

#[test]
fn no_stored_field_reaches_the_terminal_raw() {
    let odd = |name: &str| format!("{name}\u{1b}[2J\u{9b}1m\u{202e}\u{7}\rx");
    let fields = |role: &str| {
        let tags = [role.to_owned(), format!("session:{}", odd("talk")), odd("tag")];
        json!({ "tags": tags, "source": odd("source") })
    };
    let text = format!("{} in a.py", odd("quokka"));
    let home = home_with(&[
        record(&odd("note-1"), &text, json!({ "source": odd("source"), "tags": [odd("tag")] })),
        record(
            &odd("note-2"),
            &text,
            json!({ "kind": "conclusion", "tags": ["approval-pending"] }),
        ),
        record(&odd("turn-1"), &text, fields("role-user")),
        record(&odd("turn-2"), &text, fields("role-assistant")),
    ]);
    home.git(&["init", "--quiet"]);
    commit(&home, "a.py", "x = 1\n", &odd("Start"));
    let is_raw = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
    for arguments in [
        &["list", "--all"][..],
        &["search", "quokka"],
        &["show", "note-1"],
        &["show", "turn"],
        &["sessions", "--all"],
        &["sessions", "talk"],
        &["why", "a.py"],
        &["review"],
        &["edit", "turn-1", "--text", "x"],
        &["forget", "note-1"],
        &["confirm", "note-1"],
        &["restore", "note-1"],
    ] {
        let ran = home.run(arguments);
        let said = ran.stdout + &ran.stderr;
        assert!(said.contains('\u{FFFD}') && !said.contains(is_raw), "{arguments:?}: {said:?}");
        let ran = home.run(&[&["--json"], arguments].concat());
        assert!(!ran.stdout.contains(is_raw), "{arguments:?}: {ran:?}");
    }
    assert_eq!(home.json(&["show", "note-1"])["id"], odd("note-1"));
}
