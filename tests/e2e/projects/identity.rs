//! One repository is one project, and two are two.
#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::{
    hooks::{Session, claude_transcript, codex_transcript},
    support::{Home, agents::visible_texts, repository::checkout},
};

const NOTHING: [&str; 0] = [];
const STARTER: &str = "https://example.com/kits/starter.git";

/// A clone with packed objects, as if from `remote`.
fn clone(source: &Home, folder: &str, remote: &str) -> Home {
    let clone = source.at(folder);
    clone.git(&["clone", "--no-local", source.folder().to_str().unwrap(), "."]);
    point(&clone, remote);
    clone
}

fn point(repository: &Home, remote: &str) {
    repository.git(&["remote", "set-url", "origin", remote]);
}

fn moved(from: &Home, to: &str) -> Home {
    let to = from.at(to);
    fs::rename(from.folder(), to.folder()).unwrap();
    to
}

fn remove(folder: &Home) {
    fs::remove_dir_all(folder.folder()).unwrap();
}

/// Runs the command that a new session is told of.
#[track_caller]
fn link_as_told(home: &Home) {
    let told = Session::new(home, "codex", "told").start("startup");
    let (_, rest) = told.split_once("`waymark project link ").expect(&told);
    home.run(&["project", "link", rest.split('`').next().unwrap()]).ok();
}

/// A record whose stamp has no more than a remote and a folder, as 0.1.0 wrote them.
fn old_record(text: &str, id: &str, remote: Option<&str>, folder: &Home) -> String {
    let time = "2026-01-01T00:00:00.000Z";
    let project = json!({ "id": id, "name": "shop", "remote": remote, "folder": folder.folder() });
    let record = json!({
        "id": text, "kind": "memory", "text": text, "tags": ["project:shop"], "source": "mcp",
        "createdAt": time, "updatedAt": time, "waymark": { "v": 1, "project": project },
    });
    format!("{record}\n")
}

fn import(home: &Home) {
    home.run(&["import-native", "transcripts"]).ok();
}

#[test]
fn another_repository_in_a_reused_folder_is_another_project() {
    for (first, second) in [
        (Some("git@example.com:acme/api.git"), Some("git@example.com:acme/web.git")),
        (Some("git@example.com:acme/api.git"), None),
        (None, Some("git@example.com:bolt/web.git")),
    ] {
        let home = Home::new();
        let acme = checkout(&home, "work", first);
        acme.remember("acme");
        let acme = moved(&acme, "archive");
        let bolt = checkout(&home, "work", second);
        bolt.remember("bolt");
        assert_eq!(
            [visible_texts(&acme), visible_texts(&bolt)],
            [["acme"], ["bolt"]],
            "{first:?} {second:?}"
        );
    }
}

#[test]
fn a_folder_that_is_moved_or_copied_away_keeps_its_project() {
    let home = Home::new();
    let (shop, notes) = (checkout(&home, "shop", None), home.at("notes"));
    shop.remember("one");
    let shop = moved(&shop, "code/store");
    shop.remember("two");
    // As a move to another disk does.
    home.at("").pipe("cp", &["-R", "code/store", "far"], "").ok();
    assert_eq!(visible_texts(&home.at("far")), NOTHING, "a copy beside its original is in doubt");
    remove(&shop);
    assert_eq!(visible_texts(&home.at("far")), ["one", "two"]);

    notes.remember("plain");
    let notes = moved(&notes, "papers");
    notes.git(&["init"]);
    notes.git(&["remote", "add", "origin", "git@example.com:me/notes.git"]);
    if notes.folder().metadata().unwrap().created().is_ok() {
        assert_eq!(visible_texts(&notes), ["plain"]);
    }
}

#[test]
fn an_expired_reflog_changes_nothing() {
    let shop = checkout(&Home::new(), "shop", None);
    shop.remember("one");
    shop.git(&["reflog", "expire", "--expire=now", "--all"]);
    shop.git(&["gc"]);
    shop.git(&["commit", "--allow-empty", "-m", "later"]);
    assert_eq!(visible_texts(&shop), ["one"]);
}

#[test]
fn a_renamed_remote_is_one_project_in_every_clone() {
    let (old, new) = ("git@example.com:acme/api.git", "git@example.com:acme/backend.git");
    let first = checkout(&Home::new(), "api", Some(old));
    let second = clone(&first, "second", old);
    first.remember("one");
    second.remember("two");
    point(&first, new);
    first.remember("three");
    for folder in [&first, &second, &clone(&first, "third", new)] {
        assert_eq!(visible_texts(folder), ["one", "three", "two"], "{:?}", folder.folder());
    }
}

#[test]
fn a_repository_that_is_cloned_again_after_a_transfer_is_known_by_its_history() {
    let source = checkout(&Home::new(), "source", None);
    let before = clone(&source, "api", "git@example.com:acme/api.git");
    before.remember("one");
    remove(&before);
    source.git(&["commit", "--allow-empty", "-m", "later"]);
    assert_eq!(visible_texts(&clone(&source, "api", "git@example.com:newco/api.git")), ["one"]);
}

