//! opencode: its database, the files that it kept before that, or what `opencode export` prints.

use std::{fs, path::Path};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use waymark_protocol::{Harness, IoContext, Result, Timestamp, json, text};

use super::{
    Format, Importer,
    conversation::{Conversation, Fate, SUBAGENT},
};
use crate::{
    import::{database::Database, fields::Fields, files, sink::Sink},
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
    time: Option<Times>,
    /// Names the first message that `/undo` took back. They stay until the next prompt.
    #[serde(default)]
    revert: Value,
}

#[derive(Deserialize)]
struct Message {
    info: Info,
    #[serde(default)]
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    #[serde(rename = "type")]
    kind: String,
    text: Option<String>,
    synthetic: Option<bool>,
    /// A plugin showed it, and the model never got it.
    ignored: Option<bool>,
    tool: Option<String>,
    #[serde(default)]
    state: Value,
}

#[derive(Deserialize)]
struct Info {
    id: Option<String>,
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
        messages.into_iter().for_each(|message| message.note(&info, conversation));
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
        let mut conversation = Conversation::new(Harness::Opencode, path);
        let id = row.text("id").unwrap_or_default();
        let session = Session {
            id: row.text("id"),
            directory: row.text("directory"),
            parent: row.text("parent_id"),
            time: row.time("time_created").ok().map(|created| Times { created }),
            revert: row.decoded("revert").unwrap_or_default(),
        };
        session.begin(&mut conversation);
        for message in database.query(
            "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id",
            [&id],
        )? {
            match stored_message(database, &message) {
                Ok(message) => message.note(&session, &mut conversation),
                Err(cause) => importer
                    .sink
                    .skip_unreadable(&cause, || format!("{}, session {id}", path.display())),
            }
        }
        importer.add(conversation)?;
        importer.sink.advance(share);
    }
    Ok(())
}

fn stored_message(database: &Database, row: &Fields) -> Result<Message> {
    let parts = database
        .query("SELECT data FROM part WHERE message_id = ? ORDER BY id", [row.required("id")?])?;
    let parts = parts.iter().map(|part| json::parse::<Part>(part.required("data")?.as_bytes()));
    let info = Info { id: row.text("id"), ..json::parse(row.required("data")?.as_bytes())? };
    Ok(Message { info, parts: parts.collect::<Result<_>>()? })
}

/// Whether older releases kept a file here for each session, message and part.
pub(super) fn is_storage(dir: &Path) -> bool {
    ["session", "message"].iter().all(|kind| dir.join(kind).is_dir())
}

/// The storage, if the file is its `session/PROJECT/ID.json`.
pub(super) fn storage_of_session(file: &Path) -> Option<&Path> {
    let sessions = file.ancestors().nth(2).filter(|dir| dir.ends_with("session"))?;
    sessions.parent().filter(|dir| is_storage(dir))
}

pub(super) fn read_files(
    storage: &Path,
    file: &Path,
    sink: &mut Sink<'_, '_>,
) -> Result<Conversation> {
    let session: Session = parse_file(file)?;
    sink.advance(file.metadata().map_or(0, |file| file.len()));
    let mut conversation = Conversation::new(Harness::Opencode, file);
    session.begin(&mut conversation);
    let files_of = |kind: &str, id: Option<&str>| {
        let name = id.and_then(|id| Path::new(id).file_name());
        name.map(|name| files::below(&storage.join(kind).join(name), &["json"])).unwrap_or_default()
    };
    let mut messages = Vec::new();
    for file in files_of("message", session.id.as_deref()) {
        let message = parse_file(&file).and_then(|info: Info| {
            let parts = files_of("part", info.id.as_deref());
            Ok(Message {
                info,
                parts: parts.iter().map(|part| parse_file(part)).collect::<Result<_>>()?,
            })
        });
        match message {
            Ok(message) => messages.push(message),
            Err(cause) => sink.skip_unreadable(&cause, || file.display().to_string()),
        }
    }
    messages.sort_by_key(|message| message.info.time.as_ref().and_then(|time| time.created));
    messages.into_iter().for_each(|message| message.note(&session, &mut conversation));
    Ok(conversation)
}

fn parse_file<T: DeserializeOwned>(file: &Path) -> Result<T> {
    json::parse(text::decode(&fs::read(file).cannot("read", file)?).as_bytes())
}

impl Session {
    fn begin(&self, conversation: &mut Conversation) {
        let location = &mut conversation.location;
        (location.session, location.folder) = (self.id.clone(), self.directory.clone());
        conversation.left_out = self.parent.as_ref().map(|_| SUBAGENT);
    }
}

impl Message {
    fn note(self, session: &Session, conversation: &mut Conversation) {
        let Self { info, parts } = self;
        let at = info.time.and_then(|time| time.created);
        let began = session.time.as_ref().and_then(|time| time.created);
        let is_reverted = info.id.is_some_and(|id| session.revert["messageID"] == id);
        conversation.fate = if is_reverted || conversation.fate == Fate::RolledBack {
            Fate::RolledBack
        } else if at.zip(began).is_some_and(|(at, began)| at < began) {
            // A fork's copies keep their times.
            Fate::Copied
        } else {
            Fate::Kept
        };
        let is_spoken = |part: &&Part| {
            part.kind == "text" && ![part.synthetic, part.ignored].contains(&Some(true))
        };
        let texts: Vec<&str> =
            parts.iter().filter(is_spoken).filter_map(|part| part.text.as_deref()).collect();
        let has_calls = parts.iter().any(|part| part.kind == "tool");
        let is_answer = info.finish.map_or(!has_calls, |finish| finish != "tool-calls");
        match texts.join("\n") {
            text if text.trim().is_empty() => {}
            text if info.role == "user" => conversation.prompt(text, at),
            text if is_answer && info.summary != true => {
                conversation.agent_says(text, at);
                conversation.turn_ends();
            }
            _ => {}
        }
        for Part { tool, state, .. } in &parts {
            match (tool, state["error"].as_str()) {
                (None, _) => {}
                (_, Some(error)) => conversation.call_fails(error, at),
                (Some(tool), None) => {
                    conversation.agent_calls("", tool, &state["input"]);
                    conversation.call_returns("", state, at);
                }
            }
        }
    }
}
