//! Codex's memories: a record for each bullet of `MEMORY.md`, and one for each session's summary.

use std::{collections::HashMap, path::Path};

use waymark_project_files::{
    TextFile,
    built_in::{self, INDEX, Note},
};
use waymark_protocol::{Result, Timestamp};

use super::{
    Source,
    entry::{Entry, Place},
    files,
    sink::Sink,
};

const DIGESTS: [&str; 2] = ["raw_memories.md", "memory_summary.md"];
const SUMMARY_HEADERS: [&str; 5] = ["thread_id", "updated_at", "rollout_path", "cwd", "git_branch"];

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let dir = Some(path.join("memories"))
        .filter(|dir| dir.is_dir())
        .unwrap_or_else(|| path.to_path_buf());
    let handbook = files::file_in(&dir, INDEX);
    let summaries = files::below(&dir.join("rollout_summaries"), &["md"]);
    sink.expect_files(summaries.iter().chain([&handbook]));
    if let Some(page) = handbook.exists().then(|| sink.read_text(&handbook)).flatten() {
        for note in built_in::handbook(&page) {
            if note.other_folders.is_empty() {
                sink.add(entry(note, files::modified(&handbook)))?;
            } else {
                // Any one of them would be shown what belongs to the others.
                sink.skip("it is about several folders", || handbook.display().to_string());
            }
        }
    }
    for file in &summaries {
        let Some(page) = sink.read_text(file) else { continue };
        sink.add_or_skip(summary(file, &page).map(|entry| vec![entry]), || {
            file.display().to_string()
        })?;
    }
    for digest in DIGESTS.map(|name| dir.join(name)).iter().filter(|digest| digest.exists()) {
        sink.skip("it repeats the other files", || digest.display().to_string());
    }
    for skill in files::below(&dir.join("skills"), &["md"]) {
        sink.skip("a skill is not a memory", || skill.display().to_string());
    }
    Ok(())
}

fn entry(note: Note, modified: Timestamp) -> Entry {
    let folder = note.folder.as_deref();
    let key = [folder.unwrap_or_default(), &note.own_text];
    let entry = Entry::new(Source::Codex, &key, note.text, note.at.unwrap_or(modified));
    let entry = entry.labelled(["codex-memory", note.kind.as_deref().unwrap_or_default()]);
    entry.within(&folder.map_or(Place::Global, Place::of_folder))
}

fn summary(file: &Path, page: &TextFile) -> Result<Entry> {
    let mut headers = HashMap::new();
    let mut lines = page.lines().into_iter().skip_while(|line| line.trim().is_empty()).peekable();
    while let Some((key, value)) = lines
        .peek()
        .and_then(|line| line.split_once(':'))
        .filter(|(key, _)| SUMMARY_HEADERS.contains(key))
    {
        headers.insert(key, value.trim().to_owned());
        lines.next();
    }
    let at = headers.get("updated_at").map_or(Ok(files::modified(file)), |time| time.parse())?;
    let key = headers.get("thread_id").cloned().unwrap_or_else(|| files::name(file));
    let entry =
        Entry::new(Source::Codex, &["summary", &key], lines.collect::<Vec<_>>().join("\n"), at);
    let entry = entry
        .labelled(["codex-memory", "session-summary"])
        .within(&headers.get("cwd").map_or(Place::Global, Place::of_folder));
    Ok(entry.said_in(headers.remove("thread_id"), headers.remove("git_branch")))
}
