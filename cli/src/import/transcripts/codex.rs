//! Codex: a rollout. Only its events are read; its response items repeat them, mixed with what the
//! harness wrote.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use waymark_protocol::{Result, Timestamp};

use super::{
    Format,
    conversation::{Content, Conversation},
};
use crate::transfer::Item;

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
}

#[derive(Deserialize)]
struct Session {
    id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    git: Value,
    #[serde(default)]
    source: Value,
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
    #[serde(default, alias = "message")]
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

/// A fork also carries its parent's header, so the first id stands.
fn note_session(session: Session, conversation: &mut Conversation) {
    let setting = &mut conversation.setting;
    if session.cwd.is_some() && session.cwd != setting.folder {
        // The header's repository is that of the header's folder.
        (setting.folder, setting.remote_url, setting.commit) = (session.cwd, None, None);
    }
    if setting.session.is_none() && session.id.is_some() {
        let git = |field: &str| {
            session.git[field].as_str().filter(|value| !value.is_empty()).map(str::to_owned)
        };
        (setting.branch, setting.remote_url, setting.commit) =
            (git("branch"), git("repository_url"), git("commit_hash"));
        setting.session = session.id;
        conversation.is_subagent = session.source.get("subagent").is_some();
    }
}
