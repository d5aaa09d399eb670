//! opencode: its database, or what `opencode export` prints.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use waymark_protocol::{Harness, Result, Timestamp, json};

use super::{
    Format, Importer,
    conversation::{Content, Conversation, Part},
};
use crate::{
    import::{database::Database, fields::Fields},
    transfer::Item,
};

pub(super) struct Export;

#[derive(Deserialize)]
struct Exported {
    info: Session,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Session {
    id: Option<String>,
    directory: Option<String>,
    #[serde(rename = "parentID")]
    parent: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    info: Info,
    #[serde(default)]
    parts: Content,
}

#[derive(Deserialize)]
struct Info {
    role: String,
    time: Option<Times>,
    finish: Option<String>,
    /// `true` on the summary that a compaction writes.
    #[serde(default)]
    summary: Value,
}

#[derive(Deserialize)]
struct Times {
    created: Option<Timestamp>,
}

impl Format for Export {
    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()> {
        let Exported { info, messages } = item.parse()?;
        info.begin(conversation);
        messages.into_iter().for_each(|message| message.note(conversation));
        Ok(())
    }
}

pub(super) fn open(path: &Path) -> Result<Database> {
    Database::open(path, "session")
}

pub(super) fn read_database(
    database: &Database,
    path: &Path,
    importer: &mut Importer<'_, '_, '_>,
) -> Result<()> {
    let sessions = database.table("session")?;
    let share = path.metadata().map_or(0, |file| file.len()) / sessions.len().max(1) as u64;
    for row in sessions {
        let (mut conversation, id) =
            (Conversation::new(Harness::Opencode, path), row.text("id").unwrap_or_default());
        Session {
            id: row.text("id"),
            directory: row.text("directory"),
            parent: row.text("parent_id"),
        }
        .begin(&mut conversation);
        for message in database.query(
            "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id",
            [&id],
        )? {
            match stored_message(database, &message) {
                Ok(message) => message.note(&mut conversation),
                Err(cause) => importer
                    .sink
                    .skip_unreadable(&cause, || format!("{}, session {id}", path.display())),
            }
        }
        importer.finish(conversation)?;
        importer.sink.advance(share);
    }
    Ok(())
}

fn stored_message(database: &Database, row: &Fields) -> Result<Message> {
    let parts = database
        .query("SELECT data FROM part WHERE message_id = ? ORDER BY id", [row.required("id")?])?;
    let parts = parts.iter().map(|part| json::parse::<Part>(part.required("data")?.as_bytes()));
    Ok(Message {
        info: json::parse(row.required("data")?.as_bytes())?,
        parts: Content(parts.collect::<Result<_>>()?),
    })
}

impl Session {
    fn begin(self, conversation: &mut Conversation) {
        (conversation.setting.session, conversation.setting.folder) = (self.id, self.directory);
        conversation.is_subagent = self.parent.is_some();
    }
}

impl Message {
    fn note(self, conversation: &mut Conversation) {
        let Some(text) = self.parts.text("\n") else { return };
        let at = self.info.time.and_then(|time| time.created);
        let is_answer =
            self.info.finish.map_or(!self.parts.has("tool"), |finish| finish != "tool-calls");
        if self.info.role == "user" {
            conversation.prompt(text, at);
        } else if is_answer && self.info.summary != true {
            conversation.agent_says(text, at);
            conversation.turn_ends();
        }
    }
}
