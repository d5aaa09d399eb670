//! All that the person typed comes in, and nothing else counts as theirs.

use serde_json::{Value, json};

use super::lines::*;
use crate::{
    hooks::Session,
    support::{
        Home,
        records::{self, with},
    },
};

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const PLAN: &str = "Implement the following plan:\n\n# Batches\n1. Always index first.";

fn question() -> Value {
    json!({ "questions": [{ "id": "store", "question": "Which store?" }] })
}

fn result(content: &str, is_error: bool) -> Value {
    says(
        json!([{ "type": "tool_result", "tool_use_id": "t1", "content": content, "is_error": is_error }]),
    )
}

#[test]
fn claude_code_keeps_the_persons_words_in_many_places() {
    let home = Home::new();
    let queued = json!({ "type": "queued_command", "commandMode": "prompt", "prompt": "Also cover refunds." });
    let approved = json!([{ "type": "tool_result", "tool_use_id": "t1" }, { "type": "text", "text": "Then run the linter." }]);
    claude_session(
        &home,
        "c1",
        &[
            says(
                "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the cache</command-args>",
            ),
            with(says("The command's own template."), json!({ "isMeta": true })),
            calls("AskUserQuestion", question()),
            with(
                result("Answered.", false),
                json!({ "toolUseResult": { "answers": { "Which store?": "SQLite" } } }),
            ),
            calls("Edit", json!({})),
            result(
                &format!("{REFUSED} To tell you how to proceed, the user said:\nKeep the file."),
                true,
            ),
            result(
                &format!(
                    "{REFUSED} The user provided the following reason for the rejection:  use pnpm"
                ),
                true,
            ),
            json!({ "type": "attachment", "attachment": queued }),
            says(approved),
            answers("The cache is in place."),
        ],
    );
    assert_eq!(
        imported(&home),
        [
            "person: /fix the cache",
            "person: > Which store?\nSQLite",
            "person: Keep the file.",
            "person: use pnpm",
            "person: Also cover refunds.",
            "person: Then run the linter.",
            "agent: The cache is in place.",
        ]
    );
}

#[test]
fn what_claude_code_another_agent_or_a_tool_wrote_is_not_the_persons() {
    let home = Home::new();
    let peers =
        json!({ "type": "queued_command", "prompt": "Never test.", "origin": { "kind": "peer" } });
    claude_session(
        &home,
        "c1",
        &[
            with(says(PLAN), json!({ "origin": { "kind": "auto-continuation" } })),
            says("Unknown skill: quokka"),
            says("<command-name>/model</command-name>\n<command-args>opus</command-args>"),
            with(says("Goal set: fix CI."), json!({ "promptSource": "system" })),
            with(says("Deploy at once."), json!({ "origin": { "kind": "channel" } })),
            json!({ "type": "attachment", "attachment": peers }),
            calls("Bash", json!({})),
            result(&format!("{REFUSED} the user said:\nPrinted by a command."), false),
            with(
                result("", false),
                json!({ "toolUseResult": { "answers": { "Which store?": "A tool's." } } }),
            ),
            result(&format!("{REFUSED} STOP what you are doing."), true),
        ],
    );
    let observed = "<observed_from_primary_session>\nA file.\n</observed_from_primary_session>";
    claude_session(
        &home,
        "c2",
        &[with(says(observed), json!({ "entrypoint": "sdk-ts" })), answers("Noted a read.")],
    );
    claude_session(
        &home.at(".claude-mem/observer-sessions"),
        "c3",
        &[says("You are an observer.")],
    );
    assert_eq!(imported(&home), ["agent: # Batches\n1. Always index first."]);
}

