//! Synthesis providers and the rerank command, against scripts and a server of the test's own. The real
//! `codex` and `claude` are run by tests/harnesses/providers.test.ts.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    os::unix::fs::PermissionsExt,
    process::Stdio,
    thread::{self, JoinHandle},
};

use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

use crate::support::records::{approve, home_with, propose, record, text};
use crate::support::{Home, WAYMARK, each, files_holding, signal, wait_until};

const CLAIM: &str = "Releases are signed with <minisign>.";
const KEY: &str = "made-up-key-for-a-test";

fn asking(provider: &str) -> Home {
    let home = Home::new().with("PATHMARK_SYNTHESIS_PROVIDER", provider);
    approve(&home, CLAIM, &[]);
    home
}

fn ask(home: &Home) -> Value {
    home.run(&["chat", "how are releases signed?"]).json()
}

/// Why the provider failed. What was recalled must be there all the same.
#[track_caller]
fn failure(home: &Home) -> String {
    let ran = home.run(&["chat", "how are releases signed?"]);
    assert!(ran.stderr.starts_with("warning: ") && !format!("{ran:?}").contains(KEY), "{ran:?}");
    let answer = ran.json();
    assert_eq!(each(&answer["records"], "text"), [CLAIM]);
    text(&answer["synthesisError"]["message"]).into()
}

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path().join(file)).unwrap_or_default()
}

