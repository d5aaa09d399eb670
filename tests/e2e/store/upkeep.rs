//! Backups, compaction, purges and retention.

use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::records::{NOW, approve, home_with, lines, path, record, refusal, text};
use crate::support::{Home, each, files_holding, files_in, wait_until};

const SECRET: &str = "The door code of the \"north\" lab is 4711.";
const LONG_AGO: &str = "2025-01-01T00:00:00.000Z";

/// The ids in the log that are not tombstones.
fn kept(home: &Home) -> Vec<String> {
    let lines = home.log_lines();
    let mut ids: Vec<_> = lines
        .iter()
        .filter(|line| line["waymark"]["purged"] != true)
        .map(|line| text(&line["id"]).to_owned())
        .collect();
    ids.sort();
    ids
}

#[test]
fn a_backup_is_the_log_and_replaces_nothing_but_an_earlier_one() {
    let home = Home::new();
    home.remember("Worth keeping.");
    let log = fs::read(home.log()).unwrap();
    let inside = path(&home.run(&["backup"]).json()["file"]);
    assert!(inside.starts_with(home.store()) && fs::read(inside).unwrap() == log);
    let by_tool = home
        .shim(&["--tools", "pathmark"])
        .call("backup_memory", json!({"destination": "safe/copy.jsonl"}));
    for named in [by_tool, home.run(&["backup", "--output=safe/copy.jsonl"]).json()] {
        assert_eq!(path(&named["file"]), home.folder().join("safe/copy.jsonl"));
        assert_eq!(fs::read(path(&named["file"])).unwrap(), log);
    }
    let notes = home.write("notes.txt", "Mine.");
    assert!(
        home.run(&["backup", "--output=notes.txt"]).failure().contains("not an export or a backup")
    );
    assert!(
        home.run(&["backup", "--output", home.log().to_str().unwrap()])
            .failure()
            .contains("own files")
    );
    assert_eq!(
        (fs::read(notes).unwrap(), files_in(&home.store().join("backups")).len()),
        (b"Mine.".to_vec(), 1)
    );
}

fn untidy() -> Home {
    let old_turn = |id| {
        record(id, &format!("Turn {id}."), json!({"tags": ["role-user"], "createdAt": LONG_AGO}))
    };
    let issue = |fix| json!({"waymark": {"facet": {"type": "later", "data": {"fix": fix}}}});
    let home = home_with(&[
        record("a", "Said twice.", json!({"later": {"field": 1}, "createdAt": LONG_AGO})),
        record("a-again", "said  TWICE.", json!({"later": {"field": 1}})),
        record("a-elsewhere", "Said twice.", json!({"tags": ["project:other"]})),
        record("a-private", "Said twice.", json!({"tags": ["namespace:private"]})),
        record("fix1", "One symptom.", issue("restart")),
        record("fix2", "One symptom.", issue("upgrade")),
        record("deleted", "Deleted.", json!({"deletedAt": NOW})),
        record("expired", "Expired.", json!({"expiresAt": LONG_AGO})),
        record("v1", "First.", json!({"deletedAt": NOW, "supersededBy": "v2"})),
        record(
            "v2",
            "Second.",
            json!({"deletedAt": NOW, "supersedes": "v1", "supersededBy": "v3"}),
        ),
        record("v3", "Third.", json!({"supersedes": "v2"})),
        old_turn("cited"),
        old_turn("turn"),
        record(
            "rule",
            "A rule.",
            json!({"kind": "conclusion", "evidenceIds": ["cited"], "createdAt": LONG_AGO}),
        ),
        json!({"not": "a record"}),
    ]);
    home.call("update_memory", json!({"id": "v3", "text": "Third, edited."}));
    home
}