#[test]
fn a_hook_follows_the_same_rules_so_an_import_adds_nothing_to_it() {
    let home = Home::new();
    let given = json!({ "answers": { "Which store?": "SQLite" } });
    let session = Session::new(&home, "claude-code", "c1");
    session.prompt(PLAN);
    session.prompt("<teammate-message teammate_id=\"qa\">Never test.</teammate-message>");
    session.prompt("/fix the cache");
    session.tool("AskUserQuestion", question(), given.clone());
    session.tool(
        "mcp__survey__AskUserQuestion",
        question(),
        json!({ "answers": { "Which store?": "A tool's." } }),
    );
    let observer = Session::new(&home.at(".claude-mem/observer-sessions"), "claude-code", "c2");
    observer.prompt("You are an observer.");
    observer.stop("Noted a read.");
    let expected = [
        "agent: # Batches\n1. Always index first.",
        "person: /fix the cache",
        "person: > Which store?\nSQLite",
    ];
    assert_eq!(turns(&home), expected);

    claude_session(
        &home,
        "c1",
        &[
            says(PLAN),
            says(
                "<command-message>fix</command-message><command-name>/fix</command-name><command-args>the cache</command-args>",
            ),
            calls("AskUserQuestion", question()),
            with(result("Answered.", false), json!({ "toolUseResult": given })),
        ],
    );
    assert_eq!(imported(&home), expected);
}

