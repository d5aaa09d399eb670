//! Gemini CLI: a header, then each message again whenever it changes. Older releases wrote one object
//! that holds the messages.

use std::{collections::HashMap, path::Path};

use serde::Deserialize;
use serde_json::Value;
use waymark_capture::transcript::GeminiMessage;
use waymark_protocol::{Result, Timestamp};

use super::{
    Format,
    conversation::{Conversation, Fate, SUBAGENT},
};
use crate::{import::gemini_memory, transfer::Item};

#[derive(Default)]
pub(super) struct Gemini {
    messages: Vec<Line>,
    places: HashMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Line {
    session_id: Option<String>,
    project_hash: Option<String>,
    kind: Option<String>,
    messages: Vec<Line>,
    #[serde(rename = "$set")]
    update: Option<Box<Line>>,
    /// The first of the messages that are taken back.
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
    id: Option<String>,
    timestamp: Option<Timestamp>,
    #[serde(flatten)]
    message: GeminiMessage<Call>,
    #[serde(skip)]
    is_rolled_back: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    name: String,
    args: Value,
    result: Value,
}

impl Format for Gemini {
    fn begin(&mut self, file: &Path, conversation: &mut Conversation) {
        conversation.location.folder =
            file.ancestors().nth(2).and_then(gemini_memory::project_folder);
    }

    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        self.note(item.parse()?, conversation);
        Ok(())
    }

    fn finish(&mut self, conversation: &mut Conversation) {
        for Line { message, timestamp: at, is_rolled_back, .. } in self.messages.drain(..) {
            conversation.fate = if is_rolled_back { Fate::RolledBack } else { Fate::Kept };
            if let Some(answer) = message.answer() {
                conversation.agent_says(answer, at);
            } else if message.speaker.as_deref() == Some("user")
                && let Some(prompt) = message.text()
            {
                conversation.prompt(prompt, at);
            }
            for call in message.tool_calls.into_iter().flatten() {
                conversation.agent_calls("", &call.name, &call.args);
                conversation.call_returns("", &call.result, at);
            }
        }
    }
}

impl Gemini {
    fn note(&mut self, mut line: Line, conversation: &mut Conversation) {
        if line.project_hash.is_some() {
            (conversation.location.session, conversation.location.folder_hash) =
                (line.session_id.take(), line.project_hash.take());
            conversation.left_out = (line.kind.as_deref() == Some("subagent")).then_some(SUBAGENT);
        }
        if let Some(&first) = line.rewind_to.take().and_then(|id| self.places.get(&id)) {
            self.messages[first..].iter_mut().for_each(|message| message.is_rolled_back = true);
        }
        // A later update lists the model's context again, with new ids and with summaries in it.
        let has_begun = self.messages.iter().any(|line| line.message.is_agents());
        let update = line.update.take().map(|update| *update);
        let update = if has_begun { None } else { update };
        for inner in std::mem::take(&mut line.messages).into_iter().chain(update) {
            self.note(inner, conversation);
        }
        let Some(id) = line.id.take() else { return };
        let calls = line.message.tool_calls.iter_mut().flatten();
        for call in calls.filter(|call| !Conversation::follows(&call.name)) {
            (call.args, call.result) = Default::default();
        }
        let place = *self.places.entry(id).or_insert(self.messages.len());
        match self.messages.get_mut(place) {
            Some(earlier) => *earlier = line,
            None => self.messages.push(line),
        }
    }
}
