//! Where the harnesses keep their transcripts, and opening one.

use std::{
    env,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use indicatif::ProgressBar;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use waymark_capture::transcript::KimiEvent;
use waymark_protocol::{Harness, IoContext, Result};

use super::opencode;
use crate::{import::files, transfer::JsonItems};

const EXTENSIONS: [&str; 4] = ["jsonl", "json", "zst", "db"];

pub(in crate::import) fn usual_places() -> Vec<PathBuf> {
    let opencode = files::variable_or("XDG_DATA_HOME", ".local/share").join("opencode");
    // opencode moves its older files' sessions into its database, and leaves the files to go stale.
    let has_database = opencode.join("opencode.db").exists();
    let has_only_files = !has_database && opencode::is_storage(&opencode.join("storage"));
    let mut places = vec![
        files::of_harness(Harness::ClaudeCode, "projects"),
        files::of_harness(Harness::Codex, "sessions"),
        files::of_harness(Harness::Codex, "archived_sessions"),
        files::of_harness(Harness::GeminiCli, "tmp"),
        opencode.join(if has_only_files { "storage" } else { "opencode.db" }),
        files::of_harness(Harness::CopilotCli, "session-state"),
        // Its early releases, in `~/.kimi`, have another format.
        files::variable_or("KIMI_CODE_HOME", ".kimi-code").join("sessions"),
    ];
    // A relative path is taken from opencode's own folder.
    places.extend(env::var_os("OPENCODE_DB").map(|file| opencode.join(file)));
    places
}

/// The transcripts at `path`, the oldest first, so that a session comes before its forks.
pub(super) fn transcripts(path: &Path) -> Vec<PathBuf> {
    let top = if opencode::is_storage(path) { &path.join("session") } else { path };
    let mut found = files::below(top, &EXTENSIONS);
    found.retain(|file| file == path || !is_aside(file, path));
    found.sort_by_cached_key(|file| {
        fs::metadata(file).and_then(|found| found.created().or_else(|_| found.modified())).ok()
    });
    found
}

/// Whether a harness is known to keep such a file beside its transcripts.
fn is_aside(file: &Path, place: &Path) -> bool {
    let is_below = |name: &str| file.ancestors().skip(1).any(|dir| dir.ends_with(name));
    let is_in = |name: &str| file.parent().is_some_and(|dir| dir.ends_with(name));
    let is_kimis_session = |dir: &Path| dir.join(KimiEvent::MAIN_RECORD).exists();
    let mut inner = file.strip_prefix(place).unwrap_or(file).iter();
    inner.any(|name| {
        ["subagents", "tool-results", "memory", "workflows"].iter().any(|aside| name == *aside)
    }) || file.ends_with("sessions-index.json")
        || (opencode::storage_of_session(file).is_none()
            && file.ancestors().skip(2).take(2).any(opencode::is_storage))
        || (is_below(".gemini") && !is_in("chats"))
        || (is_below("session-state") && !is_in("session-state") && !file.ends_with("events.jsonl"))
        || (!file.ends_with(KimiEvent::MAIN_RECORD)
            && file
                .ancestors()
                .skip(1)
                .take_while(|dir| dir.starts_with(place))
                .any(is_kimis_session))
}

pub(super) fn open(file: &Path, progress: Option<&ProgressBar>) -> Result<JsonItems<'static>> {
    if file.extension().is_none_or(|kind| kind != "zst") {
        return JsonItems::open(file, progress);
    }
    let progress = progress.cloned().unwrap_or_else(ProgressBar::hidden);
    let packed = BufReader::new(progress.wrap_read(File::open(file).cannot("read", file)?));
    let first = StreamingDecoder::new(packed).map_err(io::Error::other).cannot("unpack", file)?;
    Ok(JsonItems::new(Frames(Some(first)), file))
}

/// A Zstandard file may be several frames, and the decoder ends with the first.
struct Frames<R: BufRead>(Option<StreamingDecoder<R, FrameDecoder>>);

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut frame) = self.0.take() {
            let count = frame.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                self.0 = Some(frame);
                return Ok(count);
            }
            let mut rest = frame.into_inner();
            if !rest.fill_buf()?.is_empty() {
                self.0 = Some(StreamingDecoder::new(rest).map_err(io::Error::other)?);
            }
        }
        Ok(0)
    }
}
