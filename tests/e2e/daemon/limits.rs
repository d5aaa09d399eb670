//! Input past each limit is refused by name, and the next call works.

use serde_json::{Value, json};

use crate::support::Home;

const MIB: usize = 1 << 20;

fn nested(depth: usize) -> String {
    format!("{}{}", "[".repeat(depth), "]".repeat(depth))
}

fn says(error: &Value, words: &str) -> bool {
    error["message"].as_str().is_some_and(|message| message.contains(words))
}

#[test]
fn text_and_tags_are_taken_up_to_their_limits() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "core"]);
    let tags = |count: usize| (0..count).map(|n| format!("t{n}")).collect::<Vec<_>>();
    let id =
        shim.call("remember", json!({"text": "é".repeat(MIB / 2), "tags": tags(64)}))["id"].clone();
    for tool in ["remember", "update_memory", "supersede_memory", "create_conclusion"] {
        let long = shim.try_call(tool, json!({"id": id, "text": "x".repeat(MIB + 1)})).unwrap_err();
        let many =
            shim.try_call(tool, json!({"id": id, "text": "x", "tags": tags(65)})).unwrap_err();
        assert!(says(&long, "1 MiB") && says(&many, "64"), "{long} {many}");
    }
    let lines = home.log_lines();
    assert_eq!((lines.len(), lines[0]["text"].as_str().unwrap().len()), (1, MIB));
}

#[test]
fn the_shim_answers_a_bad_line_and_carries_on() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "core"]);
    let call = |arguments: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"remember","arguments":{arguments}}},"id":"bad"}}"#
        )
    };
    for (line, id, words) in [
        (call(&json!({"text": "x".repeat(8 * MIB)}).to_string()), json!("bad"), "8 MiB"),
        (
            call(&format!(r#"{{"text":"x","extra":{}}}"#, nested(100_000))),
            json!("bad"),
            "64 levels",
        ),
        (r#"{"jsonrpc":"2.0","id":"#.into(), json!(null), "malformed JSON"),
        ("\u{0}garbage".into(), json!(null), "malformed JSON"),
        (r#"{"id":"bad"}"#.into(), json!("bad"), "not a JSON-RPC"),
        ("[]".into(), json!(null), "not a JSON-RPC"),
    ] {
        shim.send(line);
        let reply = shim.receive();
        assert!(reply["id"] == id && says(&reply["error"], words), "{words}: {reply}");
        shim.call("search_memory", json!({}));
    }
    shim.send(call(r#"{"text":"cut \ud83d"}"#));
    shim.receive();
    assert_eq!(home.search("cut"), ["cut \u{FFFD}"]);
}

#[cfg(unix)]
#[test]
fn the_daemon_answers_a_bad_request_and_carries_on() {
    use crate::support::http::post;
    let home = Home::new();
    for (operation, body, status, words) in [
        ("remember", json!({"text": "x".repeat(8 * MIB)}).to_string(), 413, "8 MiB"),
        ("remember", format!(r#"{{"text":"x","extra":{}}}"#, nested(64)), 413, "64 levels"),
        ("remember", r#"{"text":"#.into(), 400, "malformed JSON"),
        ("remember", "[]".into(), 400, "must be a JSON object"),
        ("nonsense", "{}".into(), 404, "no operation"),
    ] {
        let (answered, reply) = post(&home, operation, &[], body);
        assert!(answered == status && says(&reply["error"], words), "{words}: {answered} {reply}");
        assert_eq!(post(&home, "search_memory", &[], "").0, 200);
    }
}

#[test]
fn a_tool_result_shortens_texts_before_it_drops_results_and_says_so() {
    let home = Home::new();
    let mut shim = home.shim(&["--tools", "pathmark"]);
    for note in 0..40 {
        shim.call(
            "remember",
            json!({"text": format!("cache n{note} {}", format!("\"w{note}\" 🙂 ").repeat(300))}),
        );
    }
    for (tool, limit, is_whole) in [
        ("search_memory", 10, true),
        ("search_memory", 40, false),
        ("get_context", 30, false),
        ("recall_memory", 12, true),
    ] {
        let result = shim.call(tool, json!({"query": "cache", "limit": limit}));
        assert!(result.to_string().chars().count() < 10_000);
        assert_eq!(
            result["usedMemories"].as_array().unwrap().len() == limit,
            is_whole,
            "{tool} {limit}"
        );
        assert_eq!(result["leftOut"].as_str().unwrap().contains("left out"), !is_whole);
    }
    let unlimited = home
        .with("WAYMARK_RESULT_CHARS", "0")
        .shim(&["--tools", "core"])
        .call("search_memory", json!({"query": "cache", "limit": 40}));
    assert_eq!(
        (unlimited["results"].as_array().unwrap().len(), unlimited.get("leftOut")),
        (40, None)
    );
}
