//! `waymark-shim hook`, fed what the harnesses send.

mod capture;
mod exclusion;
mod harnesses;
mod knowledge;
mod known_errors;
mod outage;
mod recall;
mod start;
mod stop_check;

use std::{cell::Cell, path::Path};

use serde_json::{Value, json};

use crate::{
    import::lines::{claude_session, codex_session, event, says},
    support::{Home, SHIM, records::with},
};

/// One session of an agent whose hooks have Claude Code's shape.
pub struct Session {
    home: Home,
    harness: &'static str,
    id: String,
    turns: Cell<u32>,
    calls: Cell<u32>,
}

impl Session {
    pub fn new(home: &Home, harness: &'static str, id: &str) -> Self {
        Self { home: home.clone(), harness, id: id.into(), turns: 0.into(), calls: 0.into() }
    }

    /// The hook's output, or null if it printed nothing.
    #[track_caller]
    pub fn send(&self, event: &str, mut payload: Value) -> Value {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = json!(self.home.folder());
        payload["prompt_id"] = format!("turn-{}", self.turns.get()).into();
        hook(&self.home, self.harness, payload.to_string())
    }

    /// The context that was injected, if any.
    #[track_caller]
    pub fn start(&self, source: &str) -> String {
        context(&self.send("SessionStart", json!({ "source": source })))
    }

    #[track_caller]
    pub fn prompt(&self, text: &str) -> String {
        self.turns.set(self.turns.get() + 1);
        context(&self.send("UserPromptSubmit", json!({ "prompt": text })))
    }

    #[track_caller]
    pub fn tool(&self, name: &str, input: Value, response: Value) -> String {
        self.calls.set(self.calls.get() + 1);
        let id = format!("call-{}", self.calls.get());
        let call = json!({ "tool_name": name, "tool_input": input, "tool_response": response, "tool_use_id": id });
        context(&self.send("PostToolUse", call))
    }

    #[track_caller]
    pub fn shell(&self, command: &str) -> String {
        self.tool("Bash", json!({ "command": command }), json!({ "stdout": "" }))
    }

    #[track_caller]
    pub fn fail(&self, command: &str, error: &str) -> String {
        self.calls.set(self.calls.get() + 1);
        let call = json!({
            "tool_name": "Bash", "tool_input": { "command": command },
            "error": format!("Exit code 1\n{error}"), "tool_use_id": format!("call-{}", self.calls.get()),
        });
        context(&self.send("PostToolUseFailure", call))
    }

    /// A call of a tool such as `Read` or `Edit`.
    #[track_caller]
    pub fn on_file(&self, tool: &str, file: &str) -> String {
        self.tool(tool, json!({ "file_path": self.home.folder().join(file) }), json!({}))
    }

    #[track_caller]
    pub fn turn(&self, prompt: &str, answer: &str) -> &Self {
        self.prompt(prompt);
        self.stop(answer);
        self
    }

    #[track_caller]
    pub fn stop(&self, answer: &str) -> Value {
        self.send("Stop", json!({ "last_assistant_message": answer, "stop_hook_active": false }))
    }
}

#[track_caller]
fn hook(home: &Home, harness: &str, input: impl AsRef<[u8]>) -> Value {
    let output = home.pipe(SHIM, &["hook", harness], input).ok();
    if output.is_empty() { Value::Null } else { serde_json::from_str(&output).unwrap() }
}

pub fn context(output: &Value) -> String {
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn tagged(home: &Home, tag: &str) -> Vec<Value> {
    let mut lines = if home.log().is_file() { home.log_lines() } else { Vec::new() };
    lines.retain(|line| line["tags"].as_array().unwrap().contains(&tag.into()));
    lines
}

/// The texts that were captured with this role, in the order of the log.
fn said(home: &Home, role: &str) -> Vec<String> {
    crate::support::each(&tagged(home, &format!("role-{role}")).into(), "text")
}

fn activities(home: &Home, kind: &str) -> Vec<Value> {
    let all = tagged(home, "pathmark-activity").into_iter().map(|line| line["activity"].clone());
    all.filter(|activity| activity["type"] == kind).collect()
}

/// Writes a Codex transcript of these prompts, where an import looks for it.
pub fn codex_transcript(home: &Home, id: &str, folder: &Path, git: Value, prompts: &[&str]) {
    let line = |prompt| event("user_message", json!({ "message": prompt }));
    let lines: Vec<Value> = prompts.iter().map(line).collect();
    codex_session(home, json!({ "id": id, "cwd": folder, "git": git }), &lines);
}

/// Writes a Claude Code transcript of these prompts, each with the folder that it was typed in.
pub fn claude_transcript(home: &Home, id: &str, branch: &str, prompts: &[(&Path, &str)]) {
    let line = |&(folder, prompt): &(&Path, &str)| {
        with(says(prompt), json!({ "cwd": folder, "gitBranch": branch }))
    };
    claude_session(home, id, &prompts.iter().map(line).collect::<Vec<_>>());
}