#[test]
fn projects_from_one_starter_part_with_their_records_when_their_remotes_do() {
    for starter in [STARTER, "https://example.com/me/template.git"] {
        let source = checkout(&Home::new(), "source", None);
        let [shop, blog] = ["shop", "blog"].map(|name| clone(&source, name, starter));
        shop.remember("shop 1");
        blog.remember("blog 1");
        point(&shop, "https://example.com/me/shop.git");
        assert_eq!(visible_texts(&shop), ["shop 1"]);
        shop.remember("shop 2");
        assert_eq!(visible_texts(&blog), ["blog 1"]);
        point(&blog, "https://example.com/me/blog.git");
        assert_eq!(blog.call("remember", json!({ "text": "blog 2" }))["project"], "blog");
        assert_eq!(
            [visible_texts(&shop), visible_texts(&blog)],
            [["shop 1", "shop 2"], ["blog 1", "blog 2"]]
        );
        assert_eq!(visible_texts(&clone(&source, "next", starter)), NOTHING);
    }
}

#[test]
fn a_remote_that_is_changed_back_brings_its_records_back() {
    let (own, other) = ("git@example.com:me/shop.git", "git@example.com:me/blog.git");
    let home = Home::new();
    let (shop, blog) = (checkout(&home, "shop", Some(own)), checkout(&home, "blog", Some(other)));
    shop.remember("one");
    blog.remember("blog");
    point(&shop, other);
    shop.remember("two");
    point(&shop, own);
    shop.remember("three");
    assert_eq!(visible_texts(&shop), ["one", "three", "two"]);
    assert_eq!(visible_texts(&blog), ["blog"]);
}

#[test]
fn aliases_of_ssh_and_git_lead_to_one_project() {
    let home = Home::new();
    let top = home.at("");
    top.write(".ssh/config", "Include conf.d/*\nHost other\n  HostName example.org\n");
    top.write(".ssh/conf.d/work", "Host job work\n  User git\n  HostName=example.com # ours\n");
    top.write(".gitconfig", "[include]\n  path = more.inc\n");
    top.write("more.inc", "[url \"git@work:\"]\n  insteadOf = ex:\n");
    checkout(&home, "a", Some("work:red/shop.git")).remember("one");
    for (folder, url) in [("b", "ex:Red/Shop"), ("c", "https://example.com:8443/red/shop/")] {
        assert_eq!(visible_texts(&checkout(&home, folder, Some(url))), ["one"], "{url}");
    }
    assert_eq!(visible_texts(&checkout(&home, "d", Some("other:red/shop.git"))), NOTHING);
}

#[test]
fn records_with_old_stamps_keep_their_project() {
    let home = Home::new();
    home.at("").write(".ssh/config", "Host work\n  HostName dev.azure.com\n");
    let ssh = checkout(&home, "ssh", Some("git@ssh.dev.azure.com:v3/red/web/shop"));
    let alias = checkout(&home, "alias", Some("work:red/web/_git/shop"));
    let (local, reused) =
        (checkout(&home, "local", None), checkout(&home, "reused", Some(STARTER)));
    let log = [
        old_record("ssh", "1", Some("ssh.dev.azure.com/v3/red/web/shop"), &ssh),
        old_record("alias", "2", Some("work/red/web/_git/shop"), &alias),
        old_record("local", "3", None, &local),
        old_record("early", "4", None, &reused),
        old_record("former", "4", Some("example.com/acme/api"), &reused),
    ];
    home.write(home.log(), log.concat());
    assert_eq!(visible_texts(&alias), ["alias", "ssh"]);
    local.remember("new");
    assert_eq!(visible_texts(&moved(&local, "elsewhere")), ["local", "new"]);

    assert_eq!(visible_texts(&reused), NOTHING, "renamed or reused: nothing shows which");
    link_as_told(&reused);
    assert_eq!(visible_texts(&reused), ["early", "former"]);
}

#[test]
fn a_split_checkout_stays_apart_when_it_moves() {
    let first = checkout(&Home::new(), "first", Some(STARTER));
    let second = clone(&first, "second", STARTER);
    first.remember("one");
    second.remember("two");
    second.run(&["project", "split"]).ok();
    let second = moved(&second, "third");
    second.remember("three");
    assert_eq!(visible_texts(&first), ["one"]);
    assert_eq!(visible_texts(&second), ["three", "two"]);
}

