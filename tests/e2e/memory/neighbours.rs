//! A save lists the records that it repeats or contradicts.

use serde_json::json;

use crate::support::agents::id_of;
use crate::support::{Home, each};

#[test]
fn a_correction_is_saved_and_points_to_what_it_corrects() {
    let home = Home::new();
    let old = home.remember("The ledger API listens on port 8410.");
    home.remember("Exports of the ledger are written as CSV.");
    let text = "The ledger API listens on port 9000.";
    let saved = home.call("remember", json!({ "text": text }));
    assert_eq!(saved["created"], true);
    assert_eq!(each(&saved["neighbours"], "id"), [old.as_str()]);
    assert_eq!(saved["neighbours"][0]["relation"], "contradiction");
    let hint = saved["hint"].as_str().unwrap();
    assert!(hint.contains("supersede_memory") && hint.contains(&old), "{hint}");

    // Doing as the hint says leaves one record, not two copies of the correction.
    let superseded = home.call("supersede_memory", json!({ "id": old, "text": text }));
    assert_eq!(superseded["replacement"]["id"], saved["id"]);
    assert_eq!(superseded["replacement"]["supersedes"], old);
    assert_eq!(home.search("port"), [text]);
}

#[test]
fn a_rewording_is_listed_without_a_hint() {
    let home = Home::new();
    home.remember("The build cache is on the shared volume.");
    let saved =
        home.call("remember", json!({ "text": "The build cache lives in the shared volume." }));
    assert_eq!(saved["neighbours"][0]["relation"], "similar");
    assert_eq!(saved.get("hint"), None);
}

#[test]
fn a_proposal_has_neighbours_but_is_never_one() {
    let home = Home::new();
    let note = home.remember("Force pushes are allowed on main.");
    let proposed =
        home.call("create_conclusion", json!({ "text": "Force pushes are not allowed on main." }));
    assert_eq!(proposed["status"], "pending_approval");
    assert_eq!(each(&proposed["neighbours"], "id"), [note.as_str()]);

    let later = json!({ "text": "Force pushes are never allowed on main." });
    let saved = home.call("remember", later.clone());
    assert_eq!(each(&saved["neighbours"], "id"), [note.as_str()]);
    assert!(!saved.to_string().contains(&id_of(&proposed["proposal"])));
    assert_eq!(home.at("other").call("remember", later.clone()).get("neighbours"), None);
    assert_eq!(
        home.with("WAYMARK_NAMESPACE", "work").call("remember", later).get("neighbours"),
        None
    );
}

#[test]
fn a_rare_name_or_a_cited_symbol_is_enough_to_be_listed() {
    let home = Home::new();
    let shared = |arguments| home.call("remember", arguments)["neighbours"][0]["shared"].clone();
    let old = home.remember("Modbus is on UART1: TX GPIO17, RX GPIO16, 9600 8N1");
    let saved = home.call("remember", json!({ "text": "The humidity sensor is wired to GPIO17." }));
    let listed = &saved["neighbours"][0];
    assert_eq!(
        json!([listed["id"], listed["relation"], listed["shared"]]),
        json!([old, "similar", ["GPIO17"]])
    );
    assert!(saved["hint"].as_str().unwrap().contains("supersede_memory"));
    assert_eq!(shared(json!({ "text": "The Modbus baud rate is 19200." })), json!(["Modbus"]));

    home.write("a.py", "def refill():\n    return 1\n\ndef drain():\n    return 2\n");
    home.call("remember", json!({ "text": "Buckets are capped.", "files": ["a.py#refill"] }));
    assert_eq!(shared(json!({ "text": "Nothing is kept.", "files": ["a.py#drain"] })), json!(null));
    assert_eq!(
        shared(json!({ "text": "It overflows now.", "files": ["a.py:2"] })),
        json!(["a.py#refill"])
    );
}

#[test]
fn one_note_can_replace_several() {
    let home = Home::new();
    let old =
        ["The pool has 4 workers.", "Each pool runs 4 workers."].map(|text| home.remember(text));
    let text = "The pool has 8 workers.";
    let new = home.remember(text);
    for id in old {
        assert_eq!(
            home.call("supersede_memory", json!({ "id": id, "text": text }))["replacement"]["id"],
            new
        );
    }
    assert_eq!(home.search("pool"), [text]);
}

#[test]
fn an_exact_identifier_is_enough_to_recall_a_note() {
    let home = Home::new();
    let id = home.remember("Modbus is on UART1: TX GPIO17, RX GPIO16, 9600 8N1");
    let recalls = |prompt: &str| {
        let preview = home.call("preview_recall", json!({ "prompt": prompt }));
        preview["context"].as_str().unwrap().contains(&id)
    };
    assert!(recalls("Add a temperature sensor on GPIO17"));
    assert!(!recalls("Add a temperature sensor on GPIO18"));
}
