//! Claude Code's auto memory: a record for each note.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use waymark_project_files::{
    TextFile,
    built_in::{self, INDEX, Note, slug},
};
use waymark_protocol::{Harness, Result, Timestamp, json, paths};

use super::{
    Source,
    entry::{Entry, Place, pathmark_id},
    files,
    sink::Sink,
};

const TAG: &str = "claude-code-memory";
/// Holds a memory folder for each subagent.
const AGENT_MEMORY: &str = "agent-memory";
/// How far into a transcript its working folder is looked for.
const HEAD_BYTES: u64 = 256 << 10;

pub(super) fn usual_places() -> Vec<PathBuf> {
    let settings = files::of_harness(Harness::ClaudeCode, "settings.json");
    let mut places = files::paths_set_in(&settings, "autoMemoryDirectory");
    places.insert(0, files::of_harness(Harness::ClaudeCode, "projects"));
    places.push(files::of_harness(Harness::ClaudeCode, AGENT_MEMORY));
    places
}

/// `only` keeps the projects whose folder holds that text.
pub(super) fn read(path: &Path, only: Option<&str>, sink: &mut Sink<'_, '_>) -> Result<()> {
    let wanted = only.map(|only| slug(only).to_lowercase());
    let own_folder = Harness::ClaudeCode.folder().and_then(|dir| paths::real_path(&dir)).ok();
    for dir in memory_dirs(path) {
        let project_dir = if dir.ends_with("memory") { dir.parent() } else { None };
        let agents_home =
            dir.parent().filter(|parent| is_agent_memory(parent)).and_then(Path::parent);
        let project = match agents_home {
            Some(_) => dir.to_string_lossy().into_owned(),
            None => project_dir.map_or(String::new(), files::name),
        };
        if wanted.as_ref().is_some_and(|wanted| !slug(&project).to_lowercase().contains(wanted)) {
            continue;
        }
        let place = match agents_home.and_then(Path::parent) {
            Some(owner) if agents_home != own_folder.as_deref() => Place::of_folder(owner),
            Some(_) => Place::Global,
            None => project_dir.map_or(Place::Global, place_of),
        };
        let notes = files::below(if path.is_file() { path } else { &dir }, &["md"]);
        sink.expect_files(&notes);
        for file in &notes {
            let Some(page) = sink.read_text(file) else { continue };
            let name = file.strip_prefix(&dir).unwrap_or(file).to_string_lossy().replace('\\', "/");
            let entries = match name.as_str() {
                INDEX => Ok(notes_in_index(&project, &dir, &page, files::modified(file))),
                _ => {
                    note(pathmark_id(&[TAG, &project, &name]), &page.text(), files::modified(file))
                        .map(|note| vec![note])
                }
            };
            let placed = |entry: Entry| entry.labelled([TAG]).within(&place);
            let entries = entries.map(|entries| entries.into_iter().map(placed).collect());
            sink.add_or_skip(entries, || file.display().to_string())?;
        }
    }
    Ok(())
}

/// The path may be `~/.claude`, its `projects`, one project there, a memory folder, one note or an
/// `agent-memory` folder.
fn memory_dirs(path: &Path) -> Vec<PathBuf> {
    if is_agent_memory(path) {
        return files::children(path).into_iter().filter(|dir| dir.is_dir()).collect();
    }
    if path.is_file() {
        return Vec::from_iter(path.parent().map(Path::to_path_buf));
    }
    let projects = [path.to_path_buf()]
        .into_iter()
        .chain(files::children(path))
        .chain(files::children(&path.join("projects")));
    let dirs: Vec<_> =
        projects.map(|project| project.join("memory")).filter(|dir| dir.is_dir()).collect();
    let holds_notes = || {
        files::children(path).iter().any(|child| child.extension().is_some_and(|kind| kind == "md"))
    };
    if dirs.is_empty() && !path.join("projects").is_dir() && holds_notes() {
        vec![path.to_path_buf()]
    } else {
        dirs
    }
}

/// A repository may have one too, and one whose name ends in `-local`.
fn is_agent_memory(dir: &Path) -> bool {
    files::name(dir).trim_end_matches("-local") == AGENT_MEMORY
}

fn note(id: String, page: &str, modified: Timestamp) -> Result<Entry> {
    let note = built_in::page(page)?;
    let mut entry = Entry::new(Source::ClaudeCode, &[], note.text, note.at.unwrap_or(modified));
    entry.record.id = id.into();
    Ok(entry.labelled(note.kind.map(|kind| format!("memory-type:{kind}"))))
}

fn notes_in_index(project: &str, dir: &Path, page: &TextFile, at: Timestamp) -> Vec<Entry> {
    let entry = |note: Note| {
        Entry::new(Source::ClaudeCode, &[project, INDEX, &note.own_text], note.text, at)
    };
    built_in::list(dir, page).into_iter().map(entry).collect()
}

/// The folder's name cannot be turned back into a path, so paths are tried until one gives that name.
fn place_of(project_dir: &Path) -> Place {
    let name = files::name(project_dir);
    let transcripts = files::children(project_dir)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|kind| kind == "jsonl"));
    let from_transcripts =
        transcripts.filter_map(|file| working_folder(&file)).find_map(|folder| {
            folder
                .ancestors()
                .find(|dir| slug(&dir.to_string_lossy()) == name)
                .map(Path::to_path_buf)
        });
    let root = match name.split_once("--") {
        Some((drive, _)) if drive.len() == 1 => format!("{drive}:\\"),
        _ => "/".into(),
    };
    from_transcripts
        .or_else(|| folder_below(root.as_ref(), &name))
        .map_or_else(|| Place::named(&name), Place::of_folder)
}

fn working_folder(transcript: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Line {
        cwd: PathBuf,
    }
    let lines = BufReader::new(fs::File::open(transcript).ok()?.take(HEAD_BYTES)).split(b'\n');
    lines.map_while(Result::ok).find_map(|line| json::parse(&line).ok()).map(|Line { cwd }| cwd)
}

fn folder_below(dir: &Path, name: &str) -> Option<PathBuf> {
    files::children(dir).into_iter().find_map(|child| {
        match name.strip_prefix(&slug(&child.to_string_lossy()))? {
            "" => child.is_dir().then_some(child),
            rest => rest.starts_with('-').then(|| folder_below(&child, name))?,
        }
    })
}
