//! A release's store gives today the answers that it gave then, and its sync remotes still open.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Value, json};

use super::{releases, sample};
use crate::support::Home;

/// Stands for the temporary home, in the log and in the answers.
const HOME: &str = "/home/dev";
const PASSPHRASE: &str = "made-up passphrase";
const REMOTES: [(&str, &[&str]); 2] =
    [("sync.bundle", &[]), ("sync-encrypted.bundle", &["--encrypted"])];

/// Operations that read each facet as its own type. `show_memory` reads the rest.
const READS: [&str; 14] = [
    "get_memory_snapshot",
    "list_conclusions",
    "list_engineering_memory_files",
    "list_initiatives",
    "list_open_issues",
    "list_pending_conclusions",
    "list_project_action_configs",
    "list_project_facts",
    "list_project_interfaces",
    "list_project_pin_map",
    "list_project_progress",
    "list_project_resources",
    "list_projects",
    "resume_work",
];

pub(super) fn freeze(release: &Path) {
    let filled = sample::filled();
    let log = fs::read_to_string(filled.log()).unwrap();
    fs::write(release.join("memory.jsonl"), log.replace(filled.path().to_str().unwrap(), HOME))
        .unwrap();

    let home = opened(release);
    let ids = |facet: Option<&str>| -> BTreeSet<String> {
        let lines = home.log_lines().into_iter();
        let lines =
            lines.filter(|line| facet.is_none_or(|name| line["waymark"]["facet"]["type"] == name));
        lines.map(|line| line["id"].as_str().unwrap().to_owned()).collect()
    };
    let mut reads = Vec::from(READS.map(|name| (name, json!({}))));
    reads.push(("session_trace", json!({"sessionId": "s-1"})));
    reads.push(("search_issues", json!({"query": "ECONNRESET bank feed"})));
    reads.push(("evidence_list", json!({})));
    reads.extend(
        ids(Some("belief")).iter().map(|id| ("inspect_codex_item", json!({"beliefId": id}))),
    );
    reads.extend(ids(None).iter().map(|id| ("show_memory", json!({"id": id}))));
    let line = |(name, arguments): (&str, Value)| {
        format!("{}\n", json!([name, arguments, answer(&home, name, &arguments)]))
    };
    fs::write(release.join("answers.jsonl"), String::from_iter(reads.into_iter().map(line)))
        .unwrap();

    for (file, flags) in REMOTES {
        let home = opened(release);
        home.git(&["init", "--bare", "--quiet", "../remote.git"]);
        sync(&home, flags);
        let bundle = release.join(file);
        home.at("remote.git").git(&[
            "bundle",
            "create",
            "--quiet",
            bundle.to_str().unwrap(),
            "--all",
        ]);
    }
}

fn opened(release: &Path) -> Home {
    let home = sample::checkout();
    home.write(home.log(), fs::read(release.join("memory.jsonl")).unwrap());
    home
}

fn sync(home: &Home, flags: &[&str]) {
    let (home, remote) =
        (home.with("WAYMARK_EXPORT_KEY", PASSPHRASE), home.path().join("remote.git"));
    home.run(&[&["sync", "init", remote.to_str().unwrap()], flags].concat()).ok();
    home.run(&["sync"]).ok();
}

/// Wording is not promised, and a slug follows from the folder.
fn answer(home: &Home, operation: &str, arguments: &Value) -> Value {
    let answer = home.try_call(operation, arguments.clone());
    let mut answer = answer.unwrap_or_else(|error| json!({"refused": error["code"]}));
    let unpromised = ["boundary", "context", "selection", "slug", "summary"];
    answer.as_object_mut().unwrap().retain(|name, _| !unpromised.contains(&name.as_str()));
    if let Some(Value::Array(facts)) = answer.get_mut("facts") {
        facts.retain(|fact| fact["fact_key"] != "memory_slug");
    }
    serde_json::from_str(&answer.to_string().replace(home.path().to_str().unwrap(), HOME)).unwrap()
}

/// Whether `now` says all that `then` did. It may have further fields.
fn covers(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, then)| covers(&now[name], then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| covers(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn a_released_store_opens_unchanged_and_gives_the_same_answers() {
    for release in releases() {
        let home = opened(&release);
        for line in fs::read_to_string(release.join("answers.jsonl")).unwrap().lines() {
            let (name, arguments, then): (String, Value, Value) =
                serde_json::from_str(line).unwrap();
            let now = answer(&home, &name, &arguments);
            assert!(covers(&now, &then), "{name} {arguments}\nthen: {then}\nnow: {now}");
        }
        assert_eq!(home.json(&["doctor"])["problems"], json!([]));
        let log = fs::read(release.join("memory.jsonl")).unwrap();
        assert!(fs::read(home.log()).unwrap().starts_with(&log));
    }
}

#[test]
fn a_new_machine_reads_what_a_release_synced() {
    for (release, (file, flags)) in
        releases().iter().flat_map(|one| REMOTES.map(|remote| (one, remote)))
    {
        let home = sample::checkout();
        let bundle = release.join(file);
        home.git(&["clone", "--bare", "--quiet", bundle.to_str().unwrap(), "../remote.git"]);
        sync(&home, flags);
        let conclusions = |home: &Home| {
            let all = home.call("list_conclusions", json!({}));
            crate::support::each(&all["records"], "text").into_iter().collect::<BTreeSet<_>>()
        };
        assert_eq!(conclusions(&home), conclusions(&opened(release)));
        assert_eq!(home.search("backups"), ["Backups go to a bucket."]);
    }
}

#[test]
fn the_machine_that_filled_a_remote_is_in_step_with_it_and_bars_older_releases() {
    let release = crate::support::fixture("releases/0.1.0");
    let (home, bundle) = (opened(&release), release.join("sync.bundle"));
    home.git(&["clone", "--bare", "--quiet", bundle.to_str().unwrap(), "../remote.git"]);
    sync(&home, &[]);
    let report = &home.json(&["sync"])["remotes"][0];
    assert_eq!(json!([report["received"], report["sent"], report["skipped"]]), json!([0, 0, []]));
    // 0.1.0 stops at a machine whose layout is later than 1, and asks to be upgraded.
    let layouts = home.at("remote.git").git(&["grep", "-h", "", "waymark", "--", "*format.json"]);
    assert!(layouts.contains(r#"{"format":2}"#), "{layouts}");
}
