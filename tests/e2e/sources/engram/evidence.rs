//! The examples are those of Engram.

use std::fs;

use serde_json::{Value, json};
use waymark_protocol::ops::checkpoints::Evidence;

use crate::support::agents::{id_of, recalled};
use crate::support::{Home, each, files_holding, records::with};

const OBSERVED: i64 = 1_772_442_780;
const EXPIRES: i64 = 1_772_529_180;

fn ledger() -> Home {
    let home = Home::new();
    home.set_clock(&OBSERVED.to_string());
    home
}

fn report(name: &str, changes: Value) -> Value {
    let report = json!({
        "session_id": "s-1", "assumption_id": "cents", "evidence_id": name, "outcome": "supported",
        "observed_at": OBSERVED, "expires_at": EXPIRES, "observation": { "exit_code": 0 },
        "provenance": { "producer": "ci", "check_type": "command" },
    });
    with(report, changes)
}

fn put(home: &Home, name: &str, source: &str) -> String {
    id_of(
        &home.call(
            "evidence_put",
            report(name, json!({ "source_refs": [format!("memory:{source}")] })),
        ),
    )
}

/// State, outcome, eligibility and reason.
fn verdict(home: &Home, id: &str) -> Value {
    let view = home.call("codex_evidence", json!({ "id": id }));
    assert_eq!(view.get("observation").is_some(), view["reason"].is_null(), "{view}");
    json!([view["state"], view["outcome"], view["eligible"], view["reason"]])
}

fn unknown(reason: &str) -> Value {
    json!(["unknown", "unknown", false, reason])
}

#[test]
fn a_report_has_the_id_that_engram_gives_it() {
    assert_eq!(
        Evidence::id("/home/dev/code/ledger", "port-check-1", None),
        "evidence-78404c07a8eba25926a33e6f4804c815b609ce1835b141eeb167de7bbe687240"
    );
    let home = ledger();
    let folder = home.folder().to_str().unwrap();
    let receipt = home
        .at("elsewhere")
        .call("evidence_put", report("port-check-1", json!({ "project_id": folder })));
    assert_eq!(id_of(&receipt), Evidence::id(folder, "port-check-1", None));
    // Engram's adapter takes only the hashed id.
    assert_eq!(home.call("codex_evidence", json!({ "id": "port-check-1" }))["id"], receipt["id"]);
    assert_eq!(verdict(&home.at("elsewhere"), &id_of(&receipt)), unknown("not_found"));
    assert!(home.search("port-check-1").is_empty());
}

#[test]
fn a_report_holds_until_the_second_that_it_expires() {
    let home = ledger();
    let id = put(&home, "cents-check-1", &home.remember("Ledger amounts are integer cents."));
    home.set_clock(&(EXPIRES - 1).to_string());
    assert_eq!(verdict(&home, &id), json!(["supported", "supported", true, null]));
    home.set_clock(&EXPIRES.to_string());
    assert_eq!(verdict(&home, &id), json!(["stale", "unknown", false, null]));
    let view = home.call("evidence_get", json!({ "project_id": home.folder(), "id": id }));
    let rest =
        json!([view["reported_outcome"], view["verified_by_engram"], view["provenance_status"]]);
    assert_eq!(rest, json!(["supported", false, "caller_supplied"]));
}

/// Engram looks one level deep, and misses edits.
#[test]
fn a_report_falls_with_its_sources() {
    let home = ledger();
    for (tool, reason) in [
        ("delete_memory", "source_forgotten"),
        ("supersede_memory", "source_inactive"),
        ("update_memory", "source_changed"),
    ] {
        let source = home.remember(&format!("A note for {tool}."));
        let direct = put(&home, tool, &source);
        let indirect = put(&home, &format!("on {tool}"), &direct);
        assert_eq!(verdict(&home, &indirect)[2], true);
        home.call(tool, json!({ "id": source, "text": format!("Reworded by {tool}.") }));
        assert_eq!(
            [verdict(&home, &direct), verdict(&home, &indirect)],
            [unknown(reason), unknown(reason)]
        );
    }
    let foreign = home.at("other").remember("Another project's note.");
    assert_eq!(verdict(&home, &put(&home, "foreign", &foreign)), unknown("source_missing"));

    let brief =
        id_of(&home.call("evidence_put", report("brief", json!({ "expires_at": OBSERVED + 60 }))));
    let resting = put(&home, "resting", &brief);
    home.set_clock(&(OBSERVED + 60).to_string());
    assert_eq!(verdict(&home, &resting), unknown("source_stale"));
}

