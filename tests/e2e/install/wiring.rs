//! What is written for each harness does what it should.

use std::path::Path;

use serde_json::{Value, json};
use waymark_protocol::catalogue::{self, Effect};

use super::{edit_json, home, install, json_file, snapshot, text, toml_file};
use crate::support::{Home, Shim};

fn start_server(home: &Home, entry: &Value) -> Shim {
    let program = entry["command"].as_str().unwrap();
    assert!(Path::new(program).is_absolute());
    let arguments = entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let mut shim = Shim::spawn(home.command(program).args(arguments));
    shim.initialize("test-harness");
    shim
}

#[test]
fn with_no_harness_the_daemon_works_and_something_to_try_is_shown() {
    let home = home();
    let said = install(&home, &[]).ok();
    assert!(
        said.contains("No coding agent was found") && said.contains("waymark remember"),
        "{said}"
    );
    assert!(home.daemon_pid().is_some());
    assert!(snapshot(&home).is_empty());
}

#[test]
fn harnesses_are_found_by_folder_by_program_and_where_a_variable_moved_them() {
    let home = home();
    #[cfg(windows)]
    home.write("bin/gemini.cmd", "");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let executable = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(home.write("bin/gemini", ""), executable).unwrap();
    }
    let home = home
        .with("PATHEXT", ".EXE;.CMD")
        .with("CODEX_HOME", home.at("codex here").folder())
        .with("CLAUDE_CONFIG_DIR", home.at("work").folder());
    let report = install(&home, &["--json"]).json();
    assert_eq!(
        crate::support::each(&report["harnesses"], "harness"),
        ["claude-code", "codex", "gemini-cli"]
    );
    for file in [
        "work/.claude.json",
        "work/settings.json",
        "codex here/hooks.json",
        ".gemini/settings.json",
    ] {
        assert!(text(&home, file).contains("waymark-shim"));
    }
    assert!(report["nextSteps"][0].as_str().unwrap().contains("reviewed"), "{report}");
}

#[test]
fn only_tools_that_read_or_add_are_allowed_and_the_deciding_ones_always_ask() {
    let home = home();
    install(&home, &["claude-code", "codex", "gemini-cli", "opencode", "--tools", "all"]).ok();
    let claude = json_file(&home, ".claude/settings.json");
    let (codex, gemini) =
        (toml_file(&home, ".codex/config.toml"), toml_file(&home, ".gemini/policies/waymark.toml"));
    let opencode = json_file(&home, ".config/opencode/opencode.json");
    let in_gemini_rule = |index: usize, decision: &str, tool: &str| {
        let rule = &gemini["rule"][index];
        rule["decision"].as_str() == Some(decision)
            && rule["toolName"].as_array().unwrap().iter().any(|name| name.as_str() == Some(tool))
    };
    for tool in catalogue::all().filter(|spec| !spec.sets.is_empty()) {
        let (name, is_safe) = (tool.name, matches!(tool.effect, Effect::Read | Effect::Add));
        let needs_consent = matches!(tool.effect, Effect::Decide | Effect::Delete);
        let in_claude = |list: &str| {
            claude["permissions"][list]
                .as_array()
                .unwrap()
                .contains(&json!(format!("mcp__waymark__{name}")))
        };
        assert_eq!((in_claude("allow"), in_claude("ask")), (is_safe, needs_consent), "{name}");
        assert_eq!(
            (in_gemini_rule(0, "allow", name), in_gemini_rule(1, "ask_user", name)),
            (is_safe, needs_consent),
            "{name}"
        );
        let mode = codex["mcp_servers"]["waymark"]["tools"][name]["approval_mode"].as_str();
        assert_eq!(mode, Some(if is_safe { "approve" } else { "prompt" }), "{name}");
        assert_eq!(
            opencode["permission"][format!("waymark_{name}")],
            if is_safe { "allow" } else { "ask" }
        );
    }
    let passed_on = codex["mcp_servers"]["waymark"]["env_vars"].to_string();
    assert!(
        ["WAYMARK_STORE_DIR", "WAYMARK_NAMESPACE", "PATHMARK_NAMESPACE"]
            .iter()
            .all(|name| passed_on.contains(name))
    );
}

