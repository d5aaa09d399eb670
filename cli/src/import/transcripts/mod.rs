//! The harnesses' own transcripts. Prompts and final answers become the records that a hook would
//! have made of them; commentary and tool calls stay where they are.

mod claude_code;
mod codex;
mod conversation;
mod gemini;
mod opencode;
mod session;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::IgnoredAny};
use waymark_protocol::{Error, Harness, Result, text};

use self::{conversation::Conversation, session::Importer};
use super::{files, sink::Sink};
use crate::{
    context::Context,
    transfer::{Import, Item, JsonItems},
};

const EXTENSIONS: [&str; 4] = ["jsonl", "json", "zst", "db"];
/// How many lines may pass before one shows whose transcript it is.
const OPENING_ITEMS: usize = 50;

/// A harness's way of writing a transcript.
trait Format {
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
}

/// Whether this is the opening of a harness's transcript.
pub(crate) fn is_transcript(item: &Item) -> bool {
    recognise(item).is_some()
}

/// Imports one transcript for `waymark ingest`. It names its own harness, session and folder.
pub(crate) fn ingest(
    context: &Context,
    import: &mut Import<'_>,
    tags: &[String],
    items: impl Iterator<Item = Result<Item>>,
    name: &Path,
) -> Result<()> {
    let mut sink = Sink::new(import, context);
    sink.tags = tags;
    read_items(items, name, &mut Importer::new(&mut sink)?)
}

pub(super) fn usual_places() -> Vec<PathBuf> {
    vec![
        files::of_harness(Harness::ClaudeCode, "projects"),
        files::of_harness(Harness::Codex, "sessions"),
        files::of_harness(Harness::Codex, "archived_sessions"),
        files::of_harness(Harness::GeminiCli, "tmp"),
        files::variable_or("XDG_DATA_HOME", ".local/share").join("opencode/opencode.db"),
    ]
}

pub(super) fn count_sessions(path: &Path) -> Result<usize> {
    let count = |file: &PathBuf| {
        if is_database(file) { opencode::open(file)?.count(&["session"]) } else { Ok(1) }
    };
    candidates(path).iter().map(count).sum()
}

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let candidates = candidates(path);
    sink.expect_files(&candidates);
    let mut importer = Importer::new(sink)?;
    for file in &candidates {
        let opened = if is_database(file) {
            opencode::open(file)
                .map(|database| opencode::read_database(&database, file, &mut importer))
        } else if file.extension().is_some_and(|kind| kind == "zst") {
            Err(Error::invalid("it is compressed; unpack it with `zstd -d` first"))
        } else {
            JsonItems::open(file, importer.sink.progress())
                .map(|items| read_items(items, file, &mut importer))
        };
        match opened {
            Ok(read) => read?,
            Err(cause) => importer.sink.skip_unreadable(&cause, || file.display().to_string()),
        }
    }
    Ok(())
}

/// The files below `path`, less what the harnesses are known to keep beside their transcripts.
fn candidates(path: &Path) -> Vec<PathBuf> {
    let mut found = files::below(path, &EXTENSIONS);
    found.retain(|file| {
        let inner = file.strip_prefix(path).unwrap_or(file);
        let is_aside = inner
            .iter()
            .any(|name| ["subagents", "tool-results", "memory"].iter().any(|aside| name == *aside));
        let is_gemini = file.ancestors().any(|dir| dir.ends_with(".gemini"));
        let is_chat = file.parent().is_some_and(|dir| dir.ends_with("chats"));
        file == path
            || !(is_aside || (is_gemini && !is_chat) || file.ends_with("sessions-index.json"))
    });
    found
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
            let unknown = Error::invalid(
                "it is not a transcript of Claude Code, Codex, Gemini CLI or opencode",
            );
            importer.sink.skip_unreadable(&first.parse::<Probe>().err().unwrap_or(unknown), || {
                file.display().to_string()
            });
        }
        return Ok(());
    };
    let mut conversation = Conversation::new(harness, file);
    if harness == Harness::GeminiCli {
        conversation.setting.folder = gemini_project(file);
    }
    for item in opening.into_iter().map(Ok).chain(items) {
        if let Err(cause) = format.read(&item?, &mut conversation) {
            importer.sink.skip_unreadable(&cause, || file.display().to_string());
        }
        importer.take(&mut conversation)?;
    }
    format.finish(&mut conversation);
    importer.finish(conversation)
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
    conversation.take_decided().into_iter().map(|said| (said.role, said.text)).collect()
}

fn recognise(item: &Item) -> Option<(Harness, Box<dyn Format>)> {
    let probe: Probe = item.parse().ok()?;
    let is_claude_code =
        probe.role.is_none() && probe.session_id.or(probe.leaf_uuid).or(probe.message_id).is_some();
    match probe.kind {
        None if probe.project_hash.is_some() => {
            Some((Harness::GeminiCli, Box::new(gemini::Gemini::default())))
        }
        None if probe.info.and(probe.messages).is_some() => {
            Some((Harness::Opencode, Box::new(opencode::Export)))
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

/// Gemini CLI names the folder only in a file beside `chats`.
fn gemini_project(transcript: &Path) -> Option<String> {
    let marker = fs::read(transcript.parent()?.parent()?.join(".project_root")).ok()?;
    Some(text::decode(&marker).trim().to_owned())
}