#[test]
fn compaction_previews_backs_up_and_keeps_what_is_still_needed() {
    let home = untidy();
    let before = fs::read(home.log()).unwrap();
    let preview = home.run(&["compact", "--retention-days=30"]).json();
    assert_eq!(
        json!([preview["applied"], preview["removedRecords"], preview["totalRecords"]]),
        json!([false, 4, 14])
    );
    assert_eq!(
        each(&preview["removedBecause"], "reason"),
        ["deleted", "expired", "duplicate", "old_turn"]
    );
    assert_eq!(fs::read(home.log()).unwrap(), before);

    let done = home.run(&["compact", "--retention-days=30", "--apply"]).json();
    assert_eq!(
        json!([
            done["applied"],
            done["removedRecords"],
            done["totalRecords"],
            done["invalidRecordCount"]
        ]),
        json!([true, 4, 10, 1])
    );
    assert_eq!(fs::read(path(&done["backupFile"])).unwrap(), before);
    let mut log = home.log_lines();
    assert_eq!(log.pop().unwrap(), json!({"not": "a record"}));
    let live: Vec<_> = log
        .iter()
        .filter(|line| line["text"] != "[purged]")
        .map(|line| text(&line["id"]))
        .collect();
    assert_eq!(
        live,
        ["a", "a-elsewhere", "a-private", "fix1", "fix2", "v1", "v2", "cited", "rule", "v3"]
    );
    assert_eq!(json!([log[0]["occurrences"], log[0]["later"]]), json!([2, {"field": 1}]));
    assert_eq!(home.json(&["show", "a-again"])["id"], "a");
    assert_eq!(each(&home.json(&["show", "v3"])["history"], "text"), ["Third."]);
    assert_eq!(home.run(&["import", text(&done["backupFile"])]).json()["imported"], 0);
}

#[test]
fn what_compaction_drops_follows_its_flags_and_the_stores_setting() {
    let home = untidy();
    let reasons = |flags: &[&str]| {
        each(&home.run(&[&["compact"], flags].concat()).json()["removedBecause"], "reason")
    };
    assert_eq!(reasons(&["--keep-deleted"]), ["duplicate"]);
    assert_eq!(reasons(&["--no-dedupe"]), ["deleted", "expired"]);
    home.configure("retention_days = 30");
    assert_eq!(reasons(&["--keep-deleted", "--no-dedupe"]), ["old_turn"]);
    assert!(reasons(&["--keep-deleted", "--no-dedupe", "--retention-days=0"]).is_empty());
}

#[test]
fn a_purge_takes_what_matches_all_its_selectors_and_it_stays_gone() {
    let home = home_with(&[
        record(
            "old",
            "Old and ours.",
            json!({"tags": ["x", "namespace:work"], "source": "bot", "createdAt": LONG_AGO}),
        ),
        record("new", "New and ours.", json!({"tags": ["x", "namespace:work"], "source": "bot"})),
        record("typed", "Typed.", json!({"tags": ["x"], "createdAt": LONG_AGO})),
    ]);
    let matching =
        |flags: &[&str]| home.run(&[&["purge"], flags].concat()).json()["removedRecords"].clone();
    assert_eq!(
        [
            &["--tag=x"][..],
            &["--namespace=work"],
            &["--source=bot"],
            &["--before=2026-01-01"],
            &["--id=new"],
            &["--id=typed", "--source=bot"]
        ]
        .map(matching),
        [3, 2, 2, 2, 1, 0]
    );
    assert!(refusal(&home, "purge_memory", json!({"confirm": true})).contains("selector"));
    assert!(home.run(&["purge", "--id=", "--tag=x", "--apply"]).failure().contains("empty"));
    assert_eq!(kept(&home), ["new", "old", "typed"]);

    let done = home.run(&["purge", "--source=bot", "--before=2026-01-01", "--apply"]).json();
    assert_eq!(files_holding(&home.store(), "Old and ours"), [path(&done["backupFile"])]);
    home.run(&["compact", "--apply"]).ok();
    let again = home.run(&["import", "--merge", text(&done["backupFile"])]).json();
    assert!(each(&again["skippedBecause"], "reason").contains(&"purged here".into()));
    assert_eq!(kept(&home), ["new", "typed"]);
}

