//! Syncs that are cut short, or overtaken.

use std::{fs, os::unix::fs::PermissionsExt};

use super::{Remote, sync};
use crate::support::{Home, WAYMARK};

/// The git commands at which a sync is stopped: before merging, after it, and with the commit made.
pub(super) const STEPS: [&str; 4] = ["fetch", "cat-file", "fast-import", "push"];

/// The same home, with a `git` that runs `script` in place of the command `step`.
fn with_git_replaced(home: &Home, step: &str, script: &str) -> Home {
    let path = std::env::var("PATH").unwrap();
    let wrapper = format!(
        "#!/bin/sh\nPATH=$REAL_PATH\ncase \" $* \" in *' {step} '*) {script};; *) exec git \"$@\";; esac\n"
    );
    let git = home.write(home.path().join("bin/git"), wrapper);
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    home.with("PATH", git.parent().unwrap()).with("REAL_PATH", path)
}

/// Runs a sync that is killed at `step`, if it gets there. Says whether it was.
pub(super) fn killed_at(home: &Home, program: &str, step: &str, after_it: bool) -> bool {
    let script =
        if after_it && step != "cat-file" { "git \"$@\"; kill -9 $PPID" } else { "kill -9 $PPID" };
    let ran = with_git_replaced(home, step, script).pipe(program, &["sync"], "");
    assert!(matches!(ran.code, None | Some(0)), "{ran:?}");
    ran.code.is_none()
}

#[test]
fn a_sync_that_was_killed_is_simply_run_again() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(), remote.machine());
    for (step, after_it) in STEPS.into_iter().flat_map(|step| [(step, false), (step, true)]) {
        let text = format!("Saved before {step} {after_it}.");
        let id = laptop.remember(&text);
        assert!(killed_at(&laptop, WAYMARK, step, after_it), "{step}");
        sync(&laptop);
        assert_eq!(sync(&desktop)["received"], 1);
        assert_eq!(super::show(&desktop, &id)["text"], text);
    }
}

#[test]
fn a_push_that_is_overtaken_merges_and_tries_again() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(), remote.machine());
    laptop.remember("From the laptop.");
    desktop.remember("From the desktop.");
    let script =
        format!("HOME='{}' '{WAYMARK}' sync >/dev/null; exec git \"$@\"", desktop.path().display());

    let report = sync(&with_git_replaced(&laptop, "push", &script));
    assert_eq!((&report["received"], &report["sent"]), (&1.into(), &1.into()));
    sync(&desktop);
    assert_eq!(desktop.search("laptop"), ["From the laptop."]);
}

#[test]
fn a_purge_that_is_overtaken_loses_no_other_machines_push() {
    let (remote, laptop, desktop) = super::machines();
    let id = laptop.remember("The quokka door code is 4711.");
    sync(&laptop);
    super::purge(&laptop, &id);
    desktop.remember("From the desktop.");
    let script =
        format!("HOME='{}' '{WAYMARK}' sync >/dev/null; exec git \"$@\"", desktop.path().display());
    let once = format!("[ -e overtaken ] && exec git \"$@\"; touch overtaken; {script}");

    sync(&with_git_replaced(&laptop, "push", &once));
    assert!(remote.latest().contains("From the desktop.") && !remote.history().contains("quokka"));
}

#[test]
fn a_commit_that_was_never_pushed_leaves_the_cache() {
    let (_remote, laptop, _) = super::machines();
    sync(&laptop);
    laptop.remember("The quokka door code is 4711.");
    let log = fs::read_to_string(laptop.log()).unwrap();
    assert!(killed_at(&laptop, WAYMARK, "push", false));
    assert!(super::cached(&laptop).contains("quokka"));
    laptop.stop_daemon();
    laptop.write(laptop.log(), log.replace("quokka", "front"));
    sync(&laptop);
    assert!(!super::cached(&laptop).contains("quokka"));
}
