//! What a query finds.

use serde_json::json;

use crate::support::{Home, each};

#[test]
fn words_are_found_by_stem_part_and_script_and_never_read_as_syntax() {
    let home = Home::new();
    let notes = [
        "slow cache on upload",
        "parseHTTPHeader drops the max_retry_count",
        "the retry-policy lives in std::fs since v2.1",
        "我们决定关闭缓存功能",
        "データベースの接続が切れる",
        "배포는 금요일에 하지 않는다",
        "the café's résumé parser",
        "NOT NULL is required",
    ];
    notes.iter().for_each(|note| drop(home.remember(note)));
    for (query, note) in [
        ("why are the uploads caching so slowly", 0),
        ("http header", 1),
        ("maxRetryCount", 1),
        ("retry-policy", 2),
        ("std::fs", 2),
        ("v2.1", 2),
        ("缓存", 3),
        ("接続", 4),
        ("배포", 5),
        ("RESUME", 6),
        ("NOT", 7),
        ("\"null* AND (required: NEAR/2 ^", 7),
        ("'; DROP TABLE lines; -- upload cache", 0),
    ] {
        assert_eq!(home.search(query).first().map(String::as_str), Some(notes[note]), "{query}");
    }
    for query in ["zebra", "*", "\"", "#project:project"] {
        assert_eq!(home.search(query), [""; 0], "{query}");
    }
}

#[test]
fn a_rare_word_weighs_more_than_common_ones() {
    let home = Home::new();
    home.remember("minisign");
    let mut shim = home.shim(&["--tools", "core"]);
    for note in 0..12 {
        shim.call("remember", json!({"text": format!("release build number n{note}")}));
    }
    let found = shim.call("search_memory", json!({"query": "release build minisign"}));
    assert_eq!(
        (&found["results"][0]["text"], &found["results"][0]["matchedTerms"]),
        (&json!("minisign"), &json!(["minisign"]))
    );
    assert_eq!(each(&found["usedMemories"], "id"), each(&found["results"], "id"));
    assert_eq!(found["results"].as_array().unwrap().len(), 12);
    let recalled = shim.call("recall_memory", json!({"query": "release build minisign"}));
    assert_eq!(each(&recalled["usedMemories"], "preview"), ["minisign"]);
}

#[test]
fn an_empty_query_lists_the_newest_and_recall_skips_repeats() {
    let home = Home::new();
    for note in ["The linter runs in CI.", "the linter runs in CI!!", "Tabs are banned."] {
        home.remember(note);
    }
    assert_eq!(
        home.search(" "),
        ["Tabs are banned.", "the linter runs in CI!!", "The linter runs in CI."]
    );
    assert_eq!(
        home.call("recall_memory", json!({"query": "linter"}))["usedMemories"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let context = home.with("PATHMARK_MAX_SEARCH_RESULTS", "2").call("get_context", json!({}));
    assert_eq!(context["records"].as_array().unwrap().len(), 2);
    assert!(context["context"].as_str().unwrap().contains("] Tabs are banned.\n2. ["));
}
