//! A compaction on one machine changes nothing that a record says, nor whether it lives, on any other.

use serde_json::json;

use super::{Remote, edit, forget, live, machines, purge, show, sync, sync_each};
use crate::support::{Home, each, records::approve};

const NOTE: &str = "The retry limit is 3.";

fn compact(home: &Home) {
    home.run(&["compact", "--apply"]).ok();
}

/// The older and the newer id of one note that each machine saved before they met.
fn saved_on_both(early: &Home, late: &Home) -> [String; 2] {
    let note = json!({ "text": NOTE, "tags": ["global-memory"] });
    let save = |home: &Home| home.call("remember", note.clone())["id"].as_str().unwrap().to_owned();
    let ids = [early, late].map(save);
    sync_each([early, late, early]);
    assert_eq!(live(early), [NOTE, NOTE]);
    ids
}

#[track_caller]
fn both_end_with(one: &Home, other: &Home, texts: &[&str]) {
    sync_each([one, other, one, other]);
    for home in [one, other] {
        assert_eq!(live(home), texts);
        let report = sync(home);
        assert_eq!(json!([report["received"], report["sent"]]), json!([0, 0]));
    }
}

#[test]
fn a_forgotten_rule_stays_forgotten_and_can_be_restored_where_its_words_are() {
    let (_remote, early, late) = machines();
    let id = approve(&late, "Deploy on Fridays.", &[]);
    sync_each([&late, &early]);
    forget(&early, &id);
    compact(&early);
    both_end_with(&early, &late, &[]);

    late.call("restore_memory", json!({ "id": id }));
    both_end_with(&late, &early, &["Deploy on Fridays."]);
    assert_eq!(show(&early, &id)["standing"], "approved");
    assert_eq!(each(&show(&early, &id)["history"], "text"), ["Deploy on Fridays."]);
}

#[test]
fn an_edit_that_loses_to_a_compacted_delete_can_be_restored() {
    let (_remote, early, late) = machines();
    let id = early.remember("Use the blue queue.");
    sync_each([&early, &late]);
    forget(&early, &id);
    compact(&early);
    edit(&late, &id, "Use the green queue.");
    sync(&early);
    assert_eq!(sync(&late)["conflicts"], json!([id]));
    both_end_with(&early, &late, &[]);

    late.call("restore_memory", json!({ "id": id }));
    both_end_with(&late, &early, &["Use the green queue."]);
}

#[test]
fn a_purge_wins_over_a_compaction_that_was_sent_first() {
    let (remote, early, late) = machines();
    let id = early.remember("The quokka account pays late.");
    sync_each([&early, &late]);
    forget(&early, &id);
    compact(&early);
    sync(&early);
    purge(&late, &id);
    both_end_with(&late, &early, &[]);
    assert!(!remote.history().contains("quokka"));
}

#[test]
fn one_machines_retention_takes_no_turn_from_another() {
    let remote = Remote::new();
    let [strict, lax] = [(); 2].map(|()| remote.join(Home::new(), &["--sessions"]));
    lax.set_clock("2026-01-01T09:00:00Z");
    lax.call("remember", json!({ "text": "Why does it hang?", "tags": ["role-user"] }));
    sync_each([&lax, &strict]);
    strict.set_clock("2026-06-01T09:00:00Z");
    strict.run(&["compact", "--apply", "--retention-days=30"]).ok();
    sync_each([&strict, &lax, &strict]);
    assert_eq!((strict.search("hang").len(), lax.search("hang").len()), (0, 1));
}

#[test]
fn a_record_that_expired_by_a_fast_clock_lives_on_elsewhere_and_can_be_extended() {
    let (_remote, early, late) = machines();
    let saved =
        early.call("remember", json!({ "text": NOTE, "expiresAt": "2026-03-02T00:00:00Z" }));
    sync_each([&early, &late]);
    compact(&late);
    sync_each([&late, &early]);
    assert_eq!(live(&early), [NOTE]);

    early.call("update_memory", json!({ "id": saved["id"], "expiresAt": "2027-01-01T00:00:00Z" }));
    both_end_with(&early, &late, &[NOTE]);
}

#[test]
fn a_folded_duplicate_goes_everywhere_and_is_purged_with_its_survivor() {
    for is_purged_where_folded in [true, false] {
        let (remote, early, late) = machines();
        let [older, _] = saved_on_both(&early, &late);
        compact(&early);
        both_end_with(&early, &late, &[NOTE]);
        purge(if is_purged_where_folded { &early } else { &late }, &older);
        both_end_with(&early, &late, &[]);
        for copy in [early.log(), late.log()].map(|log| std::fs::read_to_string(log).unwrap()) {
            assert!(!copy.contains(NOTE));
        }
        assert!(!remote.history().contains(NOTE));
    }
}

#[test]
fn whoever_removes_one_copy_without_knowing_of_a_fold_keeps_the_other() {
    for remove in [forget, purge] {
        let (_remote, early, late) = machines();
        let [older, newer] = saved_on_both(&early, &late);
        compact(&early);
        remove(&late, &older);
        both_end_with(&early, &late, &[NOTE]);
        assert_eq!(show(&early, &newer)["id"], newer);
    }
}

#[test]
fn an_edit_of_either_copy_outlives_a_fold_elsewhere() {
    for copy in 0..2 {
        let (_remote, early, late) = machines();
        let ids = saved_on_both(&early, &late);
        compact(&early);
        sync(&early);
        edit(&late, &ids[copy], "The retry limit is 5.");
        both_end_with(&late, &early, &[NOTE, "The retry limit is 5."]);
    }
}

#[test]
fn a_change_after_a_fold_is_a_change_of_both_copies() {
    let (_remote, early, late) = machines();
    let [older, _] = saved_on_both(&early, &late);
    compact(&early);
    edit(&early, &older, "The retry limit is 5.");
    both_end_with(&early, &late, &["The retry limit is 5."]);
    assert_eq!(each(&show(&late, &older)["history"], "text"), [NOTE]);
    compact(&late);
    forget(&late, &older);
    compact(&late);
    both_end_with(&late, &early, &[]);
}

#[test]
fn a_purge_that_knew_of_no_fold_spares_the_other_copy_even_if_the_survivor_was_edited() {
    let (_remote, early, late) = machines();
    let [older, _] = saved_on_both(&early, &late);
    compact(&early);
    edit(&early, &older, "The retry limit is 5.");
    purge(&late, &older);
    both_end_with(&late, &early, &[NOTE]);
}

#[test]
fn a_duplicate_is_back_after_the_one_sync_that_brings_its_survivors_purge() {
    let (_remote, early, late) = machines();
    // States arrive in the order of their ids, so the duplicate's comes before the purge.
    for (home, id, at) in [(&early, "survivor", "2026-01-01"), (&late, "duplicate", "2026-01-02")] {
        let record = json!({
            "id": id, "kind": "memory", "text": "Ship on Fridays.", "createdAt": at, "updatedAt": at,
        });
        home.write("one.jsonl", record.to_string());
        home.run(&["import", "one.jsonl"]).ok();
    }
    sync_each([&early, &late, &early]);
    compact(&late);
    edit(&late, "survivor", "Ship on Mondays.");
    assert_eq!(live(&late), ["Ship on Mondays."]);

    purge(&early, "survivor");
    sync_each([&early, &late]);
    assert_eq!([live(&early), live(&late)], [["Ship on Fridays."]; 2]);
}
