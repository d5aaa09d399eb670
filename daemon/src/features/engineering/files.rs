//! The file tools, notes, and the search of one project.

use std::cmp::Reverse;

use waymark_engine::store::Filter;
use waymark_protocol::{
    Error, Result, Standing,
    ops::{
        Scope,
        engineering::{
            AddNote, AddedNote, Answer, EngineeringNote, FileHit, FileHits, FileList, FileText,
            InProject, ListFiles, ListedFile, Profile, ReadFile, SearchFiles, SearchProject,
        },
    },
    text,
};

use super::{
    documents::{self, Document},
    rows::holds_every_word,
    turns::Reader,
    workspace::Workspace,
};
use crate::{
    call::Call,
    find::{Find, Matching},
    gate::NewRecord,
    project_files,
    records::approval,
};

const MATCHES: usize = 20;
const HITS_PER_FILE: usize = 3;
const SNIPPET_CHARS: usize = 500;
/// The newest turns are searched for any part of a word, older ones by whole words.
const TURNS_SEARCHED: usize = 200;

pub(super) fn search(call: &Call, search: SearchFiles) -> Result<Answer<FileHits>> {
    let mut documents = documents::all(call, TURNS_SEARCHED, Some(&search.query))?;
    documents.sort_by_key(|document| (document.tier(), Reverse(document.modified)));
    let hits = documents.iter().flat_map(|document| lines_holding(call, document, &search.query));
    Ok(FileHits { hits: hits.take(search.max_results.unwrap_or(MATCHES)).collect() }.into())
}

pub(super) fn read(call: &Call, read: ReadFile) -> Result<Answer<FileText>> {
    let path = read.path.trim().replace('\\', "/");
    if path.split('/').any(|part| part == "..") {
        return Err(Error::forbidden("`path` cannot hold `..`")
            .hint("give a path from list_engineering_memory_files"));
    }
    let whole = documents::read(call, &path)?.ok_or_else(|| {
        Error::not_found(format!("there is no note or text file at {}", text::preview(&path, 200)))
            .hint("give a path from list_engineering_memory_files")
    })?;
    let text = text::first_chars(&whole, read.max_chars.unwrap_or(12_000));
    Ok(FileText { path, truncated: text.len() < whole.len(), text: text.into() }.into())
}

pub(super) fn list(call: &Call, list: ListFiles) -> Result<Answer<FileList>> {
    let limit = list.query.limit.unwrap_or(200);
    let mut documents = documents::all(call, limit, None)?;
    documents.sort_by_key(|document| (document.tier(), Reverse(document.modified)));
    let listed = |document: Document| ListedFile {
        path: document.path,
        size: document.size,
        modified: document.modified,
    };
    Ok(FileList { files: documents.into_iter().take(limit).map(listed).collect() }.into())
}

pub(super) fn add_note(call: &Call, add: AddNote) -> Result<Answer<AddedNote>> {
    // The path is made from the title, so a secret has to leave that first.
    let mut note = EngineeringNote {
        title: text::one_line(&project_files::screened(call, &add.title)?.text),
        path: String::new(),
    };
    let record = call.write(|changes| {
        let scope = Scope { tags: Some(add.tags), namespace: None };
        let mut record = changes.draft(NewRecord {
            text: note.text(&add.content),
            scope,
            ..NewRecord::default()
        })?;
        let first = documents::note_path(&record, &note);
        note.path.clone_from(&first);
        let mut count = 1;
        while changes
            .by_key::<EngineeringNote>(&note.path, &Filter::facet::<EngineeringNote>())?
            .is_some()
        {
            count += 1;
            note.path = format!("{}-{count}.md", first.trim_end_matches(".md"));
        }
        record.set_facet(&note)?;
        let saved = changes.put(record)?;
        approval::propose_if_corrected(changes, &saved).map(|()| saved)
    })?;
    Ok(AddedNote { id: record.id, path: note.path, absolute_path: call.daemon.store.paths().log() }
        .into())
}

pub(super) fn search_project(
    call: &Call,
    SearchProject { cwd, search }: SearchProject,
) -> Result<InProject<FileHits>> {
    let workspace = Workspace::of(call, cwd.as_deref())?;
    let limit = search.max_results.unwrap_or(MATCHES);
    let find = Find::new(call, workspace.filter.clone())?;
    let profile = workspace.records::<Profile>(call, 1)?;
    let mut hits = call.read(|snapshot| {
        let mut reader = Reader::new(snapshot, &workspace.filter);
        let mut hits: Vec<FileHit> = Vec::new();
        for found in find.by_text(&search.query, Matching::Any, limit * 2)? {
            let is_captured = found.record.standing() == Standing::Captured;
            let (document, source) = match reader.containing(&found.record.id)? {
                Some(turn) if !turn.is_about_project => continue,
                Some(turn) => (Document::of_turn(&turn), "turn"),
                None if is_captured => (Document::of_record(snapshot, &found.record)?, "turn"),
                None => (
                    Document::of_record(snapshot, &found.record)?,
                    found.record.facet_name().unwrap_or("memory"),
                ),
            };
            if hits.iter().all(|hit| hit.path != document.path) {
                hits.push(FileHit {
                    source: Some(source.into()),
                    ..best_line(call, &document, &found.matched_terms)
                });
            }
        }
        for record in &profile {
            let lines = lines_holding(call, &Document::of_record(snapshot, record)?, &search.query);
            hits.extend(
                lines.into_iter().map(|hit| FileHit { source: Some("profile".into()), ..hit }),
            );
        }
        Ok(hits)
    })?;
    hits.truncate(limit);
    Ok(workspace.answer(FileHits { hits }))
}

fn lines_holding(call: &Call, document: &Document, query: &str) -> Vec<FileHit> {
    let text = document.text(call);
    let first_word = query.split_whitespace().next().unwrap_or_default();
    let lines = text.lines().enumerate().filter(|(_, line)| holds_every_word(line, query));
    lines.take(HITS_PER_FILE).map(|(index, line)| hit(document, index, line, first_word)).collect()
}

/// The first of the lines that hold most of the words.
fn best_line(call: &Call, document: &Document, words: &[String]) -> FileHit {
    let text = document.text(call);
    let held = |line: &str| words.iter().filter(|word| holds_every_word(line, word)).count();
    let (index, line) =
        text.lines().enumerate().min_by_key(|(_, line)| Reverse(held(line))).unwrap_or_default();
    let hit = hit(document, index, line, words.first().map_or("", String::as_str));
    FileHit { created_at: Some(document.modified), ..hit }
}

/// Of a long line, the part around `word`.
fn hit(document: &Document, index: usize, line: &str, word: &str) -> FileHit {
    let found = if line.len() > SNIPPET_CHARS {
        line.to_ascii_lowercase().find(&word.to_ascii_lowercase())
    } else {
        None
    };
    let start = line.floor_char_boundary(found.unwrap_or(0).saturating_sub(SNIPPET_CHARS / 4));
    FileHit {
        path: document.path.clone(),
        line: index + 1,
        snippet: text::preview(&line[start..], SNIPPET_CHARS),
        ..FileHit::default()
    }
}
