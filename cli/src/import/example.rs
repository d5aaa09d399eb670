//! Something to try after an import, drawn from what came in and checked against the store.

use std::{
    cmp::Reverse,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use serde::Serialize;
use waymark_protocol::{
    Record, Timestamp,
    ops::{hooks::PreviewRecall, search::SearchMemory},
    tags, text,
};

use crate::{context::Context, locate::shown, output};

/// So many of the latest records are tried.
const CANDIDATES: usize = 12;
/// A shorter sentence means nothing by itself, and nobody would retype a longer one.
const WORDS: RangeInclusive<usize> = 5..=18;
const SENTENCE_CHARS: usize = 140;

#[derive(Debug, Default)]
pub(super) struct Examples(Vec<Example>);

#[derive(Debug, Clone, Serialize)]
pub(super) struct Example {
    words: String,
    /// Asks about the words, which may be an old order that no agent should carry out again.
    question: String,
    /// Where an agent that is asked it is given memory. Without it the words are for a search.
    folder: Option<PathBuf>,
    #[serde(skip)]
    rank: Reverse<(bool, bool, Timestamp)>,
}

impl Examples {
    /// Whole sentences come before cut ones, and the person's before an agent's.
    pub(super) fn consider(&mut self, record: &Record, folder: Option<&Path>) {
        let opening = text::first_chars(record.text.trim_start(), 4 * SENTENCE_CHARS);
        let sentence = opening.lines().next().and_then(|line| text::sentences(line).next());
        let sentence = sentence.unwrap_or_default().trim();
        let words: Vec<&str> = sentence.split_whitespace().take(*WORDS.end()).collect();
        let words = text::first_chars(&words.join(" "), SENTENCE_CHARS).to_owned();
        let is_plain =
            words.starts_with(char::is_alphanumeric) && !words.contains(['[', '<', '`', '"']);
        if !is_plain || record.deleted_at.is_some() {
            return;
        }
        let is_whole = WORDS.contains(&sentence.split_whitespace().count()) && words == sentence;
        let stamped = record.meta.project.as_ref().and_then(|project| project.folder.as_ref());
        let example = Example {
            question: format!("What did we say about \"{words}\" before?"),
            words,
            folder: folder.map(Path::to_path_buf).or(stamped.map(PathBuf::from)),
            rank: Reverse((is_whole, record.has_tag(tags::ROLE_USER), record.created_at)),
        };
        self.extend(Self(vec![example]));
    }

    pub(super) fn extend(&mut self, others: Self) {
        self.0.extend(others.0);
        self.0.sort_by_key(|example| example.rank);
        self.0.truncate(CANDIDATES);
    }

    /// The first that a prompt would recall something for, or else that a search finds.
    pub(super) fn that_works(self, context: &Context) -> Option<Example> {
        let recalls = |example: &&Example| {
            let Some(folder) = example.folder.as_ref().filter(|folder| folder.is_dir()) else {
                return false;
            };
            let prompt = example.question.clone();
            let project = Some(folder.display().to_string());
            let preview = context.call(&PreviewRecall { prompt, project, namespace: None });
            preview.is_ok_and(|preview| !preview.items.is_empty())
        };
        let is_found = |example: &Example| {
            let search = SearchMemory { query: example.words.clone(), ..SearchMemory::default() };
            context.call(&search).is_ok_and(|found| !found.results.is_empty())
        };
        let recalled = self.0.iter().find(recalls).cloned();
        recalled.or_else(|| Some(Example { folder: None, ..self.0.into_iter().find(is_found)? }))
    }
}

impl Example {
    pub(super) fn describe(&self) -> String {
        let quoted = shlex::try_quote(&self.words).unwrap_or_default();
        let search = format!("waymark search {quoted}");
        output::plain(&match &self.folder {
            Some(folder) => format!(
                "Try it. Start any connected agent in {} and ask:\n  {}\nIt is given what came of that before. To see for yourself:\n  {search}",
                shown(folder),
                self.question
            ),
            None => format!("Try it:\n  {search}"),
        })
    }
}
