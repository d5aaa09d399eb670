//! What goes to a remote, and what does not.

use serde_json::json;

use super::{Remote, edit, show, sync, sync_each};
use crate::support::{Home, each, files_holding, records::propose};

const TURN: &str =
    r#"[{"role":"user","text":"Why does the walrus importer hang?","sessionId":"s1"}]"#;

fn capture_a_turn(home: &Home) {
    home.pipe(crate::support::WAYMARK, &["ingest", "--client=test"], TURN).ok();
    assert_eq!(home.search("walrus").len(), 1);
}

#[test]
fn curated_records_travel_and_captured_sessions_only_on_request() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(), remote.machine());
    let id = laptop.remember("Releases are signed with minisign.");
    capture_a_turn(&laptop);

    assert_eq!(sync(&laptop)["sent"], 1);
    assert_eq!(sync(&desktop)["received"], 1);
    assert_eq!(show(&desktop, &id), show(&laptop, &id));
    assert!(!remote.everything().contains("walrus"));

    let tip = remote.0.git(&["rev-parse", "waymark"]);
    assert!(laptop.run(&["sync"]).ok().starts_with("Already in step"));
    assert_eq!(remote.0.git(&["rev-parse", "waymark"]), tip);

    let [laptop, desktop] = [laptop, desktop].map(|home| remote.join(home, &["--sessions"]));
    sync_each([&laptop, &desktop]);
    assert_eq!(desktop.search("walrus").len(), 1);
}

#[test]
fn approvals_deletes_and_purges_travel() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(), remote.machine());
    let proposal = propose(&laptop, "Deploys happen on Tuesdays.", &[]);
    let deleted = laptop.remember("The old cache lives in Redis.");
    let purged = laptop.remember("The customer is called Quillfeather.");
    sync_each([&laptop, &desktop]);
    assert!(desktop.search("deploys").is_empty());

    desktop.call("approve_conclusion", json!({ "id": proposal }));
    desktop.call("delete_memory", json!({ "id": deleted }));
    desktop.run(&["purge", "--id", &purged, "--apply", "--scrub"]).ok();
    edit(&laptop, &purged, "Quillfeather pays late.");
    sync_each([&laptop, &desktop, &laptop]);

    assert_eq!(show(&laptop, &proposal)["standing"], "approved");
    assert!(laptop.search("redis").is_empty());
    for home in [&laptop, &desktop] {
        assert!(!std::fs::read_to_string(home.log()).unwrap().contains("Quillfeather"));
    }
    assert!(!remote.history().contains("Quillfeather"));
}

#[test]
fn each_machine_writes_only_its_own_folder_on_its_own_branch() {
    let remote = Remote::new();
    let (laptop, desktop) = (remote.machine(), remote.machine());
    let id = laptop.remember("First wording.");
    sync_each([&laptop, &desktop]);
    edit(&desktop, &id, "Second wording.");
    sync_each([&desktop, &laptop]);

    assert_eq!(remote.0.git(&["branch", "--format=%(refname:short)"]), "waymark\n");
    let log = remote.0.git(&["log", "--name-only", "--format=%x00%s", "waymark"]);
    let commits: Vec<_> = log.split('\0').skip(1).collect();
    assert_eq!(commits.len(), 3);
    for commit in commits {
        let (subject, paths) = commit.split_once("\n\n").unwrap();
        let folder = format!("machines/{}/", subject.strip_prefix("Sync from ").unwrap());
        assert!(paths.lines().all(|path| path.starts_with(&folder)), "{commit}");
    }
}

#[test]
fn a_namespace_limits_what_leaves_and_what_arrives() {
    let remote = Remote::new();
    let (work, open) = (remote.join(Home::new(), &["--namespace", "Work"]), remote.machine());
    let note = |home: &Home, text: &str, namespace: &str| {
        home.call("remember", json!({ "text": text, "namespace": namespace }))
    };
    let moved = note(&work, "Dentist, and then the standup.", "private")["id"].clone();
    work.call(
        "update_memory",
        json!({ "id": moved, "text": "The standup is at ten.", "namespace": "work" }),
    );
    note(&work, "Dentist on Friday.", "private");
    note(&open, "Water the ferns.", "garden");
    sync_each([&work, &open, &work]);

    assert_eq!(open.search("standup"), ["The standup is at ten."]);
    assert!(!remote.everything().contains("Dentist"));
    assert!(work.search("ferns").is_empty());
}

#[test]
fn an_encrypted_remote_holds_nothing_readable() {
    let remote = Remote::new();
    let keyed = |passphrase: &str| Home::new().at("ledger").with("WAYMARK_EXPORT_KEY", passphrase);
    let [laptop, desktop] = [(); 2].map(|()| remote.join(keyed("correct horse"), &["--encrypted"]));
    let saved = laptop.call(
        "remember",
        json!({ "text": "Invoices are voided, never deleted.", "tags": ["billing"] }),
    );
    sync_each([&laptop, &desktop]);

    assert_eq!(desktop.search("invoices"), ["Invoices are voided, never deleted."]);
    let everything = remote.everything();
    assert!(everything.contains("aes-256-gcm"));
    for secret in ["Invoices", "billing", "ledger", saved["id"].as_str().unwrap()] {
        assert!(!everything.contains(secret), "{secret}");
    }
    assert!(files_holding(laptop.path(), "correct horse").is_empty());

    let init = ["sync", "init", remote.url(), "--encrypted"];
    assert!(keyed("wrong").run(&init).failure().contains("cannot decrypt"));
    assert!(Home::new().run(&init).failure().contains("WAYMARK_EXPORT_KEY"));
    assert!(Home::new().run(&init[..3]).failure().contains("is encrypted"));
    laptop.remember("Not to be sent under another key.");
    laptop.with("WAYMARK_EXPORT_KEY", "wrong").run(&["sync"]).failure();
    assert_eq!(remote.everything(), everything);
}

