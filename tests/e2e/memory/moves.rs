//! Citations follow code that moves, and outlive the worktree that they were taken in.

use std::fs;

use serde_json::json;

use super::citations::{RATE, cite, code, repository};
use crate::{
    hooks::Session,
    support::{
        Home,
        agents::{id_of, recalled},
        wait_until,
    },
};

const FRESH: &str = "fn fresh() -> u32 {\n    7\n}\n";

fn commit(home: &Home) {
    home.git(&["add", "-A"]);
    home.git(&["commit", "-m", "Work"]);
}

/// The record's first citation, as `place state`.
fn found(home: &Home, id: &str) -> String {
    let cited = &recalled(home, id)["citations"][0];
    format!("{} {}", cited["file"].as_str().unwrap(), cited["state"].as_str().unwrap())
}

fn rename(home: &Home, from: &str, to: &str) {
    fs::rename(home.folder().join(from), home.folder().join(to)).unwrap();
}

#[test]
fn a_file_is_followed_through_any_number_of_moves() {
    let home = repository();
    let id = cite(&home, "src/rate.rs#refill");
    let named = home.remember("The wombat limiter in src/rate.rs must never allocate.");
    rename(&home, "src/rate.rs", "src/limit.rs");
    assert_eq!(found(&home, &id), "src/limit.rs#refill current");
    commit(&home);
    rename(&home, "src", "core");
    home.write("core/limit.rs", RATE.replace("4096", "1"));
    assert_eq!(found(&home, &id), "core/limit.rs#refill changed");
    commit(&home);
    home.stop_daemon();
    let injected = Session::new(&home, "codex", "s").prompt("may the wombat limiter allocate?");
    assert!(injected.contains("never allocate"), "{injected}");

    for id in [&id, &named] {
        home.run(&["confirm", id]).ok();
    }
    assert_eq!(found(&home, &id), "core/limit.rs#refill current");
    assert_eq!(found(&home, &named), "core/limit.rs current");
    home.git(&["rm", "core/limit.rs"]);
    commit(&home);
    assert_eq!([code(&home, &id), code(&home, &named)], ["missing", "missing"]);
    wait_until("no work is left", || home.json(&["daemon", "status"])["pendingWork"] == 0);
}

#[test]
fn an_earlier_file_of_the_same_name_is_not_followed() {
    let home = repository();
    rename(&home, "src/rate.rs", "src/limit.rs");
    commit(&home);
    home.write("src/rate.rs", FRESH);
    commit(&home);
    let id = home.remember("Seven comes from src/rate.rs.");
    fs::remove_file(home.folder().join("src/rate.rs")).unwrap();
    assert_eq!(code(&home, &id), "missing");
    home.git(&["rm", "src/rate.rs"]);
    assert_eq!(code(&home, &id), "missing");
    commit(&home);
    assert_eq!(code(&home, &id), "missing");
}

#[test]
fn a_definition_is_followed_into_another_file_if_it_is_unchanged() {
    let home = repository();
    let [symbol, lines] = ["src/rate.rs#refill", "src/rate.rs:8"].map(|file| cite(&home, file));
    let (rest, refill) = RATE.split_at(RATE.find("pub fn").unwrap());
    home.write("src/refill.rs", refill);
    home.write("src/rate.rs", rest);
    assert_eq!(found(&home, &symbol), "src/refill.rs#refill current");
    assert_eq!(found(&home, &lines), "src/refill.rs:2 current");
    home.write("src/refill.rs", refill.replace("4096", "1"));
    commit(&home);
    assert_eq!([code(&home, &symbol), code(&home, &lines)], ["missing", "changed"]);
}

#[test]
fn a_copy_that_was_there_before_or_is_kept_for_tests_is_no_move() {
    let home = repository();
    home.write("src/copy.rs", RATE);
    commit(&home);
    let id = cite(&home, "src/rate.rs#refill");
    home.git(&["rm", "src/rate.rs"]);
    home.write("tests/oracle.rs", format!("// To compare with.\n{RATE}"));
    assert_eq!(found(&home, &id), "src/rate.rs#refill missing");
}

#[cfg(unix)]
#[test]
fn following_runs_nothing_that_the_repository_configures() {
    let home = repository();
    let [file, symbol] = ["src/rate.rs", "src/rate.rs#refill"].map(|file| cite(&home, file));
    let mark = home.path().join("ran");
    let command = format!("touch '{}'; cat", mark.display());
    home.write(".git/info/attributes", "* filter=own diff=own\n");
    for key in
        ["core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"]
    {
        home.git(&["config", key, &command]);
    }
    rename(&home, "src/rate.rs", "src/limit.rs");
    assert_eq!(found(&home, &file), "src/limit.rs current");
    home.write("src/refill.rs", &RATE[RATE.find("pub fn").unwrap()..]);
    home.write("src/rate.rs", "");
    fs::remove_file(home.folder().join("src/limit.rs")).unwrap();
    assert_eq!(found(&home, &symbol), "src/refill.rs#refill current");
    assert!(!mark.exists());
}

#[test]
fn without_git_a_moved_file_is_missing() {
    let home = Home::new();
    home.write("src/rate.rs", RATE);
    let id = cite(&home, "src/rate.rs#refill");
    home.write("src/rate.rs", format!("// Limits.\n{RATE}"));
    assert_eq!(code(&home, &id), "current");
    rename(&home, "src", "core");
    assert_eq!(code(&home, &id), "missing");
}

#[test]
fn a_note_from_a_worktree_outlives_it() {
    let home = repository();
    home.git(&["worktree", "add", ".claude/worktrees/feat", "-b", "feat"]);
    let inner = home.at("project/.claude/worktrees/feat");
    let absolute = format!("{}#fresh", inner.write("b.rs", FRESH).display());
    commit(&inner);
    // The server stays in the main checkout when its agent moves into the worktree.
    let mut server = home.shim(&[]);
    let ids = [("Seven.", absolute.as_str()), ("Measured.", "b.rs#fresh")].map(|(text, file)| {
        let saved = server.call("remember", json!({ "text": text, "files": [file] }));
        assert_eq!(saved["citations"], json!([{ "file": "b.rs#fresh", "state": "current" }]));
        id_of(&saved)
    });
    assert_eq!(home.call("review_queue", json!({}))["total"], 0);
    home.git(&["merge", "feat"]);
    home.write("b.rs", FRESH.replace('7', "8"));
    assert_eq!(home.call("review_queue", json!({}))["counts"]["code"], 2);
    home.git(&["checkout", "b.rs"]);
    home.git(&["worktree", "remove", ".claude/worktrees/feat"]);
    assert_eq!(ids.map(|id| code(&home, &id)), ["current", "current"]);
}
