//! Codex until September 2025: a bare header, then the model's items, with no events and no times.

use serde::Deserialize;
use waymark_capture::{transcript::Content, wrappers};
use waymark_protocol::{Result, Timestamp};

use super::{Format, codex, conversation::Conversation};
use crate::transfer::Item;

#[derive(Default)]
pub(super) struct EarlyCodex {
    /// Only the session's start is given. A millisecond for each line keeps the messages in order.
    clock: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    kind: Option<String>,
    timestamp: Option<Timestamp>,
    role: Option<String>,
    #[serde(default)]
    content: Content,
}

impl Format for EarlyCodex {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let Line { kind, timestamp, role, content } = item.parse()?;
        self.clock = self.clock.map(|at| Timestamp::from_millis(at.millis().saturating_add(1)));
        match (kind.as_deref(), role.as_deref(), content.text("\n")) {
            (None, ..) if timestamp.is_some() => {
                self.clock = timestamp;
                codex::note_session(item.parse()?, conversation);
            }
            (Some("message"), Some("user"), Some(text)) => match working_folder(&text) {
                Some(folder) => conversation.location.folder = Some(folder.to_owned()),
                None => conversation.prompt(text, self.clock),
            },
            (Some("message"), Some("assistant"), Some(text)) => {
                conversation.agent_says(text, self.clock);
            }
            (Some(kind), ..) if kind.ends_with("_call") => conversation.agent_goes_on(),
            _ => {}
        }
        Ok(())
    }
}

/// The folder, if this is the message in which Codex tells the model of its surroundings.
fn working_folder(message: &str) -> Option<&str> {
    let context = message.trim_start().strip_prefix("<environment_context>")?;
    let in_words =
        || context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
    wrappers::inside(context, "cwd").or_else(in_words)
}
