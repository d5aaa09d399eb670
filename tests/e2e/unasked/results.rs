//! The default tools, and what they cost an agent.

use serde_json::json;

use crate::{
    hooks::Session,
    support::{Home, agents::set_day, each},
};

#[test]
fn the_default_tools_are_few_and_small_and_the_instructions_name_no_other() {
    let home = Home::new();
    let mut shim = home.shim(&[]);
    let listed = shim.request("tools/list", json!({}))["result"]["tools"].to_string();
    let offered = shim.tool_names();
    assert!(offered.len() <= 13 && listed.len() <= 7_000, "{} bytes: {listed}", listed.len());
    let instructions = waymark_protocol::mcp::server_info().instructions.unwrap();
    for tool in home.shim(&["--tools", "all"]).tool_names() {
        let is_named = instructions.contains(&tool) || listed.contains(&tool);
        assert!(
            offered.contains(&tool) || !is_named || !tool.contains('_'),
            "{tool} is not offered"
        );
    }
}

#[test]
fn a_search_gives_each_text_once_and_whole_with_little_else() {
    let home = Home::new();
    let mut shim = home.shim(&[]);
    let note = |number| {
        format!("Archive {number}. {}The end.", "It keeps its ledger in cold storage. ".repeat(10))
    };
    (0..8).for_each(|number| drop(shim.call("remember", json!({ "text": note(number) }))));
    let found = shim.call("search_memory", json!({ "query": "archive" })).to_string();
    assert_eq!((found.matches("Archive").count(), found.matches("The end.").count()), (8, 8));
    assert!(found.len() < 8 * note(0).len() * 3 / 2, "{found}");
}

#[test]
fn a_long_record_can_be_read_to_its_end() {
    let home = Home::new();
    let whole: String = (0..9_000).map(|number| format!("é{number};")).collect();
    let (id, mut shim) = (home.remember(&whole), home.shim(&[]));
    let (mut read, mut offset, mut calls) = (String::new(), json!(0), 0);
    while !offset.is_null() {
        let part =
            shim.call("search_memory", json!({ "id": id, "offset": offset }))["results"][0].clone();
        read += part["text"].as_str().unwrap();
        (offset, calls) = (part["nextOffset"].clone(), calls + 1);
    }
    assert!(read == whole && calls > 1, "{calls} calls");
}

#[test]
fn a_search_can_go_by_date_alone() {
    let home = Home::new().with("TZ", "UTC");
    for (day, text) in [(0.5, "first"), (1.5, "second"), (2.5, "third")] {
        set_day(&home, day);
        home.remember(text);
    }
    let found = home
        .shim(&[])
        .call("search_memory", json!({ "since": "2026-01-02", "until": "2026-01-02" }));
    assert_eq!(each(&found["results"], "text"), ["second"]);
}

#[test]
fn a_search_does_not_return_the_prompt_that_caused_it() {
    let home = Home::new();
    let (session, mut shim) = (Session::new(&home, "claude-code", "s"), home.shim(&[]));
    let mut found =
        || each(&shim.call("search_memory", json!({ "query": "parse_span" }))["results"], "text");
    session.prompt("why does parse_span reject 1h30m");
    assert_eq!(found(), [""; 0]);
    session.stop("It takes one unit.");
    assert_eq!(found(), ["why does parse_span reject 1h30m"]);
}
