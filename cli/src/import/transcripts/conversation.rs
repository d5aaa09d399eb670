//! What was said in a session, whichever harness wrote it down.

use std::path::Path;

use serde::{Deserialize, Deserializer, de};
use waymark_capture::Role;
use waymark_protocol::{Harness, Timestamp, record::Work};

use crate::import::files;

/// Where and in which session something was said.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Setting {
    pub(super) session: Option<String>,
    pub(super) folder: Option<String>,
    /// SHA-256 of the folder, where that is all that is known of it.
    pub(super) folder_hash: Option<String>,
    pub(super) branch: Option<String>,
    pub(super) remote_url: Option<String>,
    pub(super) commit: Option<String>,
}

#[derive(Debug)]
pub(super) struct Said {
    pub(super) role: Role,
    pub(super) text: String,
    pub(super) at: Timestamp,
    /// Running commentary is not imported, but an older store may hold it.
    pub(super) is_commentary: bool,
    pub(super) setting: Setting,
    /// What the agent changed after it was said.
    pub(super) work: Work,
}

#[derive(Debug)]
pub(super) struct Conversation {
    pub(super) harness: Harness,
    /// Its file's name, which serves as the session where none is given.
    pub(super) name: String,
    pub(super) setting: Setting,
    /// Whether an agent, not a person, gave its prompts.
    pub(super) is_subagent: bool,
    /// The agent's last words. They are its answer unless it goes on working.
    undecided: Option<Said>,
    decided: Vec<Said>,
    has_ended: bool,
    /// The latest time given, which serves for a line without one.
    clock: Timestamp,
}

impl Conversation {
    pub(super) fn new(harness: Harness, file: &Path) -> Self {
        Self {
            harness,
            name: files::name(&file.with_extension("")),
            setting: Setting::default(),
            is_subagent: false,
            undecided: None,
            decided: Vec::new(),
            has_ended: false,
            clock: files::modified(file),
        }
    }

    pub(super) fn prompt(&mut self, text: String, at: Option<Timestamp>) {
        self.turn_ends();
        let said = self.said(Role::User, text, at);
        self.decided.push(said);
    }

    pub(super) fn agent_says(&mut self, text: String, at: Option<Timestamp>) {
        self.undecided = Some(self.said(Role::Assistant, text, at));
    }

    /// More of the same message.
    pub(super) fn agent_adds(&mut self, text: String, at: Option<Timestamp>) {
        match &mut self.undecided {
            Some(said) => said.text.extend(["\n", &text]),
            None => self.agent_says(text, at),
        }
    }

    pub(super) fn agent_comments(&mut self, text: String, at: Option<Timestamp>) {
        let said = self.said(Role::Assistant, text, at);
        self.decided.push(Said { is_commentary: true, ..said });
    }

    pub(super) fn agent_goes_on(&mut self) {
        self.undecided = None;
    }

    pub(super) fn turn_ends(&mut self) {
        self.decided.extend(self.undecided.take());
    }

    pub(super) fn agent_changes(&mut self, file: String) {
        if let Some(said) = self.decided.iter_mut().rfind(|said| !said.is_commentary) {
            said.work.add_file(file);
        }
    }

    /// Until the transcript ends, the last thing that was said stays, since changes may follow it.
    pub(super) fn take_decided(&mut self) -> Vec<Said> {
        let last =
            self.decided.iter().rposition(|said| !said.is_commentary).filter(|_| !self.has_ended);
        self.decided.drain(..last.unwrap_or(self.decided.len())).collect()
    }

    pub(super) fn ends(&mut self) {
        self.turn_ends();
        self.has_ended = true;
    }

    fn said(&mut self, role: Role, text: String, at: Option<Timestamp>) -> Said {
        self.clock = at.unwrap_or(self.clock);
        Said {
            role,
            text,
            at: self.clock,
            is_commentary: false,
            setting: self.setting.clone(),
            work: Work::default(),
        }
    }
}

/// A message's content: a string, or a list of parts. Tool output in it is passed over unread.
#[derive(Debug, Default)]
pub(super) struct Content(pub(super) Vec<Part>);

#[derive(Debug, Default, Deserialize)]
pub(super) struct Part {
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) text: Option<String>,
    /// Each harness has its own word for text that nobody said.
    #[serde(rename = "synthetic", alias = "thought")]
    pub(super) is_unspoken: Option<bool>,
}

impl Content {
    pub(super) fn has(&self, kind: &str) -> bool {
        self.0.iter().any(|part| part.kind.as_deref() == Some(kind))
    }

    /// `None` if no part is text.
    pub(super) fn text(&self, separator: &str) -> Option<String> {
        let is_spoken = |part: &&Part| {
            part.is_unspoken != Some(true)
                && part.kind.as_ref().is_none_or(|kind| kind.eq_ignore_ascii_case("text"))
        };
        let texts: Vec<&str> =
            self.0.iter().filter(is_spoken).filter_map(|part| part.text.as_deref()).collect();
        Some(texts.join(separator)).filter(|text| !text.trim().is_empty())
    }
}

// By hand, because an untagged enum would first copy every tool result into memory.
impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Content;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("text or a list of parts")
            }

            fn visit_unit<E: de::Error>(self) -> Result<Content, E> {
                Ok(Content::default())
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Content, E> {
                Ok(Content(vec![Part { text: Some(text.into()), ..Part::default() }]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> Result<Content, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(parts)).map(Content)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
