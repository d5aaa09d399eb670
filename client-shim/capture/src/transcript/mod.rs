//! The shapes in which harnesses write an agent's words. A hook reads a transcript's last answer with
//! them and an import all its answers, so that the two arrive at the same records.

mod content;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

pub use self::content::{Content, Part};

/// The data of an event in which an agent of Copilot CLI speaks.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CopilotReply {
    #[serde(alias = "summary")]
    content: Content,
    /// Marks a subagent's message in older releases.
    parent_tool_call_id: Option<IgnoredAny>,
    /// With any, the text is commentary.
    pub tool_requests: Vec<CopilotCall>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CopilotCall {
    pub tool_call_id: String,
    pub name: String,
    pub arguments: Value,
}

impl CopilotReply {
    pub const EVENTS: [&str; 2] = ["assistant.message", "session.task_complete"];

    pub fn is_subagents(&self) -> bool {
        self.parent_tool_call_id.is_some()
    }

    pub fn text(&self) -> Option<String> {
        self.content.text("")
    }
}

/// What Kimi Code's agent does, in a line of the type [`KimiEvent::LINE`].
#[derive(Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum KimiEvent {
    #[serde(rename = "step.begin")]
    StepBegins,
    #[serde(rename = "content.part")]
    Says { part: Content },
    /// What the step said before was commentary.
    #[serde(rename = "tool.call")]
    Calls {
        #[serde(default)]
        tool_call_id: String,
        #[serde(default)]
        name: String,
        #[serde(default)]
        args: Value,
    },
    #[serde(rename = "tool.result")]
    Returns {
        #[serde(default)]
        tool_call_id: String,
        #[serde(default)]
        result: Value,
    },
    #[serde(other)]
    Other,
}

impl KimiEvent {
    pub const LINE: &str = "context.append_loop_event";
    /// Where in a session's folder the main agent's lines are. Its other agents are subagents.
    pub const MAIN_RECORD: &str = "agents/main/wire.jsonl";
}

/// A message of Gemini CLI, whose tool calls are read as `Call`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GeminiMessage<Call> {
    #[serde(rename = "type")]
    pub speaker: Option<String>,
    #[serde(default)]
    content: Content,
    /// What was typed, before commands and named files were expanded.
    #[serde(default)]
    display_content: Content,
    pub tool_calls: Option<Vec<Call>>,
}

impl<Call> GeminiMessage<Call> {
    pub fn is_agents(&self) -> bool {
        self.speaker.as_deref() == Some("gemini")
    }

    pub fn text(&self) -> Option<String> {
        self.display_content.text("").or_else(|| self.content.text(""))
    }

    /// What goes with a tool call is commentary.
    pub fn answer(&self) -> Option<String> {
        let has_calls = self.tool_calls.as_ref().is_some_and(|calls| !calls.is_empty());
        if self.is_agents() && !has_calls { self.text() } else { None }
    }
}
