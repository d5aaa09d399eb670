//! The log and the index as files that people, crashes and other programs get at.

use std::{fs, io::Write, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Home, each, files_in, fixture, wait_until};

fn with_notes(texts: &[&str]) -> Home {
    let home = Home::new();
    texts.iter().for_each(|text| drop(home.remember(text)));
    home
}

fn append(home: &Home, text: &str) {
    fs::File::options().append(true).open(home.log()).unwrap().write_all(text.as_bytes()).unwrap();
}

fn pathmark_line(id: &str, text: &str) -> String {
    let time = "2026-03-01T09:30:00.000Z";
    json!({"id": id, "kind": "memory", "text": text, "tags": [], "source": "mcp", "createdAt": time, "updatedAt": time}).to_string()
}

fn problem(home: &Home, kind: &str) -> Option<Value> {
    let doctor = home.json(&["doctor"]);
    doctor["problems"].as_array().unwrap().iter().find(|problem| problem["kind"] == kind).cloned()
}

fn index_file(home: &Home) -> PathBuf {
    home.json(&["doctor"])["indexFile"].as_str().unwrap().into()
}

fn wait_for(home: &Home, query: &str, expected: &[&str]) {
    wait_until("the edit is seen", || home.search(query) == expected);
}

#[test]
fn a_pathmark_store_opens_in_place_and_whole() {
    let original = fs::read_to_string(fixture("stores/pathmark/memory.jsonl")).unwrap();
    let home = Home::new().with("PATHMARK_STORE_DIR", "~/.pathmark/memory").at("ledger");
    let log = home.write(home.path().join(".pathmark/memory/memory.jsonl"), &original);

    let doctor = home.json(&["doctor"]);
    let counts = [
        "totalRecords",
        "deletedRecords",
        "expiredRecords",
        "approvedConclusions",
        "pendingConclusions",
        "invalidRecordCount",
    ];
    assert_eq!(counts.map(|count| doctor[count].as_u64().unwrap()), [9, 1, 1, 2, 1, 1]);
    let found = home.call("search_memory", json!({"query": "cents"}));
    let mut ids = each(&found["results"], "id");
    ids.sort();
    assert_eq!(ids, ["approved", "note", "old-conclusion", "turn"]);
    assert_eq!(fs::read_to_string(&log).unwrap(), original);

    let updated = home.call(
        "update_memory",
        json!({"id": "note", "text": "Amounts are whole cents, never floats."}),
    );
    assert_eq!(
        each(&updated["updated"]["history"], "text"),
        ["Amounts are floats.", "Amounts are cents."]
    );
    let grown = fs::read_to_string(&log).unwrap();
    let appended: Value = serde_json::from_str(grown.strip_prefix(&original).unwrap()).unwrap();
    assert_eq!(
        (&appended["disposition"], &appended["occurrences"]),
        (&json!({"kept": [1, 2.5]}), &json!(3))
    );
    home.call("delete_memory", json!({"id": "approved"}));
    assert_eq!(home.json(&["show", "approved"])["approval"]["revision"], "r7");
}

