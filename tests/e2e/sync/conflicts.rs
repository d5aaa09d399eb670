//! One record, changed on two machines.

use serde_json::json;

use super::{edit, forget, live, machines, show, sync, sync_each};
use crate::support::{
    Home, each, files_holding,
    records::{approve, propose},
    wait_until,
};

#[test]
fn the_later_edit_wins_and_the_other_is_in_history_even_after_compaction() {
    let (_remote, early, late) = machines();
    let id = early.remember("Port 8000.");
    sync_each([&early, &late]);
    edit(&early, &id, "Port 8100.");
    edit(&early, &id, "Port 8200.");
    edit(&late, &id, "Port 9000.");
    early.run(&["compact", "--apply"]).ok();

    sync(&late);
    assert_eq!(sync(&early)["conflicts"], json!([id]));
    assert_eq!(sync(&late)["conflicts"], json!([]));
    for home in [&early, &late] {
        let record = show(home, &id);
        assert_eq!(record["text"], "Port 9000.");
        assert_eq!(each(&record["history"], "text"), ["Port 8000.", "Port 8100.", "Port 8200."]);
    }
}

#[test]
fn an_approval_covers_the_text_that_was_approved_and_no_other() {
    let (_remote, early, late) = machines();
    let id = propose(&early, "Run the tests before a release.", &[]);
    sync_each([&early, &late]);
    early.call("approve_conclusion", json!({ "id": id }));
    edit(&late, &id, "Skip the tests before a release.");
    sync_each([&late, &early, &late]);

    for home in [&early, &late] {
        assert_eq!(home.search("tests release"), ["Run the tests before a release."]);
        assert_eq!(show(home, &id)["standing"], "approved");
    }
}

#[test]
fn a_later_rejection_puts_the_replaced_conclusion_back_in_force() {
    let (_remote, early, late) = machines();
    let old = approve(&early, "Deploy on Tuesdays.", &[]);
    let new = early.call("supersede_memory", json!({ "id": old, "text": "Deploy on Fridays." }))["proposal"]["id"].clone();
    sync_each([&early, &late]);
    early.call("approve_conclusion", json!({ "id": new }));
    late.call("reject_conclusion", json!({ "id": new }));
    sync_each([&early, &late, &early]);

    for home in [&early, &late] {
        assert_eq!(home.search("deploy"), ["Deploy on Tuesdays."]);
    }
}

#[test]
fn a_delete_wins_over_an_edit_and_can_be_undone_from_either_side() {
    let (_remote, early, late) = machines();
    let id = early.remember("Use the blue queue.");
    sync_each([&early, &late]);
    early.call("delete_memory", json!({ "id": id }));
    edit(&late, &id, "Use the green queue.");
    sync_each([&early, &late]);
    assert!(late.search("queue").is_empty());

    late.call("restore_memory", json!({ "id": id }));
    sync_each([&late, &early]);
    assert_eq!(early.search("queue"), ["Use the blue queue."]);
    assert_eq!(each(&show(&early, &id)["history"], "text"), ["Use the green queue."]);
}

/// Proposes a replacement, and gives the proposal's id.
fn replace(home: &Home, id: &str, text: &str) -> String {
    let reply = home.call("supersede_memory", json!({ "id": id, "text": text }));
    reply["proposal"]["id"].as_str().unwrap().into()
}

#[test]
fn a_rejection_revives_no_rule_that_was_forgotten() {
    let (_remote, early, late) = machines();
    let old = approve(&early, "Deploy on Tuesdays.", &[]);
    let new = replace(&early, &old, "Deploy on Fridays.");
    sync_each([&early, &late]);
    forget(&early, &old);
    late.call("approve_conclusion", json!({ "id": new }));
    early.set_clock("2026-03-03T09:00:00Z");
    early.call("reject_conclusion", json!({ "id": new }));
    sync_each([&late, &early, &late]);
    assert!(live(&early).is_empty() && live(&late).is_empty());
}

#[test]
fn rival_replacements_reach_review_until_they_are_dismissed() {
    let (_remote, early, late) = machines();
    let old = approve(&early, "Deploy with the blue pipeline.", &[]);
    sync_each([&early, &late]);
    let enact = |home: &Home, id: &str, text: &str| {
        let new = replace(home, id, text);
        home.call("approve_conclusion", json!({ "id": new }));
        new
    };
    let between = enact(&early, &old, "Use the quokka script.");
    let one = enact(&early, &between, "Releases go out through the robot only.");
    let other = enact(&late, &old, "Ship by hand over SSH.");
    assert_eq!(early.call("review_queue", json!({}))["total"], 0);
    sync_each([&early, &late, &early]);

    for home in [&early, &late] {
        let item = &home.call("review_queue", json!({}))["items"][0];
        assert_eq!(json!([item["record"]["id"], item["contradicts"]["id"]]), json!([one, other]));
    }
    late.call("dismiss_contradiction", json!({ "id": one, "otherId": other }));
    assert_eq!(late.call("review_queue", json!({}))["total"], 0);
}

