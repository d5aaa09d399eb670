//! A person's own settings come through an install and an uninstall unharmed.

use std::fs;

use serde_json::json;

use super::{edit_json, home, install, json_file, snapshot, text};
use crate::support::{Home, files_holding};

const HARNESSES: [&str; 12] = [
    "claude-code",
    "codex",
    "gemini-cli",
    "opencode",
    "cursor",
    "claude-desktop",
    "vscode",
    "copilot-cli",
    "windsurf",
    "kimi-code",
    "antigravity",
    "devin",
];
const CLAUDE: &str = ".claude/settings.json";

const OWN_FILES: [(&str, &str); 8] = [
    (
        ".claude.json",
        r#"{"numStartups":3,"big":12345678901234567890123,"mcpServers":{"db":{"command":"db-mcp"}}}"#,
    ),
    (
        CLAUDE,
        "{\n    \"permissions\": { \"allow\": [\"Bash(ls:*)\"], \"ask\": [] },\n    \"hooks\": {\n        \
         \"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }]\n    }\n}\n",
    ),
    (
        ".codex/config.toml",
        "# mine\nmodel = \"o9\"  # mine too\n\n[mcp_servers.db]\ncommand = 'db-mcp'\n\n[tui]\nx = 1\n# the end\n",
    ),
    (".gemini/settings.json", "{\n\t// mine\n\t\"theme\": \"dark\" /* mine too */\n}\n"),
    (
        ".config/opencode/opencode.jsonc",
        "// mine\n{\n  \"permission\": \"allow\", // mine too\n}\n",
    ),
    (".cursor/mcp.json", ""),
    (".copilot/mcp-config.json", "{\n  \"mcpServers\": null\n}"),
    (".codeium/windsurf/mcp_config.json", "// mine\n"),
];

fn home_with(saved_as: fn(&str) -> Vec<u8>) -> Home {
    let home = home();
    for (file, content) in OWN_FILES {
        home.write(file, saved_as(content));
    }
    home
}

#[test]
fn install_install_again_and_uninstall_restore_every_byte() {
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for saved_as in forms {
        let home = home_with(saved_as);
        let before = snapshot(&home);

        install(&home, &HARNESSES).ok();
        let installed = snapshot(&home);
        for (file, content) in OWN_FILES {
            let now = text(&home, file);
            assert!(now.contains("waymark-shim"), "{file}: {now}");
            assert_eq!(now.matches("mine").count(), content.matches("mine").count(), "{now}");
        }
        let again = install(&home, &["--json"]).json();
        assert_eq!(again["harnesses"].as_array().unwrap().len(), HARNESSES.len());
        assert_eq!(snapshot(&home), installed);

        home.remember("This outlives the uninstall.");
        home.run(&["uninstall"]).ok();
        assert_eq!(snapshot(&home), before);
        assert!(
            !home.path().join(".kimi-code").exists()
                && !home.path().join(".gemini/policies").exists()
        );
        assert_eq!(home.search("outlives"), ["This outlives the uninstall."]);
    }
}

#[test]
fn what_was_added_after_the_install_survives_the_uninstall() {
    let home = home_with(|text| text.into());
    let mut expected = json_file(&home, CLAUDE);
    install(&home, &["claude-code", "codex", "cursor"]).ok();
    let own_hook = json!({ "type": "command", "command": "date" });
    edit_json(&home, CLAUDE, |settings| {
        settings["permissions"]["deny"] = json!(["mcp__waymark__delete_memory"]);
        settings["hooks"]["SessionStart"][0]["hooks"]
            .as_array_mut()
            .unwrap()
            .push(own_hook.clone());
    });
    edit_json(&home, ".cursor/hooks.json", |_| {});
    home.write(".codex/config.toml", text(&home, ".codex/config.toml") + "[later]\ny = 2\n");
    install(&home, &["claude-code"]).ok();

    home.run(&["uninstall"]).ok();
    expected["permissions"]["deny"] = json!(["mcp__waymark__delete_memory"]);
    expected["hooks"]["SessionStart"] = json!([{ "hooks": [own_hook] }]);
    assert_eq!(json_file(&home, CLAUDE), expected);
    assert_eq!(text(&home, ".codex/config.toml"), format!("{}[later]\ny = 2\n", OWN_FILES[2].1));
    assert!(!home.path().join(".cursor/hooks.json").exists());
}

#[test]
fn a_file_that_cannot_be_used_leaves_its_harness_untouched_and_the_others_connected() {
    let unusable: [(&[u8], &str); 5] = [
        (b"{\n\"model\": \"a\"\n\"b\": 1}", "line 2"),
        (b"{\"hooks\": {", "line 1"),
        (b"[]", "JSON object"),
        (b"{\"hooks\": {\"Stop\": \"say done\"}}", "`Stop` is not a list"),
        (b"{\"name\": \"Ren\xe9\"}", "not UTF-8"),
    ];
    let home = home();
    for (content, cause) in unusable {
        let file = home.write(CLAUDE, content);
        let error = install(&home, &["claude-code", "codex"]).failure();
        assert!(error.contains("settings.json") && error.contains(cause), "{error}");
        assert_eq!(fs::read(file).unwrap(), content);
        assert!(!home.path().join(".claude.json").exists());
        assert!(text(&home, ".codex/hooks.json").contains("waymark-shim"));
    }
    home.run(&["uninstall"]).ok();
}

#[test]
fn what_only_shares_our_name_is_neither_replaced_nor_removed() {
    let home = home();
    home.write(
        ".cursor/mcp.json",
        r#"{"mcpServers":{"waymark":{"url":"https://example.com/mcp"}}}"#,
    );
    home.write(".config/opencode/plugins/waymark.ts", "// My own waymark plugin.\n");
    let before = snapshot(&home);
    let error = install(&home, &[]).failure();
    assert!(
        error.contains("another server") && error.contains("not written by Waymark"),
        "{error}"
    );
    home.run(&["uninstall"]).ok();
    assert_eq!(snapshot(&home), before);
}

#[test]
fn a_changed_file_is_backed_up_and_a_dry_run_writes_nothing() {
    let home = home_with(|text| text.into());
    let before = snapshot(&home);
    let said = install(&home, &["--dry-run", "--stop-check"]).ok();
    assert!(said.contains("would be connected") && said.contains("config.toml"), "{said}");
    assert_eq!(snapshot(&home), before);
    assert!(!home.store().exists());

    let report = install(&home, &["gemini-cli", "--json"]).json();
    let backup = report["harnesses"][0]["changed"][0]["backup"].as_str().unwrap();
    assert_eq!(fs::read_to_string(backup).unwrap(), OWN_FILES[3].1);
    home.run(&["uninstall", "--dry-run"]).ok();
    assert_eq!(files_holding(&home.path().join(".gemini"), "waymark").len(), 2);
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link_with_its_mode_and_a_read_only_one_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = home();
    let real = home.write("dotfiles/cursor.json", "{}\n");
    let link = home.at(".cursor").folder().join("mcp.json");
    symlink("../dotfiles/cursor.json", &link).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(install(&home, &[]).failure().contains("read-only"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    install(&home, &[]).ok();
    assert!(link.is_symlink() && text(&home, "dotfiles/cursor.json").contains("waymark-shim"));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}