fn script(home: &Home, body: &str) -> std::path::PathBuf {
    let path = home.write(home.path().join("my tools/agent"), format!("#!/bin/sh\n{body}"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    path
}

fn wait_for_end_of(pid: &str) {
    // A process that has ended may stay listed until its new parent collects it.
    let is_zombie =
        || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    let process = Pid::from_raw(pid.parse().unwrap()).unwrap();
    wait_until("the command's child ends", || {
        rustix::process::test_kill_process(process).is_err() || is_zombie()
    });
}

#[test]
fn a_command_gets_the_quoted_notes_and_words_the_answer() {
    let home = asking("command")
        .with(
            "PATHMARK_CHAT_COMMAND",
            r#"cat > ~/prompt; echo "hooks $WAYMARK_HOOKS, key '$PATHMARK_EXPORT_KEY'""#,
        )
        .with("PATHMARK_EXPORT_KEY", KEY);
    propose(&home, "Releases are signed by hand.", &[]);
    let question = "how are releases signed? $(touch ~/ran)";
    let answer =
        home.shim(&["--tools", "core"]).call("ask_memory", json!({ "question": question }));
    assert_eq!(
        json!([answer["answer"], answer["synthesis"]]),
        json!(["hooks off, key ''", "command"])
    );
    let prompt = read(&home, "prompt");
    assert!(
        prompt.contains("signed with &lt;minisign&gt;") && prompt.contains(question),
        "{prompt}"
    );
    assert!(!prompt.contains("by hand") && !home.path().join("ran").exists());

    fs::remove_file(home.path().join("prompt")).unwrap();
    assert_eq!(home.call("ask_memory", json!({"question": "zebra"}))["retrievalMode"], "no_match");
    assert_eq!(read(&home, "prompt"), "");
}

#[test]
fn a_failed_command_names_its_cause_and_no_key() {
    let home = asking("command").with("SOME_API_KEY", KEY);
    assert!(failure(&home).contains("chat_command"));
    for (command, cause) in [
        ("echo \"refused $SOME_API_KEY\" >&2; exit 3", "(exit status: 3): refused [REDACTED]"),
        ("true", "empty"),
        ("head -c 9000000 /dev/zero; sleep 600", "8 MiB"),
    ] {
        let message = failure(&home.with("WAYMARK_CHAT_COMMAND", command));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_time_out_or_an_interrupt_ends_the_command_and_its_children() {
    let home =
        asking("command").with("WAYMARK_CHAT_COMMAND", "sleep 600 & echo $! > ~/child; wait");
    let mut chat = home
        .command(WAYMARK)
        .args(["chat", "releases signed"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the command runs", || read(&home, "child").ends_with('\n'));
    signal(chat.id(), Signal::INT);
    assert_eq!(chat.wait().unwrap().code(), Some(130));
    wait_for_end_of(read(&home, "child").trim());

    fs::remove_file(home.path().join("child")).unwrap();
    // On a busy machine the time may be up before the command has begun.
    wait_until("a command overruns", || {
        assert!(
            failure(&home.with("PATHMARK_CHAT_TIMEOUT_MS", "500"))
                .contains("timed out after 500 ms")
        );
        read(&home, "child").ends_with('\n')
    });
    wait_for_end_of(read(&home, "child").trim());
}

#[test]
fn an_agent_runs_in_an_empty_folder_with_its_model_and_few_variables() {
    let replies = [
        ("codex", r#"{"type":"item.completed","item":{"type":"agent_message","text":"Worded."}}"#),
        ("claude", r#"{"is_error":false,"result":"Worded."}"#),
    ];
    for (provider, reply) in replies {
        let setting = |name: &str| format!("PATHMARK_{}_{name}", provider.to_uppercase());
        let home = asking(provider).with(&setting("MODEL"), "small").with("UNRELATED_TOKEN", KEY);
        assert!(
            failure(&home.with(&setting("COMMAND"), home.path().join("absent")))
                .contains("cannot start")
        );
        let agent = script(
            &home,
            &format!(
                "ls -A > ~/files; env > ~/env; echo \"$*\" > ~/flags; cat > ~/prompt; echo '{reply}'"
            ),
        );
        home.write("README.md", "in the project");
        let answer = ask(&home.with(&setting("COMMAND"), agent));
        assert_eq!(json!([answer["answer"], answer["synthesis"]]), json!(["Worded.", provider]));
        assert!(
            read(&home, "flags").contains("--model small")
                && read(&home, "prompt").contains("minisign")
        );
        assert!(
            read(&home, "env").contains("WAYMARK_HOOKS=off") && !read(&home, "env").contains(KEY)
        );
        assert_eq!(read(&home, "files"), "");
    }
}

#[test]
fn a_codex_that_lacks_a_switch_is_run_without_it() {
    let home = asking("codex");
    let older = r#"case "$*" in *features.goals*) echo 'unknown configuration field `features.goals`' >&2; exit 1;; esac
        echo "$*" > ~/flags; echo '{"type":"item.completed","item":{"type":"agent_message","text":"Worded."}}'"#;
    assert_eq!(ask(&home.with("WAYMARK_CODEX_COMMAND", script(&home, older)))["answer"], "Worded.");
    assert!(read(&home, "flags").contains("features.hooks=false"));
}

/// A server for one request, which it gives back. With no reply it waits until the client hangs up.
fn serve(home: &Home, reply: Option<(u16, String)>) -> (Home, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = home
        .with("PATHMARK_OPENAI_BASE_URL", format!("http://{}/v1/", listener.local_addr().unwrap()))
        .with("PATHMARK_OPENAI_API_KEY", KEY)
        .with("PATHMARK_OPENAI_MODEL", "small");
    let server = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut request = String::new();
        let Some((status, body)) = reply else {
            let _ = stream.read_to_string(&mut request);
            return request;
        };
        while !request.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut request).unwrap() > 0);
        }
        let length = request
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .unwrap();
        stream.by_ref().take(length).read_to_string(&mut request).unwrap();
        write!(
            stream.get_mut(),
            "HTTP/1.1 {status} X\r\nlocation: /moved\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        request
    });
    (home, server)
}

#[test]
fn an_openai_compatible_server_is_asked_over_http() {
    let home = asking("openai-compatible");
    for content in [
        json!(" Worded. "),
        json!([{"type": "text", "text": "Wor"}, {"type": "text", "text": "ded."}]),
    ] {
        let (home, server) = serve(
            &home,
            Some((200, json!({"choices": [{"message": {"content": content}}]}).to_string())),
        );
        let answer = ask(&home);
        assert_eq!(
            json!([answer["answer"], answer["synthesis"]]),
            json!(["Worded.", "openai-compatible"])
        );
        let request = server.join().unwrap();
        assert!(
            request.starts_with("POST /v1/chat/completions ")
                && request.contains(&format!("Bearer {KEY}")),
            "{request}"
        );
        let body: Value = serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert!(
            body["model"] == "small" && text(&body["messages"][0]["content"]).contains("minisign")
        );
        assert_eq!(home.call("get_config", json!({}))["openaiApiKey"], "set");
    }
    assert!(files_holding(&home.store(), KEY).is_empty());
}

#[test]
fn a_servers_error_replies_are_named_without_the_key() {
    let home = asking("openai-compatible");
    for (status, body, cause) in [
        (
            401,
            json!({"error": {"message": format!("Bad key {KEY}")}}).to_string(),
            "401 Unauthorized): Bad key [REDACTED]",
        ),
        (429, "slow down".into(), "429 Too Many Requests): slow down"),
        (500, String::new(), "500"),
        (307, String::new(), "307"),
        (200, "<html>Sign in".into(), "no completion"),
        (200, r#"{"choices":[{"message":{"content":null}}]}"#.into(), "empty"),
    ] {
        let message = failure(&serve(&home, Some((status, body))).0);
        assert!(message.contains(cause), "{message}");
    }
    let silent = serve(&home, None).0;
    assert!(failure(&silent.with("WAYMARK_CHAT_TIMEOUT_MS", "300")).contains("timed out"));
    assert!(
        failure(&silent.with("WAYMARK_OPENAI_BASE_URL", "not an address"))
            .contains("openai_base_url")
    );
    assert!(failure(&home).contains("openai_model"));
}

fn caches() -> Home {
    home_with(&[
        record("best", "Redis cache eviction uses the lru policy.", json!({})),
        record("next", "Cache eviction was slow in the gateway.", json!({})),
        record("apart", "Old entries are thrown out first.", json!({})),
        record(
            "pending",
            "Cache eviction is off.",
            json!({"kind": "conclusion", "tags": ["approval-pending"]}),
        ),
    ])
}

#[test]
fn the_rerank_command_orders_every_kind_of_search_but_only_among_its_candidates() {
    let home = caches().with(
        "PATHMARK_RERANK_COMMAND",
        r#"cat > ~/input; echo '{"ids":["pending","apart","next","none"]}'"#,
    );
    let mut agent = home.shim(&["--tools", "pathmark"]);
    for tool in ["search_memory", "recall_memory", "get_context"] {
        let found = agent.call(tool, json!({"query": "cache eviction", "limit": "3"}));
        assert_eq!(each(&found["usedMemories"], "id"), ["apart", "next", "best"], "{tool}");
    }
    let explained =
        agent.call("search_memory", json!({"query": "cache eviction", "explain": true}));
    assert!(explained["explanations"]["best"]["terms"][0].is_object(), "{explained}");
    let input: Value = serde_json::from_str(&read(&home, "input")).unwrap();
    assert_eq!(input["query"], "cache eviction");
    assert_eq!(
        input["candidates"][2].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["id", "kind", "text", "tags", "createdAt", "updatedAt"]
    );
    assert!(!input.to_string().contains("pending"));
    assert_eq!(
        each(&agent.call("ask_memory", json!({"question": "cache eviction"}))["records"], "id"),
        ["next", "best"]
    );

    let one = home
        .with("PATHMARK_HYBRID_CANDIDATES", "1")
        .json(&["search", "redis", "cache", "eviction"]);
    assert_eq!(each(&one["results"], "id"), ["best", "next"]);
}

#[test]
fn when_the_rerank_command_fails_the_built_in_order_stands() {
    let home = caches();
    for (command, millis, cause) in [
        ("exit 2", "60000", "exit status: 2"),
        ("echo nonsense", "60000", "list of ids"),
        ("sleep 600", "200", "timed out"),
    ] {
        let home = home
            .with("WAYMARK_RERANK_COMMAND", command)
            .with("PATHMARK_RETRIEVAL_TIMEOUT_MS", millis);
        let found = home.call("search_memory", json!({"query": "redis cache eviction"}));
        assert_eq!(each(&found["results"], "id"), ["best", "next"]);
        assert!(text(&found["rerankError"]["message"]).contains(cause), "{found}");
    }
}