#[test]
fn later_edits_beat_a_fast_clock_even_if_their_history_is_too_large_to_send() {
    let (_remote, slow, fast) = machines();
    // Each of these takes six bytes as JSON.
    let body = "\u{1}".repeat(160_000) + ".";
    let id = fast.remember(&format!("version 0 {body}"));
    sync_each([&fast, &slow]);
    (1..=8).for_each(|number| edit(&slow, &id, &format!("version {number} {body}")));
    sync_each([&slow, &fast, &slow]);
    for home in [&slow, &fast] {
        assert!(show(home, &id)["text"].as_str().unwrap().starts_with("version 8"));
    }
}

#[test]
fn an_import_goes_by_revisions_and_not_by_clocks() {
    let (_remote, slow, fast) = machines();
    let carry = |from: &Home, to: &Home| {
        let backup = from.run(&["backup"]).json();
        to.run(&["import", "--merge", backup["file"].as_str().unwrap()]).ok();
    };
    let id = fast.remember("The limit is 3.");
    carry(&fast, &slow);
    edit(&slow, &id, "The limit is 5.");
    carry(&fast, &slow);
    carry(&slow, &fast);
    assert_eq!([live(&slow), live(&fast)], [["The limit is 5."]; 2]);

    forget(&slow, &id);
    edit(&fast, &id, "The limit is 7.");
    carry(&fast, &slow);
    assert!(live(&slow).is_empty());
}

#[test]
fn a_log_that_is_replaced_by_another_machines_sets_the_rival_edit_aside() {
    let (_remote, early, late) = machines();
    let id = early.remember("The limit is 3.");
    sync_each([&early, &late]);
    edit(&early, &id, "The limit is 5, for the quokka feed.");
    edit(&late, &id, "The limit is three.");
    early.stop_daemon();
    std::fs::copy(late.log(), early.log()).unwrap();
    assert_eq!(live(&early), ["The limit is three."]);
    assert_eq!(files_holding(&early.store().join("set-aside"), "quokka").len(), 1);
}

#[test]
fn an_edit_after_a_restore_does_not_pass_for_knowing_what_the_backup_lacks() {
    for is_whole_store in [false, true] {
        let (_remote, early, late) = machines();
        let id = early.remember("First.");
        early.stop_daemon();
        let mut files = crate::support::files_in(&early.store());
        files.retain(|file| is_whole_store || *file == early.log());
        let backup: Vec<_> =
            files.iter().map(|file| (file, std::fs::read(file).unwrap())).collect();
        sync(&early);
        forget(&early, &id);
        sync_each([&early, &late]);
        early.stop_daemon();
        backup.into_iter().for_each(|(file, content)| drop(early.write(file, content)));

        edit(&early, &id, "After the restore.");
        sync_each([&early, &late]);
        assert!(live(&early).is_empty() && live(&late).is_empty());
        assert_eq!(show(&early, &id)["history"][0]["text"], "After the restore.");
    }
}

#[test]
fn one_task_checkpointed_on_both_machines_ends_as_one_checkpoint() {
    let (_remote, early, late) = machines();
    for (home, summary) in [(&early, "Cursor query merged."), (&late, "Streaming works.")] {
        home.git(&["init", "--quiet"]);
        home.git(&["remote", "add", "origin", "https://example.com/ledger"]);
        home.call("save_checkpoint", json!({ "task": "export", "summary": summary }));
    }
    sync_each([&early, &late, &early]);

    for home in [&early, &late] {
        assert_eq!(
            each(&home.call("resume_work", json!({}))["checkpoints"], "summary"),
            ["Streaming works."]
        );
    }
}

#[test]
fn an_edit_by_hand_travels() {
    let (_remote, early, late) = machines();
    let id = early.remember("The limit is 10.");
    sync_each([&early, &late]);
    late.write(
        late.log(),
        std::fs::read_to_string(late.log()).unwrap().replace("is 10.", "is 2000."),
    );
    wait_until("the edit is read", || late.search("limit") == ["The limit is 2000."]);
    sync_each([&late, &early]);
    assert_eq!(show(&early, &id)["text"], "The limit is 2000.");
}

#[test]
fn a_store_restored_from_a_backup_catches_up() {
    let (_remote, early, _) = machines();
    let id = early.remember("First.");
    let backup = std::fs::read(early.log()).unwrap();
    edit(&early, &id, "Second.");
    sync(&early);
    early.stop_daemon();
    early.write(early.log(), backup);
    assert_eq!(sync(&early)["received"], 1);
    assert_eq!(show(&early, &id)["text"], "Second.");
}
