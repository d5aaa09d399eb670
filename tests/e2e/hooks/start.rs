//! What a session starts with.

use serde_json::json;

use super::{Session, activities};
use crate::support::{Home, agents::set_day, records::approve};

#[test]
fn a_session_starts_with_approved_conclusions_and_a_count_of_pending_ones() {
    let home = Home::new();
    let session = Session::new(&home, "claude-code", "s");
    assert_eq!(session.start("startup"), "");
    let own = approve(&home, "Releases are signed with minisign.", &[]);
    approve(&home, "Answer in British English.", &["user-profile"]);
    approve(&home.at("other"), "Another project's rule.", &[]);
    home.remember("An unreviewed note.");
    home.call("create_conclusion", json!({ "text": "A pending guess." }));

    let output = session.send("SessionStart", json!({ "source": "startup" }));
    let context = super::context(&output);
    assert!(output["systemMessage"].as_str().unwrap().contains("approval: 1 proposed rule"));
    assert!(context.contains(&format!("in project, id {own}] Releases are signed")), "{context}");
    assert!(context.contains("British") && !context.contains("approval"), "{context}");
    assert!(
        ["Another", "unreviewed", "guess"].iter().all(|absent| !context.contains(absent)),
        "{context}"
    );
    assert_eq!(activities(&home, "recall")[0]["memoryCount"], 2);

    assert_eq!(session.prompt("are releases signed with minisign"), "");
    assert!(!session.start("resume").contains("minisign"));
    assert!(session.start("compact").contains("minisign"));
    let without = Session::new(&home.with("PATHMARK_CODEX_MEMORY_SNAPSHOT", "off"), "codex", "off");
    assert!(!without.start("startup").contains("minisign"));
}

#[test]
fn the_snapshot_keeps_to_its_size_and_says_what_it_left_out() {
    let home = Home::new();
    approve(&home, "Answer in British English.", &["user-profile"]);
    for index in 0..8 {
        approve(&home, &format!("Rule {index}: {}", "缓存".repeat(200)), &[]);
    }
    let start = |chars: &str| {
        Session::new(&home.with("PATHMARK_SNAPSHOT_CHARS", chars), "codex", chars).start("startup")
    };

    let small = start("1000");
    assert!(
        small.chars().count() <= 1_000
            && small.contains("British")
            && small.contains("7 more notes"),
        "{small}"
    );
    assert!(small.find("[USER]").unwrap() < small.find("[PROJECT]").unwrap());
    let large = start("12000");
    assert!(
        large.len() < 8_000
            && large.ends_with("</waymark-memory>")
            && large.contains("4 more notes"),
        "{large}"
    );
}

#[test]
fn eight_uncited_turns_bring_a_nudge_once_a_week_until_they_are_consolidated() {
    let home = Home::new().with("WAYMARK_TOOLS", "core");
    set_day(&home, 0.0);
    let earlier = Session::new(&home, "codex", "earlier");
    let is_nudged = |home: &Home| {
        Session::new(home, "claude-code", "s").start("startup").contains("consolidate_memory")
    };
    (0..7).for_each(|index| drop(earlier.prompt(&format!("remark {index}"))));
    assert!(!is_nudged(&home));
    earlier.prompt("the eighth remark");
    assert!(!is_nudged(&home.with("PATHMARK_CODEX_PROACTIVE_CONSOLIDATION", "off")));
    assert!(is_nudged(&home) && !is_nudged(&home.at("other")));
    set_day(&home, 6.0);
    assert!(!is_nudged(&home));
    set_day(&home, 8.0);
    assert!(is_nudged(&home));
    home.call("consolidate_memory", json!({}));
    set_day(&home, 16.0);
    assert!(!is_nudged(&home));
}

#[test]
fn the_trace_of_a_session_shows_each_step_in_order() {
    let home = Home::new();
    home.set_clock("2026-03-01T09:00:00Z");
    let id = home.remember("The thumbnail resizer consumes the media-jobs queue.");
    let session = Session::new(&home, "opencode", "ses_Mixed");
    session.prompt("which queue does the thumbnail resizer consume");
    session.tool("bash", json!({ "command": "ls" }), json!({ "output": "", "exit_code": 0 }));
    session.stop("It is media-jobs.");

    let trace = home.call("session_trace", json!({ "sessionId": "ses_Mixed" }));
    assert_eq!(
        crate::support::each(&trace["entries"], "type"),
        ["user", "recall", "tool", "assistant"]
    );
    assert!(trace["entries"][1].to_string().contains(&id));
}
