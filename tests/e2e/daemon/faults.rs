//! A disk that is full, power that is cut, a clock that jumps and clients that misbehave.

use std::{fs, io::Write};

use serde_json::json;

use crate::support::{DAEMON, Home, WAYMARK, files_in, http, place_program};

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_finds_no_room_is_refused_whole_and_the_next_works_once_there_is() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let home = Home::new();
    let id = home.remember("saved before");
    let pid = Pid::from_raw(home.daemon_pid().unwrap().cast_signed());
    let allow = |bytes: Option<u64>| {
        prlimit(pid, Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap()
    };
    let log = fs::read(home.log()).unwrap();
    // Room for part of the batch; then for all of it, but not for the index.
    for room in [700, 4000] {
        allow(Some(log.len() as u64 + room));
        let error = home
            .try_call("supersede_memory", json!({"id": id, "text": "saved never"}))
            .unwrap_err();
        assert!(
            error["code"] == "storage" && error["hint"].as_str().unwrap().contains("make room"),
            "{error}"
        );
        assert_eq!(fs::read(home.log()).unwrap(), log);
        assert_eq!(home.search("saved"), ["saved before"]);
    }
    allow(None);
    home.call("supersede_memory", json!({"id": id, "text": "saved after"}));
    home.stop_daemon();
    assert_eq!(
        (home.search("saved"), &home.json(&["doctor"])["problems"]),
        (vec!["saved after".to_owned()], &json!([]))
    );
}

/// Cuts the log inside its last two writes, every `step` bytes and around each line break, with the
/// index either ahead of the cut or behind it.
fn cut_power(step: usize) {
    std::thread::scope(|scope| {
        scope.spawn(|| cut_power_with(step, Index::Ahead));
        cut_power_with(step, Index::Behind);
    });
}

#[derive(Debug)]
enum Index {
    Ahead,
    Behind,
}

fn cut_power_with(step: usize, index: Index) {
    let home = Home::new();
    let id = home.remember("note one");
    let index_files = || {
        files_in(&home.store())
            .into_iter()
            .filter(|file| file.to_string_lossy().contains(".sqlite"))
    };
    let stop_and_copy = || {
        home.stop_daemon();
        index_files().map(|file| (fs::read(&file).unwrap(), file)).collect::<Vec<_>>()
    };
    let behind = stop_and_copy();
    home.remember("note two");
    home.call("supersede_memory", json!({"id": id, "text": "note three"}));
    let ahead = stop_and_copy();
    let copy = match index {
        Index::Ahead => ahead,
        Index::Behind => behind,
    };
    let log = fs::read(home.log()).unwrap();
    let ends: Vec<usize> = (0..log.len()).filter(|at| log[*at] == b'\n').collect();

    let is_tried =
        |cut: &usize| cut.is_multiple_of(step) || ends.iter().any(|end| end.abs_diff(*cut) <= 1);
    for cut in (ends[0] + 1..=log.len()).filter(is_tried) {
        index_files().for_each(|file| fs::remove_file(file).unwrap());
        copy.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
        fs::write(home.log(), &log[..cut]).unwrap();
        let expected: &[&str] = match cut {
            _ if cut >= ends[3] => &["note four", "note three", "note two"],
            _ if cut >= ends[1] => &["note four", "note one", "note two"],
            _ => &["note four", "note one"],
        };
        home.remember("note four");
        let mut found = home.search("note");
        found.sort();
        assert_eq!(found, expected, "cut at {cut} of {ends:?}, index {index:?}");
        home.stop_daemon();
    }
}

#[test]
fn a_power_cut_leaves_whole_writes_only() {
    cut_power(331);
}

#[test]
#[ignore = "takes minutes; .ci/full runs it"]
fn a_power_cut_at_every_byte_leaves_whole_writes_only() {
    cut_power(1);
}

#[test]
fn a_power_cut_that_leaves_zeros_inside_a_batch_drops_the_batch() {
    let home = Home::new();
    let id = home.remember("port 8410");
    home.call("supersede_memory", json!({"id": id, "text": "port 8411"}));
    home.stop_daemon();
    let mut log = fs::read(home.log()).unwrap();
    let second = log.iter().position(|byte| *byte == b'\n').unwrap() + 1;
    log[second..second + 100].fill(0);
    fs::write(home.log(), log).unwrap();
    assert_eq!(home.search("port"), ["port 8410"]);
}

#[test]
fn a_clock_that_jumps_back_does_not_undo_a_change() {
    let home = Home::new();
    home.set_clock("2040-01-01");
    let id = home.remember("limit is 10");
    home.set_clock("1999-01-01");
    assert!(
        home.call("recall_memory", json!({"query": "limit"}))["context"]
            .as_str()
            .unwrap()
            .contains("just now")
    );
    home.call("update_memory", json!({"id": id, "text": "limit is 20"}));
    home.stop_daemon();
    assert_eq!(home.search("limit"), ["limit is 20"]);
}

#[test]
fn clients_that_stall_flood_or_vanish_hold_up_nobody() {
    let home = Home::new();
    let request = |body: &str, length: usize| {
        format!("POST /v1/ops/remember HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{body}")
    };
    let send = |bytes: &str| {
        let mut stream = http::connect(&home);
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    };
    let stalled = [send(""), send("POST /v1/op"), send(&request(r#"{"text":"stalled"}"#, 99))];
    drop(send(&request(r#"{"text":"vanished"}"#, 99)));
    let flood = r#"{"text":"flood"}"#;
    let never_reads = send(&request(flood, flood.len()).repeat(500));
    home.remember("an ordinary note");
    assert_eq!(home.search("ordinary stalled vanished"), ["an ordinary note"]);
    drop((stalled, never_reads));
}

#[test]
fn two_hundred_clients_at_once_are_all_served() {
    let home = Home::new();
    let socket = home.json(&["daemon", "start"])["endpoint"].clone();
    let send = |client: usize| {
        let mut stream = std::os::unix::net::UnixStream::connect(socket.as_str().unwrap()).unwrap();
        let body = json!({"text": format!("client {client}")}).to_string();
        write!(stream, "POST /v1/ops/remember HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream
    };
    for mut stream in (0..200).map(send).collect::<Vec<_>>() {
        assert_eq!(http::read_reply(&mut stream).0, 200);
    }
    assert_eq!(home.log_lines().len(), 200);
}

/// Root may write anywhere, so as root the program runs as another user.
#[test]
fn a_store_that_cannot_be_written_gets_an_error_that_names_it() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    let home = Home::new();
    home.remember("kept");
    home.stop_daemon();
    let bin = home.path().join("bin");
    fs::create_dir(&bin).unwrap();
    for (program, name) in [(WAYMARK, "waymark"), (DAEMON, "waymarkd")] {
        place_program(program, &bin.join(name));
    }
    let set_mode = |mode| {
        for path in files_in(&home.store())
            .into_iter()
            .chain([home.store(), home.path().parent().unwrap().into()])
        {
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o555);
    let mut command = home.command(bin.join("waymark"));
    if rustix::process::geteuid().is_root() {
        command.uid(65534);
    }
    let output = command.args(["remember", "more"]).output().unwrap();
    set_mode(0o700);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(error.contains(".waymark") && error.contains("writable"), "{error}");
    assert_eq!(home.search(""), ["kept"]);
}
