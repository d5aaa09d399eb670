//! Reads and hooks while upkeep holds the writer. The upkeep is held still, so no test races it.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::net::UnixStream,
    process::{Child, Stdio},
};

use serde_json::{Value, json};

use crate::support::{
    Home, SHIM, WAYMARK, each, files_holding, files_in, http, kill,
    records::{approve, with},
    wait_until,
};

const RULE: &str = "Invoices are rounded half to even.";

/// A rewrite of the log that is stuck on writing its draft, which is a pipe that nobody reads.
struct Held {
    pipe: File,
    command: Child,
}

impl Held {
    fn compaction(home: &Home) -> Self {
        Self::running(home, &["compact", "--apply"])
    }

    fn running(home: &Home, arguments: &[&str]) -> Self {
        let draft = home.store().join("memory.jsonl.draft");
        home.pipe("mkfifo", &[draft.to_str().unwrap()], "").ok();
        let command = spawn(home, arguments);
        // This returns once the daemon has opened the other end.
        Self { pipe: File::open(draft).unwrap(), command }
    }

    /// The rewrite fails, and the writer is free again.
    fn release(mut self) {
        assert!(self.command.try_wait().unwrap().is_none(), "the upkeep was not held");
        drop(self.pipe);
        self.command.wait().unwrap();
    }
}

fn spawn(home: &Home, arguments: &[&str]) -> Child {
    let mut command = home.command(WAYMARK);
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn line(id: &str, text: &str, more: Value) -> String {
    let at = waymark_protocol::Timestamp::now();
    let record =
        json!({ "id": id, "kind": "memory", "text": text, "createdAt": at, "updatedAt": at });
    format!("{}\n", with(record, more))
}

/// A store with one rule, and more text than a pipe takes.
fn home_with_rule() -> Home {
    let home = Home::new();
    let filler = (0..4).map(|n| line(&format!("filler{n}"), &".".repeat(300_000 + n), json!({})));
    home.write(home.log(), filler.collect::<String>());
    approve(&home, RULE, &[]);
    home
}

fn hook(home: &Home, session: &str, event: &str, mut payload: Value) -> String {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = session.into();
    payload["cwd"] = json!(home.folder());
    home.pipe(SHIM, &["hook", "claude-code"], payload.to_string()).ok()
}

fn prompt(home: &Home, session: &str, text: &str) -> String {
    hook(home, session, "UserPromptSubmit", json!({ "prompt": text }))
}

fn tool_call(home: &Home, number: usize) {
    let call = json!({ "tool_name": "Bash", "tool_use_id": format!("call{number}"),
        "tool_input": { "command": format!("step {number}") }, "tool_response": "" });
    hook(home, "worker", "PostToolUse", call);
}

fn wait_for_spool(home: &Home) {
    wait_until("the spool is empty", || files_in(&home.store().join("spool")).is_empty());
}

fn logged(home: &Home, start: &str) -> Vec<String> {
    let mut texts = each(&home.log_lines().into(), "text");
    texts.retain(|text| text.starts_with(start));
    texts
}

fn steps(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("Tool Bash step {number}")).collect()
}

#[test]
fn hooks_answer_and_their_events_wait_without_threads_and_are_saved_once_in_order() {
    let home = home_with_rule();
    let tasks = format!("/proc/{}/task", home.daemon_pid().unwrap());
    let held = Held::compaction(&home);
    (0..100).for_each(|number| tool_call(&home, number));
    assert!(fs::read_dir(tasks).unwrap().count() < 30);
    assert!(hook(&home, "s", "SessionStart", json!({ "source": "startup" })).contains(RULE));
    assert!(prompt(&home, "other", "how are invoices rounded").contains(RULE));
    assert_eq!(home.search("invoices"), [RULE]);
    assert_eq!(logged(&home, "Tool"), [""; 0]);

    held.release();
    wait_for_spool(&home);
    assert_eq!(logged(&home, "Tool"), steps(100));
    assert_eq!(logged(&home, "Injected").len(), 2);
    assert_eq!(prompt(&home, "s", "how are invoices rounded"), "", "it has the rule already");
    let next = hook(&home, "next", "SessionStart", json!({ "source": "startup" }));
    assert!(!next.contains("failing"), "{next}");
}

#[test]
fn events_that_wait_outlast_a_crash() {
    let home = home_with_rule();
    let pid = home.daemon_pid().unwrap();
    let mut held = Held::compaction(&home);
    (0..3).for_each(|number| tool_call(&home, number));
    prompt(&home, "s", "a remark made during the compaction");
    held.command.kill().unwrap();
    held.command.wait().unwrap();
    kill(pid);
    home.search("invoices");
    wait_for_spool(&home);
    assert_eq!((logged(&home, "Tool"), logged(&home, "a remark").len()), (steps(3), 1));
}

