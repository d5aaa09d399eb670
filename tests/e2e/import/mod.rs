//! `waymark import-native`, on files of each source's format.

mod corrections;
mod databases;
mod files;
mod forks;
pub mod lines;
mod older_formats;
mod places;
#[cfg(target_os = "linux")]
mod scale;
mod transcripts;
mod whose_words;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{Home, files_in, fixture};

/// Imports a source, and checks what every importer promises: a dry run saves nothing and counts the
/// same, a rerun adds nothing, and the source stays as it was.
#[track_caller]
fn import(home: &Home, source: &str, path: &Path) -> Value {
    let dir = if path.is_dir() { path } else { path.parent().unwrap() };
    let contents = || -> BTreeMap<_, _> {
        files_in(dir).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
    };
    let log = || fs::read(home.log()).unwrap_or_default();
    let run = |flags: &[&str]| {
        home.json(&[&["import-native", source, path.to_str().unwrap()], flags].concat())
    };
    let (source_before, log_before) = (contents(), log());

    let dry = run(&["--dry-run"]);
    assert_eq!((&dry["applied"], log()), (&json!(false), log_before));
    let (report, log_after) = (run(&[]), log());
    assert_eq!((&report["imported"], &report["skipped"]), (&dry["imported"], &dry["skipped"]));
    assert_eq!((&run(&[])["imported"], log()), (&json!(0), log_after));
    assert!(contents() == source_before, "the source was touched");
    report
}

/// A copy of a fixture's folder in the home.
fn copy(home: &Home, name: &str, to: &str) -> PathBuf {
    let (from, to) = (fixture(&format!("imports/{name}")), home.path().join(to));
    for file in files_in(&from) {
        home.write(to.join(file.strip_prefix(&from).unwrap()), fs::read(&file).unwrap());
    }
    to
}

fn read(name: &str) -> String {
    fs::read_to_string(fixture(&format!("imports/{name}"))).unwrap()
}

fn transcript(name: &str) -> String {
    fs::read_to_string(fixture(&format!("harnesses/{name}"))).unwrap()
}

/// A database in WAL mode, as these programs keep theirs.
fn database(home: &Home, path: &str, sql: &str) -> PathBuf {
    let path = home.write(home.path().join(path), "");
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute_batch(&format!("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; {sql}"))
        .unwrap();
    path
}

/// The last line of the log whose text holds `words`.
#[track_caller]
fn saved(home: &Home, words: &str) -> Value {
    let line =
        home.log_lines().into_iter().rfind(|line| line["text"].as_str().unwrap().contains(words));
    line.unwrap_or_else(|| panic!("nothing says {words:?}"))
}

fn texts(home: &Home) -> Vec<String> {
    crate::support::each(&home.log_lines().into(), "text")
}

#[track_caller]
fn tag(record: &Value, prefix: &str) -> Option<String> {
    record["tags"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|tag| Some(tag.as_str()?.strip_prefix(prefix)?.to_owned()))
}

/// The examples given for one reason to skip.
#[track_caller]
fn skipped(report: &Value, reason: &str) -> String {
    let reasons = report["skippedBecause"].as_array().unwrap();
    let skip = reasons.iter().find(|skip| skip["reason"].as_str().unwrap().contains(reason));
    skip.unwrap_or_else(|| panic!("{report}"))["examples"].to_string()
}

#[test]
fn with_no_source_it_lists_what_is_here_and_starts_nothing() {
    let home = Home::new();
    assert!(home.run(&["import-native"]).ok().starts_with("Found nothing"));
    copy(&home, "codex", ".codex/memories");
    database(&home, ".ghostpaw/codex.db", &read("ghostpaw/codex.sql"));
    home.write(
        home.path().join(".claude/projects/-x/a.jsonl"),
        transcript("claude-code/transcript.jsonl"),
    );
    home.write(home.path().join(".claude-mem/claude-mem.db"), "not a database");
    let graph = copy(&home, "server-memory", "graph").join("memory.jsonl");
    let config = json!({ "mcpServers": { "memory": { "env": { "MEMORY_FILE_PATH": graph } } } });
    home.write(home.path().join(".cursor/mcp.json"), config.to_string());

    let found = home.json(&["import-native"])["found"].clone();
    let counts: Vec<_> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|found| format!("{} {}", found["source"].as_str().unwrap(), found["count"]))
        .collect();
    assert_eq!(
        counts,
        ["codex 4", "claude-mem 0", "server-memory 7", "ghostpaw 13", "transcripts 1"]
    );
    assert!(found[1]["problem"].as_str().unwrap().contains("not a SQLite database"));
    assert_eq!(home.daemon_pid(), None);
    assert_eq!(home.json(&["import-native", "server-memory"])["imported"], 7);
    let installed = home.run(&["install", "cursor", "--no-service", "--no-model"]).ok();
    assert!(
        installed.contains("server-memory, ghostpaw, transcripts: run `waymark import-native`"),
        "{installed}"
    );
}

#[test]
fn a_missing_or_mistaken_source_says_what_to_do() {
    let home = Home::new();
    let failure = |source: &str, path: &Path| {
        home.run(&["import-native", source, path.to_str().unwrap()]).failure()
    };
    assert!(
        home.run(&["import-native", "engram"])
            .failure()
            .contains("waymark import-native engram PATH")
    );
    assert!(
        failure("engram", &database(&home, "a.db", &read("ghostpaw/codex.sql")))
            .contains("no table `memories`")
    );
    assert!(
        failure("server-memory", &fixture("harnesses/codex/transcript.jsonl")).contains("line 1")
    );
    assert!(
        failure("transcripts", &fixture("imports/server-memory/memory.jsonl"))
            .contains("not a transcript")
    );
    assert_eq!(home.run(&["import-native", "nonsense"]).code, Some(2));
}
