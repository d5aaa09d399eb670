//! Each way in and out agrees with the others. `facets.rs` has the part of this that fits a table.

use serde_json::json;

use crate::{
    hooks::Session,
    support::{Home, each},
};

#[test]
fn find_by_file_follows_citations() {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    home.write("src/rate.rs", "fn refill() {}\n");
    let text = "A refill is capped at the quokka size.";
    home.call("remember", json!({"text": text, "files": ["src/rate.rs#refill"]}));
    let notes =
        |file: &str| each(&home.call("find_by_file", json!({"file": file}))["notes"], "text");
    for file in [
        "src/rate.rs",
        "./src/rate.rs",
        "rate.rs",
        home.folder().join("src/rate.rs").to_str().unwrap(),
    ] {
        assert_eq!(notes(file), [text], "{file}");
    }
    assert_eq!(notes("src/other.rs"), [""; 0]);
}

#[test]
fn a_fact_has_one_value_in_its_list_in_search_and_in_a_prompt() {
    let home = Home::new().with("WAYMARK_CONTEXT_HOOK_MODE", "full");
    for value in ["5432", "6543"] {
        home.call("upsert_project_fact", json!({"category": "db", "key": "port", "value": value}));
    }
    let listed = home.call("list_project_facts", json!({"category": "db"}));
    assert_eq!(each(&listed["facts"], "fact_value"), ["6543"]);
    let injected =
        Session::new(&home, "claude-code", "s1").prompt("Tidy the imports in the parser.");
    for said in [home.search("db port").concat(), injected] {
        assert!(said.contains("= 6543") && !said.contains("= 5432"), "{said}");
    }
}

#[test]
fn an_engineering_row_that_is_injected_is_in_the_trace() {
    let home = Home::new().with("WAYMARK_CONTEXT_HOOK_MODE", "full");
    let saved = home
        .call("upsert_project_fact", json!({"category": "uart", "key": "baud", "value": "9600"}));
    let id = saved["fact"]["id"].as_str().unwrap();
    let injected =
        Session::new(&home, "claude-code", "s1").prompt("Tidy the imports in the parser.");
    assert!(injected.contains(id), "{injected}");
    let trace = home.call("session_trace", json!({"sessionId": "s1"})).to_string();
    assert!(trace.contains(id), "{trace}");
}

#[test]
fn a_decision_in_a_file_is_resumed_by_its_task_and_can_be_contradicted() {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    home.run(&["project", "init"]).ok();
    let decision = "Payments use the zebra gateway for all card charges.";
    home.call("append_decision", json!({"text": decision}));
    home.remember("The office opens at nine.");
    let brief = home.call("resume_work", json!({"task": "zebra gateway payments", "limit": 1}));
    assert_eq!(each(&brief["memories"], "content"), [decision]);
    let denial = "Payments do not use the zebra gateway for all card charges.";
    let neighbours = home.call("remember", json!({"text": denial}))["neighbours"].to_string();
    assert!(neighbours.contains(decision), "{neighbours}");
}

#[test]
fn a_request_that_is_no_question_brings_its_answer() {
    let home = Home::new();
    let past = Session::new(&home, "claude-code", "past");
    past.prompt("Explain how we renew the wombat telemetry licence");
    past.stop("Mail procurement, then paste the key.");
    let injected =
        Session::new(&home, "claude-code", "now").prompt("renew the wombat telemetry licence");
    assert!(injected.contains("Mail procurement"), "{injected}");
}
