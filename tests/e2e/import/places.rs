//! Sources are found wherever, and however, their programs keep them.

use std::fs;

use serde_json::json;

use super::{copy, database, lines::*, read, saved, skipped, tag, transcript};
use crate::support::{Home, each};

/// A Zstandard frame of one stored block.
fn frame(bytes: &[u8]) -> Vec<u8> {
    let header = (u32::try_from(bytes.len()).unwrap() << 3 | 1).to_le_bytes();
    [b"\x28\xb5\x2f\xfd\x00\x58", &header[..3], bytes].concat()
}

#[test]
fn a_compressed_rollout_is_read_and_a_damaged_one_holds_up_no_other() {
    let home = Home::new();
    let plain = codex_session(
        &home,
        json!({ "id": "x" }),
        &codex_turn("Why is it slow?", "It lacks an index."),
    );
    let bytes = fs::read(&plain).unwrap();
    let (head, tail) = bytes.split_at(bytes.len() / 2);
    fs::write(plain.with_file_name("cut.jsonl.zst"), &frame(&bytes)[..40]).unwrap();
    fs::write(plain.with_extension("jsonl.zst"), [frame(head), frame(tail)].concat()).unwrap();
    fs::remove_file(plain).unwrap();
    let report = home.json(&["import-native", "transcripts"]);
    assert_eq!(turns(&home), ["person: Why is it slow?", "agent: It lacks an index."]);
    assert!(skipped(&report, "unreadable").contains("cut.jsonl.zst"));
}

#[test]
fn copilots_and_kimis_sessions_are_found_among_their_other_files() {
    let home = Home::new();
    let (copilot, kimi) =
        (home.at(".copilot/session-state/s"), home.at(".kimi-code/sessions/wd_p/session_1"));
    copilot.write("events.jsonl", transcript("copilot-cli/transcript.jsonl"));
    copilot.write("rewind-file-snapshots/index.json", "{}");
    for agent in ["main", "agent-0"] {
        kimi.write(format!("agents/{agent}/wire.jsonl"), transcript("kimi-code/transcript.jsonl"));
    }
    kimi.write("state.json", json!({ "cwd": home.folder() }).to_string());
    let exchange = ["person: How do we run the tests here?", "agent: Run cargo nextest run."];
    assert_eq!(imported(&home), [exchange, exchange].concat());
    let last = saved(&home, "nextest");
    assert_eq!(
        (tag(&last, "session:").unwrap(), tag(&last, "project:").unwrap()),
        ("session_1".into(), "project".into())
    );
}

#[test]
fn each_programs_own_way_to_move_its_store_is_followed() {
    let home = Home::new();
    let engram = database(&home, "elsewhere/engram.db", &read("engram/memory.sql"));
    database(&home, "elsewhere/claude-mem.db", &read("claude-mem/claude-mem.sql"));
    database(&home, ".local/share/opencode/work.db", &read("opencode/opencode.sql"));
    home.at(".claude-mem").write("settings.json", r#"{"CLAUDE_MEM_DATA_DIR": "~/elsewhere"}"#);
    copy(&home, "codex", ".codex/memories_v2");
    let found =
        home.with("ENGRAM_DB_PATH", engram).with("OPENCODE_DB", "work.db").json(&["import-native"]);
    let sources = each(&found["found"], "source");
    assert_eq!(sources, ["codex", "claude-mem", "engram", "transcripts"]);
}

#[test]
fn the_memories_of_gemini_cli_and_of_claude_codes_subagents_keep_their_places() {
    let home = Home::new();
    let gemini = home.at(".gemini/tmp/p");
    gemini.write(".project_root", home.folder().to_str().unwrap());
    gemini.write("memory/MEMORY.md", "- [Ports](ports.md)\n- Staging needs the VPN.\n");
    gemini.write("memory/ports.md", "The proxy listens on 8081.\n");
    gemini.write("memory/skills/x/SKILL.md", "A skill.\n");
    home.at(".claude/agent-memory/reviewer")
        .write("MEMORY.md", "- Reviews begin with the tests.\n");
    home.write(".claude/agent-memory/reviewer/MEMORY.md", "- The ledger is append-only.\n");
    assert_eq!(home.json(&["import-native", "gemini-cli"])["imported"], 2);
    home.json(&["import-native", "claude-code"]);
    home.json(&["import-native", "claude-code", ".claude/agent-memory"]);
    let projects =
        ["VPN", "8081", "Reviews", "ledger"].map(|word| tag(&saved(&home, word), "project:"));
    assert_eq!(
        projects,
        [Some("project".into()), Some("project".into()), None, Some("project".into())]
    );
}

#[test]
fn a_folder_in_codexs_memory_may_have_brackets_and_commas() {
    let home = Home::new();
    let shop = home.at("Editor(2024), old/shop");
    let group = format!(
        "# Task Group: exports\n\napplies_to: cwd={}; reuse_rule=here\n\n## Reusable knowledge\n\n- It lacks an index.\n",
        shop.folder().display()
    );
    home.at(".codex/memories").write("MEMORY.md", group);
    home.json(&["import-native", "codex"]);
    assert_eq!(tag(&saved(&home, "index"), "project:").unwrap(), "shop");
}
