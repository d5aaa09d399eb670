//! What the connected harnesses keep in their own memory folders about the caller's project. It is read
//! like a project's files, so an edit or a deletion there shows at once.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use waymark_capture::connected;
use waymark_engine::{
    project::{Checkout, Project},
    store::{FileStamp, Unlogged},
};
use waymark_project_files::{
    TextFile,
    built_in::{self, INDEX, Note},
};
use waymark_protocol::{Channel, Error, Harness, Record, Result, Timestamp, ids, json, tags, text};

use super::cache;
use crate::{
    call::Call,
    exclusion::Exclusion,
    screening::{self, Redaction},
};

pub(crate) const ID_PREFIX: &str = "built-in-";
const HARNESSES: [Harness; 3] = [Harness::ClaudeCode, Harness::Codex, Harness::GeminiCli];
const MAX_FILES: usize = 300;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Each note, with the folders that it says it is about.
type Notes = Arc<[(Arc<Unlogged>, Vec<PathBuf>)]>;

/// The notes about the caller's project. A hook gets none that its own harness loads.
pub(crate) fn entries(call: &Call) -> Result<Vec<Arc<Unlogged>>> {
    let Some((checkout, project)) = call.checkout.as_ref().zip(call.project.as_ref()) else {
        return Ok(Vec::new());
    };
    let is_told_unasked = |harness: Harness| {
        call.caller.channel == Channel::Hook
            && call.caller.harness.as_deref() == Some(harness.name())
    };
    let mut files = Vec::new();
    for harness in HARNESSES {
        let Some(home) = connected::folder(call.daemon.store.paths(), harness) else { continue };
        let mut own = files_of(harness, &home, checkout);
        if is_told_unasked(harness) {
            drop_loaded(&mut own);
        }
        files.extend(own.into_iter().take(MAX_FILES).map(|file| (harness, file)));
    }
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let projects = call.read(|snapshot| snapshot.projects())?;
    let Some(exclusion) =
        Exclusion::of(call).ok().filter(|exclusion| !exclusion.covers(checkout, &projects))
    else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for (harness, file) in files {
        let notes = notes_in(call, project, harness, file)?;
        let kept = notes
            .iter()
            .filter(|(_, folders)| !folders.iter().any(|folder| exclusion.covers_folder(folder)));
        entries.extend(kept.map(|(entry, _)| Arc::clone(entry)));
    }
    Ok(entries)
}

/// An error if the id is that of such a note.
pub(crate) fn refuse_change(call: &Call, id: &str) -> Result<()> {
    if !id.trim().starts_with(ID_PREFIX) {
        return Ok(());
    }
    entries(call)?.iter().find(|note| note.record.id == id.trim()).map_or(Ok(()), |note| {
        let Record { id, source, .. } = &note.record;
        Err(Error::conflict(format!("{id} is in {source}, which Waymark only reads"))
            .hint("edit or delete it there"))
    })
}

/// A harness loads its list of notes, and knows of no note that the list leaves out.
fn drop_loaded(files: &mut Vec<PathBuf>) {
    let lists = files.iter().filter(|file| is_list(file));
    let listed: String = lists
        .filter_map(|list| fs::read(list).ok())
        .map(|bytes| text::decode(&bytes).into_owned())
        .collect();
    let is_listed = |file: &Path| {
        file.file_stem().is_some_and(|name| listed.contains(&*name.to_string_lossy()))
    };
    files.retain(|file| !is_list(file) && !is_listed(file));
}

fn is_list(file: &Path) -> bool {
    file.ends_with(INDEX) || file.ends_with("GEMINI.md")
}

fn files_of(harness: Harness, home: &Path, checkout: &Checkout) -> Vec<PathBuf> {
    #[derive(Default, Deserialize)]
    struct GeminiProjects {
        projects: HashMap<PathBuf, String>,
    }

    let mut tops = vec![&checkout.main, &checkout.root];
    tops.dedup();
    let folders: Vec<PathBuf> = match harness {
        Harness::Codex => {
            return Vec::from_iter(
                Some(home.join("memories").join(INDEX)).filter(|file| file.is_file()),
            );
        }
        Harness::GeminiCli => {
            let known: GeminiProjects =
                json::parse(&fs::read(home.join("projects.json")).unwrap_or_default())
                    .unwrap_or_default();
            tops.into_iter()
                .filter_map(|top| known.projects.get(top))
                .map(|name| home.join("tmp").join(name))
                .collect()
        }
        _ => tops
            .into_iter()
            .map(|top| home.join("projects").join(built_in::slug(&top.to_string_lossy())))
            .collect(),
    };
    let entries = folders
        .into_iter()
        .filter_map(|folder| fs::read_dir(folder.join("memory")).ok())
        .flatten()
        .flatten();
    // A link could lead to any file of the person's.
    let files = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .map(|entry| entry.path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "md")).collect()
}

fn notes_in(call: &Call, project: &Project, harness: Harness, file: PathBuf) -> Result<Notes> {
    let Some(stamp) = FileStamp::of(&file) else { return Ok(Notes::default()) };
    let key = (file, project.stamp.id.to_string(), call.own_namespace()?);
    cache::get_or_read(call, key, stamp, |(file, _, namespace)| {
        read_notes(call, project, harness, file, namespace.as_deref())
    })
}

fn read_notes(
    call: &Call,
    project: &Project,
    harness: Harness,
    file: &Path,
    namespace: Option<&str>,
) -> Result<Notes> {
    let projects = call.read(|snapshot| snapshot.projects())?;
    let modified = Timestamp::of_file(file).unwrap_or(call.now());
    // Codex keeps all projects' notes in one file.
    let is_of_the_project = |note: &Note| {
        let is_own = |folder: &String| {
            Checkout::find(folder.as_ref())
                .is_some_and(|its| call.is_own(&projects.of_checkout(&its)))
        };
        harness != Harness::Codex
            || (note.folder.as_ref().is_some_and(is_own) && note.other_folders.iter().all(is_own))
    };
    let entry = |note: Note| {
        let at = note.at.unwrap_or(modified);
        let mut record = Record {
            id: format!(
                "{ID_PREFIX}{}",
                &ids::derived_id([&file.to_string_lossy(), note.own_text.as_str()])[..12]
            )
            .into(),
            text: note.text,
            tags: Vec::from_iter(namespace.map(|name| format!("{}{name}", tags::NAMESPACE))),
            source: format!(
                "{}'s memory ({})",
                harness.title(),
                file.file_name().unwrap_or_default().display()
            ),
            created_at: at,
            updated_at: at,
            ..Record::default()
        };
        Project::assign(Some(project), &mut record);
        screening::screen(&mut record, Redaction::On);
        let folders = note.folder.into_iter().chain(note.other_folders).map(PathBuf::from);
        (Arc::new(Unlogged::new(record)), folders.collect())
    };
    let mut notes = read(harness, file).unwrap_or_default();
    notes.retain(|note| !note.text.trim().is_empty() && is_of_the_project(note));
    Ok(notes.into_iter().map(entry).collect())
}

fn read(harness: Harness, file: &Path) -> Option<Vec<Note>> {
    file.metadata().ok().filter(|file| file.len() <= MAX_FILE_BYTES)?;
    // The file is never written back, so a damaged byte need not cost the rest of it.
    let page = TextFile::from(&*text::decode(&fs::read(file).ok()?).replace('\0', ""));
    Some(match harness {
        Harness::Codex => built_in::handbook(&page),
        _ if is_list(file) => built_in::list(file.parent()?, &page),
        _ => vec![built_in::page_with_any_date(&page.text())],
    })
}
