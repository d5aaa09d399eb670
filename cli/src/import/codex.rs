//! Codex's memories: a record for each bullet of `MEMORY.md`, and one for each session's summary.

use std::{collections::HashMap, path::Path};

use waymark_project_files::TextFile;
use waymark_protocol::{Result, Timestamp};

use super::{
    Source,
    entry::{Entry, Place},
    files,
    markdown::{self, Block},
    sink::Sink,
};

const HANDBOOK: &str = "MEMORY.md";
const DIGESTS: [&str; 2] = ["raw_memories.md", "memory_summary.md"];
const SUMMARY_HEADERS: [&str; 5] = ["thread_id", "updated_at", "rollout_path", "cwd", "git_branch"];

pub(super) fn read(path: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let dir = Some(path.join("memories"))
        .filter(|dir| dir.is_dir())
        .unwrap_or_else(|| path.to_path_buf());
    let (handbook, summaries) =
        (files::file_in(&dir, HANDBOOK), files::below(&dir.join("rollout_summaries"), &["md"]));
    sink.expect_files(summaries.iter().chain([&handbook]));
    if let Some(page) = handbook.exists().then(|| sink.read_text(&handbook)).flatten() {
        let blocks = markdown::blocks(&page.lines());
        for group in blocks.chunk_by(|one, next| one.headings[0] == next.headings[0]) {
            knowledge(group, files::modified(&handbook))
                .into_iter()
                .try_for_each(|entry| sink.add(entry))?;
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

/// The bullets of one task group, less those that only list its sessions and keywords.
fn knowledge(group: &[Block], modified: Timestamp) -> Vec<Entry> {
    let lines = || group.iter().flat_map(|block| block.text.lines());
    let at = lines()
        .flat_map(|line| values_of(line, "updated_at="))
        .filter_map(|time| time.parse().ok())
        .max();
    let folder = lines().flat_map(|line| values_of(line, "cwd=")).find_map(folder_in);
    let place = folder.map_or(Place::Global, Place::of_folder);
    let is_knowledge = |block: &&Block| {
        let is_about_a_task = block.headings[1]
            .strip_prefix("Task ")
            .is_some_and(|rest| rest.starts_with(char::is_numeric));
        block.is_item
            && !is_about_a_task
            && !["scope:", "applies_to:"].iter().any(|key| block.text.starts_with(key))
    };
    let entry = |block: &Block| {
        let text = without_task_references(&block.text);
        let topic = block.headings[0].strip_prefix("Task Group:").map(str::trim);
        let shown = topic.map_or(text.to_owned(), |topic| format!("{text}\n(from: {topic})"));
        let section = block.headings[1].split_whitespace().take(2).collect::<Vec<_>>().join("-");
        let entry = Entry::new(
            Source::Codex,
            &[folder.unwrap_or_default(), text],
            shown,
            at.unwrap_or(modified),
        );
        entry.labelled(["codex-memory", section.trim_end_matches("-and")]).within(&place)
    };
    group.iter().filter(is_knowledge).map(entry).collect()
}

fn values_of<'a>(line: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    line.split(key).skip(1).filter_map(|rest| rest.split([';', ',', ')']).next()).map(str::trim)
}

/// The folder in a value that may be prose, such as "`/code/ledger` and its worktrees".
fn folder_in(value: &str) -> Option<&str> {
    let is_path = |word: &&str| {
        word.starts_with('/') || word.get(1..3).is_some_and(|mark| [":\\", ":/"].contains(&mark))
    };
    let whole = Some(value.trim_matches(['`', '"']))
        .filter(|whole| is_path(whole) && Path::new(whole).is_dir());
    let quoted = || value.split('`').skip(1).step_by(2).find(is_path);
    whole
        .or_else(quoted)
        .or_else(|| value.split_whitespace().map(|word| word.trim_matches('"')).find(is_path))
}

/// `[Task 2]` means nothing outside the file, and changes when Codex renumbers its tasks.
fn without_task_references(mut text: &str) -> &str {
    while let Some((before, reference)) = text.trim_end().rsplit_once("[Task ")
        && reference.strip_suffix(']').is_some_and(|number| number.parse::<u32>().is_ok())
    {
        text = before;
    }
    text.trim_end()
}

fn summary(file: &Path, page: &TextFile) -> Result<Entry> {
    let (mut headers, mut lines) = (
        HashMap::new(),
        page.lines().into_iter().skip_while(|line| line.trim().is_empty()).peekable(),
    );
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
