//! Taking Pathmark's place.

use serde_json::json;

use super::{home, install, json_file, text};
use crate::support::Home;

const RECORD: &str = r#"{"id":"p1","kind":"memory","text":"Backups go to the blue bucket.","tags":[],"source":"mcp","createdAt":"2026-01-02T03:04:05.000Z","updatedAt":"2026-01-02T03:04:05.000Z"}"#;

fn home_with_pathmark(store: &str) -> Home {
    let home = home();
    home.write(format!("{store}/memory.jsonl"), format!("{RECORD}\n"));
    let store = json!(home.path().join(store));
    home.write(
        ".codex/config.toml",
        format!(
            "model = \"o9\" # mine\n\n# >>> pathmark MCP >>>\n[mcp_servers.pathmark]\ncommand = \"pathmark\"\n\
             env = {{ PATHMARK_STORE_DIR = {store}, PATHMARK_RETENTION_DAYS = \"90\", PATHMARK_NAMESPACE = \"a\" }}\n\
             # <<< pathmark MCP <<<\n"
        ),
    );
    let hook = |command: &str| json!({ "type": "command", "command": command });
    let hooks = json!({ "hooks": {
        "PreCompact": [{ "hooks": [hook("pathmark codex writeback")] }],
        "Stop": [{ "hooks": [hook("pathmark codex writeback"), hook("say done")] }],
    } });
    home.write(".codex/hooks.json", hooks.to_string());
    let server = json!({ "command": "npx", "args": ["-y", "pathmark@latest"], "env": { "PATHMARK_NAMESPACE": "b" } });
    home.write(
        ".claude.json",
        json!({ "projects": { "/shop": { "mcpServers": { "memory": server } } } }).to_string(),
    );
    home
}

#[test]
fn without_consent_pathmark_is_left_as_it_is_and_the_offer_is_shown() {
    let home = home_with_pathmark("notes");
    assert!(install(&home, &[]).ok().contains("--take-over"));
    assert!(!install(&home, &["--no-take-over"]).ok().contains("Pathmark"));
    assert!(install(&home, &["--take-over", "--dry-run"]).ok().contains("would be taken over"));
    assert!(text(&home, ".codex/hooks.json").contains("pathmark codex writeback"));
    assert!(text(&home, ".claude.json").contains("pathmark@latest"));
    assert!(home.search("blue bucket").is_empty());
}

#[test]
fn a_take_over_brings_records_settings_and_tools_and_disconnects_pathmark() {
    let home = home_with_pathmark("notes");
    let said = install(&home, &["--take-over"]).ok();
    assert!(
        said.contains("1 record and 2 settings")
            && said.contains("no single plain value for namespace"),
        "{said}"
    );

    assert_eq!(home.search("blue bucket"), ["Backups go to the blue bucket."]);
    assert_eq!(text(&home, "notes/memory.jsonl"), format!("{RECORD}\n"));
    assert_eq!(
        text(&home, ".waymark/config.toml"),
        "retention_days = 90\nstrict_recall = true\ntools = \"daily,pathmark\"\n"
    );
    assert!(home.shim(&[]).tool_names().contains(&"get_context".into()));
    assert!(!install(&home, &[]).ok().contains("Pathmark"));

    home.run(&["uninstall"]).ok();
    assert_eq!(text(&home, ".codex/config.toml").trim_end(), "model = \"o9\" # mine");
    let left = json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] } });
    assert_eq!(json_file(&home, ".codex/hooks.json"), left);
    assert_eq!(
        json_file(&home, ".claude.json"),
        json!({ "projects": { "/shop": { "mcpServers": {} } } })
    );
}

#[test]
fn status_warns_while_both_write_one_store() {
    let home = home_with_pathmark(".pathmark/memory");
    assert!(!home.run(&["status"]).ok().contains("both write"));
    let shared = home.with("WAYMARK_STORE_DIR", home.path().join(".pathmark/memory"));
    assert!(shared.run(&["status"]).ok().contains("Pathmark and Waymark both write"));
    install(&shared, &["--take-over"]).ok();
    assert!(!shared.run(&["status"]).ok().contains("both write"));
    assert_eq!(shared.search("blue bucket").len(), 1);
}
