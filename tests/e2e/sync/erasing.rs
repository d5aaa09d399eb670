//! What was forgotten is not sent, and what was purged leaves the remote.

use serde_json::json;

use super::{Remote, cached, edit, forget, live, machines, purge, show, sync, sync_each};
use crate::support::{Home, files_holding};

const SECRET: &str = "The quokka door code is 4711.";

#[test]
fn words_that_were_forgotten_or_replaced_before_a_sync_are_not_sent() {
    let (remote, early, late) = machines();
    let [edited, reworded] =
        ["The door is blue.", "The gate is red."].map(|text| early.remember(text));
    sync_each([&early, &late]);

    forget(&early, &early.remember(SECRET));
    edit(&early, &edited, "The quokka door is green.");
    forget(&early, &edited);
    edit(&early, &reworded, "The quokka gate is green.");
    edit(&early, &reworded, "The gate is red.");
    forget(&early, &reworded);
    let replaced = early.remember("The quokka safe opens with 0815.");
    early.call("supersede_memory", json!({ "id": replaced, "text": "Ask for the safe's code." }));
    let quoted = early.remember("The quokka alarm is disarmed with 1234.");
    let summary = "Learned this: The quokka alarm is disarmed with 1234.";
    early.call("save_checkpoint", json!({ "task": "alarm", "summary": summary }));
    forget(&early, &quoted);
    sync_each([&early, &late]);

    assert!(!remote.everything().contains("quokka"), "{}", remote.latest());
    assert!(late.search("door gate").is_empty());
    assert_eq!(late.search("safe"), ["Ask for the safe's code."]);
    assert_eq!(sync(&early)["sent"], 0);
    late.call("restore_memory", json!({ "id": edited }));
    assert_eq!(show(&late, &edited)["text"], "The door is blue.");
}

#[test]
fn a_purge_leaves_the_branch_its_history_and_every_cache() {
    let (remote, early, late) = machines();
    let (id, kept) = (early.remember(SECRET), early.remember("First wording."));
    edit(&early, &kept, "Second wording.");
    sync_each([&early, &late]);
    edit(&early, &id, "The quokka door code is 4712.");
    early.call("remember", json!({ "text": "Only the first machine has this." }));
    sync(&early);
    assert!(cached(&early).contains("quokka") && cached(&late).contains("quokka"));

    purge(&late, &id);
    assert!(sync(&late).get("notReached").is_none());
    assert!(!remote.history().contains("quokka"));
    early.remember("Saved meanwhile.");
    sync_each([&early, &late]);

    let newcomer = remote.machine();
    sync(&newcomer);
    assert!(!remote.history().contains("quokka"));
    for home in [&early, &late, &newcomer] {
        assert!(!cached(home).contains("quokka"));
        assert_eq!(files_holding(&home.store(), "quokka"), [] as [std::path::PathBuf; 0]);
        assert_eq!(
            live(home),
            ["Only the first machine has this.", "Saved meanwhile.", "Second wording."]
        );
        assert_eq!(show(home, &kept)["history"][0]["text"], "First wording.");
    }
    let tip = remote.0.git(&["rev-parse", "waymark"]);
    sync_each([&early, &late]);
    assert_eq!(remote.0.git(&["rev-parse", "waymark"]), tip);
}

#[test]
fn a_purge_keeps_the_records_that_this_machine_does_not_carry() {
    let remote = Remote::new();
    let (work, open) = (remote.join(Home::new(), &["--namespace", "work"]), remote.machine());
    let id = work.call("remember", json!({ "text": SECRET, "namespace": "work" }))["id"].clone();
    open.call("remember", json!({ "text": "Water the ferns.", "namespace": "garden" }));
    sync_each([&open, &work]);
    purge(&work, id.as_str().unwrap());
    sync(&work);
    assert!(remote.latest().contains("ferns") && !remote.history().contains("quokka"));
}

#[test]
fn a_remote_that_refuses_a_force_push_is_named_until_it_allows_one() {
    let (remote, early, late) = machines();
    let id = early.remember(SECRET);
    sync_each([&early, &late]);
    remote.0.git(&["config", "receive.denyNonFastForwards", "true"]);
    purge(&late, &id);
    late.remember("Saved meanwhile.");

    let said = late.run(&["sync"]).ok();
    assert!(said.contains("Not reached") && said.contains(remote.url()), "{said}");
    assert!(sync(&early)["notReached"].is_string());
    assert!(!remote.latest().contains("quokka") && remote.history().contains("quokka"));
    for home in [&early, &late] {
        assert_eq!(live(home), ["Saved meanwhile."]);
        assert!(!cached(home).contains("quokka"));
    }

    remote.0.git(&["config", "receive.denyNonFastForwards", "false"]);
    assert!(sync(&early).get("notReached").is_none());
    assert!(!remote.history().contains("quokka") && remote.latest().contains("Saved meanwhile."));
}
