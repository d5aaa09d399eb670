//! The sync that every acknowledgement waits for, watched from inside the daemon.

use std::{fs, process::Child, sync::Barrier};

use serde_json::json;

use crate::support::{DAEMON, Home, fixture, wait_until};

fn daemon_with_faulty_sync(home: &Home) -> Child {
    preloaded_daemon(&home.with("SYNC_DIR", home.folder()), "faulty_sync")
}

/// Starts a daemon with the library that is built from this C file among the fixtures.
pub(super) fn preloaded_daemon(home: &Home, name: &str) -> Child {
    let library = home.folder().join(format!("{name}.so"));
    let mut compiler = home.command("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(fixture(&format!("{name}.c")));
    assert!(compiler.status().unwrap().success());
    let daemon = home.with("LD_PRELOAD", library).command(DAEMON).spawn().unwrap();
    wait_until("it runs", || home.daemon_pid() == Some(daemon.id()));
    daemon
}

#[test]
fn a_write_whose_sync_fails_is_not_acknowledged_seen_or_kept() {
    let home = Home::new();
    let mut daemon = daemon_with_faulty_sync(&home);
    home.remember("note one");
    let fail = home.write("fail", "");
    assert_eq!(
        home.try_call("remember", json!({"text": "note two"})).unwrap_err()["code"],
        "storage"
    );
    assert_eq!(home.search("note"), ["note one"]);
    fs::remove_file(fail).unwrap();
    home.remember("note three");
    home.stop_daemon();
    daemon.wait().unwrap();
    assert_eq!(home.search("note"), ["note three", "note one"]);
}

#[test]
fn writes_that_arrive_together_share_a_sync() {
    let (home, together) = (Home::new(), Barrier::new(12));
    let mut daemon = daemon_with_faulty_sync(&home);
    let count = home.write("count", "");
    std::thread::scope(|scope| {
        for agent in 0..12 {
            let (mut shim, together) = (home.shim(&[]), &together);
            scope.spawn(move || {
                together.wait();
                shim.call("remember", json!({"text": format!("note {agent}")}));
            });
        }
    });
    let syncs = fs::read(count).unwrap().len();
    assert!((1..12).contains(&syncs), "{syncs} syncs");
    assert_eq!(home.log_lines().len(), 12);
    home.stop_daemon();
    daemon.wait().unwrap();
}
