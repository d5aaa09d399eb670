//! Copilot CLI: the events of a session, its subagents' among them.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use waymark_capture::transcript::CopilotReply;
use waymark_protocol::{Result, Timestamp};

use super::{
    Format,
    conversation::{Conversation, Fate},
};
use crate::transfer::Item;

pub(super) struct Copilot;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<D> {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    timestamp: Option<Timestamp>,
    agent_id: Option<IgnoredAny>,
    data: Option<D>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Data {
    session_id: Option<String>,
    context: Option<Box<Data>>,
    cwd: Option<String>,
    branch: Option<String>,
    content: Option<String>,
    /// Who sent a prompt, if it was not the person.
    source: Option<String>,
    is_autopilot_continuation: Option<bool>,
    tool_call_id: String,
    result: Value,
    error: Value,
    up_to_event_id: Option<String>,
}

impl Format for Copilot {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let Line { kind, id, timestamp: at, agent_id: None, .. } =
            item.parse::<Line<IgnoredAny>>()?
        else {
            return Ok(());
        };
        conversation.line = id;
        let data = || item.parse::<Line<Data>>().map(|line| line.data.unwrap_or_default());
        match kind.as_str() {
            "session.start" | "session.resume" | "session.context_changed" => {
                let mut data = data()?;
                let location = &mut conversation.location;
                location.session = location.session.take().or(data.session_id.take());
                let place = data.context.take().map_or(data, |context| *context);
                if place.cwd.is_some() {
                    (location.folder, location.branch) = (place.cwd, place.branch);
                }
            }
            "user.message" => {
                let Data { content, source, is_autopilot_continuation, .. } = data()?;
                let is_typed = source.is_none_or(|source| source == "user")
                    && is_autopilot_continuation != Some(true);
                match content {
                    Some(text) if is_typed => conversation.prompt(text, at),
                    _ => conversation.turn_ends(),
                }
            }
            kind if CopilotReply::EVENTS.contains(&kind) => {
                let reply = item.parse::<Line<CopilotReply>>()?.data;
                read_reply(reply.unwrap_or_default(), at, conversation);
            }
            "tool.execution_complete" => {
                let Data { tool_call_id, result, error, .. } = data()?;
                conversation.call_returns(&tool_call_id, &result, at);
                conversation.call_fails(error["message"].as_str().unwrap_or_default(), at);
            }
            "session.snapshot_rewind" => {
                let first = data()?.up_to_event_id;
                let mut lines = conversation.said.iter().map(|said| &said.line);
                if let Some(place) = lines.position(|line| line.is_some() && *line == first) {
                    conversation.drop_from(place, Fate::RolledBack);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn read_reply(reply: CopilotReply, at: Option<Timestamp>, conversation: &mut Conversation) {
    if reply.is_subagents() {
        return;
    }
    if let Some(text) = reply.text() {
        conversation.agent_says(text, at);
    }
    for call in reply.tool_requests {
        conversation.agent_calls(&call.tool_call_id, &call.name, &call.arguments);
    }
}