#[test]
fn a_harness_that_cannot_be_told_to_ask_gets_no_tool_that_decides_or_deletes() {
    let home = home();
    install(&home, &["windsurf", "--tools", "core,pathmark"]).ok();
    let entry = &json_file(&home, ".codeium/windsurf/mcp_config.json")["mcpServers"]["waymark"];
    assert_eq!(entry["args"], json!(["--tools=core,pathmark,-destructive"]));
    let tools = start_server(&home, entry).tool_names();
    let offers = |name: &str| tools.iter().any(|tool| tool == name);
    assert!(offers("remember") && offers("get_config"));
    assert!(
        !["approve_conclusion", "reject_conclusion", "delete_memory", "purge_memory"]
            .into_iter()
            .any(offers)
    );
}

#[test]
fn another_store_is_written_into_the_entries_and_the_persons_own_additions_stay() {
    let home = home();
    install(&home, &["claude-code"]).ok();
    edit_json(&home, ".claude.json", |settings| {
        settings["mcpServers"]["waymark"]["args"] = json!(["--tools", "all"]);
        settings["mcpServers"]["waymark"]["env"] = json!({ "WAYMARK_NAMESPACE": "work" });
    });
    let store = home.path().join("my $tore");
    let moved = home.with("WAYMARK_STORE_DIR", &store);
    install(&moved, &[]).ok();

    let entry = &json_file(&home, ".claude.json")["mcpServers"]["waymark"];
    assert_eq!(entry["args"], json!(["--tools", "all", "--store", store]));
    assert_eq!(entry["env"]["WAYMARK_NAMESPACE"], "work");
    assert_eq!(
        json_file(&home, ".claude/settings.json")["hooks"]["Stop"].as_array().unwrap().len(),
        1
    );
    start_server(&home, entry).call("remember", json!({ "text": "It went to the other store." }));
    assert_eq!(moved.search("other store").len(), 1);
}

#[test]
fn the_stop_check_flags_set_the_setting_and_keep_the_rest_of_the_file() {
    let home = home();
    home.configure("# mine\nretention_days = 9\n");
    for (flag, expected) in
        [("--stop-check", true), ("--no-service", true), ("--no-stop-check", false)]
    {
        install(&home, &[flag]).ok();
        assert_eq!(
            text(&home, ".waymark/config.toml"),
            format!("# mine\nretention_days = 9\nstop_check = {expected}\n")
        );
    }
    assert!(install(&home, &["--tools", "cores"]).failure().contains("the sets are"));
}

#[test]
fn setup_prints_a_working_entry_for_every_target_and_writes_nothing() {
    let home = home();
    for target in home.json(&["setup", "list"])["targets"].as_array().unwrap() {
        let said = home.run(&["setup", target.as_str().unwrap()]).ok();
        assert!(
            said.contains("waymark-shim") || said.contains("WAYMARK_SYNTHESIS_PROVIDER"),
            "{said}"
        );
    }
    for (alias, target) in [
        ("claude", "claude-code"),
        ("gemini", "gemini-cli"),
        ("kimi", "openai-compatible"),
        ("z-ai", "openai-compatible"),
    ] {
        assert_eq!(home.json(&["setup", alias])["target"], target);
    }
    assert_eq!(home.run(&["setup", "emacs"]).code, Some(2));
    assert!(snapshot(&home).is_empty() && !home.store().exists());

    let generic = home.json(&["setup", "generic"]);
    assert!(
        start_server(&home, &generic["config"]["mcpServers"]["waymark"])
            .tool_names()
            .contains(&"remember".into())
    );
}
