//! Harnesses that keep their settings in unusual places or shapes.

use serde_json::{Value, json};

use super::{home, install, json_file, text};
use crate::support::{Home, Shim, each};

fn connected(home: &Home) -> Vec<String> {
    each(&install(home, &["--json"]).json()["harnesses"], "harness")
}

#[test]
fn antigravity_gets_the_tools_and_is_not_taken_for_gemini_cli() {
    let home = home();
    home.write(".gemini/antigravity-cli/settings.json", "{}");
    home.write(".gemini/config/mcp_config.json", "");
    assert_eq!(connected(&home), ["antigravity"]);
    assert!(
        json_file(&home, ".gemini/config/mcp_config.json")["mcpServers"]["waymark"]["command"]
            .is_string()
    );
    home.write(".gemini/settings.json", "{}");
    assert_eq!(connected(&home), ["gemini-cli", "antigravity"]);
}

#[test]
fn claude_desktop_from_the_windows_store_is_found_in_its_package() {
    let home = home();
    let folder = "Local/Packages/Claude_abc/LocalCache/Roaming/Claude";
    home.at(folder);
    assert_eq!(
        connected(&home.with("LOCALAPPDATA", home.path().join("Local"))),
        ["claude-desktop"]
    );
    assert!(text(&home, &format!("{folder}/claude_desktop_config.json")).contains("waymark-shim"));
}

#[test]
fn kimis_hooks_join_the_persons_own_and_leave_them_as_they_were() {
    const FILE: &str = ".kimi-code/config.toml";
    let own = "theme = 'dark'\n\n# Mine.\n[[hooks]]\nevent = 'Stop'  # ring\ncommand = 'bell'\n\n[models.k]\nsize = 1\n";
    let home = home();
    home.write(FILE, own);
    install(&home, &["kimi-code"]).ok();
    let installed = text(&home, FILE);
    assert_eq!(
        (installed.matches("[[hooks]]").count(), installed.matches("hook kimi-code").count()),
        (7, 6)
    );
    install(&home, &["kimi-code"]).ok();
    assert_eq!(text(&home, FILE), installed);
    home.write(FILE, installed.replace("dark", "light"));
    home.run(&["uninstall", "kimi-code"]).ok();
    assert_eq!(text(&home, FILE), own.replace("dark", "light"));
}

#[test]
fn cursors_notes_go_to_the_open_folder_though_its_server_starts_at_home() {
    let home = home();
    install(&home, &["cursor"]).ok();
    let entry = &json_file(&home, ".cursor/mcp.json")["mcpServers"]["waymark"];
    let project_of_a_note = |open: &str, roots: Value| {
        let words = entry["args"].as_array().unwrap().iter();
        let words = words.map(|word| word.as_str().unwrap().replace("${workspaceFolder}", open));
        let mut shim = Shim::spawn(home.command(entry["command"].as_str().unwrap()).args(words));
        let info = json!({ "name": "cursor-vscode", "version": "1" });
        shim.request("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": { "roots": {} }, "clientInfo": info }));
        let note = json!({ "name": "remember", "arguments": { "text": format!("A note from {open} {roots}.") } });
        shim.send(
            json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": note })
                .to_string(),
        );
        let asked = shim.receive();
        shim.send(
            json!({ "jsonrpc": "2.0", "id": asked["id"], "result": { "roots": roots } })
                .to_string(),
        );
        shim.receive();
        home.log_lines().last().unwrap()["waymark"]["project"]["name"].clone()
    };
    assert_eq!(project_of_a_note(home.at("shop").folder().to_str().unwrap(), json!([])), "shop");
    assert_eq!(
        project_of_a_note("${workspaceFolder}", json!([{ "uri": home.at("blog").folder() }])),
        "blog"
    );
    assert_eq!(project_of_a_note("", json!([])), Value::Null);
}