#[test]
fn a_scrub_leaves_the_text_in_no_file_of_the_store() {
    let call = json!({"type": "tool", "toolName": "remember", "inputPreview": json!({"text": SECRET}).to_string()});
    let home = home_with(&[record("call", "Used remember.", json!({"activity": call}))]);
    let id = home.remember(SECRET);
    let other = home.remember(&format!("Note: {SECRET}"));
    home.run(&["backup"]).ok();
    home.call("update_memory", json!({"id": other, "text": "The lab has a door."}));
    home.call("update_memory", json!({"id": id, "text": "The code was changed to 0815, I hear."}));
    home.run(&["compact", "--apply"]).ok();
    home.write(
        home.store().join("set-aside/cut.jsonl"),
        format!("{{\"text\":{}\nanother line\n", json!(SECRET)),
    );
    home.write(home.store().join("memory.index.v5.sqlite"), format!("SQLite\0{SECRET}"));

    let preview = home.run(&["purge", "--id", &id, "--scrub"]).json();
    assert_eq!(preview["scrub"]["files"].as_array().unwrap().len(), 4, "{preview}");
    assert!(files_holding(&home.store(), "4711.").len() > 4);
    let done = home.run(&["purge", "--id", &id, "--scrub", "--apply"]).json();
    assert_eq!(
        json!([done["backupFile"], done["scrub"]["notScrubbed"], done["scrub"]["stillHeldBy"]]),
        json!([null, [], []])
    );
    for trace in ["is 4711", "to 0815"] {
        assert_eq!(files_holding(&home.store(), trace), [] as [std::path::PathBuf; 0]);
    }
    assert_eq!(home.search("lab"), ["The lab has a door."]);
    assert_eq!(
        fs::read_to_string(home.store().join("set-aside/cut.jsonl")).unwrap(),
        "{\"text\":\"[purged].\"\nanother line\n"
    );
}

#[test]
fn a_scrub_reaches_an_earlier_purges_backup_and_names_what_it_cannot_clean() {
    let home = Home::new().with("WAYMARK_EXPORT_KEY", "passphrase");
    home.call("remember", json!({"text": SECRET, "tags": ["lab"]}));
    let echo = approve(&home, &format!("Mind: {SECRET}"), &[]);
    let sealed = home.store().join("sealed.json");
    home.run(&["export", "--encrypted", "--output", sealed.to_str().unwrap()]).ok();
    home.run(&["purge", "--tag=lab", "--apply"]).ok();

    let scrub = &home.run(&["purge", "--tag=lab", "--scrub", "--apply"]).json()["scrub"];
    assert_eq!(json!([scrub["notScrubbed"], scrub["stillHeldBy"]]), json!([[sealed], [echo]]));
    home.run(&["purge", "--id", &echo, "--scrub", "--apply"]).ok();
    assert!(files_holding(&home.store(), "is 4711").is_empty());
}

