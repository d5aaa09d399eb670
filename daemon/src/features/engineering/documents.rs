//! What the file tools see: the files below the engineering root, and pages made from the store.

use std::path::PathBuf;

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{
    Record, Result, Standing, Timestamp,
    ops::{
        Scope,
        engineering::{EngineeringNote, Profile},
    },
    paths,
    record::FacetData,
    tags,
};
use waymark_redact::redact;

use super::{
    turns::{self, Reader, TurnSummary},
    workspace,
};
use crate::{
    call::Call,
    find::{Find, Matching},
    project_files::Folder,
};

const EXTENSIONS: [&str; 3] = [".md", ".txt", ".jsonl"];
const SKIPPED: [&str; 3] = [".git", "__pycache__", "backups"];
const MAX_FILES: usize = 20_000;
/// Any other record can be read under this folder, by its id.
const RECORDS: &str = "records/";

pub(super) struct Document {
    pub(super) path: String,
    pub(super) modified: Timestamp,
    pub(super) size: u64,
    /// Absent for a file, which is read when it is needed.
    text: Option<String>,
}

/// The engineering root: `engineering_root`, else `~/.codex/memories`. It is only ever read, and it
/// spans projects, so a bound caller has none.
pub(super) fn root(call: &Call) -> Option<Folder> {
    let default = || Some(paths::home().ok()?.join(".codex").join("memories"));
    if call.caller.bound {
        return None;
    }
    let root: PathBuf = call.settings.engineering_root.clone().or_else(default)?;
    Folder::at(&call.caller.resolve(root)).ok()
}

/// Notes, profiles, files, the newest `turns` turn summaries, and those that share words with `query`.
pub(super) fn all(call: &Call, turns: usize, query: Option<&str>) -> Result<Vec<Document>> {
    let filter = call.visible()?;
    let mut documents = call.read(|snapshot| {
        let mut documents = Vec::new();
        for facet in [Filter::facet::<EngineeringNote>(), Filter::facet::<Profile>()] {
            let records =
                snapshot.matching(&Filter { namespace: filter.namespace.clone(), ..facet })?;
            for record in &records {
                documents.push(Document::of_record(snapshot, record)?);
            }
        }
        let mut reader = Reader::new(snapshot, &filter);
        for number in reader.answers(turns)? {
            documents.extend(reader.turn(number)?.as_ref().map(Document::of_turn));
        }
        if let Some(text) = query {
            let captured = Filter { standings: vec![Standing::Captured], ..filter.clone() };
            for found in Find::new(call, captured)?.by_text(text, Matching::Keywords, 200)? {
                documents
                    .extend(reader.containing(&found.record.id)?.as_ref().map(Document::of_turn));
            }
        }
        Ok(documents)
    })?;
    documents.extend(root(call).iter().flat_map(files));
    let mut seen = std::collections::HashSet::new();
    documents.retain(|document| seen.insert(document.path.clone()));
    Ok(documents)
}

/// The text at a path that [`all`] or a project search gave.
pub(super) fn read(call: &Call, path: &str) -> Result<Option<String>> {
    // A path below `projects/` names its project.
    let filter =
        call.filter_in(&Scope::default(), path.starts_with("projects/").then_some("all"))?;
    let stem = path.strip_suffix(".md").unwrap_or(path);
    let made = match (stem.split_once(turns::MARK), stem.strip_prefix(RECORDS)) {
        (Some((_, id)), _) => call.read(|snapshot| {
            Ok(Reader::new(snapshot, &filter).containing(id)?.map(|turn| turn.page()))
        })?,
        (_, Some(id)) => {
            Find::new(call, filter)?.by_ids(&[id.into()])?.pop().map(|record| record.text)
        }
        _ => None,
    };
    let made = match made {
        None => all(call, 0, None)?
            .into_iter()
            .find(|document| document.path == path)
            .and_then(|document| document.text),
        made => made,
    };
    match root(call) {
        Some(root) if made.is_none() => {
            root.resolve(path)?;
            if is_text(path) { read_file(&root, path) } else { Ok(None) }
        }
        _ => Ok(made),
    }
}

pub(super) fn note_path(record: &Record, note: &EngineeringNote) -> String {
    match note.path.as_str() {
        "" => format!(
            "{}/{}-{}.md",
            turns::NOTES_FOLDER,
            turns::stamp(record.created_at),
            workspace::dashed(&note.title, 80)
        ),
        path => path.into(),
    }
}

impl Document {
    pub(super) fn of_turn(turn: &TurnSummary) -> Self {
        Self::made(turn.path.clone(), turn.answer.created_at, turn.page())
    }

    pub(super) fn of_record(snapshot: &Snapshot<'_>, record: &Record) -> Result<Self> {
        let (path, text) = if let Some(note) = record.facet::<EngineeringNote>() {
            let (title, body) =
                record.text.split_once("\n\n").unwrap_or((&note.title, &record.text));
            let tags: Vec<&str> = record
                .tags
                .iter()
                .map(String::as_str)
                .filter(|tag| !tag.starts_with(tags::WORKSPACE))
                .collect();
            let head = format!(
                "- created_at: {}\n- source: {}\n- tags: {}",
                record.created_at,
                record.source,
                tags.join(", ")
            );
            (note_path(record, &note), format!("# {title}\n\n{head}\n\n{body}\n"))
        } else if let Some(project) = snapshot.project_of(record)?
            && record.facet_name() == Some(Profile::NAME)
        {
            (format!("projects/{}/profile.md", workspace::slug_of(&project)), Profile::page(record))
        } else {
            (format!("{RECORDS}{}.md", record.id), record.text.clone())
        };
        Ok(Self::made(path, record.updated_at, text))
    }

    /// Empty for a file that cannot be read.
    pub(super) fn text(&self, call: &Call) -> String {
        self.text.clone().or_else(|| read_file(&root(call)?, &self.path).ok()?).unwrap_or_default()
    }

    /// What people wrote comes before notes, profiles and, last, turn summaries.
    pub(super) fn tier(&self) -> u8 {
        match self.path.split('/').next() {
            _ if self.path.contains("turn-summary") => 3,
            Some("projects") => 2,
            Some("extensions" | "rollout_summaries") => 1,
            _ => 0,
        }
    }

    fn made(path: String, modified: Timestamp, text: String) -> Self {
        Self { path, modified, size: text.len() as u64, text: Some(text) }
    }
}

fn files(root: &Folder) -> Vec<Document> {
    let mut walk = ignore::WalkBuilder::new(root.root());
    walk.standard_filters(false).filter_entry(|entry| {
        entry.depth() == 0 || !SKIPPED.iter().any(|name| entry.file_name() == *name)
    });
    let document = |entry: ignore::DirEntry| {
        let path = entry
            .path()
            .strip_prefix(root.root())
            .ok()?
            .to_str()?
            .replace(std::path::MAIN_SEPARATOR, "/");
        let found = entry.metadata().ok().filter(|found| found.is_file() && is_text(&path))?;
        Some(Document {
            path,
            modified: Timestamp::of_file(entry.path())?,
            size: found.len(),
            text: None,
        })
    };
    walk.build().flatten().take(MAX_FILES).filter_map(document).collect()
}

fn read_file(root: &Folder, path: &str) -> Result<Option<String>> {
    Ok(root.read(path)?.map(|file| redact(&file.text()).into_owned()))
}

fn is_text(path: &str) -> bool {
    EXTENSIONS.iter().any(|extension| path.to_lowercase().ends_with(extension))
}
