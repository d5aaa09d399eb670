//! What is kept of a session, and what is not.

use serde_json::json;
use waymark_capture::{Role, Turn, Turns};
use waymark_protocol::Timestamp;

use super::{Session, activities, hook, said, tagged};
use crate::support::{Home, each, files_holding};

#[test]
fn secrets_reach_no_file() {
    let home = Home::new();
    home.configure("capture_tool_outputs = true\nredact_writes = false");
    let session = Session::new(&home, "claude-code", "s");
    session.prompt("connect with DB_PASSWORD=made-up-value please");
    let input =
        json!({ "command": "API_TOKEN=made-up-value ./deploy", "password": "made-up-value" });
    session.tool(
        "Bash",
        input,
        json!({ "stdout": "using DB_PASSWORD=made-up-value", "stderr": "" }),
    );
    session.stop("I set DB_PASSWORD=made-up-value there.");

    assert_eq!(said(&home, "user"), ["connect with DB_PASSWORD=[REDACTED] please"]);
    assert_eq!(activities(&home, "tool")[0]["outputPreview"], "using DB_PASSWORD=[REDACTED]");
    assert_eq!(tagged(&home, "redacted").len(), 3);
    assert_eq!(files_holding(home.path(), "made-up-value"), [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn what_we_injected_or_were_handed_is_not_captured_again() {
    let home = Home::new();
    home.configure("capture_tool_outputs = true");
    home.remember("The billing exporter writes Parquet with zstd compression.");
    let session = Session::new(&home, "claude-code", "s");
    let injected = session.prompt("which compression does the billing exporter use for Parquet");
    let item = injected.lines().find(|line| line.contains("zstd")).unwrap();
    session.prompt(&format!("{injected}\nnow rename the exporter"));
    session.prompt(&injected);
    session.tool(
        "mcp__waymark__create_conclusion",
        json!({ "text": "zstd is best" }),
        json!("zstd"),
    );
    session.stop(&format!("I was told:\n{item}\nSo I renamed it."));

    assert_eq!(said(&home, "user")[1..], ["now rename the exporter"]);
    assert_eq!(said(&home, "assistant"), ["I was told:\nSo I renamed it."]);
    assert_eq!(activities(&home, "tool").len(), 1);
    assert_eq!(home.log_lines().iter().filter(|line| line.to_string().contains("zstd")).count(), 1);
}

#[test]
fn a_text_said_again_is_a_new_turn_with_the_id_that_an_import_gives_it() {
    let home = Home::new();
    let session = Session::new(&home, "codex", "S-1");
    let texts = ["run the linter", "thanks!", "run the linter"];
    texts.iter().for_each(|text| drop(session.prompt(text)));

    let mut turns = Turns::default();
    let turn = |text| Turn {
        harness: "codex",
        session: "S-1",
        role: Role::User,
        text,
        at: Timestamp::now(),
    };
    let imported: Vec<String> =
        texts.into_iter().filter_map(|text| Some(turns.record(turn(text))?.id.into())).collect();
    assert_eq!(imported.len(), 2);
    assert_eq!(each(&tagged(&home, "role-user").into(), "id"), imported);
}

#[test]
fn a_deleted_turn_stays_deleted_when_its_event_comes_again() {
    let home = Home::new();
    let session = Session::new(&home, "codex", "s");
    session.stop("The cache lives in /var/shop.");
    home.call("delete_memory", json!({ "id": tagged(&home, "role-assistant")[0]["id"] }));
    session.stop("The cache lives in /var/shop.");
    assert_eq!(home.search("cache"), [""; 0]);
}

#[test]
fn a_turn_over_the_limit_keeps_its_head_and_tail() {
    let home = Home::new();
    let long = format!("opening words {} closing words", "-é- ".repeat(2 << 20));
    Session::new(&home, "codex", "s").prompt(&long);

    let [kept] = &said(&home, "user")[..] else { panic!("not one prompt") };
    assert!(kept.starts_with("opening words") && kept.ends_with("closing words"));
    assert!(kept.len() <= 1 << 20 && kept.contains("bytes left out"));
}

#[test]
fn changed_files_are_named_from_the_top_of_the_checkout() {
    let home = Home::new();
    home.git(&["init"]);
    let session = Session::new(&home.at("project/ui"), "codex", "s");
    let patch = "*** Begin Patch\n*** Update File: src/a.ts\n@@\n-x\n+y\n*** Add File: ../b.md\n+z\n*** End Patch";
    session.tool("apply_patch", json!({ "command": patch }), json!("Success."));
    session.tool("Read", json!({ "file_path": "src/a.ts" }), json!({}));
    session.tool("Bash", json!({ "command": "make" }), json!(""));
    session.tool(
        "apply_patch",
        json!({ "command": patch }),
        json!("Exit code: 1\nOutput:\nno such line"),
    );

    let calls = activities(&home, "tool");
    assert_eq!(calls[0]["changedFiles"], json!(["ui/src/a.ts", "b.md"]));
    let changed: Vec<_> = calls.iter().map(|call| call["filesChanged"].clone()).collect();
    assert_eq!(changed, [json!(true), json!(false), json!("unknown"), json!(false)]);
}

#[test]
fn excluded_projects_and_sessions_are_not_captured_but_still_recall() {
    let home = Home::new();
    home.configure("capture_exclude = [\"~/private\"]");
    let private = home.at("private");
    private.git(&["init"]);
    private.git(&["commit", "--allow-empty", "-m", "start"]);
    private.git(&["worktree", "add", "../private-fix"]);
    private.remember("The payroll exporter rounds overtime to quarter hours.");

    for folder in ["private/docs", "private-fix"] {
        let session = Session::new(&home.at(folder), "codex", folder);
        assert!(session.prompt("how does the payroll exporter round overtime").contains("quarter"));
        assert_eq!(session.prompt("how does the payroll exporter round overtime"), "");
    }
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), "codex", "by-variable")
        .prompt("a quiet remark");
    Session::new(&home.with("WAYMARK_HOOKS", "off"), "codex", "silenced")
        .prompt("a model's own run");
    let marked = Session::new(&home, "codex", "marked");
    marked.prompt("what does #no-capture do");
    marked.prompt("#no-capture my salary");
    marked.stop("A later answer.");

    assert_eq!(said(&home, "user"), ["what does #no-capture do"]);
    assert_eq!(home.log_lines().len(), 2);
}

#[test]
fn input_is_read_in_the_encodings_that_shells_pipe() {
    let home = Home::new();
    let payload = |session: &str| {
        format!(
            r#"{{"hook_event_name":"UserPromptSubmit","session_id":"{session}","prompt":"关闭缓存"}}"#
        )
    };
    let utf16: Vec<u8> =
        format!("\u{FEFF}{}", payload("a")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (before, after) =
        payload("c").split_once("关闭缓存").map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
    let gb18030 =
        [before.as_bytes(), b"\xB9\xD8\xB1\xD5\xBB\xBA\xB4\xE6", after.as_bytes()].concat();
    for input in [utf16, format!("\u{FEFF}{}\r\n", payload("b")).into(), gb18030] {
        hook(&home, "codex", input);
    }
    hook(&home, "codex", payload("d").replace("缓存", r"缓存\ud83d"));
    assert_eq!(said(&home, "user"), ["关闭缓存", "关闭缓存", "关闭缓存", "关闭缓存\u{FFFD}"]);
}

#[test]
fn a_session_leaves_nothing_in_the_folders_that_it_visits() {
    let home = Home::new();
    home.git(&["init", "--quiet"]);
    for number in 0..8 {
        let folder = home.at(format!("project/part-{number}"));
        let session = Session::new(&folder, "claude-code", "s");
        session.start("startup");
        session.prompt(&format!("why does part {number} drop uploads?"));
        session.tool("Bash", json!({ "command": "ls" }), json!({ "stdout": "" }));
        folder.call("append_decision", json!({ "text": format!("Part {number} retries.") }));
        folder.call("log_issue", json!({ "symptom": format!("Part {number} drops uploads") }));
        folder.call("refresh_project_resources", json!({}));
        session.stop("It gave up after one try.");
    }
    assert_eq!(said(&home, "user").len(), 8);
    assert_eq!(home.git(&["status", "--porcelain", "--ignored"]), "");
}
