//! Hooks and servers that a person has made portable, or guarded, stay as they are.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{edit_json, home, install, json_file, text};
use crate::support::{Home, SHIM};

const SETTINGS: &str = ".claude/settings.json";

/// An installed home in which every hook has been given this handler.
fn home_with(handler: &Value) -> Home {
    let home = home();
    install(&home, &["claude-code"]).ok();
    symlink(SHIM, home.at("tools").folder().join("waymark-shim")).unwrap();
    edit_json(&home, SETTINGS, |settings| {
        for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
            groups[0]["hooks"][0] = handler.clone();
        }
    });
    home
}

#[test]
fn they_are_neither_rewritten_nor_doubled_and_an_uninstall_takes_them_out() {
    for handler in [
        json!({ "command": "$HOME/tools/waymark-shim hook claude-code" }),
        json!({ "command": "[ -x ~/tools/waymark-shim ] && ~/tools/waymark-shim hook claude-code || true" }),
        json!({ "command": SHIM, "args": ["hook", "claude-code"] }),
    ] {
        let home = home_with(&handler);
        edit_json(&home, ".claude.json", |settings| {
            settings["mcpServers"]["waymark"]["command"] = "${HOME}/tools/waymark-shim".into();
        });
        let files = || [text(&home, SETTINGS), text(&home, ".claude.json")];
        let before = files();
        install(&home, &["claude-code"]).ok();
        assert_eq!(files(), before);
        assert_eq!(home.json(&["status"])["problems"], json!([]));
        home.run(&["uninstall", "claude-code"]).ok();
        assert!(
            !std::fs::read_to_string(home.path().join(SETTINGS))
                .unwrap_or_default()
                .contains("waymark")
        );
    }
}

#[test]
fn an_event_that_lacks_a_hook_gets_one_like_the_others() {
    let command = "~/tools/waymark-shim hook claude-code";
    let home = home_with(&json!({ "command": command }));
    edit_json(&home, SETTINGS, |settings| settings["hooks"]["Stop"] = json!([]));
    install(&home, &["claude-code"]).ok();
    assert_eq!(json_file(&home, SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["command"], command);
}

#[test]
fn one_that_does_not_reach_the_store_is_named() {
    for (command, fault) in [
        ("~/gone/waymark-shim hook claude-code", "which is not there"),
        ("~/tools/waymark-shim hook claude-code --store ~/other", "saves to another store"),
    ] {
        let home = home_with(&json!({ "command": command }));
        assert!(install(&home, &["claude-code"]).ok().contains(fault));
    }
}

#[test]
fn a_moved_program_is_followed_and_the_variables_before_it_stay() {
    let home = home_with(
        &json!({ "command": "WAYMARK_NAMESPACE=work /old/waymark-shim hook claude-code" }),
    );
    install(&home, &["claude-code"]).ok();
    let command = &json_file(&home, SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["command"];
    assert_eq!(*command, format!("WAYMARK_NAMESPACE=work {SHIM} hook claude-code"));
}

#[test]
fn an_uninstall_leaves_and_names_a_hook_that_does_other_work_too() {
    let home =
        home_with(&json!({ "command": "tee -a ~/events | ~/tools/waymark-shim hook claude-code" }));
    assert!(home.run(&["uninstall", "claude-code"]).ok().contains("Take it out by hand"));
    assert!(text(&home, SETTINGS).contains("tee -a"));
}
