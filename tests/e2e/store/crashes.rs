//! A daemon that is killed in the middle of bulk work leaves the old store or the new one.

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::support::records::{NOW, home_with, lines, record};
use crate::support::{Home, PATIENCE, WAYMARK, files_in, kill};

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
        json!([
            record["id"],
            crate::support::records::text(&record["text"]).len(),
            record["deletedAt"]
        ])
    };
    json!([
        doctor["activeRecords"],
        doctor["invalidRecordCount"],
        exported.lines().map(outline).collect::<Vec<_>>()
    ])
}

/// Kills the daemon at each step of the command, and checks what the next daemon finds.
fn check(command: &[&str], incoming: &[Value], rewrites: bool) {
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

    let has = |home: &Home, name: &str| {
        files_in(&home.store()).iter().any(|file| file.to_string_lossy().contains(name))
    };
    let old_size = lines(&filler("own", 400, 100)).len() as u64;
    let log_changed = |home: &Home| fs::metadata(home.log()).unwrap().len() != old_size;
    let steps: [&dyn Fn(&Home) -> bool; 4] = [
        &|home| has(home, "backups"),
        &|home| has(home, "memory.jsonl.draft"),
        &|home| has(home, "index-draft"),
        &log_changed,
    ];
    let mut outcomes = Vec::new();
    for (number, is_reached) in
        steps.iter().enumerate().filter(|(number, _)| rewrites || number % 3 == 0)
    {
        let home = fresh();
        let daemon = home.json(&["daemon", "start"])["pid"].as_u64().unwrap() as u32;
        let mut client = home.command(WAYMARK).args(command).stdout(Stdio::null()).spawn().unwrap();
        let started = Instant::now();
        while !is_reached(&home) && !log_changed(&home) {
            assert!(client.try_wait().unwrap().is_none_or(|ended| ended.success()));
            assert!(started.elapsed() < PATIENCE, "step {number} was never reached");
            std::thread::sleep(Duration::from_micros(500));
        }
        // The client goes first, or it would start another daemon and finish the work.
        client.kill().unwrap();
        kill(daemon);
        client.wait().unwrap();
        let found = state(&home);
        assert!(found == old || found == new, "a mixture after step {number}");
        assert!(!has(&home, "memory.jsonl.draft") && !has(&home, "index-draft"));
        outcomes.push(found == new);
        if found == old && outcomes.len() == 1 {
            home.run(command).ok();
            assert!(state(&home) == new, "a rerun did not finish the work");
        }
    }
    eprintln!("the new store was left: {outcomes:?}");
}

#[test]
fn during_a_compaction() {
    check(&["compact", "--apply"], &[], true);
}

#[test]
fn during_a_purge() {
    check(&["purge", "--tag=even", "--apply"], &[], true);
}

#[test]
fn during_an_import_of_one_batch() {
    check(&["import", "in.jsonl"], &filler("new", 400, 100), false);
}

#[test]
fn during_an_import_too_large_for_a_batch() {
    // Its bulk lies in a field that is not indexed, which keeps the test quick.
    let mut incoming = filler("new", 50, 100);
    incoming.iter_mut().for_each(|record| record["attachment"] = json!("-".repeat(90_000)));
    check(&["import", "in.jsonl"], &incoming, true);
}
