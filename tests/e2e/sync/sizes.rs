//! Large records, and how a remote grows.

use serde_json::json;

use super::{Remote, edit, live, machines, show, sync, sync_each};
use crate::support::Home;

fn line(id: &str, text: &str) -> serde_json::Value {
    let time = "2026-01-01T00:00:00Z";
    json!({ "id": id, "kind": "memory", "text": text, "createdAt": time, "updatedAt": time })
}

fn too_large() -> String {
    let mut record = line("huge", "A dump.");
    record["dump"] = " ".repeat(9 << 20).into();
    format!("{record}\n")
}

#[test]
fn a_record_that_could_never_be_sent_is_not_saved() {
    let symptom = format!("dump: {} end", "\0".repeat(750_000));
    let refusal = Home::new().try_call("log_issue", json!({ "symptom": symptom })).unwrap_err();
    assert_eq!(refusal["code"], "too_large");
}

#[test]
fn a_record_that_cannot_be_sent_or_taken_is_named_and_stops_no_other() {
    let remote = Remote::new();
    let sender = Home::new();
    sender.write(sender.log(), format!("{}{}\n", too_large(), line("small", "Small, from here.")));
    let report = sync(&remote.join(sender.clone(), &[]));
    assert_eq!(report["sent"], 1);
    assert!(report["unsent"][0].as_str().unwrap().starts_with("huge: "));

    remote.add_file(
        "machines/other/00.jsonl",
        &format!("{}{}\n", too_large(), line("z", "Small, from there.")),
    );
    let receiver = remote.machine();
    assert!(sync(&receiver)["skipped"][0].as_str().unwrap().starts_with("huge: "));
    assert_eq!(live(&receiver), ["Small, from here.", "Small, from there."]);
}

#[test]
fn an_encrypted_remote_grows_by_what_changed() {
    let remote = Remote::new();
    let keyed = || Home::new().with("WAYMARK_EXPORT_KEY", "correct horse");
    let (home, words) = (keyed(), "word ".repeat(200));
    let lines = (0..300).map(|number| format!("{}\n", line(&format!("n{number}"), &words)));
    home.write(home.log(), lines.collect::<String>());
    let home = remote.join(home, &["--encrypted"]);
    (0..10).for_each(|number| edit(&home, "n0", &format!("{number} {words}")));
    sync(&home);

    let before = remote.everything().len();
    edit(&home, "n0", &format!("last {words}"));
    sync(&home);
    let grown = remote.everything().len() - before;
    assert!(grown < 4 * words.len(), "{grown}");

    let newcomer = remote.join(keyed(), &["--encrypted"]);
    sync(&newcomer);
    assert_eq!(show(&newcomer, "n0")["history"], show(&home, "n0")["history"]);
}

#[test]
fn many_small_files_are_joined() {
    let (remote, early, late) = machines();
    sync(&early);
    let files = || remote.0.git(&["ls-tree", "-r", "--name-only", "waymark"]);
    let folder = files().trim().strip_suffix("format.json").unwrap().to_owned();
    remote.change(|clone| {
        for number in 0..128 {
            let note = line(&format!("n{number}"), &format!("Note {number}."));
            clone.write(format!("{folder}{number}.jsonl"), format!("{note}\n"));
        }
    });
    early.remember("One more.");
    sync(&early);
    assert_eq!(files().lines().count(), 2);
    sync_each([&late]);
    assert_eq!(live(&late).len(), 129);
}
