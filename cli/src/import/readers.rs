//! Where each source usually lies, how much it holds, and which module reads it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use waymark_protocol::{Harness, Result, paths, text::counted};

use super::{
    claude_code, claude_mem, codex, engineering, engram, files, gemini_memory, ghostpaw, legacy,
    project_memory, server_memory, sink::Sink, source::Source, transcripts,
};
use crate::transfer::{self, JsonItems};

/// Something on this machine that can be imported.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Found {
    pub(super) source: Source,
    pub(super) path: PathBuf,
    pub(super) count: usize,
    /// `record` or `session`.
    pub(super) unit: &'static str,
    /// Why it could not be counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) problem: Option<String>,
}

/// Looks in each source's usual places. It needs no daemon and changes nothing.
pub(super) fn discover() -> Vec<Found> {
    Source::value_variants().iter().flat_map(|source| source.discover()).collect()
}

impl Found {
    /// Such as "12 records".
    pub(super) fn amount(&self) -> String {
        self.problem
            .as_ref()
            .map_or_else(|| counted(self.count, self.unit), |_| "unreadable".into())
    }
}

impl Source {
    pub(super) fn usual_places(self) -> Vec<PathBuf> {
        let places = match self {
            Self::Pathmark => {
                let mut places = files::configured("PATHMARK_STORE_DIR");
                places.push(files::in_home(".pathmark/memory"));
                places
            }
            Self::ClaudeCode => claude_code::usual_places(),
            Self::Codex => {
                ["memories", "memories_v2"].map(|dir| files::of_harness(Harness::Codex, dir)).into()
            }
            Self::GeminiCli => vec![files::of_harness(Harness::GeminiCli, "tmp")],
            Self::ClaudeMem => {
                const FOLDER: &str = "CLAUDE_MEM_DATA_DIR";
                let mut dirs =
                    files::paths_set_in(&files::in_home(".claude-mem/settings.json"), FOLDER);
                dirs.push(files::variable_or(FOLDER, ".claude-mem"));
                dirs.iter().map(|dir| dir.join("claude-mem.db")).collect()
            }
            Self::ServerMemory => server_memory::usual_places(),
            Self::Ghostpaw => vec![files::variable_or("GHOSTPAW_CODEX_DB", ".ghostpaw/codex.db")],
            Self::Engram => {
                let mut places = files::configured("ENGRAM_DB_PATH");
                places.push(files::in_home(".local/share/engram/memory.db"));
                places
            }
            Self::ProjectMemory => files::configured("PROJECT_MEMORY_ROOT"),
            Self::CodexMemoryServer => engineering::usual_places(),
            Self::Transcripts => transcripts::usual_places(),
            Self::Legacy => {
                vec![files::variable_or("PATHMARK_LEGACY_STORE_DIR", ".pathmark/legacy/codex")]
            }
        };
        let mut distinct = Vec::new();
        for place in places.iter().flat_map(|place| paths::real_path(place)) {
            if !distinct.contains(&place) {
                distinct.push(place);
            }
        }
        distinct
    }

    pub(super) fn read(
        self,
        paths: &[PathBuf],
        project: Option<&str>,
        sink: &mut Sink<'_, '_>,
    ) -> Result<()> {
        for path in paths {
            match self {
                // Transcripts are read from all their places at once.
                Self::Transcripts => return transcripts::read(paths, sink),
                Self::ClaudeCode => claude_code::read(path, project, sink),
                Self::Codex => codex::read(path, sink),
                Self::GeminiCli => gemini_memory::read(path, sink),
                Self::ClaudeMem => claude_mem::read(path, sink),
                Self::ServerMemory => server_memory::read(path, sink),
                Self::Ghostpaw => ghostpaw::read(path, sink),
                Self::Engram => engram::read(path, sink),
                Self::ProjectMemory => project_memory::read(path, sink),
                Self::CodexMemoryServer => engineering::read(path, sink),
                Self::Legacy => legacy::read(path, sink),
                Self::Pathmark => transfer::import_file(sink.target()?.0, &pathmark_log(path)),
            }?;
        }
        Ok(())
    }

    fn discover(self) -> impl Iterator<Item = Found> {
        let unit = if self == Self::Transcripts { "session" } else { "record" };
        let present = self.usual_places().into_iter().filter(|path| path.exists());
        let found = present.map(move |path| match self.count(&path) {
            Ok(count) => Found { source: self, path, count, unit, problem: None },
            Err(cause) => {
                Found { source: self, path, count: 0, unit, problem: Some(cause.message) }
            }
        });
        found.filter(|found| found.count > 0 || found.problem.is_some())
    }

    /// Sources that can be large are counted without being converted.
    fn count(self, path: &Path) -> Result<usize> {
        match self {
            Self::Pathmark => match pathmark_log(path) {
                log if log.exists() => {
                    Ok(JsonItems::open(&log, None)?.map_while(Result::ok).count())
                }
                _ => Ok(0),
            },
            Self::ClaudeMem => claude_mem::open(path)?.count(&claude_mem::TABLES),
            Self::Engram => engram::open(path)?.count(&engram::TABLES),
            Self::Transcripts => transcripts::count_sessions(path),
            _ => {
                let mut counter = Sink::default();
                self.read(&[path.into()], None, &mut counter).map(|()| counter.added)
            }
        }
    }
}

/// The path may be the log, the store's folder, or `~/.pathmark`.
fn pathmark_log(path: &Path) -> PathBuf {
    let nested = path.join("memory/memory.jsonl");
    if nested.exists() { nested } else { files::file_in(path, "memory.jsonl") }
}
