//! Hooks while the daemon or the input is not as it should be.

use std::{fs, path::PathBuf, process::Stdio};

use serde_json::{Value, json};
use waymark_capture::{health, spool};
use waymark_protocol::{Harness, StorePaths};

use super::{Session, activities, hook, said};
use crate::support::{Home, SHIM, files_holding, records::approve, wait_until};

fn waiting(home: &Home) -> Vec<PathBuf> {
    spool::waiting(&StorePaths::at(&home.store()).unwrap())
}

fn health_of(home: &Home) -> waymark_protocol::health::HarnessHealth {
    health::of(&StorePaths::at(&home.store()).unwrap(), Harness::Codex)
}

/// No daemon can start while a folder stands where the log belongs.
fn break_store(home: &Home) {
    home.json(&["daemon", "start"]);
    home.stop_daemon();
    fs::rename(home.log(), home.path().join("log")).unwrap();
    fs::create_dir(home.log()).unwrap();
}

fn mend_store(home: &Home) {
    fs::remove_dir(home.log()).unwrap();
    fs::rename(home.path().join("log"), home.log()).unwrap();
    home.json(&["daemon", "start"]);
    wait_until("the spool is empty", || waiting(home).is_empty());
}

#[test]
fn any_input_and_any_misuse_ends_with_status_0_and_no_output() {
    let home = Home::new();
    let prompt =
        |value: &str| format!(r#"{{"hook_event_name":"UserPromptSubmit","prompt":{value}}}"#);
    let deep = "[".repeat(100_000);
    for input in [
        "",
        " \n",
        "{",
        "[]",
        "null",
        "{}",
        "\0\u{1}",
        &deep,
        &prompt("5"),
        r#"{"hook_event_name":"New"}"#,
    ] {
        assert_eq!(hook(&home, "codex", input), Value::Null, "{input:.40}");
        assert_eq!(hook(&home, "cursor", input), json!({}), "{input:.40}");
    }
    assert_eq!(hook(&home, "codex", prompt("null")), Value::Null);
    assert_eq!(hook(&home, "cursor", prompt("null")), json!({ "continue": true }));
    assert_eq!(hook(&home, "codex", vec![b'x'; 65 << 20]), Value::Null);
    for arguments in [&["hook"][..], &["hook", "emacs"], &["hook", "codex", "--new-flag"]] {
        let ran = home.pipe(SHIM, arguments, prompt("\"a remark\""));
        assert!(ran.stderr.starts_with("error: "), "{ran:?}");
        assert_eq!(ran.ok(), "");
    }
    assert_eq!(said(&home, "user"), [""; 0]);
}

#[test]
fn a_hook_whose_input_never_ends_ends_itself_and_notes_that() {
    let home = Home::new();
    let mut command = home.command(SHIM);
    command.args(["hook", "codex"]).env_remove("WAYMARK_TEST_HOOK_MILLIS").stdin(Stdio::piped());
    // On a busy machine a hook may have no time left for its note.
    wait_until("it is noted", || {
        let mut child = command.spawn().unwrap();
        wait_until("the hook has ended", || child.try_wait().unwrap().is_some());
        assert!(child.wait().unwrap().success());
        home.call("capture_health", json!({})).to_string().contains("its input in time")
    });
}

#[test]
fn a_tool_call_of_any_size_and_depth_is_captured() {
    let home = Home::new();
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    let call = format!(
        r#"{{"hook_event_name":"PostToolUse","tool_name":"fetch","tool_input":{deep},"tool_response":"{}"}}"#,
        "x".repeat(9 << 20)
    );
    hook(&home, "codex", call);
    assert_eq!(activities(&home, "tool")[0]["toolName"], "fetch");
    assert!(fs::metadata(home.log()).unwrap().len() < 4_000);
}

#[test]
fn events_wait_redacted_and_arrive_once_when_the_daemon_can_start_again() {
    let home =
        Home::new().with("WAYMARK_EXPORT_KEY", "made-up-value").with("WAYMARK_NAMESPACE", "work");
    break_store(&home);
    let session = Session::new(&home, "codex", "s");
    session.prompt("log in with DB_PASSWORD=made-up-value");
    session.tool(
        "Bash",
        json!({ "command": "DB_PASSWORD=made-up-value psql" }),
        json!("a table's rows"),
    );
    session.stop("You are logged in.");
    Session::new(&home.with("WAYMARK_CAPTURE", "off"), "codex", "off").prompt("an excluded remark");

    let copies: Vec<_> =
        waiting(&home).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    assert_eq!(copies.len(), 3);
    for text in ["made-up-value", "a table's rows"] {
        assert!(files_holding(&home.store(), text).is_empty(), "{text}");
    }
    home.write(home.store().join("spool/0-torn.json"), "{\"caller\":");
    mend_store(&home);
    // As if the daemon had died after it saved them and before it removed their files.
    for (content, file) in copies {
        fs::rename(home.write("copy", content), file).unwrap();
    }
    wait_until("the spool is empty again", || waiting(&home).is_empty());

    assert_eq!(said(&home, "user"), ["log in with DB_PASSWORD=[REDACTED]"]);
    assert_eq!(super::tagged(&home, "namespace:work").len(), 3);
    assert_eq!(home.log_lines().len(), 3);
}

#[cfg(unix)]
#[test]
fn a_suspended_daemon_saves_each_event_once_in_order_and_takes_nothing_for_injected() {
    use rustix::process::Signal;

    use crate::support::signal;

    let home = Home::new();
    home.remember("The thumbnail resizer consumes the media-jobs queue.");
    let (pid, prompt) =
        (home.daemon_pid().unwrap(), "which queue does the thumbnail resizer consume");
    signal(pid, Signal::STOP);
    let hurried = home.with("WAYMARK_TEST_HOOK_MILLIS", "6000");
    let unanswered = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let session = Session::new(&hurried, "codex", "s");
        (session.prompt(prompt), session.stop("A slow answer."), waiting(&home).len())
    }));
    signal(pid, Signal::CONT);
    assert_eq!(unanswered.unwrap(), (String::new(), Value::Null, 2));

    wait_until("the spool is empty", || waiting(&home).is_empty());
    assert!(Session::new(&home, "codex", "s").prompt(prompt).contains("media-jobs"));
    let log = crate::support::each(&home.log_lines().into(), "text");
    assert_eq!(log[1..], [prompt, "A slow answer.", "Injected 1 memory"]);
    let next = Session::new(&home.at("other"), "codex", "next");
    assert_eq!(next.start("startup"), "", "one hiccup is no news");
}