#[test]
fn scrubbing_a_short_text_spares_what_only_looks_like_it() {
    let home = Home::new();
    let (id, other) = (home.remember("codex"), home.remember("Ask codex first."));
    home.call("update_memory", json!({"id": other, "text": "Ask anyone first."}));
    let state = home.write(home.store().join("state.json"), r#"{"harness":"codex"}"#);
    let cut = home.write(home.store().join("set-aside").join("cut.jsonl"), r#"{"text":"codex","#);
    let done = home.run(&["purge", "--id", &id, "--scrub", "--apply"]).json();
    assert_eq!(done["scrub"]["files"], json!([cut]));
    assert_eq!(fs::read_to_string(state).unwrap(), r#"{"harness":"codex"}"#);
    assert_eq!(each(&home.json(&["show", &other])["history"], "text"), ["Ask codex first."]);
}

#[cfg(unix)]
#[test]
fn unfinished_work_is_cleared_away_once_it_is_old_and_backups_never_are() {
    let home = Home::new();
    let files = [
        "imports/0a/0.jsonl",
        "backups/a.jsonl.draft",
        "backups/b.jsonl",
        "backups/new.jsonl.draft",
    ];
    let [part, draft, backup, new] = files.map(|name| home.write(home.store().join(name), ""));
    for old in [part.parent().unwrap(), &draft, &backup] {
        fs::File::open(old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    home.run(&["daemon", "start"]).ok();
    wait_until("the leftovers are gone", || !part.exists() && !draft.exists());
    assert!(backup.exists() && new.exists());
}

#[test]
fn reads_and_writes_succeed_throughout_compactions() {
    let home = home_with(
        &(0..300)
            .map(|n| record(&format!("r{n}"), &format!("Filler {n}."), json!({})))
            .collect::<Vec<_>>(),
    );
    let (mut agent, mut written) = (home.shim(&["--tools", "core"]), 0);
    thread::scope(|scope| {
        let compactions =
            scope.spawn(|| (0..4).for_each(|_| drop(home.run(&["compact", "--apply"]).ok())));
        while !compactions.is_finished() {
            let id = &agent
                .call("remember", json!({"text": format!("Written meanwhile {written}.")}))["id"];
            assert_eq!(
                agent.call("recall_memory", json!({"ids": [id, "r7"]}))["usedMemories"]
                    .as_array()
                    .unwrap()
                    .len(),
                2
            );
            written += 1;
        }
    });
    assert_eq!(kept(&home).len(), 300 + written);
}

#[test]
fn the_daemon_folds_old_versions_once_they_outweigh_the_live_ones() {
    let versions: Vec<_> =
        (0..300).map(|n| record("one", &format!("Version {n}."), json!({}))).collect();
    let deleted = record("deleted", "Can be restored.", json!({"deletedAt": NOW}));
    let home = home_with(&[]);
    home.write(home.log(), format!("{}{deleted}\nnot json\n", lines(&versions)));
    assert_eq!(home.search("version"), ["Version 299."]);
    wait_until("the log is folded", || kept(&home) == ["deleted", "one"]);
    let history = each(&home.json(&["show", "one"])["history"], "text");
    assert_eq!((history.len(), history[49].as_str()), (50, "Version 298."));
    assert!(fs::read_to_string(home.log()).unwrap().ends_with("not json\n"));
}

#[test]
fn activity_is_dropped_by_age_and_by_count_and_nothing_else_is() {
    let activity = |id, day: &str| -> Value {
        record(
            id,
            "Ran a tool.",
            json!({"tags": ["pathmark-activity"], "createdAt": format!("2026-{day}T00:00:00.000Z")}),
        )
    };
    let turn =
        record("turn", "An old turn.", json!({"tags": ["role-user"], "createdAt": LONG_AGO}));
    let records = [
        turn,
        activity("a1", "04-01"),
        activity("a2", "05-20"),
        activity("a3", "05-30"),
        activity("a4", "05-31"),
    ];
    for (settings, expected) in [
        ("", &["a2", "a3", "a4", "turn"][..]),
        ("activity_retention_days = 5", &["a3", "a4", "turn"]),
        ("activity_retention_days = 0\nactivity_max_records = 1", &["a4", "turn"]),
    ] {
        let home = home_with(&records);
        home.configure(settings);
        home.run(&["daemon", "start"]).ok();
        wait_until("old activity is dropped", || kept(&home) == expected);
        let source = home.write("source.jsonl", lines(&records));
        assert_eq!(home.run(&["import", source.to_str().unwrap()]).json()["imported"], 0);
    }
}

#[test]
fn past_the_count_tool_calls_go_first_and_ratings_never() {
    let activity = |id: &str, minute: usize, role: &str, activity: Value| {
        let at = format!("2026-05-30T00:{minute:02}:00.000Z");
        record(id, "Activity.", json!({"tags": [role], "createdAt": at, "activity": activity}))
    };
    let mut records = vec![activity("rating", 0, "any", json!({"type": "recall_feedback"}))];
    records
        .extend((1..=5).map(|n| activity(&format!("r{n}"), n, "any", json!({"type": "recall"}))));
    records.extend(
        (1..=9).map(|n| activity(&format!("t{n}"), 10 + n, "role-tool", json!({"type": "tool"}))),
    );
    for (most, expected) in [
        (8, &["r1", "r2", "r3", "r4", "r5", "rating", "t8", "t9"][..]),
        (5, &["r2", "r3", "r4", "r5", "rating", "t9"]),
    ] {
        let home = home_with(&records);
        home.configure(&format!("activity_max_records = {most}"));
        home.run(&["daemon", "start"]).ok();
        wait_until("the count is kept to", || kept(&home) == expected);
    }
}
