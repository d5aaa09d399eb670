//! The one way to search: the log, project files and commits together, by text, id, path or date.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use foldhash::HashSet;
use waymark_engine::{
    project::RepoPath,
    recall::{self, Corpus, Match, Query},
    store::{Commits, DocNumber, Filter, Unlogged},
    terms,
};
use waymark_protocol::{Kind, Record, Result, Standing, ops::issues::Issue};

use crate::{call::Call, history, project_files};

/// How many of the records that share a word with a path are looked through for it.
const PATH_CANDIDATES: usize = 500;

/// The records within a filter, wherever they are kept.
pub(crate) struct Find<'a> {
    call: &'a Call,
    filter: Filter,
    entries: Vec<Arc<Unlogged>>,
    commits: Option<Commits>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Matching {
    /// Every match, best first.
    Any,
    /// Without weak matches and near-duplicates.
    Strong,
    /// Every match by keywords alone, for a write, which never waits for the model.
    Keywords,
}

impl<'a> Find<'a> {
    pub(crate) fn new(call: &'a Call, filter: Filter) -> Result<Self> {
        Ok(Self { call, entries: project_files::entries(call, &filter)?, filter, commits: None })
    }

    /// Adds the commits of the caller's checkout, unless the filter asks for what no commit is.
    pub(crate) fn with_commits(self) -> Result<Self> {
        let Filter { standings, kind, facet, harness, tags, .. } = &self.filter;
        let is_wanted = self.call.is_within(&self.filter)?
            && standings.contains(&Standing::Captured)
            && *kind != Some(Kind::Conclusion)
            && (facet.is_none() && harness.is_none() && tags.is_empty());
        Ok(Self { commits: is_wanted.then(|| history::commits(self.call)).flatten(), ..self })
    }

    /// For a ranking that scores several of these in one pass.
    pub(crate) fn corpus(&self) -> Corpus<'_> {
        Corpus { filter: &self.filter, unlogged: &self.entries, commits: self.commits.as_ref() }
    }

    /// The best matches, with the caller's project first. A blank text matches the newest.
    pub(crate) fn by_text(
        &self,
        text: &str,
        matching: Matching,
        limit: usize,
    ) -> Result<Vec<Match>> {
        if text.trim().is_empty() {
            return Ok(self.newest(0..limit)?.0.into_iter().map(Match::from).collect());
        }
        let query = Query { text, corpus: self.corpus(), home: self.call.project.as_ref(), limit };
        self.call.read(|snapshot| match matching {
            Matching::Any => recall::search(snapshot, &query),
            Matching::Strong => recall::search_strong(snapshot, &query),
            Matching::Keywords => recall::search_keywords(snapshot, &query),
        })
    }

    /// The records with these ids or aliases, each once, in the order given.
    pub(crate) fn by_ids(&self, ids: &[String]) -> Result<Vec<Record>> {
        let mut found: Vec<Record> = Vec::new();
        for id in ids.iter().map(|id| id.trim()) {
            let logged = self.call.read(|snapshot| snapshot.get_within(id, &self.filter))?;
            let in_file = || self.entries().find(|entry| entry.id == id).cloned();
            let commit = || self.commits.as_ref().and_then(|all| Some(all.record(all.named(id)?)));
            let record = logged.or_else(in_file).or_else(commit);
            found.extend(record.filter(|new| found.iter().all(|known| known.id != new.id)));
        }
        Ok(found)
    }

    /// The records that cite, list or name a path that has `part` in it.
    pub(crate) fn by_path(&self, part: &str) -> Result<Vec<Record>> {
        let wanted = RepoPath::stored(self.call.checkout.as_ref(), part.trim()).to_lowercase();
        let wanted = wanted.strip_prefix("./").unwrap_or(&wanted);
        let mut found = self.call.read(|snapshot| {
            let terms: Vec<String> = terms::of_path(wanted).collect();
            if terms.is_empty() {
                return Ok(Vec::new());
            }
            snapshot.records(&snapshot.select_holding(terms, &self.filter)?)
        })?;
        let naming = self.by_text(wanted, Matching::Keywords, PATH_CANDIDATES)?;
        found.extend(naming.into_iter().map(|found| found.record).chain(self.entries().cloned()));
        let holds = |text: &str| text.replace('\\', "/").to_lowercase().contains(wanted);
        let mut seen = HashSet::default();
        found.retain(|record| {
            let listed = record.facet::<Issue>().unwrap_or_default().files;
            (holds(&record.text) || record.paths().any(holds) || listed.iter().any(|f| holds(f)))
                && seen.insert((record.id.clone(), record.project_name().map(str::to_owned)))
        });
        Ok(found)
    }

    /// One page of the records that were changed last, and how many there are in all.
    pub(crate) fn newest(&self, page: Range<usize>) -> Result<(Vec<Record>, usize)> {
        self.call.read(|snapshot| {
            let numbers = snapshot.select(&self.filter)?;
            let horizon = snapshot.horizon();
            let docs = snapshot.docs();
            let logged = numbers.into_iter().map(|number| (docs[number as usize].updated, number));
            // The entries of project files are numbered on from the log's docs.
            let in_files = self.entries.iter().map(|entry| entry.doc.updated).zip(horizon..);
            // Commits would crowd everything else out of a list that asks for no days.
            let (from, before) = (self.filter.created_from, self.filter.created_before);
            let commits = if from.or(before).is_some() { self.commits.as_ref() } else { None };
            let first_commit = horizon + self.entries.len() as DocNumber;
            let committed = commits
                .into_iter()
                .flat_map(|all| all.within(from, before).zip(all.docs()).zip(first_commit..));
            let committed = committed
                .filter(|((is_within, doc), _)| *is_within && doc.length > 0)
                .map(|((_, doc), number)| (doc.updated, number));
            let mut order: Vec<_> = logged.chain(in_files).chain(committed).map(Reverse).collect();
            drop(docs);
            let total = order.len();
            if page.end < total {
                order.select_nth_unstable(page.end);
                order.truncate(page.end);
            }
            order.sort_unstable();
            let read = |number: DocNumber| match commits.zip(number.checked_sub(first_commit)) {
                Some((all, place)) => Ok(all.record(place as usize)),
                None if number < horizon => snapshot.record(number),
                None => Ok(self.entries[(number - horizon) as usize].record.clone()),
            };
            let records = order.into_iter().skip(page.start).map(|Reverse((_, doc))| read(doc));
            Ok((records.collect::<Result<_>>()?, total))
        })
    }

    fn entries(&self) -> impl Iterator<Item = &Record> {
        self.entries.iter().map(|entry| &entry.record)
    }
}
