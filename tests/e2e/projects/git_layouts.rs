//! Repositories that are not a plain `.git` folder which anyone may read.
#![cfg(unix)]

use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
};

use serde_json::{Value, json};

use crate::support::{DAEMON, Home, WAYMARK, each, place_program};

fn commit(home: &Home, message: &str) {
    home.git(&["commit", "--allow-empty", "-m", message]);
}

/// What a note that is saved here is stamped with.
fn stamp(home: &Home) -> Value {
    home.remember(&format!("note {}", fs::read(home.log()).unwrap_or_default().len()));
    home.log_lines().last().unwrap()["waymark"].clone()
}

#[test]
fn a_reftable_has_its_branch_and_its_commits() {
    let home = Home::new();
    if home.pipe("git", &["init", "--ref-format=reftable"], "").code != Some(0) {
        return eprintln!("skipped: reftables need git 2.45");
    }
    commit(&home, "Begin");
    for branch in ["first", "second"] {
        home.git(&["switch", "-c", branch]);
        assert_eq!(stamp(&home)["origin"]["branch"], branch);
    }
    commit(&home, "Draft");
    home.git(&["commit", "--allow-empty", "--amend", "-m", "Finish"]);
    let date = home.git(&["log", "-1", "--date=short-local", "--format=%cd"]);
    let standup = home.call("get_standup", json!({ "date": date.trim() }));
    assert_eq!(each(&standup["harvest"]["commits"], "msg"), ["Begin", "Finish"]);
}

#[test]
fn a_submodule_is_the_folder_of_its_files_and_has_its_worktrees() {
    let (home, name) = (Home::new(), "parser");
    let library = home.at("library");
    library.git(&["init"]);
    commit(&library, "Begin");
    home.git(&["init"]);
    home.git(&["-c", "protocol.file.allow=always", "submodule", "add", "../library", name]);
    let submodule = home.at("project/parser");
    submodule.git(&["worktree", "add", "../../task"]);
    for checkout in [&submodule, &home.at("task")] {
        let project = &stamp(checkout)["project"];
        assert_eq!(
            (&project["name"], &project["folder"]),
            (&json!(name), &json!(submodule.folder()))
        );
    }
}

#[test]
fn a_separate_git_folder_neither_names_nor_splits_the_project() {
    let home = Home::new().at("shop");
    home.git(&["init", "--separate-git-dir", "../history"]);
    commit(&home, "Begin");
    home.git(&["worktree", "add", "../task"]);
    let project = stamp(&home)["project"].clone();
    assert_eq!((&project["name"], &project["folder"]), (&json!("shop"), &json!(home.folder())));
    for checkout in [&home.at("task"), &home] {
        let later = &stamp(checkout)["project"];
        assert_eq!((&later["id"], &later["name"]), (&project["id"], &project["name"]));
    }
}

/// Root is denied nothing, so as root the programs run as another user.
#[test]
fn a_denied_read_is_reported_until_it_is_allowed() {
    let home = Home::new();
    home.git(&["init"]);
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    };
    home.path().ancestors().take(2).for_each(|folder| set_mode(folder, 0o777));
    for (program, name) in [(WAYMARK, "waymark"), (DAEMON, "waymarkd")] {
        place_program(program, &home.path().join(name));
    }
    let run = |folder: &Home, arguments: &[&str]| {
        let mut command = folder.command(home.path().join("waymark"));
        if rustix::process::geteuid().is_root() {
            command.uid(65534);
        }
        String::from_utf8(command.args(arguments).output().unwrap().stdout).unwrap()
    };
    let elsewhere = home.at("elsewhere");
    for denied in [".git/config", ".git"].map(|path| home.folder().join(path)) {
        set_mode(&denied, 0o000);
        run(&home, &["search", "anything"]);
        let status = run(&elsewhere, &["doctor", "--json"]);
        set_mode(&denied, 0o755);
        assert!(status.contains(&format!("not allowed to read {},", denied.display())), "{status}");
        assert!(run(&elsewhere, &["doctor", "--json"]).contains(r#""problems":[]"#));
    }
    run(&home, &["daemon", "stop"]);
}