#[test]
fn machines_that_sync_agree_on_a_renamed_remote_and_on_parted_projects() {
    let (desk, laptop) = (Home::new(), Home::new());
    let hub = desk.at("hub");
    hub.git(&["init", "--bare"]);
    let (old, new) = ("git@example.com:acme/api.git", "git@example.com:acme/backend.git");
    let (api, shop) = (checkout(&desk, "api", Some(old)), checkout(&desk, "shop", Some(STARTER)));
    for (checkout, text, remote) in [(&api, "api", new), (&shop, "shop", "git@example.com:me/shop")]
    {
        checkout.remember(&format!("{text} 1"));
        point(checkout, remote);
        checkout.remember(&format!("{text} 2"));
    }
    let stale = checkout(&laptop, "api", Some(old));
    stale.remember("api 3");
    for machine in [&desk, &laptop] {
        machine.run(&["sync", "init", hub.folder().to_str().unwrap()]).ok();
    }
    [&desk, &laptop, &desk].iter().for_each(|machine| drop(machine.run(&["sync"]).ok()));
    for folder in [&api, &stale] {
        assert_eq!(visible_texts(folder), ["api 1", "api 2", "api 3"]);
    }
    let there = checkout(&laptop, "store", Some("https://example.com/me/shop"));
    assert_eq!(visible_texts(&there), ["shop 1", "shop 2"]);
    assert_eq!(visible_texts(&checkout(&laptop, "blog", Some(STARTER))), NOTHING);
}

#[test]
fn a_session_stays_in_its_project_until_it_enters_another() {
    let home = Home::new();
    let (shop, blog) = (checkout(&home, "shop", None), checkout(&home, "blog", None));
    Session::new(&shop, "claude-code", "s").prompt("Measure the nightly job.");
    Session::new(&home.at("scratch"), "claude-code", "s").stop("From a plain folder.");
    home.stop_daemon();
    Session::new(&home.at(""), "claude-code", "s").stop("From the home folder.");
    Session::new(&checkout(&home, "../repro", None), "claude-code", "s").stop("From a trial.");
    Session::new(&blog, "claude-code", "s").stop("From the blog.");
    assert_eq!(visible_texts(&shop).len(), 4);
    assert_eq!(visible_texts(&blog), ["From the blog."]);
}

#[test]
fn an_imported_session_stays_in_its_project_too() {
    let home = Home::new();
    let shop = checkout(&home, "shop", None);
    let turns = [(shop.folder(), "Measure the job."), (&home.path().join("gone"), "Why so slow?")];
    claude_transcript(&home, "s", "main", &turns);
    import(&home);
    assert_eq!(visible_texts(&shop), ["Measure the job.", "Why so slow?"]);
}

#[test]
fn the_sessions_of_removed_worktrees_are_imported_into_their_project() {
    let home = Home::new();
    let shop = checkout(&home, "shop", Some("git@example.com:red/shop.git"));
    let path = |name: &str| home.path().join(name);
    for tree in ["../trees/unpruned", "../trees/seen"] {
        shop.git(&["worktree", "add", tree]);
    }
    home.at("trees/seen").remember("A note.");
    shop.git(&["worktree", "remove", "../trees/seen"]);
    remove(&home.at("trees/unpruned"));
    let git = json!({ "repository_url": "https://example.com/red/shop" });
    codex_transcript(&home, "a", &path("anywhere"), git, &["By its remote."]);
    claude_transcript(&home, "b", "unpruned", &[(&path("trees/unpruned/ui"), "By git's list.")]);
    claude_transcript(&home, "c", "seen", &[(&path("trees/seen/ui"), "By a record.")]);
    claude_transcript(&home, "d", "fix/refunds", &[(&path("shop-refunds"), "By its branch.")]);
    claude_transcript(&home, "e", "main", &[(&path("shop-admin"), "Another repository.")]);
    import(&home);
    let expected =
        ["A note.", "By a record.", "By git's list.", "By its branch.", "By its remote."];
    assert_eq!(visible_texts(&shop), expected);
}

#[test]
fn the_sessions_of_a_namesake_or_of_a_folders_former_repository_stay_apart() {
    let home = Home::new();
    let bolt = checkout(&home, "bolt/api", Some("git@example.com:bolt/api.git"));
    bolt.remember("bolt");
    let acme: Value = json!({ "repository_url": "git@example.com:acme/api.git" });
    codex_transcript(&home, "a", &home.path().join("acme/api"), acme.clone(), &["A namesake."]);
    codex_transcript(&home, "b", bolt.folder(), acme, &["The former one."]);
    claude_transcript(&home, "c", "main", &[(&home.path().join("old/api"), "With no remote.")]);
    import(&home);
    assert_eq!(visible_texts(&bolt), ["bolt"]);
    let acme = checkout(&home, "back", Some("https://example.com/acme/api"));
    assert_eq!(visible_texts(&acme), ["A namesake.", "The former one."]);
}

#[test]
fn a_doubt_is_mentioned_once_with_the_command_that_ends_it() {
    let home = Home::new();
    let api = checkout(&home, "code/api", None);
    api.remember("note");
    claude_transcript(&home, "c", "main", &[(&home.path().join("old/api"), "Before the move.")]);
    import(&home);
    let start = |id| Session::new(&api, "codex", id).start("startup");
    let told = start("first");
    assert_eq!(start("second"), "");
    let (_, rest) = told.split_once("`waymark project link ").expect(&told);
    api.run(&["project", "link", &rest[..16]]).ok();
    assert_eq!(visible_texts(&api), ["Before the move.", "note"]);
}
