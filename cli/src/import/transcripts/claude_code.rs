//! Claude Code: a line for each content block, among many lines of bookkeeping.

use std::collections::HashSet;

use serde::Deserialize;
use waymark_protocol::{Result, Timestamp};

use super::{
    Format, Probe,
    conversation::{Content, Conversation, Setting},
};
use crate::transfer::Item;

/// A command that the person ran with `!`, and its output.
const SHELL_ECHOES: [&str; 2] = ["<bash-input>", "<bash-stdout>"];

const EDITORS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

#[derive(Default)]
pub(super) struct ClaudeCode {
    /// A resumed session can repeat lines.
    seen: HashSet<String>,
    last_message: Option<String>,
    has_answered: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    uuid: Option<String>,
    session_id: Option<String>,
    cwd: Option<String>,
    git_branch: Option<String>,
    timestamp: Option<Timestamp>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    stop_reason: Option<String>,
    #[serde(default)]
    content: Content,
}

impl Format for ClaudeCode {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let is_message = |kind: Option<&str>| matches!(kind, Some("user" | "assistant"));
        let line = match item.parse::<Line>() {
            Ok(line) if is_message(Some(&line.kind)) => line,
            Err(cause) if is_message(item.parse::<Probe>()?.kind.as_deref()) => return Err(cause),
            _ => return Ok(()),
        };
        if line.is_sidechain == Some(true) || line.uuid.is_some_and(|uuid| !self.seen.insert(uuid))
        {
            return Ok(());
        }
        let branch = line.git_branch.filter(|branch| !branch.is_empty());
        conversation.setting =
            Setting { session: line.session_id, folder: line.cwd, branch, ..Setting::default() };
        let (message, at) = (line.message, line.timestamp);
        if line.kind == "assistant" {
            if message.content.has("tool_use") {
                changed_files(item).for_each(|file| conversation.agent_changes(file));
            }
            self.read_reply(message, at, conversation);
        } else if !message.content.has("tool_result") {
            conversation.turn_ends();
            let is_typed = ![line.is_meta, line.is_compact_summary].contains(&Some(true));
            let text = message
                .content
                .text("\n")
                .filter(|text| !SHELL_ECHOES.iter().any(|echo| text.starts_with(echo)));
            if is_typed && let Some(text) = text {
                conversation.prompt(text, at);
            }
        }
        Ok(())
    }
}

impl ClaudeCode {
    /// Older releases leave `stop_reason` empty, so a tool call that follows counts too.
    fn read_reply(
        &mut self,
        message: Message,
        at: Option<Timestamp>,
        conversation: &mut Conversation,
    ) {
        // The harness's own words, such as the report of a failed request.
        if message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        if message.id.is_none() || message.id != self.last_message {
            if self.has_answered { conversation.turn_ends() } else { conversation.agent_goes_on() }
        }
        let stop_reason = message.stop_reason.as_deref();
        (self.last_message, self.has_answered) = (message.id, stop_reason == Some("end_turn"));
        if stop_reason == Some("tool_use") || message.content.has("tool_use") {
            conversation.agent_goes_on();
        } else if let Some(text) = message.content.text("\n") {
            conversation.agent_adds(text, at);
        }
    }
}

/// Each tool has arguments of its own, so a line that has none of this shape changed nothing.
fn changed_files(item: &Item) -> impl Iterator<Item = String> {
    #[derive(Deserialize)]
    struct Line {
        message: Calls,
    }
    #[derive(Deserialize)]
    struct Calls {
        content: Vec<Call>,
    }
    #[derive(Deserialize)]
    struct Call {
        name: Option<String>,
        input: Option<Arguments>,
    }
    #[derive(Deserialize)]
    struct Arguments {
        #[serde(alias = "notebook_path")]
        file_path: Option<String>,
    }

    let calls = item.parse::<Line>().into_iter().flat_map(|line| line.message.content);
    let edits =
        calls.filter(|call| call.name.as_deref().is_some_and(|name| EDITORS.contains(&name)));
    edits.filter_map(|call| call.input?.file_path)
}
