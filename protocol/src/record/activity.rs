//! What happened in a session, in Pathmark's shapes.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_with_macros::skip_serializing_none;

use crate::{RecordId, json::Object};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Activity {
    Recall(RecallActivity),
    RecallFeedback(FeedbackActivity),
    Tool(Box<ToolActivity>),
    /// A shape that this release does not know.
    #[serde(untagged)]
    Other(Object),
}

impl Activity {
    /// Reads an unknown shape again from its object, in which a repeated key counts once. Such a key
    /// would otherwise make a known shape unknown, but only until the record was written again.
    pub(super) fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {
        match Option::<Self>::deserialize(from)? {
            Some(Self::Other(object)) => {
                Self::deserialize(object).map(Some).map_err(D::Error::custom)
            }
            known => Ok(known),
        }
    }

    /// The texts in it that a person, an agent or a tool wrote.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Tool(tool) => {
                let previews =
                    [&mut tool.command_preview, &mut tool.input_preview, &mut tool.output_preview];
                previews.into_iter().flatten().collect()
            }
            Self::RecallFeedback(feedback) => feedback.note.iter_mut().collect(),
            Self::Recall(_) | Self::Other(_) => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RecallActivity {
    pub query_hash: String,
    pub memory_ids: Vec<RecordId>,
    pub memory_count: usize,
    /// What made a hook inject them. Absent for an explicit recall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    /// Why each memory was injected and what it cost. Empty for an explicit recall.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub injected: Vec<Injected>,
    /// The subagent that was told, unless it was the session's own agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Prompt,
    ToolFailure,
    /// A file was read or changed.
    File,
    SessionStart,
    SubagentStart,
    /// The context was compacted or cleared, so what was injected before is gone from it.
    Compaction,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Injected {
    pub id: RecordId,
    pub reason: String,
    pub chars: usize,
    /// Whether it was only pointed at, and not quoted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pointer: bool,
    /// The records whose words the item showed. A companion has none of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub quotes: Vec<Quote>,
}

/// Points at the words that were shown of a record. It holds no copy, so they go when the record does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quote {
    pub id: RecordId,
    /// Tells which of the record's wordings it was.
    pub wording: String,
    /// The first byte of each stretch of that wording, and the byte after it. `None` for all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<(usize, usize)>>,
}

impl Quote {
    pub fn wording_of(text: &str) -> String {
        crate::ids::sha256_hex(text)[..6].to_owned()
    }
}

impl Injected {
    /// Whether it was only quoted within the item before it, as the other turns of a passage are.
    pub fn is_companion(&self) -> bool {
        self.chars == 0
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct FeedbackActivity {
    pub recall_id: RecordId,
    pub relevant_ids: Vec<RecordId>,
    pub irrelevant_ids: Vec<RecordId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolActivity {
    pub tool_name: String,
    pub status: ToolStatus,
    pub files_changed: FilesChanged,
    pub call_id: Option<String>,
    pub command_preview: Option<String>,
    pub command_hash: Option<String>,
    pub input_preview: Option<String>,
    pub input_hash: Option<String>,
    pub output_preview: Option<String>,
    pub output_hash: Option<String>,
    pub exit_code: Option<i64>,
    pub duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed_files: Vec<String>,
    #[serde(flatten)]
    pub unknown: Object,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ToolStatus {
    Success,
    Error,
    #[default]
    Unknown,
}

/// Stored as `true`, `false` or `"unknown"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FilesChanged {
    #[default]
    Unknown,
    #[serde(untagged)]
    Known(bool),
}
