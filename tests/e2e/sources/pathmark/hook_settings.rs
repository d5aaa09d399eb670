//! Pathmark's settings for Codex, which apply to the hooks of every harness.

use serde_json::json;

use crate::support::records::{home_with, record};
use crate::{hooks::Session, support::Home};

fn with_two_turns() -> Home {
    let turn = |id, said| record(id, said, json!({"tags": ["role-user", "project:project"]}));
    let turns =
        [turn("t1", "The zeppelin mooring winch jams in frost."), turn("t2", "Lunch is at noon.")];
    home_with(&turns).with("WAYMARK_CAPTURE", "off")
}

#[test]
fn recall_at_a_prompt_can_be_turned_off_or_kept_to_newer_turns() {
    let home = with_two_turns();
    for (name, value, is_injected) in [
        ("PATHMARK_CODEX_RAW_RECALL_DAYS", "3", true),
        ("PATHMARK_CODEX_RAW_RECALL_DAYS", "1", false),
        ("PATHMARK_CODEX_PROACTIVE_RECALL", "no", false),
    ] {
        let session = Session::new(&home.with(name, value), "claude-code", value);
        let injected = session.prompt("why does the zeppelin mooring winch jam?");
        assert_eq!(injected.contains("in frost"), is_injected, "{name}={value}: {injected}");
    }
}

#[test]
fn the_nudge_to_consolidate_waits_for_enough_turns() {
    let home = with_two_turns();
    for (least, is_nudged) in [("3", false), ("2", true)] {
        let home = home
            .with("PATHMARK_CONSOLIDATION_MIN_EVIDENCE", least)
            .with("WAYMARK_TOOLS", "pathmark");
        let injected = Session::new(&home, "claude-code", least).start("startup");
        assert_eq!(injected.contains("consolidate_memory"), is_nudged, "{injected}");
    }
}