#[test]
fn a_session_that_started_without_the_daemon_gets_its_opening_at_the_next_prompt() {
    let home = Home::new();
    approve(&home, "Releases are signed with minisign.", &[]);
    break_store(&home);
    let session = Session::new(&home, "codex", "s");
    assert!(!session.start("startup").contains("minisign"));
    mend_store(&home);
    assert!(session.prompt("hello there").contains("minisign"));
    assert_eq!(session.prompt("hello again"), "");
}

#[test]
fn an_outage_is_mentioned_once_and_the_next_one_again() {
    let home = Home::new();
    let start = |id: &str| {
        Session::new(&home.at("other"), "codex", id)
            .send("SessionStart", json!({ "source": "startup" }))
    };
    let session = Session::new(&home, "codex", "s");
    session.prompt("a first remark");
    let healthy = home.call("capture_health", json!({}));
    assert!(
        healthy["harnesses"][1]["lastCapture"].is_string()
            && healthy["harnesses"][0]["lastCapture"].is_null()
    );

    break_store(&home);
    session.prompt("a second remark");
    assert!(health_of(&home).failing);
    let told = start("a");
    assert!(told["systemMessage"].as_str().unwrap().contains("cannot start the daemon"), "{told}");
    assert!(super::context(&told).starts_with("<waymark-notice>"));
    session.prompt("a third remark");
    assert_eq!(start("b"), Value::Null);
    mend_store(&home);
    assert!(!health_of(&home).failing);
    assert_eq!(start("c"), Value::Null);

    break_store(&home);
    session.prompt("a fourth remark");
    mend_store(&home);
    assert!(start("d")["systemMessage"].as_str().unwrap().contains("answers now"));
    assert_eq!((start("e"), said(&home, "user").len()), (Value::Null, 4));
}

#[test]
fn a_full_spool_turns_away_tool_calls_first_and_says_so() {
    let home = Home::new();
    break_store(&home);
    let fill = |range: std::ops::Range<usize>| {
        range.for_each(|index| {
            drop(home.write(home.store().join(format!("spool/{index}.json")), "{}"))
        });
    };
    let session = Session::new(&home, "codex", "s");
    fill(0..spool::MAX_EVENTS / 2);
    session.tool("Bash", json!({ "command": "ls" }), json!(""));
    session.prompt("a remark that is kept");
    assert_eq!(waiting(&home).len(), spool::MAX_EVENTS / 2 + 1);
    fill(0..spool::MAX_EVENTS - 1);
    session.prompt("a remark that is dropped");
    assert_eq!(waiting(&home).len(), spool::MAX_EVENTS);
    assert!(session.start("startup").contains("the spool is full"));

    mend_store(&home);
    assert_eq!(said(&home, "user"), ["a remark that is kept"]);
}

#[test]
fn hooks_that_race_to_start_the_daemon_lose_nothing() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for index in 0..8 {
            let home = &home;
            scope.spawn(move || {
                Session::new(home, "codex", &format!("s{index}")).prompt("a shared remark")
            });
        }
    });
    wait_until("the spool is empty", || waiting(&home).is_empty());
    assert_eq!(said(&home, "user").len(), 8);
}

#[test]
fn settings_that_cannot_be_read_stop_capture_and_that_is_mentioned() {
    let home = Home::new();
    home.configure("capture_exclude = [\"~/project");
    Session::new(&home, "codex", "s").prompt("a remark that may be private");
    assert_eq!((said(&home, "user").len(), waiting(&home).len()), (0, 0));
    let notice = Session::new(&home, "codex", "next").start("startup");
    assert!(
        notice.contains("config.toml, line 1") && notice.contains("To fix it: correct"),
        "{notice}"
    );
}

#[cfg(unix)]
#[test]
fn a_store_that_takes_no_writes_still_recalls_and_the_event_waits() {
    let home = Home::new();
    home.remember("The thumbnail resizer consumes the media-jobs queue.");
    home.stop_daemon();
    // The daemon inherits this limit on the size of its files, which is far below that of the prompt.
    home.pipe(
        "sh",
        &["-c", "ulimit -f 400 && exec \"$0\" daemon start", crate::support::WAYMARK],
        "",
    )
    .ok();
    let prompt =
        format!("which queue does the thumbnail resizer consume {}?", ". ".repeat(300_000));
    assert!(Session::new(&home, "codex", "s").prompt(&prompt).contains("media-jobs"));
    assert!(health_of(&home).failing);
    assert_eq!(waiting(&home).len(), 1);

    home.run(&["daemon", "restart"]).ok();
    wait_until("the spool is empty", || waiting(&home).is_empty());
    assert_eq!(said(&home, "user").len(), 1);
}
