//! A daemon that is killed in the middle of bulk work leaves the old store or the new one.

use std::{fs, process::Stdio};

use serde_json::{Value, json};

use super::fsync::preloaded_daemon;
use crate::support::{
    Home, WAYMARK, files_in,
    records::{NOW, home_with, lines, record, text},
    wait_until,
};

/// What the daemon is about to do when it is killed, as `stall.c` names it, and whether the work is
/// done by then.
type Step = (&'static str, bool);

const REWRITE: &[Step] = &[
    ("sync */backups/*", false),
    ("sync */.waymark/memory.jsonl.draft", false),
    ("sync */index-draft.sqlite", false),
    // The old index is gone by now.
    ("rename */.waymark/memory.jsonl.draft", false),
    ("rename */index-draft.sqlite", true),
];
const APPEND: &[Step] = &[("sync */backups/*", false), ("sync */.waymark/memory.jsonl", true)];

fn filler(prefix: &str, count: usize, bytes: usize) -> Vec<Value> {
    let text = |n| format!("{prefix} {n} {}", "filler ".repeat(bytes / 7));
    let fields = |n: usize| {
        if n.is_multiple_of(2) { json!({"tags": ["even"]}) } else { json!({"deletedAt": NOW}) }
    };
    (0..count).map(|n| record(&format!("{prefix}{n}"), text(n).trim(), fields(n))).collect()
}

/// What the store holds: the counts, and each record without what differs from machine to machine.
fn state(home: &Home) -> Value {
    let doctor = home.json(&["doctor"]);
    home.run(&["export", "--include-deleted", "--output=state.jsonl"]).ok();
    let exported = fs::read_to_string(home.folder().join("state.jsonl")).unwrap();
    let outline = |line: &str| {
        let record: Value = serde_json::from_str(line).unwrap();
        json!([record["id"], text(&record["text"]).len(), record["deletedAt"]])
    };
    json!([
        doctor["activeRecords"],
        doctor["invalidRecordCount"],
        exported.lines().map(outline).collect::<Vec<_>>()
    ])
}

/// Kills the daemon at each step of the command, and checks what the next daemon finds.
fn check(command: &[&str], incoming: &[Value], steps: &[Step]) {
    let fresh = || {
        let home = home_with(&filler("own", 400, 100));
        home.write("in.jsonl", lines(incoming));
        home
    };
    let whole = fresh();
    let old = state(&whole);
    whole.run(command).ok();
    let new = state(&whole);
    assert_ne!(old, new);

    for (number, (step, is_done)) in steps.iter().enumerate() {
        let home = fresh();
        let mut daemon = preloaded_daemon(&home.with("STALL_DIR", home.folder()), "stall");
        // Once this is answered, the daemon has finished the syncs of its own start.
        home.search("own");
        home.write("stall", step);
        let mut client = home.command(WAYMARK).args(command).stdout(Stdio::null()).spawn().unwrap();
        wait_until(step, || {
            assert!(client.try_wait().unwrap().is_none(), "it never came to {step}");
            home.folder().join("stalled").exists()
        });
        // The client goes first, or it would start another daemon and finish the work.
        for process in [&mut client, &mut daemon] {
            process.kill().unwrap();
            process.wait().unwrap();
        }
        assert!(state(&home) == *if *is_done { &new } else { &old }, "killed before {step}");
        let is_draft =
            |name: &str| name.contains("memory.jsonl.draft") || name.contains("index-draft");
        let mut drafts = files_in(&home.store());
        drafts.retain(|file| is_draft(file.to_str().unwrap()));
        assert!(drafts.is_empty(), "killed before {step}: {drafts:?}");
        if number == 0 {
            home.run(command).ok();
            assert!(state(&home) == new, "a rerun did not finish the work");
        }
    }
}

#[test]
fn during_a_compaction() {
    check(&["compact", "--apply"], &[], REWRITE);
}

#[test]
fn during_a_purge() {
    check(&["purge", "--tag=even", "--apply"], &[], REWRITE);
}

#[test]
fn during_an_import_of_one_batch() {
    check(&["import", "in.jsonl"], &filler("new", 400, 100), APPEND);
}

#[test]
fn during_an_import_too_large_for_a_batch() {
    // Its bulk lies in a field that is not indexed, which keeps the test quick.
    let mut incoming = filler("new", 50, 100);
    incoming.iter_mut().for_each(|record| record["attachment"] = json!("-".repeat(90_000)));
    check(&["import", "in.jsonl"], &incoming, REWRITE);
}
