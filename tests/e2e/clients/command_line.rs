//! Daily use of `waymark`, and its settings.

use serde_json::json;

use crate::support::{Home, WAYMARK};

#[test]
fn what_a_person_types_is_approved_and_reads_well() {
    let home = Home::new();
    assert!(
        home.run(&["remember", "Deploy", "on", "Tuesdays"])
            .ok()
            .starts_with("Saved the rule in project: ")
    );
    let id = home.json(&["search", "deploy"])["results"][0]["id"].as_str().unwrap().to_owned();
    let expected = format!("Deploy on Tuesdays\n  rule, just now, from cli, in project · {id}\n");
    assert_eq!(
        (home.run(&["search", "deploy"]).ok(), home.run(&["recall", "deploy"]).ok()),
        (expected.clone(), expected)
    );
    assert!(home.run(&["show", &id]).ok().starts_with("Deploy on Tuesdays\n\nid "));
    assert_eq!(home.run(&["search", "zebra"]).ok(), "Nothing found.\n");
}

#[test]
fn piped_text_is_saved_as_it_reads_and_cannot_drive_the_terminal() {
    let home = Home::new();
    let saved = home
        .pipe(WAYMARK, &["remember", "-", "--global", "--json"], "\u{FEFF}one\r\n\u{1b}[2Jtwo\r\n")
        .json();
    assert_eq!((&saved["text"], saved.get("project")), (&json!("one\n\u{1b}[2Jtwo"), None));
    assert!(!home.run(&["show", saved["id"].as_str().unwrap()]).ok().contains('\u{1b}'));
}

#[test]
fn failure_exits_1_with_a_next_step_and_misuse_exits_2() {
    let home = Home::new();
    assert_eq!(
        home.run(&["forget", "m_404"]).failure(),
        "error: no memory has the id m_404\nhint: search for its words to find its id\n"
    );
    assert!(home.run(&["call", "remember", "{oops"]).failure().contains("malformed JSON"));
    assert!(home.run(&["call", "nonsense"]).failure().contains("--list"));
    for misuse in [&["remember"][..], &["search", "--limit", "x"], &["nonsense"]] {
        assert_eq!(home.run(misuse).code, Some(2));
    }
}

#[test]
fn settings_are_reloaded_and_each_caller_may_override_them() {
    let home = Home::new();
    let limit = |home: &Home| home.call("get_config", json!({}))["maxSearchResults"].clone();
    assert_eq!(limit(&home.with("WAYMARK_MAX_SEARCH_RESULTS", "1")), 1);
    assert_eq!(limit(&home), 12);
    home.configure("\u{FEFF}max_search_results = 3\r\n");
    let pathmark = home.with("PATHMARK_MAX_SEARCH_RESULTS", "4");
    assert_eq!(
        [limit(&home), limit(&pathmark), limit(&pathmark.with("WAYMARK_MAX_SEARCH_RESULTS", "5"))],
        [3, 4, 5]
    );
    let error = home.with("WAYMARK_MAX_SEARCH_RESULTS", "lots").run(&["search"]).failure();
    assert!(
        error.contains("whole number") && error.contains("WAYMARK_MAX_SEARCH_RESULTS"),
        "{error}"
    );
}

#[test]
fn a_faulty_config_is_reported_and_loosens_nothing() {
    let home = Home::new();
    home.configure("agent_approval = false\nopenai_api_key = \"made-up");
    let doctor = home.run(&["doctor"]).ok();
    assert!(doctor.contains("config.toml, line 2") && !doctor.contains("made-up"), "{doctor}");
    assert_eq!(home.call("get_config", json!({}))["agentApproval"], false);
    home.configure("max_results = 3");
    assert!(home.run(&["doctor"]).ok().contains("no setting called `max_results`"));
}
