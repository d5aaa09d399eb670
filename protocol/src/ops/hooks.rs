//! What hooks send, and the means to see how they behave.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with_macros::skip_serializing_none;

use crate::{Error, RecordId, RecordView, Timestamp, health::CaptureHealth, record::ToolStatus};

crate::operation::operations! {
    /// One moment of the caller's session: captures it, and answers with any context to inject.
    "hook_event": HookEvent => HookReply, Add, [], internal;
    /// What this prompt would have injected in a new session, and why. It saves nothing.
    "preview_recall": PreviewRecall => RecallPreview, Read, [];
    /// When each harness last captured, what went wrong, and how many events wait.
    "capture_health": GetCaptureHealth => CaptureHealth, Read, [], store_wide;
}

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookEvent {
    pub moment: Moment,
    /// When the hook ran.
    pub at: Timestamp,
    /// When the hook stops waiting. After that the event is only captured.
    pub deadline: Option<Timestamp>,
    /// The harness's id for the turn. It tells a text said again from an event sent again.
    #[schemars(length(max = 256))]
    pub turn: Option<String>,
    /// The subagent that it happened in, if the harness says so.
    #[schemars(length(max = 256))]
    pub subagent: Option<String>,
    /// The prompt or the final answer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    pub tool: Option<ToolCall>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    /// A session begins with an empty context.
    Start,
    /// A session goes on with the context that it had.
    Resume,
    /// A session goes on after its context was compacted or cleared.
    Compacted,
    /// The context is about to be compacted, and the harness will not say when it has been.
    Compacting,
    /// A subagent begins, with a context of its own.
    SubagentStart,
    Prompt,
    Tool,
    /// An answer at which the agent cannot be asked to go on.
    Answer,
    /// The agent wants to end its turn, perhaps with an answer.
    Stop,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolCall {
    #[schemars(length(max = 256))]
    pub name: String,
    /// Tells this call from every other of its turn.
    #[schemars(length(max = 256))]
    pub call_id: String,
    pub status: ToolStatus,
    pub exit_code: Option<i64>,
    pub duration_ms: Option<u64>,
    /// The command line, if the tool is a shell.
    pub command: String,
    /// The arguments, as JSON where they fit.
    pub input: String,
    pub output: String,
    /// Whether it changed files, if that can be told.
    pub files_changed: Option<bool>,
    pub changed_files: Vec<String>,
    /// The file that a reading tool was given.
    pub read_file: Option<String>,
    /// Whether the harness drops what a hook says about this call.
    pub drops_context: bool,
    /// Present once the three texts have been cut to previews.
    pub hashes: Option<ToolHashes>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolHashes {
    pub command: Option<String>,
    pub input: Option<String>,
    pub output: Option<String>,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HookReply {
    /// For the model.
    pub context: Option<String>,
    /// What the agent should do before it stops.
    pub before_stopping: Option<String>,
    /// For the person.
    pub message: Option<String>,
    /// Why the event is not on disk yet. The caller should keep it.
    pub unsaved: Option<Error>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PreviewRecall {
    pub prompt: String,
    /// A project's name, id or folder; the caller's if none is given.
    pub project: Option<String>,
    pub namespace: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RecallPreview {
    /// Exactly what the model would be given; empty if nothing.
    pub context: String,
    pub items: Vec<PreviewItem>,
    /// Records that match and would still be left out.
    pub withheld: Vec<Withheld>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PreviewItem {
    pub id: RecordId,
    pub reason: String,
    /// How much of the context it takes.
    pub chars: usize,
    pub record: RecordView,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    pub id: RecordId,
    pub reason: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetCaptureHealth {}

impl Moment {
    /// Whether the agent's context begins here, so that the standing memory belongs in it.
    pub fn opens_context(self) -> bool {
        matches!(self, Self::Start | Self::Resume | Self::Compacted)
    }
}

impl ToolCall {
    /// Whether the tool is one of Waymark's, under whatever prefix the harness gives it.
    pub fn is_ours(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.contains("waymark") || name.contains("pathmark")
    }
}
