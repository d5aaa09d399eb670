//! `waymark config`.

use std::fs;

use serde_json::json;

use super::agents_shell;
use crate::support::{Home, WAYMARK, repository::assert_says};

fn file(home: &Home) -> String {
    fs::read_to_string(home.store().join("config.toml")).unwrap()
}

#[test]
fn a_change_holds_at_once_and_leaves_the_rest_of_the_file() {
    let home = Home::new();
    home.configure(
        "# Mine.\r\nstop_check = true\r\n\r\n# Few.\r\nmax_search_results = 3 # for now\r\n",
    );
    assert_eq!(home.run(&["config", "get", "max_search_results"]).ok(), "3\n");
    let said = home.run(&["config", "set", "max-search-results", "5"]).ok();
    assert_eq!(said, "max_search_results = 5 (it was 3)\n");
    home.run(&["config", "set", "capture", "off"]).ok();
    home.run(&["config", "set", "capture_exclude", "~/private", "~/my notes"]).ok();
    home.run(&["config", "set", "synthesis_provider", "codex"]).ok();
    home.run(&["config", "unset", "stop_check"]).ok();
    assert_eq!(
        file(&home),
        "# Mine.\r\n\r\n# Few.\r\nmax_search_results = 5 # for now\r\ncapture = false\r\n\
         capture_exclude = [\"~/private\", \"~/my notes\"]\r\nsynthesis_provider = \"codex\"\r\n"
    );
    let all = home.json(&["config", "get"]);
    let in_force = json!([all["max_search_results"], all["capture"], all["stop_check"]]);
    assert_eq!(in_force, json!([5, false, false]));
    let overridden = home.with("WAYMARK_CAPTURE", "on");
    assert_eq!(overridden.run(&["config", "get", "capture"]).ok(), "true\n");
    assert!(overridden.run(&["config", "set", "capture", "off"]).ok().contains("environment"));
}

#[test]
fn exclusions_add_up_and_their_comments_stay() {
    let home = Home::new();
    home.configure("capture_exclude = [\n  # Clients.\n  \"~/a\",\n  \"~/b\", # until May\n]\n");
    let changed = home.run(&["config", "set", "capture_exclude", "~/b", "~/c", "--json"]).json();
    assert_eq!(changed["value"], json!(["~/a", "~/b", "~/c"]));
    let expected = ["# Clients.\n", "\"~/b\", # until May\n  \"~/c\""];
    assert_says(&file(&home), &expected, &[]);

    home.configure("capture_exclude = \"~/a\"\n");
    let changed = home.run(&["config", "set", "capture_exclude", "~/b", "--json"]).json();
    assert_eq!(changed["value"], json!(["~/a", "~/b"]));
}

#[test]
fn wrong_keys_and_values_are_refused() {
    let home = Home::new();
    home.configure("# Mine.\n");
    for (arguments, cause) in [
        (&["max_results", "3"][..], "max_search_results"),
        (&["capture", "maybe"], "on or off"),
        (&["retention_days", "-1"], "whole number"),
        (&["retention_days", "1", "2"], "one value"),
        (&["synthesis_provider", "oracle"], "openai-compatible"),
        (&["tools", "daily,belifs"], "belifs"),
        (&["capture_exclude", "../up"], "full path"),
        (&["projects_root", "code"], "full path"),
        (&["namespace", "!"], "letter"),
        (&["inspector_port", "70000"], "65535"),
    ] {
        let said = home.run(&[&["config", "set"], arguments].concat()).failure();
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(file(&home), "# Mine.\n");
    home.configure("capture = [");
    assert!(home.run(&["config", "set", "capture", "on"]).failure().contains("line 1"));
    assert_eq!(file(&home), "capture = [");
}

#[test]
fn a_key_that_is_no_setting_is_named_and_can_be_taken_out() {
    let home = Home::new();
    home.configure("max_results = 3\n");
    assert!(home.run(&["config", "get", "capture"]).stderr.contains("`max_results`"));
    assert_eq!(home.run(&["config", "unset", "max_results"]).stderr, "");
    assert_eq!(file(&home), "");
}

#[test]
fn a_secret_is_saved_and_never_printed() {
    let home = Home::new();
    let set = || home.pipe(WAYMARK, &["config", "set", "export_key", "-"], "made up\n").ok();
    let said = [set(), set(), home.run(&["config", "get"]).ok()].concat();
    assert_says(&said, &["export_key"], &["made up"]);
    assert_eq!(file(&home), "export_key = \"made up\"\n");
}

#[test]
fn only_who_may_speak_for_the_person_changes_settings() {
    let home = Home::new();
    let shell = agents_shell(&home);
    let loosen = ["config", "set", "conclusion_approval", "off"];
    assert!(shell.run(&loosen).failure().contains("agent's shell"));
    home.run(&["config", "set", "agent_approval", "off"]).ok();
    shell.run(&["config", "unset", "agent_approval"]).failure();
    assert!(
        home.run(&["config", "set", "agent_approval", "on"]).failure().contains("only the person")
    );
    assert_eq!(file(&home), "agent_approval = false\n");
    assert_eq!(shell.run(&["config", "get", "agent_approval"]).ok(), "false\n");
}