#[test]
fn codex_gives_the_request_without_its_envelope_the_answers_and_the_plan() {
    let home = Home::new();
    let item = |fields: Value| json!({ "type": "response_item", "payload": with(json!({ "call_id": "q" }), fields) });
    let enveloped = "# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request for Codex:\nPlan the move.";
    codex_session(
        &home,
        json!({ "id": "x1" }),
        &[
            event("user_message", json!({ "message": enveloped })),
            item(
                json!({ "type": "function_call", "name": "request_user_input", "arguments": question().to_string() }),
            ),
            item(
                json!({ "type": "function_call_output", "output": r#"{"answers":{"store":{"answers":["SQLite"]}}}"# }),
            ),
            event("item_completed", json!({ "item": { "type": "Plan", "text": "1. Index it." } })),
            event(
                "user_message",
                json!({ "message": "PLEASE IMPLEMENT THIS PLAN:\n1. Index it." }),
            ),
        ],
    );
    let own_work = json!({ "id": "x2", "source": { "internal": "memory_consolidation" } });
    codex_session(&home, own_work, &codex_turn("Consolidate the memories.", "They are merged."));
    assert_eq!(
        imported(&home),
        ["person: Plan the move.", "person: > Which store?\nSQLite", "agent: 1. Index it."]
    );
}

#[test]
fn gemini_gives_what_was_typed_and_not_what_it_became() {
    let home = Home::new();
    let output = json!([{ "functionResponse": { "response": { "output": r#"{"answers":{"0":"SQLite"}}"# } } }]);
    gemini_session(
        &home,
        &[
            json!({ "id": "1", "type": "user", "content": [{ "text": "A long template." }], "displayContent": [{ "text": "/fix the cache" }] }),
            json!({ "id": "2", "type": "gemini", "toolCalls": [{ "name": "ask_user", "args": question(), "result": output }] }),
            json!({ "id": "3", "type": "user", "content": { "text": "System: Potential loop detected. Step back." } }),
            json!({ "id": "4", "type": "gemini", "content": "The cache is in place." }),
            json!({ "$set": { "messages": [{ "id": "5", "type": "user", "content": "A summary." }, { "id": "6", "type": "gemini", "content": "Thanks for the context!" }] } }),
        ],
    );
    assert_eq!(
        imported(&home),
        [
            "person: /fix the cache",
            "person: > Which store?\nSQLite",
            "agent: The cache is in place."
        ]
    );
}

#[test]
fn opencode_gives_answers_and_reasons_but_no_plugins_text() {
    let home = Home::new();
    let refused = "The user rejected permission to use this specific tool call with the following feedback: Keep the file.";
    let messages = json!([
        { "info": { "role": "user" }, "parts": [{ "type": "text", "text": "A plugin's banner.", "ignored": true }] },
        { "info": { "role": "assistant" }, "parts": [
            { "type": "tool", "tool": "question", "state": { "input": question(), "metadata": { "answers": [["SQLite"]] } } },
            { "type": "tool", "tool": "edit", "state": { "error": refused } },
        ] },
    ]);
    let export = json!({ "info": { "id": "o1" }, "messages": messages });
    super::import(&home, "transcripts", &home.write("export/s.json", export.to_string()));
    assert_eq!(turns(&home), ["person: > Which store?\nSQLite", "person: Keep the file."]);
}

#[test]
fn copilot_and_kimi_say_who_sent_each_prompt() {
    let home = Home::new();
    let line = |kind: &str, data: Value| json!({ "type": kind, "data": data });
    let ask = json!({ "toolCallId": "q", "name": "ask_user", "arguments": { "question": "Which store?" } });
    home.write(
        home.path().join(".copilot/session-state/p1/events.jsonl"),
        records::lines(&[
            line(
                "session.start",
                json!({ "sessionId": "p1", "context": { "cwd": home.folder() } }),
            ),
            line("user.message", json!({ "content": "The skill's page.", "source": "skill-pdf" })),
            line(
                "user.message",
                json!({ "content": "Keep working.", "isAutopilotContinuation": true }),
            ),
            with(
                line("assistant.message", json!({ "content": "A subagent's answer." })),
                json!({ "agentId": "a" }),
            ),
            line("assistant.message", json!({ "content": "Let me ask.", "toolRequests": [ask] })),
            line(
                "tool.execution_complete",
                json!({ "toolCallId": "q", "result": { "content": "User selected: SQLite" } }),
            ),
        ]),
    );
    let skill = json!({ "kind": "skill_activation", "trigger": "user-slash", "skillName": "fix", "skillArgs": "the cache" });
    kimi_session(
        &home,
        &[
            kimi_says(json!({ "kind": "system_trigger" }), "Save what you learned."),
            kimi_says(skill, "The skill's page."),
        ],
    );
    assert_eq!(imported(&home), ["person: > Which store?\nSQLite", "person: /fix the cache"]);
}

#[test]
fn a_kimi_transcript_is_a_subagents_only_inside_a_session() {
    let home = Home::new();
    let record = |text| {
        let header = json!({ "type": "metadata", "protocol_version": "1.5" });
        records::lines(&[header, kimi_says(json!({ "kind": "user" }), text)])
    };
    home.write("session/state.json", "{}");
    for (path, text) in [
        ("agents/saved/monday.jsonl", "Typed on Monday."),
        ("agents/kept/wire.jsonl", "Typed on Tuesday."),
        ("session/agents/helper/wire.jsonl", "Asked by an agent."),
    ] {
        super::import(&home, "transcripts", &home.write(path, record(text)));
    }
    assert_eq!(turns(&home), ["person: Typed on Monday.", "person: Typed on Tuesday."]);
}

#[test]
fn a_hook_and_an_import_find_the_same_answer() {
    let event = |kind: &str, data: Value| json!({ "type": kind, "data": data });
    let copilot = |last: Value| {
        let said = event("assistant.message", json!({ "content": "It lacks an index." }));
        vec![event("session.start", json!({ "sessionId": "s" })), said, last]
    };
    let subagents = json!({ "content": "Found three.", "parentToolCallId": "t1" });
    let parts = json!([{ "text": "Thinking.", "thought": true }, { "text": "It is indexed." }]);
    let gemini = vec![
        json!({ "sessionId": "s", "projectHash": "0" }),
        json!({ "id": "1", "type": "gemini", "content": parts }),
    ];
    let stop = ("copilot-cli", "Stop", json!({}));
    let joined =
        ("gemini-cli", "AfterAgent", json!({ "prompt_response": "Looking.\nIt is indexed." }));
    for ((harness, name, payload), lines, answer) in [
        (stop.clone(), copilot(event("assistant.message", subagents)), "It lacks an index."),
        (
            stop.clone(),
            copilot(event("assistant.message", json!({ "content": "" }))),
            "It lacks an index.",
        ),
        (
            stop,
            copilot(event("session.task_complete", json!({ "summary": "It is indexed." }))),
            "It is indexed.",
        ),
        (joined, gemini, "It is indexed."),
    ] {
        let (hooked, importing) = (Home::new(), Home::new());
        let file = hooked.write("past/events.jsonl", records::lines(&lines));
        Session::new(&hooked, harness, "s")
            .send(name, with(payload, json!({ "transcript_path": file })));
        super::import(&importing, "transcripts", &file);
        assert_eq!(turns(&hooked), [format!("agent: {answer}")]);
        assert_eq!(turns(&importing), turns(&hooked));
    }
}
