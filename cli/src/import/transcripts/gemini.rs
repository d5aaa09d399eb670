//! Gemini CLI: a header, then each message again whenever it changes. Older releases wrote one object
//! that holds the messages.

use std::{collections::HashMap, path::Path};

use serde::Deserialize;
use serde_json::Value;
use waymark_protocol::{Result, Timestamp};

use super::{
    Format,
    content::Content,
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
    #[serde(rename = "type")]
    speaker: Option<String>,
    timestamp: Option<Timestamp>,
    content: Content,
    /// What was typed, before commands and named files were expanded.
    display_content: Content,
    tool_calls: Option<Vec<Call>>,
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
        conversation.setting.folder =
            file.ancestors().nth(2).and_then(gemini_memory::project_folder);
    }

    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        self.note(item.parse()?, conversation);
        Ok(())
    }

    fn finish(&mut self, conversation: &mut Conversation) {
        for message in self.messages.drain(..) {
            conversation.fate = if message.is_rolled_back { Fate::RolledBack } else { Fate::Kept };
            let (calls, at) = (message.tool_calls.unwrap_or_default(), message.timestamp);
            let text = message.display_content.text("").or_else(|| message.content.text(""));
            match (message.speaker.as_deref(), text) {
                (Some("user"), Some(text)) => conversation.prompt(text, at),
                (Some("gemini"), Some(text)) if calls.is_empty() => {
                    conversation.agent_says(text, at)
                }
                _ => {}
            }
            for call in calls {
                conversation.agent_calls("", &call.name, &call.args);
                conversation.call_returns("", &call.result, at);
            }
        }
    }
}

impl Gemini {
    fn note(&mut self, mut line: Line, conversation: &mut Conversation) {
        if line.project_hash.is_some() {
            (conversation.setting.session, conversation.setting.folder_hash) =
                (line.session_id.take(), line.project_hash.take());
            conversation.left_out = (line.kind.as_deref() == Some("subagent")).then_some(SUBAGENT);
        }
        if let Some(&first) = line.rewind_to.take().and_then(|id| self.places.get(&id)) {
            self.messages[first..].iter_mut().for_each(|message| message.is_rolled_back = true);
        }
        // A later update lists the model's context again, with new ids and with summaries in it.
        let has_begun = self.messages.iter().any(|said| said.speaker.as_deref() == Some("gemini"));
        let update = line.update.take().filter(|_| !has_begun).map(|update| *update);
        for inner in std::mem::take(&mut line.messages).into_iter().chain(update) {
            self.note(inner, conversation);
        }
        let Some(id) = line.id.take() else { return };
        for call in
            line.tool_calls.iter_mut().flatten().filter(|call| !Conversation::follows(&call.name))
        {
            (call.args, call.result) = Default::default();
        }
        let place = *self.places.entry(id).or_insert(self.messages.len());
        match self.messages.get_mut(place) {
            Some(earlier) => *earlier = line,
            None => self.messages.push(line),
        }
    }
}