#[test]
fn a_readable_remote_cannot_be_turned_into_an_encrypted_one() {
    let remote = Remote::new();
    sync(&remote.machine());
    let ran = Home::new().with("WAYMARK_EXPORT_KEY", "key").run(&[
        "sync",
        "init",
        remote.url(),
        "--encrypted",
    ]);
    assert!(ran.failure().contains("new, empty repository"));
}

#[test]
fn secrets_stay_out_of_git_even_if_the_store_keeps_them() {
    let remote = Remote::new();
    let laptop = remote.machine();
    laptop.configure("redact_writes = false");
    let id = laptop.remember("Staging uses DB_PASSWORD=made-up-value-123");
    assert_eq!(sync(&laptop)["sent"], 1);
    assert_eq!(sync(&laptop)["sent"], 0);
    assert!(!remote.everything().contains("made-up-value"));
    assert!(show(&laptop, &id)["text"].as_str().unwrap().contains("made-up-value"));
}

#[test]
fn a_clone_at_another_path_is_the_same_project() {
    let remote = Remote::new();
    let clone = |path: &str, origin: &str| {
        let home = remote.join(Home::new().at(path), &[]);
        home.git(&["init", "--quiet"]);
        home.git(&["remote", "add", "origin", origin]);
        home
    };
    let laptop = clone("code/ledger", "git@example.com:team/ledger.git");
    let desktop = clone("src/books", "https://example.com/team/ledger");
    laptop.remember("Amounts are integer cents.");
    sync_each([&laptop, &desktop]);

    let found = |home: &Home| {
        let mut shim = home.shim(&["--project", home.folder().to_str().unwrap()]);
        each(&shim.call("search_memory", json!({ "query": "cents" }))["results"], "text")
    };
    assert_eq!(found(&desktop), ["Amounts are integer cents."]);
    assert!(found(&desktop.at("code/ledger")).is_empty());
}

#[test]
fn a_damaged_line_is_named_and_the_rest_arrives() {
    let remote = Remote::new();
    let laptop = remote.machine();
    laptop.remember("This line is whole.");
    sync(&laptop);
    remote.add_file("machines/other/00.jsonl", "{\"id\":\n");

    let report = sync(&remote.machine());
    assert_eq!(report["received"], 1);
    assert!(report["skipped"][0].as_str().unwrap().starts_with("machines/other/00.jsonl, line 1"));
}

#[test]
fn a_remote_that_is_missing_says_so_and_holds_up_no_other() {
    let home = Home::new();
    assert!(home.run(&["sync"]).failure().contains("waymark sync init"));
    assert!(home.run(&["sync", "init", "nowhere"]).failure().contains("git cannot fetch from"));
    assert_eq!(home.json(&["sync", "list"])["remotes"], json!([]));

    let (gone, kept) = (Remote::new(), Remote::new());
    let (home, gone_url) = (kept.join(gone.join(home, &[]), &[]), gone.url().to_owned());
    drop(gone);
    home.remember("Still delivered.");
    assert!(home.run(&["sync"]).failure().contains(&gone_url));
    assert!(kept.latest().contains("Still delivered."));
    assert_eq!(each(&home.json(&["sync", "remove", &gone_url])["remotes"], "remote"), [kept.url()]);
}

#[test]
fn an_emptied_remote_is_filled_again() {
    let remote = Remote::new();
    let laptop = remote.machine();
    laptop.remember("Kept on the laptop.");
    sync(&laptop);
    remote.0.git(&["update-ref", "-d", "refs/heads/waymark"]);
    assert_eq!(sync(&laptop)["sent"], 1);
    assert!(remote.latest().contains("Kept on the laptop."));
}

#[test]
fn a_state_that_was_sent_under_laxer_redaction_is_neither_sent_back_nor_doubled() {
    let remote = Remote::new();
    let laptop = remote.machine();
    sync(&laptop);
    let (time, text) = ("2026-01-01T00:00:00Z", "Staging uses DB_PASSWORD=made-up-value-123");
    let bare = json!({ "id": "bare", "kind": "memory", "text": text, "createdAt": time, "updatedAt": time });
    let mut signed = bare.clone();
    (signed["id"], signed["waymark"]) =
        ("signed".into(), json!({ "revision": { "n": 1, "machine": "other" } }));
    remote.add_file("machines/other/00.jsonl", &format!("{bare}\n{signed}\n"));

    for received in [2, 0] {
        let report = sync(&laptop);
        assert_eq!(json!([report["received"], report["sent"]]), json!([received, 0]));
    }
    assert!(!std::fs::read_to_string(laptop.log()).unwrap().contains("made-up-value"));
    assert_eq!(laptop.log_lines().len(), 2);
}

#[test]
fn the_remote_decides_the_hash_function_whatever_git_prefers_here() {
    for (theirs, ours) in [("sha256", "sha1"), ("sha1", "sha256")] {
        let remote = Remote(Home::new().at("memory.git"));
        remote.0.git(&["init", "--bare", &format!("--object-format={theirs}")]);
        let machine = || {
            let home = Home::new().with("GIT_DEFAULT_HASH", ours);
            home.git(&["config", "--global", "init.defaultObjectFormat", ours]);
            remote.join(home, &[])
        };
        let laptop = machine();
        laptop.remember("Releases are signed with minisign.");
        assert_eq!(sync(&laptop)["sent"], 1);
        remote.0.git(&["branch", "main", "waymark"]);
        assert_eq!(
            remote.join(machine(), &["--all-projects"]).json(&["sync"])["remotes"][0]["received"],
            1
        );
    }
}
