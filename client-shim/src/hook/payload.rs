//! What the harnesses send to a hook.

use std::{
    env,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use waymark_protocol::{
    Harness, Result,
    harness::{DELEGATING_TOOL, Trigger},
    ids,
    ops::hooks::Moment,
    text,
};

use super::transcript;

/// The longest id or name that is passed on.
pub(super) const LABEL_CHARS: usize = 200;

/// The fields that we use, of every harness and event. Those that a tool fills can be large and of
/// any shape, so they are parsed only when they are needed.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    /// The inner `None` is a `null`, which says more than a missing field.
    #[serde(deserialize_with = "given")]
    pub(super) transcript_path: Option<Option<PathBuf>>,
    source: Option<String>,
    trigger: Option<String>,
    prompt: Option<Prompt>,
    /// What was typed after `/compact`, for which no prompt is sent.
    pub(super) custom_instructions: Option<String>,
    agent_id: Option<String>,
    pub(super) prompt_id: Option<String>,
    turn_id: Option<String>,
    last_assistant_message: Option<String>,
    stop_hook_active: Option<bool>,

    pub(super) tool_name: Option<String>,
    pub(super) tool_use_id: Option<String>,
    pub(super) tool_input: Option<Box<RawValue>>,
    pub(super) tool_response: Option<Box<RawValue>>,
    pub(super) error: Option<Box<RawValue>>,
    pub(super) duration_ms: Option<f64>,

    // Gemini CLI's own.
    timestamp: Option<Box<RawValue>>,
    prompt_response: Option<String>,

    // Cursor's own.
    conversation_id: Option<String>,
    generation_id: Option<String>,
    workspace_roots: Option<Vec<String>>,
    text: Option<String>,
    status: Option<String>,
    loop_count: Option<u64>,
    pub(super) tool_output: Option<Box<RawValue>>,
    pub(super) error_message: Option<Box<RawValue>>,
    pub(super) duration: Option<f64>,

    // Copilot CLI's own. A subagent has a session id of its own there.
    parent_agent_id: Option<String>,
    pub(super) tool_result: Option<Box<RawValue>>,

    // Kimi Code's own.
    pub(super) tool_call_id: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Prompt {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Debug, Deserialize)]
struct Part {
    text: Option<String>,
}

impl Payload {
    pub(super) fn name(&self) -> &str {
        // Copilot CLI leaves the name out of this one event.
        let unnamed = if self.parent_agent_id.is_some() { "SubagentStart" } else { "" };
        self.hook_event_name.as_deref().unwrap_or(unnamed)
    }

    /// Several harnesses also run the hooks that are registered for another.
    pub(super) fn sender(&self, registered_for: Harness) -> Harness {
        let is_in_vscode = |transcript: &Path| {
            transcript.iter().any(|name| name.eq_ignore_ascii_case("github.copilot-chat"))
        };
        // A program that one of them starts may inherit its variables, so the payload must fit too.
        let may_be_run_by = |variable: &str| {
            registered_for == Harness::ClaudeCode && env::var_os(variable).is_some()
        };
        if self.conversation_id.is_some() && self.workspace_roots.is_some() {
            Harness::Cursor
        } else if self.transcript().is_some_and(is_in_vscode) {
            Harness::Vscode
        } else if may_be_run_by("COPILOT_PROJECT_DIR") && self.timestamp.is_some() {
            Harness::CopilotCli
        } else if may_be_run_by("DEVIN_PROJECT_DIR") && self.transcript().is_none() {
            Harness::Devin
        } else {
            registered_for
        }
    }

    /// An event that names no session is a session of its own.
    pub(super) fn session(&self) -> Result<String> {
        first_label([&self.conversation_id, &self.parent_agent_id, &self.session_id])
            .map_or_else(|| ids::random_hex(16), Ok)
    }

    pub(super) fn folder(&self) -> Option<PathBuf> {
        // On Windows, Cursor writes `/C:/code`.
        let root = self.workspace_roots.iter().flatten().next().map(|root| {
            PathBuf::from(if cfg!(windows) { root.trim_start_matches('/') } else { root })
        });
        root.into_iter().chain(self.cwd.clone()).find(|folder| folder.is_absolute())
    }