#[test]
fn a_report_cannot_be_changed_or_revived() {
    let home = ledger();
    let secret = json!({ "observation": { "output": "DB_PASSWORD=made-up-value" }, "source_refs": ["b", "a", "b"] });
    let first = home.call("evidence_put", report("once", secret.clone()));
    assert_eq!(home.call("evidence_put", report("once", secret.clone())), first);
    assert!(files_holding(&home.store(), "made-up-value").is_empty());
    assert_eq!(
        home.call("codex_evidence", json!({ "id": "once" }))["source_refs"],
        json!(["a", "b"])
    );
    assert_eq!(
        home.try_call("evidence_put", report("once", json!({}))).unwrap_err()["code"],
        "conflict"
    );
    assert!(
        home.try_call("update_memory", json!({ "id": first["id"], "text": "Other." })).is_err()
    );
    home.call("delete_memory", json!({ "id": first["id"] }));
    assert_eq!(home.call("evidence_put", report("once", secret))["reason"], "forgotten");

    home.call("evidence_put", report("altered", json!({})));
    home.stop_daemon();
    let log = fs::read_to_string(home.log()).unwrap();
    fs::write(home.log(), log.replace(r#""exit_code":0"#, r#""exit_code":1"#)).unwrap();
    assert_eq!(verdict(&home, "altered"), unknown("not_found"));
    assert_eq!(home.call("evidence_list", json!({}))["evidence"], json!([]));
}

#[test]
fn reports_are_listed_newest_first_and_bad_ones_refused() {
    let home = ledger();
    home.call("evidence_put", report("old", json!({})));
    home.set_clock(&(OBSERVED + 1).to_string());
    home.call("evidence_put", report("new", json!({ "session_id": "s-2" })));
    for (changes, field) in [
        (json!({ "observed_at": OBSERVED + 302 }), "observed_at"),
        (json!({ "expires_at": OBSERVED }), "expires_at"),
        (json!({ "expires_at": OBSERVED + 365 * 86_400 + 1 }), "expires_at"),
        (json!({ "observation": { "output": "é".repeat(700) } }), "observation"),
        (json!({ "provenance": { "producer": "ci" } }), "check_type"),
        (json!({ "source_refs": vec!["r"; 9] }), "source_refs"),
        (json!({ "project_id": "project" }), "project_id"),
    ] {
        let error = home.try_call("evidence_put", report("bad", changes)).unwrap_err();
        assert!(error["message"].as_str().unwrap().contains(field), "{error}");
    }
    let names = |arguments| each(&home.call("evidence_list", arguments)["evidence"], "evidence_id");
    assert_eq!(names(json!({})), ["new", "old"]);
    assert_eq!(names(json!({ "session_id": "s-1", "limit": 1 })), ["old"]);
    assert!(names(json!({ "assumption_id": "port" })).is_empty());
}

/// In Engram it has no effect on the memory.
#[test]
fn a_contradicting_report_flags_the_memory_until_it_is_settled() {
    let home = ledger();
    let id = home.remember("The ledger API listens on port 8000.");
    let check = |name: &str, outcome: &str| {
        home.call(
            "evidence_put",
            report(name, json!({ "outcome": outcome, "source_refs": [format!("memory:{id}")] })),
        );
        recalled(&home, &id)["flags"].clone()
    };
    assert_eq!(check("first", "contradicted"), json!(["contradicted"]));
    assert_eq!(check("second", "supported"), Value::Null);
    assert_eq!(check("third", "contradicted"), json!(["contradicted"]));
    assert_eq!(
        home.call("review_queue", json!({}))["items"][0]["reasons"],
        json!(["failed_check"])
    );
    home.set_clock(&(OBSERVED + 1).to_string());
    home.call("confirm_memory", json!({ "id": id }));
    assert_eq!(recalled(&home, &id)["flags"], Value::Null);
}
