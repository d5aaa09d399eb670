//! Turn summaries, notes and the file tools.

use serde_json::json;

use super::context;
use crate::{
    hooks::Session,
    support::{Home, each},
};

#[track_caller]
fn page_with(home: &Home, words: &str) -> String {
    let hits = home.call("search_engineering_memory", json!({ "query": words }));
    home.call("read_engineering_memory", json!({"path": hits["hits"][0]["path"]}))["text"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn example_a_turn_about_tooling_is_global_and_one_about_hardware_is_the_projects() {
    let home = Home::new();
    let session = Session::new(&home, "codex", "s");
    session.prompt("Tidy the set-up please");
    session.stop("Edited hooks.json for Codex");
    session.prompt("Frames get dropped");
    session.tool("Bash", json!({"command": "idf.py build"}), json!({"exit_code": 0}));
    session
        .stop("Fixed the UART CRC in main/uart.c.\nTests passed with no errors.\nNext: soak test.");

    assert!(page_with(&home, "edited HOOKS").contains("scope: global_infrastructure"));
    let page = page_with(&home, "uart crc");
    for part in [
        "scope: project_engineering",
        "## User Intent\nFrames get dropped",
        "- Bash idf.py build",
        "## Files Mentioned\n- main/uart.c\n",
    ] {
        assert!(page.contains(part), "{page}");
    }
    let progress = &home.call("list_project_progress", json!({}))["progress"];
    assert_eq!(
        (each(progress, "status"), &progress[0]["next_steps"], &progress[0]["blockers"]),
        (vec!["verified".into()], &json!("Next: soak test."), &json!(""))
    );
    assert_eq!(
        each(
            &home.call("search_project_memory", json!({"query": "dropped frames"}))["hits"],
            "snippet"
        ),
        ["Frames get dropped"]
    );
    assert!(context(&home, "memory").contains("Frames get dropped → Fixed the UART CRC"));

    // The original takes such a project's turns away from it.
    let about_mcp = home.at("mcp-gateway");
    Session::new(&about_mcp, "codex", "t").stop("Taught the MCP server to read config.toml");
    assert!(page_with(&home, "taught").contains("scope: project_engineering"));
}

#[test]
fn notes_and_the_roots_files_are_listed_searched_and_read() {
    let home = Home::new().with("CODEX_MEMORY_ROOT", "~/memories");
    home.set_clock("2026-03-04T10:00:00Z");
    let root = home.at("memories");
    root.write("MEMORY.md", "\u{FEFF}# Mine\r\nThe relay needs a flyback diode.\r\n");
    root.write("backups/old.md", "relay diode");
    let add = || {
        home.call(
            "add_engineering_memory_note",
            json!({"title": "Relay: wiring", "content": "Diode across the relay.", "tags": ["hw"]}),
        )
    };
    let paths = [add(), add()].map(|added| added["path"].as_str().unwrap().to_owned());
    assert_eq!(
        paths,
        ["", "-2"]
            .map(|clash| format!("extensions/ad_hoc/notes/20260304-100000-relay-wiring{clash}.md"))
    );

    let hits = &home.call("search_engineering_memory", json!({"query": "DIODE relay"}))["hits"];
    assert_eq!(
        (each(hits, "path"), &hits[0]["line"]),
        (vec!["MEMORY.md".into(), paths[0].clone(), paths[1].clone()], &json!(2))
    );
    assert_eq!(
        each(&home.call("list_engineering_memory_files", json!({}))["files"], "path").len(),
        3
    );
    let read = home.call("read_engineering_memory", json!({"path": paths[1], "max_chars": 15}));
    assert_eq!((&read["text"], &read["truncated"]), (&json!("# Relay: wiring"), &json!(true)));
    assert_eq!(home.search("diode").len(), 2);
}

#[test]
fn example_nothing_outside_the_root_is_read() {
    let home = Home::new();
    let outside = home.at(".codex").write("config.toml", "private");
    let text = home.at(".codex").write("private.md", "private");
    let root = home.at(".codex/memories");
    let mut paths =
        vec![json!("../config.toml"), json!("..\\private.md"), json!(outside), json!(text)];
    if cfg!(unix) {
        #[cfg(unix)]
        std::os::unix::fs::symlink(&text, root.folder().join("link.md")).unwrap();
        paths.push(json!("link.md"));
    }
    for path in paths {
        // An error like any tool's, where the original answers `ok: false`.
        assert_eq!(
            root.try_call("read_engineering_memory", json!({ "path": path })).unwrap_err()["code"],
            "forbidden",
            "{path}"
        );
    }
    assert_eq!(
        home.call("search_engineering_memory", json!({"query": "private"}))["hits"],
        json!([])
    );
}