    pub(super) fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_ref()?.as_deref()
    }

    pub(super) fn disclaims_transcript(&self) -> bool {
        self.transcript_path == Some(None)
    }

    /// The time that Gemini CLI and Copilot CLI give each event, which is all that they have for an id.
    pub(super) fn stamp(&self) -> Option<String> {
        first_label([&self.timestamp.as_ref().map(|time| time.get().replace('"', ""))])
    }

    pub(super) fn subagent(&self) -> Option<String> {
        first_label([&self.agent_id])
    }

    pub(super) fn turn(&self) -> Option<String> {
        first_label([&self.prompt_id, &self.turn_id, &self.generation_id]).or_else(|| self.stamp())
    }

    pub(super) fn moment(&self, harness: Harness) -> Option<Moment> {
        let may_go_on = self.stop_hook_active != Some(true)
            && self.loop_count.is_none_or(|count| count == 0)
            && self.status.as_deref().is_none_or(|status| status == "completed");
        Some(match harness.trigger(self.name())? {
            // What an agent asks of a subagent, and is told by it, is no part of the conversation.
            Trigger::Prompt | Trigger::AnswerAndStop if self.parent_agent_id.is_some() => {
                return None;
            }
            Trigger::SessionStart => match self.source.as_deref() {
                Some("resume") => Moment::Resume,
                Some("compact" | "clear") => Moment::Compacted,
                _ => Moment::Start,
            },
            Trigger::SubagentStart => Moment::SubagentStart,
            Trigger::Delegation if self.tool_name.as_deref() == Some(DELEGATING_TOOL) => {
                Moment::SubagentStart
            }
            Trigger::Prompt => Moment::Prompt,
            Trigger::Tool | Trigger::ToolFailure => Moment::Tool,
            Trigger::AnswerAndStop | Trigger::Stop if may_go_on => Moment::Stop,
            Trigger::AnswerAndStop | Trigger::Answer => Moment::Answer,
            Trigger::Compaction => Moment::Compacting,
            Trigger::ManualCompaction if self.trigger.as_deref() == Some("manual") => {
                Moment::Compacting
            }
            Trigger::ManualCompaction | Trigger::Stop | Trigger::Delegation | Trigger::OwnCall => {
                return None;
            }
        })
    }

    pub(super) fn prompt(&self) -> String {
        match &self.prompt {
            Some(Prompt::Text(text)) => text.clone(),
            Some(Prompt::Parts(parts)) => {
                parts.iter().filter_map(|part| part.text.as_deref()).collect::<Vec<_>>().join("\n")
            }
            None => String::new(),
        }
    }

    pub(super) fn answer(&self, harness: Harness) -> Option<String> {
        let Some(joined) = &self.prompt_response else {
            let given = self.last_assistant_message.as_ref().or(self.text.as_ref()).cloned();
            return given.or_else(|| match harness {
                Harness::CopilotCli | Harness::Vscode => {
                    let file = self.transcript()?;
                    transcript::once_written(|| transcript::copilot_answer(file))
                }
                Harness::KimiCode => {
                    let session = self.session_id.as_deref()?;
                    transcript::once_written(|| transcript::kimi_answer(session))
                }
                _ => None,
            });
        };
        // Gemini CLI joins its commentary, its answer and any earlier answer of the turn.
        let last = self.transcript().and_then(transcript::last_gemini_message);
        last.filter(|last| joined.trim_end().ends_with(last.trim()))
            .or_else(|| (self.stop_hook_active != Some(true)).then(|| joined.clone()))
    }
}

fn given<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<PathBuf>>, D::Error> {
    Option::deserialize(field).map(Some)
}

/// The first value that is not blank.
pub(super) fn first_label<const N: usize>(values: [&Option<String>; N]) -> Option<String> {
    let labels = values.into_iter().flatten().map(|value| text::preview(value, LABEL_CHARS));
    labels.into_iter().find(|label| !label.is_empty())
}
