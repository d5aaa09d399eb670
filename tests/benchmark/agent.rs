//! A session of Claude Code, as far as its hooks show it.

use std::{
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use waymark_protocol::ids;

#[derive(Serialize)]
#[serde(tag = "hook_event_name")]
pub enum Event<'a> {
    SessionStart { source: &'a str },
    UserPromptSubmit { prompt: &'a str },
    PostToolUse(ToolCall<'a>),
    PostToolUseFailure(ToolCall<'a>),
    Stop { last_assistant_message: &'a str },
}

#[derive(Default, Serialize)]
pub struct ToolCall<'a> {
    pub tool_name: &'a str,
    pub tool_use_id: String,
    pub tool_input: ToolInput<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a str>,
}

#[derive(Default, Serialize)]
pub struct ToolInput<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<&'a str>,
}

#[derive(Serialize)]
struct Payload<'a> {
    session_id: &'a str,
    cwd: Option<PathBuf>,
    #[serde(flatten)]
    event: &'a Event<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reply {
    hook_specific_output: Output,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    additional_context: String,
}

impl<'a> Event<'a> {
    pub const START: Self = Self::SessionStart { source: "startup" };

    pub fn shell(command: &'a str) -> Self {
        let tool_input = ToolInput { command: Some(command), file_path: None };
        Self::PostToolUse(ToolCall { tool_name: "Bash", tool_input, ..ToolCall::default() })
    }

    pub fn read(file: PathBuf) -> Self {
        let tool_input = ToolInput { file_path: Some(file), command: None };
        Self::PostToolUse(ToolCall { tool_name: "Read", tool_input, ..ToolCall::default() })
    }

    /// Runs `hook` for it, and gives the context that the agent would get.
    pub fn send(&self, mut hook: Command, session_id: &str) -> Result<String> {
        let cwd = hook.get_current_dir().map(PathBuf::from);
        let payload = serde_json::to_vec(&Payload { session_id, cwd, event: self })?;
        let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().context("no pipe")?.write_all(&payload)?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "the hook failed");
        if output.stdout.trim_ascii().is_empty() {
            return Ok(String::new());
        }
        let reply: Reply = serde_json::from_slice(&output.stdout)?;
        Ok(reply.hook_specific_output.additional_context)
    }

    pub fn send_in_new_session(&self, hook: Command) -> Result<String> {
        self.send(hook, &ids::random_hex(8)?)
    }
}
