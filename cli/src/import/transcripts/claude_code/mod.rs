//! Claude Code: a line for each content block, among many lines of bookkeeping.

mod branches;
mod queue;

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use waymark_capture::{
    transcript::{Content, Part},
    wrappers,
};
use waymark_protocol::{Result, Timestamp};

use self::{branches::Branches, queue::Queue};
use super::{
    Format, Probe,
    conversation::{Conversation, Fate, Location},
};
use crate::transfer::Item;

#[derive(Default)]
pub(super) struct ClaudeCode {
    branches: Branches,
    queue: Queue,
    last_message: Option<String>,
    has_answered: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    session_id: Option<String>,
    cwd: Option<String>,
    git_branch: Option<String>,
    timestamp: Option<Timestamp>,
    entrypoint: Option<String>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    forked_from: Option<Fork>,
    version: Option<String>,
    prompt_id: Option<String>,
    prompt_source: Option<String>,
    #[serde(default)]
    origin: Value,
    #[serde(default)]
    message: Message,
    attachment: Option<Attachment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fork {
    session_id: Option<String>,
}

#[derive(Default, Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    stop_reason: Option<String>,
    #[serde(default)]
    content: Content,
}

/// A prompt that is typed while the agent works is one of these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    #[serde(rename = "type")]
    kind: String,
    command_mode: Option<String>,
    is_meta: Option<bool>,
    #[serde(default)]
    origin: Value,
    #[serde(default)]
    prompt: Content,
}

impl Format for ClaudeCode {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let is_message = |kind: Option<&str>| matches!(kind, Some("user" | "assistant"));
        let mut line = match item.parse::<Line>() {
            Ok(line) if line.kind == "queue-operation" => {
                self.queue.read(item.parse()?, conversation);
                return Ok(());
            }
            Ok(line) => line,
            Err(cause) if is_message(item.parse::<Probe>()?.kind.as_deref()) => return Err(cause),
            Err(_) => return Ok(()),
        };
        // A resumed session can repeat lines.
        let is_repeat = line.uuid.as_ref().is_some_and(|uuid| self.branches.has(uuid));
        if line.is_sidechain == Some(true) || is_repeat {
            return Ok(());
        }
        self.queue.note_line(&line);
        if !is_message(Some(&line.kind)) && line.queued_prompt().is_none() {
            self.branches.add_bookkeeping(&line);
            return Ok(());
        }
        conversation.location = Location {
            session: line.session_id.take(),
            folder: line.cwd.take(),
            branch: line.git_branch.take().filter(|branch| !branch.is_empty()),
            ..Location::default()
        };
        let is_result = line.message.content.has("tool_result");
        if !is_result && line.attachment.is_none() {
            self.queue.hand_over(conversation);
        }
        conversation.turn = self.branches.add_message(&line);
        conversation.line = line.uuid.take();
        conversation.fate = if line.forked_from.is_some() { Fate::Copied } else { Fate::Kept };
        conversation.parents.extend(line.forked_from.take().and_then(|fork| fork.session_id));
        conversation.prompt_ids.extend(line.prompt_id.take());
        if let Some(text) = line.queued_prompt() {
            conversation.person_adds(text, line.timestamp);
        } else if line.kind == "assistant" {
            self.read_reply(item, line.message, line.timestamp, conversation)?;
        } else if is_result {
            read_results(item, &line, conversation)?;
        } else {
            read_prompt(line, conversation);
        }
        Ok(())
    }

    fn finish(&mut self, conversation: &mut Conversation) {
        self.queue.hand_over(conversation);
        conversation.turn_ends();
        let rolled_back = self.branches.rolled_back();
        for said in &mut conversation.said {
            if said.fate == Fate::Kept && rolled_back.contains(&said.turn) {
                said.fate = Fate::RolledBack;
            }
        }
    }
}

impl Line {
    fn is_typed(&self) -> bool {
        ![self.is_meta, self.is_compact_summary].contains(&Some(true))
            && self.prompt_source.as_deref() != Some("system")
            && is_human(&self.origin)
    }

    /// Whether it is a prompt that a rewind can go back to.
    fn begins_turn(&self) -> bool {
        let is_request = |text: String| {
            (self.is_typed() || wrappers::handed_over_plan(&text).is_some())
                && !text.starts_with("<command-name>")
                && !wrappers::strip(&text).is_empty()
        };
        self.kind == "user"
            && !self.message.content.has("tool_result")
            && self.message.content.text("\n").is_some_and(is_request)
    }

    fn queued_prompt(&self) -> Option<String> {
        let queued = self.attachment.as_ref().filter(|queued| {
            queued.kind == "queued_command"
                && queued.command_mode.as_deref().is_none_or(|mode| mode == "prompt")
                && queued.is_meta != Some(true)
                && is_human(&queued.origin)
        })?;
        if self.is_typed() { queued.prompt.text("\n") } else { None }
    }
}

fn read_prompt(line: Line, conversation: &mut Conversation) {
    conversation.turn_ends();
    let Some(text) = line.message.content.text("\n") else { return };
    let folder = conversation.location.folder.as_deref().map(Path::new);
    if wrappers::is_observer(folder, line.entrypoint.as_deref(), &text) {
        conversation.left_out = Some("the session of another memory tool");
    }
    if line.is_typed() || wrappers::handed_over_plan(&text).is_some() {
        conversation.prompt(text, line.timestamp);
    }
}

impl ClaudeCode {
    /// Older releases leave `stop_reason` empty, so a tool call that follows counts too.
    fn read_reply(
        &mut self,
        item: &Item,
        message: Message,
        at: Option<Timestamp>,
        conversation: &mut Conversation,
    ) -> Result<()> {
        // The harness's own words, such as the report of a failed request.
        if message.model.as_deref() == Some("<synthetic>") {
            return Ok(());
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
        let is_followed = |part: &Part| part.name.as_deref().is_some_and(Conversation::follows);
        if message.content.0.iter().any(is_followed) {
            for call in parts(&item.parse()?) {
                let [id, tool] =
                    ["id", "name"].map(|field| call[field].as_str().unwrap_or_default());
                conversation.agent_calls(id, tool, &call["input"]);
            }
        }
        Ok(())
    }
}

/// Results can be large, so one is read only if the person may have had a say in it.
fn read_results(item: &Item, line: &Line, conversation: &mut Conversation) -> Result<()> {
    let may_be_theirs = |part: &Part| {
        part.is_error == Some(true)
            || part.tool_use_id.as_deref().is_some_and(|id| conversation.is_question(id))
    };
    if line.message.content.0.iter().any(may_be_theirs) {
        let whole: Value = item.parse()?;
        for result in parts(&whole) {
            let content = &result["content"];
            if result["is_error"] == true {
                let error = content.as_str().or(content[0]["text"].as_str());
                conversation.call_fails(error.unwrap_or_default(), line.timestamp);
            } else if let Some(id) = result["tool_use_id"].as_str() {
                conversation.call_returns(id, &whole["toolUseResult"], line.timestamp);
            }
        }
    }
    // A remark that went with an approval stands beside the result.
    if line.is_typed()
        && let Some(remark) = line.message.content.text("\n")
    {
        conversation.person_adds(remark, line.timestamp);
    }
    Ok(())
}

fn parts(line: &Value) -> impl Iterator<Item = &Value> {
    line["message"]["content"].as_array().into_iter().flatten()
}

/// Other origins are another session, a channel, a finished task and the harness itself.
fn is_human(origin: &Value) -> bool {
    origin["kind"].as_str().is_none_or(|kind| kind == "human")
}
