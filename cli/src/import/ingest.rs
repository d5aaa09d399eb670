//! Saves a conversation that another program hands over, as captured turns.

use std::{io::Read, path::Path};

use serde::Deserialize;
use waymark_capture::{OptOuts, Role, Turn, Turns};
use waymark_protocol::{Error, Result, Timestamp, ids, ops::transfer::Incoming};

use super::{source::TRANSCRIPTS, transcripts};
use crate::{
    context::Context,
    transfer::{Import, Item, JsonItems, UNREADABLE},
};

/// Who had the conversation, and how its turns are filed.
pub(crate) struct Source<'a> {
    pub(crate) client: &'a str,
    pub(crate) tags: &'a [String],
}

#[derive(Deserialize)]
struct Message {
    role: String,
    text: Option<String>,
    content: Option<Content>,
    #[serde(rename = "sessionId", alias = "session_id")]
    session: Option<Label>,
    #[serde(rename = "createdAt", alias = "created_at")]
    created_at: Option<Timestamp>,
    timestamp: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Content>),
    Part { text: Option<String> },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Text(String),
    Number(u64),
}

/// An object that has other fields before its `messages`.
#[derive(Deserialize)]
struct Conversation {
    messages: Vec<Box<serde_json::value::RawValue>>,
}

struct Ingest<'a, 'b> {
    context: &'a Context,
    import: &'a mut Import<'b>,
    source: Source<'a>,
    turns: Turns,
    opt_outs: OptOuts,
    /// Each turn with its session and line. A later prompt may yet exclude the session.
    held: Vec<(String, u64, Incoming)>,
    /// For messages that name no session. It follows from the first of them, so a rerun gives the same.
    default_session: Option<String>,
    started: Timestamp,
    is_any_read: bool,
    first_fault: Option<Error>,
}

pub(crate) fn ingest(
    context: &Context,
    import: &mut Import<'_>,
    source: Source<'_>,
    input: impl Read,
    name: &Path,
) -> Result<()> {
    let mut items =
        JsonItems::new(import.progress().wrap_read(input), name).inside_messages()?.peekable();
    if items.peek().is_some_and(|first| first.as_ref().is_ok_and(transcripts::is_transcript)) {
        import.set_importer(TRANSCRIPTS);
        return transcripts::ingest(context, import, source.tags, items, name);
    }
    let mut ingest = Ingest {
        context,
        import,
        source,
        turns: Turns::default(),
        opt_outs: OptOuts::default(),
        held: Vec::new(),
        default_session: None,
        started: Timestamp::now(),
        is_any_read: false,
        first_fault: None,
    };
    for item in items {
        ingest.read(&item?)?;
    }
    for (session, line, incoming) in ingest.held {
        if ingest.opt_outs.cover(&session) {
            ingest.import.skip("its session is excluded from capture", || format!("line {line}"));
        } else {
            ingest.import.add(incoming)?;
        }
    }
    match ingest.first_fault {
        Some(fault) if !ingest.is_any_read => {
            Err(Error::invalid(format!("{} holds no message; {fault}", name.display()))
                .hint(r#"give JSON such as [{"role": "user", "text": "…"}]"#))
        }
        _ => Ok(()),
    }
}

impl Ingest<'_, '_> {
    fn read(&mut self, item: &Item) -> Result<()> {
        let fault = match item.parse() {
            Ok(message) => return self.add(message, item.line),
            Err(fault) => fault,
        };
        if let Ok(Conversation { messages }) = item.parse() {
            let inner = |json: &str| Item { line: item.line, json: json.into() };
            return messages.iter().try_for_each(|message| self.read(&inner(message.get())));
        }
        self.import.skip(UNREADABLE, || fault.message.clone());
        self.first_fault.get_or_insert(fault);
        Ok(())
    }

    fn add(&mut self, message: Message, line: u64) -> Result<()> {
        self.is_any_read = true;
        let mut skip = |reason| {
            self.import.skip(reason, || format!("line {line}"));
            Ok(())
        };
        let role = match message.role.trim().to_lowercase().as_str() {
            "user" | "human" => Role::User,
            "assistant" | "model" | "ai" => Role::Assistant,
            _ => return skip("neither a prompt nor an answer"),
        };
        let text = message
            .text
            .or(message.content.map(Content::into_text))
            .unwrap_or_default()
            .replace("\r\n", "\n");
        let session = match message.session {
            Some(Label::Text(id)) if !id.trim().is_empty() => id,
            Some(Label::Number(id)) => id.to_string(),
            _ => self
                .default_session
                .get_or_insert_with(|| {
                    ids::derived_id([self.source.client, &text])[..12].to_owned()
                })
                .clone(),
        };
        let at = message.created_at.or(message.timestamp).unwrap_or(self.started);
        let turn = Turn { harness: self.source.client, session: &session, role, text: &text, at };
        self.opt_outs.read(&turn);
        let Some(mut record) = self.turns.record(turn) else {
            return skip("empty, or only an acknowledgement");
        };
        record.tags.extend(self.source.tags.iter().cloned());
        let folder =
            if record.project_name().is_some() { None } else { self.context.caller.folder.clone() };
        self.held.push((session, line, Incoming { record, folder }));
        Ok(())
    }
}

impl Content {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Part { text } => text.unwrap_or_default(),
            Self::Parts(parts) => {
                let texts = parts.into_iter().map(Self::into_text).filter(|text| !text.is_empty());
                texts.collect::<Vec<_>>().join("\n")
            }
        }
    }
}