#[test]
fn a_log_reads_the_same_however_an_editor_saved_it() {
    let lines = [pathmark_line("a", "naïve cache"), pathmark_line("b", "缓存 cache")];
    let utf16 = format!("\u{FEFF}{}\r\n", lines.join("\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        lines.join("\n").into_bytes(),
        format!("\u{FEFF}{}\r\n", lines.join("\r\n \r\n")).into_bytes(),
        utf16,
    ] {
        let home = Home::new();
        home.write(home.log(), saved);
        home.remember("third cache");
        home.stop_daemon();
        let mut found = home.search("cache");
        found.sort();
        assert_eq!(found, ["naïve cache", "third cache", "缓存 cache"]);
        assert_eq!(home.json(&["doctor"])["problems"], json!([]));
    }
}

#[test]
fn a_missing_or_damaged_index_is_rebuilt() {
    let home = Home::new();
    // Enough lines for the index to have a sealed segment as well as a tail.
    let lines: Vec<_> =
        (0..2100).map(|n| pathmark_line(&format!("r{n}"), &format!("filler w{n}"))).collect();
    home.write(home.log(), lines.join("\n"));
    home.remember("the needle");
    let index = index_file(&home);
    let damages: [fn(Vec<u8>) -> Vec<u8>; 5] = [
        |_| Vec::new(),
        |bytes| vec![b'x'; bytes.len()],
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| [&bytes[..8192], &vec![0xAA; bytes.len() - 8192]].concat(),
        |mut bytes| {
            let at = bytes.windows(10).position(|window| window == b"filler w7\"").unwrap();
            bytes[at] = b'k';
            bytes
        },
    ];
    for damage in damages {
        home.stop_daemon();
        fs::write(&index, damage(fs::read(&index).unwrap())).unwrap();
        assert_eq!(home.search("needle w7"), ["the needle", "filler w7"]);
        assert_eq!(home.json(&["doctor"])["activeRecords"], 2101);
    }
}

#[cfg(unix)]
#[test]
fn the_index_can_be_deleted_or_overwritten_under_a_running_daemon() {
    let home = with_notes(&["first note"]);
    let (index, pid) = (index_file(&home), home.daemon_pid());
    let index_files = || {
        files_in(&home.store())
            .into_iter()
            .filter(|file| file.to_string_lossy().contains(".sqlite"))
    };
    index_files().for_each(|file| fs::remove_file(file).unwrap());
    home.remember("second note");
    wait_until("the index is back", || index.exists());
    assert_eq!((home.search("note").len(), home.daemon_pid()), (2, pid));

    index_files()
        .filter(|file| !file.to_string_lossy().ends_with("-shm"))
        .for_each(|file| fs::write(file, [b'x'; 5000]).unwrap());
    home.remember("third note");
    assert_eq!(home.search("note").len(), 3);
    home.stop_daemon();
    assert_eq!(home.search("note").len(), 3);
}

#[test]
fn a_torn_last_line_is_counted_and_kept_and_spoils_no_other() {
    let home = with_notes(&["before the crash"]);
    home.stop_daemon();
    let torn = r#"{"id":"x","kind":"memory","text":"half a crash"#;
    append(&home, torn);
    home.remember("after the crash");
    home.stop_daemon();
    assert_eq!(home.search("crash").len(), 2);
    assert!(
        problem(&home, "malformed_lines").unwrap()["message"].as_str().unwrap().ends_with("line 2")
    );
    assert!(fs::read_to_string(home.log()).unwrap().contains(&format!("\n{torn}\n")));
}

#[test]
fn half_a_batch_counts_for_nothing_and_is_reported() {
    let home = Home::new();
    let id = home.remember("port 8410");
    home.call("supersede_memory", json!({"id": id, "text": "port 8411"}));
    let index = index_file(&home);
    home.stop_daemon();
    let log = fs::read_to_string(home.log()).unwrap();
    fs::write(home.log(), &log[..log.len() - 30]).unwrap();
    fs::remove_file(index).unwrap();
    assert_eq!(home.search("port"), ["port 8410"]);
    let file = problem(&home, "unfinished_write").unwrap()["file"].clone();
    assert!(fs::read_to_string(file.as_str().unwrap()).unwrap().contains("port 8411"));
}

#[test]
fn edits_and_appends_from_outside_are_seen_and_written_after() {
    let home = with_notes(&["deploy on monday"]);
    let log = fs::read_to_string(home.log()).unwrap();
    fs::write(home.log(), log.replace("monday", "friday")).unwrap();
    wait_for(&home, "deploy", &["deploy on friday"]);

    let line = pathmark_line("by-hand", "rollback by hand");
    append(&home, &line[..40]);
    wait_until("the half line is seen", || problem(&home, "malformed_lines").is_some());
    append(&home, &line[40..]);
    home.remember("written after");
    wait_for(&home, "rollback", &["rollback by hand"]);
    assert_eq!((home.log_lines().len(), &home.json(&["doctor"])["problems"]), (3, &json!([])));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_found_at_the_next_start() {
    let home = with_notes(&["deploy on monday"]);
    home.stop_daemon();
    let modified = fs::metadata(home.log()).unwrap().modified().unwrap();
    fs::write(home.log(), fs::read_to_string(home.log()).unwrap().replace("monday", "friday"))
        .unwrap();
    fs::File::options().write(true).open(home.log()).unwrap().set_modified(modified).unwrap();
    assert_eq!(home.search("deploy"), ["deploy on friday"]);
}

#[test]
fn restoring_an_old_log_sets_aside_what_it_lacks() {
    let home = Home::new();
    let id = home.remember("note one");
    let backup = home.write("backup.jsonl", fs::read(home.log()).unwrap());
    home.remember("note two");
    home.call("update_memory", json!({"id": id, "text": "note one, improved"}));
    fs::rename(backup, home.log()).unwrap();
    // Nothing asks the daemon anything here, so only its watcher can have noticed.
    wait_until("records are set aside", || !files_in(&home.store().join("set-aside")).is_empty());

    home.remember("note three");
    assert_eq!(home.search("note"), ["note three", "note one"]);
    let file = problem(&home, "set_aside").unwrap()["file"].clone();
    let aside = fs::read_to_string(file.as_str().unwrap()).unwrap();
    assert!(aside.contains("note two") && aside.contains("note one, improved"), "{aside}");
    append(&home, &aside);
    wait_until("the problem is gone", || problem(&home, "set_aside").is_none());
}

#[test]
fn the_watcher_tries_an_unreadable_log_once_and_then_follows_an_edit_in_place() {
    let home = with_notes(&["note one"]);
    let before = fs::read(home.log()).unwrap();
    home.remember("note two");
    let tries = |home: &Home| {
        let log = fs::read_to_string(home.store().join("logs/daemon.log")).unwrap();
        log.matches("cannot follow").count()
    };
    let spoil = |home: &Home| {
        let before = tries(home);
        append(home, "{\"id\":\"b\",\"waymark\":{\"v\":2}}\n");
        wait_until("it has tried", || tries(home) > before);
    };
    spoil(&home);
    // If its own reading woke it, it would try again while another daemon tries four times.
    let other = with_notes(&["note one"]);
    (0..4).for_each(|_| spoil(&other));
    assert_eq!(tries(&home), 1);

    fs::write(home.log(), before).unwrap();
    wait_until("records are set aside", || !files_in(&home.store().join("set-aside")).is_empty());
}

#[test]
fn a_log_that_is_deleted_or_turned_to_garbage_never_looks_healthy() {
    for garbage in [None, Some([0xFF, 0xFE, 0, 0xD8, b'\n', 7])] {
        let home = with_notes(&["the only note"]);
        home.stop_daemon();
        garbage
            .map_or_else(|| fs::remove_file(home.log()), |bytes| fs::write(home.log(), bytes))
            .unwrap();
        let file = problem(&home, "set_aside").unwrap()["file"].clone();
        assert!(fs::read_to_string(file.as_str().unwrap()).unwrap().contains("the only note"));
        assert_eq!(fs::read(home.log()).unwrap(), garbage.map_or(Vec::new(), Vec::from));
    }
}

#[test]
fn an_edit_that_a_later_line_shadows_is_reported() {
    let home = Home::new();
    let id = home.remember("retry 3 times");
    home.call("update_memory", json!({"id": id, "text": "retry 4 times"}));
    assert_eq!(problem(&home, "shadowed_edit"), None);
    fs::write(home.log(), fs::read_to_string(home.log()).unwrap().replace("retry 3", "retry 99"))
        .unwrap();
    wait_until("it is reported", || problem(&home, "shadowed_edit").is_some());
    assert!(problem(&home, "shadowed_edit").unwrap()["message"].as_str().unwrap().contains(&id));
    assert_eq!(home.search("retry"), ["retry 4 times"]);
}

#[test]
fn a_store_of_a_newer_format_is_refused_and_left_untouched() {
    let home = Home::new();
    let later = r#"{"id":"b","body":["another shape"],"waymark":{"v":2,"write":{"request":"r","more":true}}}"#;
    let log = format!("{}\n{later}\n", pathmark_line("a", "old"));
    home.write(home.log(), &log);
    let error = home.run(&["remember", "x"]).failure();
    assert!(error.contains("format 2") && error.contains("install the newer Waymark"), "{error}");
    assert_eq!(fs::read_to_string(home.log()).unwrap(), log);
    assert!(!files_in(&home.store()).iter().any(|file| file.to_string_lossy().contains("sqlite")));
}
