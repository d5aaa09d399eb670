//! What a later import does to what was changed here, and how an import is undone.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use super::{copy, database, read, saved, skipped, transcript};
use crate::support::{Home, SHIM};

const NOTE: &str = "The quokka database listens on port 6543.";
const CORRECTED: &str = "The quokka database listens on port 7000.";

/// Writes a note of Claude Code's, dated so many hours from now.
fn note(home: &Home, name: &str, text: &str, hours: i64) -> PathBuf {
    let file = home.write(home.path().join(".claude/projects/-shop/memory").join(name), text);
    let shift = Duration::from_secs(hours.unsigned_abs() * 3600);
    let time = if hours < 0 { SystemTime::now() - shift } else { SystemTime::now() + shift };
    fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
    file
}

fn import_notes(home: &Home) -> Value {
    home.json(&["import-native", "claude-code"])
}

fn correct(home: &Home) {
    home.call("update_memory", json!({ "id": saved(home, "quokka")["id"], "text": CORRECTED }));
}

#[test]
fn a_correction_stands_whatever_becomes_of_its_source() {
    let home = Home::new();
    note(&home, "db.md", NOTE, -1);
    import_notes(&home);
    correct(&home);
    home.run(&["compact", "--apply"]).ok();

    let file = note(&home, "db.md", NOTE, 1);
    skipped(&import_notes(&home), "already here");
    fs::rename(&file, file.with_file_name("database.md")).unwrap();
    skipped(&import_notes(&home), "corrected in this store");
    note(&home, "db.md", &format!("{NOTE} It is backed up nightly."), 2);
    let id = saved(&home, "quokka")["id"].to_string();
    assert!(skipped(&import_notes(&home), "corrected in this store").contains(&id));
    assert_eq!(home.search("quokka"), [CORRECTED]);
}

#[test]
fn what_was_forgotten_stays_so_when_its_source_is_edited_or_renamed() {
    let home = Home::new();
    note(&home, "db.md", NOTE, -1);
    import_notes(&home);
    home.call("delete_memory", json!({ "id": saved(&home, "quokka")["id"] }));
    note(&home, "db.md", CORRECTED, 1);
    note(&home, "renamed.md", NOTE, 1);
    import_notes(&home);
    assert_eq!(home.search("quokka"), [""; 0]);
}

#[test]
fn an_edited_source_is_taken_whatever_its_date_and_only_that_makes_a_backup() {
    let home = Home::new();
    note(&home, "db.md", NOTE, -1);
    assert_eq!(import_notes(&home)["backupFile"], Value::Null);
    note(&home, "db.md", NOTE, 1);
    assert_eq!(import_notes(&home)["merged"], 0);
    for (text, hours) in [(CORRECTED, -5), (NOTE, -9)] {
        note(&home, "db.md", text, hours);
        assert!(import_notes(&home)["backupFile"].is_string());
        assert_eq!(home.search("quokka"), [text]);
    }
}

#[test]
fn records_from_before_imports_were_marked_are_neither_repeated_nor_overwritten() {
    let home = Home::new();
    note(&home, "db.md", NOTE, -1);
    note(&home, "cache.md", "The wombat cache holds 10 entries.", -1);
    import_notes(&home);
    home.stop_daemon();
    let unmarked = |mut line: Value| {
        line["source"] = "claude-code".into();
        line["waymark"].as_object_mut().unwrap().remove("imported").unwrap();
        format!("{line}\n")
    };
    home.write(home.log(), home.log_lines().into_iter().map(unmarked).collect::<String>());
    assert_eq!(import_notes(&home)["skipped"], 2);

    correct(&home);
    note(&home, "db.md", NOTE, 1);
    note(&home, "cache.md", "The wombat cache holds 20 entries.", 1);
    import_notes(&home);
    assert_eq!(home.search("quokka"), [CORRECTED]);
    assert_eq!(home.search("wombat"), ["The wombat cache holds 20 entries."]);
}

#[test]
fn merging_a_pathmark_store_undoes_no_correction_and_no_forget() {
    let home = Home::new();
    let import = |at: &str| {
        let line = |(id, text)| {
            let created = "2026-01-01T00:00:00Z";
            let record = json!({ "id": id, "kind": "memory", "text": text, "createdAt": created, "updatedAt": at });
            format!("{record}\n")
        };
        let lines = [("a", NOTE), ("b", "The wombat cache is small.")].map(line).concat();
        let file = home.write("old/memory.jsonl", lines);
        home.json(&["import-native", "pathmark", file.to_str().unwrap(), "--merge"])
    };
    import("2026-01-01T00:00:00Z");
    correct(&home);
    home.call("delete_memory", json!({ "id": "b" }));
    import("2099-01-01T00:00:00Z");
    assert_eq!(home.search("quokka wombat"), [CORRECTED]);
}

#[test]
fn purging_an_importers_source_takes_all_that_it_brought_and_no_captured_turn() {
    let home = Home::new();
    for harness in ["claude-code", "codex"] {
        let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": harness,
            "cwd": home.folder(), "prompt": "why is the wombat export slow" });
        home.pipe(SHIM, &["hook", harness], event.to_string()).ok();
    }
    let live = || {
        let mut lines = home.log_lines();
        lines.retain(|line| line["waymark"]["purged"] != true);
        crate::support::each(&lines.into(), "id")
    };
    let captured = live();
    let past = home.write(home.path().join("past/a.jsonl"), transcript("codex/transcript.jsonl"));
    let sources = [
        ("claude-code", note(&home, "db.md", NOTE, -1), "claude-code-memory"),
        ("codex", copy(&home, "codex", "codex"), "codex-memory"),
        ("transcripts", past, "transcripts"),
        ("claude-mem", database(&home, "mem.db", &read("claude-mem/claude-mem.sql")), "claude-mem"),
    ];
    for (importer, path, source) in sources {
        assert_ne!(home.json(&["import-native", importer, path.to_str().unwrap()])["imported"], 0);
        home.run(&["purge", "--source", source, "--apply"]).ok();
        assert_eq!(live(), captured, "{importer}");
    }
}

#[cfg(unix)]
#[test]
fn a_large_import_that_only_adds_copies_nothing() {
    use std::os::unix::fs::MetadataExt;

    let home = Home::new();
    home.remember("A note that was here first.");
    let file_of_log = || fs::metadata(home.log()).unwrap().ino();
    let before = file_of_log();
    for number in 0..6 {
        note(
            &home,
            &format!("{number}.md"),
            &format!("quokka {number} {}", ".".repeat(900_000)),
            0,
        );
    }
    assert_eq!(import_notes(&home)["imported"], 6);
    assert_eq!(
        (file_of_log(), crate::support::files_in(&home.store().join("backups")).len()),
        (before, 0)
    );
    assert_eq!(home.search("quokka").len(), 6);

    // As if the daemon had died before the last line was written.
    home.stop_daemon();
    let log = fs::read_to_string(home.log()).unwrap();
    home.write(home.log(), &log[..=log.trim_end().rfind('\n').unwrap()]);
    assert_eq!((home.search("quokka").len(), home.search("first").len()), (0, 1));
}