#[test]
fn a_purge_reaches_an_event_that_waits() {
    let (home, secret) = (home_with_rule(), "The side door opens with quokka 4711.");
    let id = home.remember(secret);
    let held = Held::compaction(&home);
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": secret }, "tool_response": "" });
    hook(&home, "s", "PostToolUse", call);
    assert_eq!(files_holding(&home.store().join("spool"), "quokka").len(), 1);
    let mut purge = spawn(&home, &["purge", "--id", &id, "--scrub", "--apply"]);
    held.release();
    assert!(purge.wait().unwrap().success());
    wait_for_spool(&home);
    assert_eq!(files_holding(&home.store(), "quokka"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn reads_answer_while_more_writes_wait_than_there_are_threads() {
    let home = home_with_rule();
    let endpoint = home.json(&["daemon", "status"])["endpoint"].as_str().unwrap().to_owned();
    let held = Held::compaction(&home);
    let send = |number| {
        let body = json!({ "text": format!("Waiting note {number}") }).to_string();
        let mut stream = UnixStream::connect(&endpoint).unwrap();
        let head = "POST /v1/ops/remember HTTP/1.1\r\nHost: localhost\r\nConnection: close";
        write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream
    };
    let waiting: Vec<UnixStream> = (0..150).map(send).collect();
    assert_eq!(home.search("invoices"), [RULE]);
    assert!(prompt(&home, "s", "how are invoices rounded").contains(RULE));

    held.release();
    for mut stream in waiting {
        assert_eq!(http::read_reply(&mut stream).0, 200);
    }
    assert_eq!(logged(&home, "Waiting note").len(), 150);
}

#[test]
fn reads_that_also_write_answer_and_write_later() {
    let home = home_with_rule();
    home.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    let held = Held::compaction(&home);
    let answer = home.call("ask_memory", json!({ "question": "how are invoices rounded" }));
    assert!(answer["answer"].as_str().unwrap().contains(RULE));
    let context = home.call("get_project_memory_context", json!({})).to_string();
    assert!(context.contains("scanned_files: 1"), "{context}");

    held.release();
    let is_logged = |line: &Value| line["id"] == answer["recallId"];
    wait_until("the recall is logged", || home.log_lines().iter().any(is_logged));
}

#[test]
fn reads_and_hooks_answer_during_a_large_import() {
    let home = home_with_rule();
    let notes = (0..6).map(|n| line(&format!("big{n}"), &",".repeat(900_000 + n), json!({})));
    let file = home.write("notes.jsonl", notes.collect::<String>());
    let held = Held::running(&home, &["import", file.to_str().unwrap()]);
    assert!(prompt(&home, "s", "how are invoices rounded").contains(RULE));
    assert_eq!(home.search("invoices"), [RULE]);
    held.release();
    wait_for_spool(&home);
    assert_eq!((logged(&home, "how are").len(), logged(&home, ",").len()), (1, 0));
}

#[test]
fn a_session_start_counts_uncited_turns_without_reading_the_rules() {
    let home = Home::new();
    let turn = |n: usize| {
        let more = json!({ "tags": ["project:project", "role-user", "session:old"],
            "waymark": { "aliases": [format!("alias{n}")] } });
        line(&format!("turn{n}"), &format!("remark {n}"), more)
    };
    let rule = |n: usize| {
        let cited = [format!("turn{}", n % 10), format!("alias{}", 10 + n % 10)];
        let more =
            json!({ "kind": "conclusion", "tags": ["project:project"], "evidenceIds": cited });
        line(&format!("rule{n}"), &format!("Rule {n} {}", ".".repeat(2000)), more)
    };
    // The rules come first, as they may from another machine.
    home.write(home.log(), (0..3000).map(rule).chain((0..50).map(turn)).collect::<String>());
    let start = |id: &str| {
        // The count is otherwise given once a week.
        let mut notes = files_in(&home.store());
        notes.retain(|file| file.extension().is_some_and(|ending| ending == "nudge"));
        notes.iter().for_each(|file| fs::remove_file(file).unwrap());
        hook(
            &home.with("WAYMARK_TOOLS", "core"),
            id,
            "SessionStart",
            json!({ "source": "startup" }),
        )
    };
    assert!(start("first").contains("yet: 30 captured turns"));

    home.run(&["daemon", "restart"]).ok();
    let io = format!("/proc/{}/io", home.daemon_pid().unwrap());
    let bytes_read = || -> u64 {
        let counts = fs::read_to_string(&io).unwrap();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
    };
    let before = bytes_read();
    assert!(start("second").contains("yet: 30 captured turns"));
    assert!(bytes_read() - before < fs::metadata(home.log()).unwrap().len() / 4);

    let cites = json!({ "text": "Remarks are numbered.", "evidenceIds": ["turn20"] });
    let id = home.call("create_conclusion", cites)["proposal"]["id"].clone();
    assert!(start("third").contains("yet: 29 captured turns"));
    home.call("delete_memory", json!({ "id": id }));
    assert!(start("fourth").contains("yet: 29 captured turns"));
}
