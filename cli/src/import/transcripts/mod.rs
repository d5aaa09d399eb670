//! The harnesses' own transcripts. Prompts and final answers become the records that a hook would
//! have made of them; commentary and tool calls stay where they are.

mod claude_code;
mod codex;
mod conversation;
mod copilot;
mod early_codex;
mod exclusions;
mod forks;
mod gemini;
mod kimi;
mod opencode;
mod places;
mod session;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de::IgnoredAny};
use waymark_protocol::{Error, Harness, Result};

pub(super) use self::places::usual_places;
use self::{conversation::Conversation, session::Importer};
use super::sink::Sink;
use crate::{
    context::Context,
    transfer::{Import, Item},
};

/// How many lines may pass before one shows whose transcript it is.
const OPENING_ITEMS: usize = 50;

/// A harness's way of writing a transcript.
trait Format {
    /// Reads what the harness keeps beside the file.
    fn begin(&mut self, _: &Path, _: &mut Conversation) {}

    fn read(&mut self, item: &Item, conversation: &mut Conversation) -> Result<()>;

    fn finish(&mut self, _: &mut Conversation) {}
}

/// The fields by which a line gives its harness away.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Probe {
    #[serde(rename = "type")]
    kind: Option<String>,
    role: Option<IgnoredAny>,
    payload: Option<IgnoredAny>,
    project_hash: Option<IgnoredAny>,
    info: Option<IgnoredAny>,
    messages: Option<IgnoredAny>,
    session_id: Option<IgnoredAny>,
    leaf_uuid: Option<IgnoredAny>,
    message_id: Option<IgnoredAny>,
    #[serde(rename = "protocol_version")]
    protocol_version: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
    /// Whether the field is there, if only as `null`.
    #[serde(rename = "instructions", deserialize_with = "is_given")]
    has_instructions: bool,
    #[serde(rename = "record_type")]
    record_type: Option<IgnoredAny>,
}

fn is_given<'de, D: Deserializer<'de>>(field: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(field).map(|_| true)
}

/// Whether this is the opening of a harness's transcript.
pub(super) fn is_transcript(item: &Item) -> bool {
    recognise(item).is_some()
}

/// Imports one transcript for `waymark ingest`. It names its own harness, session and folder.
pub(super) fn ingest(
    context: &Context,
    import: &mut Import<'_>,
    tags: &[String],
    items: impl Iterator<Item = Result<Item>>,
    name: &Path,
) -> Result<()> {
    let mut sink = Sink::new(import, context);
    sink.tags = tags;
    let mut importer = Importer::new(&mut sink)?;
    read_items(items, name, &mut importer)?;
    importer.finish()
}

pub(super) fn count_sessions(path: &Path) -> Result<usize> {
    let count = |file: &PathBuf| {
        if is_database(file) { opencode::open(file)?.count(&["session"]) } else { Ok(1) }
    };
    places::transcripts(path).iter().map(count).sum()
}

/// All places are read as one, since a fork and its parent may lie in different ones.
pub(super) fn read(paths: &[PathBuf], sink: &mut Sink<'_, '_>) -> Result<()> {
    let files: Vec<PathBuf> = paths.iter().flat_map(|path| places::transcripts(path)).collect();
    sink.expect_files(&files);
    let mut importer = Importer::new(sink)?;
    for file in &files {
        let opened = if is_database(file) {
            opencode::open(file)
                .map(|database| opencode::read_database(&database, file, &mut importer))
        } else if let Some(storage) = opencode::storage_of_session(file) {
            opencode::read_files(storage, file, importer.sink).map(|read| importer.add(read))
        } else {
            places::open(file, importer.sink.progress()).and_then(|items| {
                // A file that breaks off gives what it has, and holds up no other.
                let mut fault = None;
                let items = items.map_while(|item| item.map_err(|cause| fault = Some(cause)).ok());
                match read_items(items.fuse().map(Ok), file, &mut importer) {
                    Ok(()) => fault.map_or(Ok(Ok(())), Err),
                    failed => Ok(failed),
                }
            })
        };
        match opened {
            Ok(read) => read?,
            Err(cause) => importer.sink.skip_unreadable(&cause, || file.display().to_string()),
        }
    }
    importer.finish()
}

fn is_database(file: &Path) -> bool {
    file.extension().is_some_and(|kind| kind == "db")
}

fn read_items(
    mut items: impl Iterator<Item = Result<Item>>,
    file: &Path,
    importer: &mut Importer<'_, '_, '_>,
) -> Result<()> {
    let (mut opening, mut recognised) = (Vec::new(), None);
    while recognised.is_none()
        && opening.len() < OPENING_ITEMS
        && let Some(item) = items.next().transpose()?
    {
        recognised = recognise(&item);
        opening.push(item);
    }
    let Some((harness, mut format)) = recognised else {
        if let Some(first) = opening.first() {
            let unknown = Error::invalid("it is not a transcript of a harness that Waymark knows");
            importer.sink.skip_unreadable(&first.parse::<Probe>().err().unwrap_or(unknown), || {
                file.display().to_string()
            });
        }
        return Ok(());
    };
    let mut conversation = Conversation::new(harness, file);
    format.begin(file, &mut conversation);
    for item in opening.into_iter().map(Ok).chain(items) {
        if let Err(cause) = format.read(&item?, &mut conversation) {
            importer.sink.skip_unreadable(&cause, || file.display().to_string());
        }
    }
    format.finish(&mut conversation);
    importer.add(conversation)
}

/// Everything said in a transcript, without a store to compare it with.
#[cfg(feature = "fuzz")]
pub(super) fn said_in(items: &[Item]) -> Vec<(waymark_capture::Role, String)> {
    let Some((harness, mut format)) = items.iter().find_map(recognise) else { return Vec::new() };
    let mut conversation = Conversation::new(harness, Path::new(""));
    for item in items {
        let _ = format.read(item, &mut conversation);
    }
    format.finish(&mut conversation);
    conversation.turn_ends();
    conversation.said.into_iter().map(|said| (said.role, said.text)).collect()
}

fn recognise(item: &Item) -> Option<(Harness, Box<dyn Format>)> {
    let probe: Probe = item.parse().ok()?;
    let is_claude_code =
        probe.role.is_none() && probe.session_id.or(probe.leaf_uuid).or(probe.message_id).is_some();
    let is_early_codex = probe.role.or(probe.messages).is_none()
        && (probe.record_type.is_some() || (probe.has_instructions && probe.timestamp.is_some()));
    match probe.kind.as_deref() {
        None if probe.project_hash.is_some() => {
            Some((Harness::GeminiCli, Box::new(gemini::Gemini::default())))
        }
        None if probe.info.and(probe.messages).is_some() => {
            Some((Harness::Opencode, Box::new(opencode::Export)))
        }
        None if is_early_codex => {
            Some((Harness::Codex, Box::new(early_codex::EarlyCodex::default())))
        }
        Some("session.start") => Some((Harness::CopilotCli, Box::new(copilot::Copilot))),
        Some("metadata") if probe.protocol_version.is_some() => {
            Some((Harness::KimiCode, Box::new(kimi::Kimi)))
        }
        Some(_) if probe.payload.is_some() => {
            Some((Harness::Codex, Box::new(codex::Codex::default())))
        }
        Some(_) if is_claude_code => {
            Some((Harness::ClaudeCode, Box::new(claude_code::ClaudeCode::default())))
        }
        _ => None,
    }
}
