//! Codex: a rollout. Messages are read from its events; its response items repeat them, mixed with
//! what the harness wrote.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use waymark_capture::{replies, transcript::Content};
use waymark_protocol::{Result, Timestamp};

use super::{
    Format,
    conversation::{Conversation, Fate, SUBAGENT},
};
use crate::transfer::Item;

/// How the ids of the turns begin that Codex has copied from another harness's session.
const IMPORTED_TURN: &str = "external-import-turn";

#[derive(Default)]
pub(super) struct Codex {
    /// The last message, and whether it came as an item. A release may write it in both forms.
    last: Option<(String, bool)>,
}

#[derive(Deserialize)]
struct Line<P> {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<Timestamp>,
    payload: P,
}

#[derive(Deserialize)]
struct Kinds {
    #[serde(rename = "type", default)]
    kind: String,
    item: Option<Box<Kinds>>,
    name: Option<String>,
    call_id: Option<String>,
    turn_id: Option<String>,
    num_turns: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Session {
    id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    git: Value,
    #[serde(default)]
    source: Value,
    forked_from_id: Option<String>,
    /// Present if a fork refers to its parent's lines instead of copying them.
    history_base: Option<HistoryBase>,
}

#[derive(Deserialize)]
struct HistoryBase {
    thread_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Patch {
    changes: BTreeMap<String, IgnoredAny>,
    item: Option<Box<Patch>>,
}

#[derive(Deserialize)]
struct Completed {
    item: Message,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default, alias = "message", alias = "text")]
    content: Content,
    phase: Option<String>,
}

impl Format for Codex {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let Line { kind, timestamp: at, payload } = item.parse::<Line<Kinds>>()?;
        let item_kind = payload.item.as_ref().map(|item| item.kind.as_str());
        let (message, is_prompt) = match (kind.as_str(), payload.kind.as_str(), item_kind) {
            ("event_msg", "item_completed", Some(completed @ ("UserMessage" | "AgentMessage"))) => {
                (item.parse::<Line<Completed>>()?.payload.item, completed == "UserMessage")
            }
            ("event_msg", event @ ("user_message" | "agent_message"), _) => {
                (item.parse::<Line<Message>>()?.payload, event == "user_message")
            }
            ("event_msg", "item_completed", Some("Plan")) => {
                let plan = item.parse::<Line<Completed>>()?.payload.item;
                (Message { phase: Some("final_answer".into()), ..plan }, false)
            }
            ("event_msg", "thread_rolled_back", _) => {
                conversation.roll_back(payload.num_turns.unwrap_or(0));
                self.last = None;
                return Ok(());
            }
            ("event_msg", "task_started", _) => {
                let is_copy = payload.turn_id.is_some_and(|id| id.starts_with(IMPORTED_TURN));
                conversation.fate = if is_copy { Fate::Copied } else { Fate::Kept };
                return Ok(());
            }
            ("response_item", "function_call" | "function_call_output", _) => {
                return read_call(item, &payload, at, conversation);
            }
            ("session_meta" | "turn_context", ..) => {
                note_session(item.parse::<Line<Session>>()?.payload, conversation);
                return Ok(());
            }
            ("event_msg", "patch_apply_end", _)
            | ("event_msg", "item_completed", Some("FileChange")) => {
                // What a patch changed is only a help, so a shape that is not known is no fault.
                let patch =
                    item.parse::<Line<Patch>>().map(|line| line.payload).unwrap_or_default();
                let changes = patch.item.map_or(patch.changes, |inner| inner.changes);
                changes.into_keys().for_each(|file| conversation.agent_changes(file));
                return Ok(());
            }
            (_, event, completed) => {
                if event == "task_complete" || completed == Some("HookPrompt") {
                    conversation.turn_ends();
                } else if event == "turn_aborted" || event.ends_with("_call") {
                    conversation.agent_goes_on();
                }
                return Ok(());
            }
        };
        let Some(text) = message.content.text("\n") else { return Ok(()) };
        if self
            .last
            .take()
            .is_some_and(|(last, was_item)| last == text && was_item != item_kind.is_some())
        {
            return Ok(());
        }
        self.last = Some((text.clone(), item_kind.is_some()));
        match message.phase.as_deref() {
            _ if is_prompt => conversation.prompt(text, at),
            Some("commentary") => conversation.agent_comments(text, at),
            phase => {
                conversation.agent_says(text, at);
                if phase == Some("final_answer") {
                    conversation.turn_ends();
                }
            }
        }
        Ok(())
    }
}

/// Only a question to the person and its answer are read.
fn read_call(
    item: &Item,
    call: &Kinds,
    at: Option<Timestamp>,
    conversation: &mut Conversation,
) -> Result<()> {
    let id = call.call_id.as_deref().unwrap_or_default();
    let payload = || item.parse::<Line<Value>>().map(|line| line.payload);
    if call.kind == "function_call" {
        conversation.agent_goes_on();
        if let Some(tool) = call.name.as_deref().filter(|tool| replies::is_asking_tool(tool)) {
            let arguments = payload()?["arguments"].as_str().map(str::parse).and_then(Result::ok);
            conversation.agent_calls(id, tool, &arguments.unwrap_or_default());
        }
    } else if conversation.is_question(id) {
        conversation.call_returns(id, &payload()?["output"], at);
    }
    Ok(())
}

/// A fork also carries its parent's header, so the first id stands.
pub(super) fn note_session(session: Session, conversation: &mut Conversation) {
    let location = &mut conversation.location;
    if session.cwd.is_some() && session.cwd != location.folder {
        // The header's repository is that of the header's folder.
        (location.folder, location.remote_url, location.commit) = (session.cwd, None, None);
    }
    if location.session.is_none() && session.id.is_some() {
        let git = |field: &str| {
            session.git[field].as_str().filter(|value| !value.is_empty()).map(str::to_owned)
        };
        (location.branch, location.remote_url, location.commit) =
            (git("branch"), git("repository_url"), git("commit_hash"));
        location.session = session.id;
        let is_agents =
            ["subagent", "internal"].iter().any(|kind| session.source.get(kind).is_some());
        conversation.left_out = is_agents.then_some(SUBAGENT);
        conversation.parents.extend(session.forked_from_id.clone());
        match session.history_base {
            Some(base) => conversation.parents.extend(base.thread_id),
            None => conversation.forked_from = session.forked_from_id,
        }
    } else if let Some(parent) = session.id.filter(|id| location.session.as_ref() != Some(id)) {
        conversation.parents.insert(parent.clone());
        conversation.forked_from.get_or_insert(parent);
    }
}
