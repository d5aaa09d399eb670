//! Which records match a text, and which of those are worth showing.
//!
//! [`search`], [`search_strong`] and [`Prompt`] share one ranking and are ever stricter about its results.

mod bm25;
mod conversation;
pub mod history;
pub mod period;
mod ranking;
mod relevance;
mod space;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use foldhash::HashSet;
use waymark_protocol::{Record, Result, ops::search::Explanation};

use self::ranking::{Ranked, Ranking};
use crate::{
    project::Project,
    store::{Commits, DocNumber, Filter, Snapshot, Unlogged},
    terms,
};

/// How long a search waits for the model before it goes by keywords alone.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a prompt waits for it. The model of a debug build would never answer in so short a time.
const PROMPT_TIMEOUT: Duration =
    if cfg!(debug_assertions) { SEARCH_TIMEOUT } else { Duration::from_millis(75) };
/// A match is weak below this share of the best one's score.
const WEAK_SHARE: f32 = 0.4;
/// Two texts are near-duplicates when they share this much of their terms.
const NEAR_DUPLICATE: f32 = 0.9;

/// What a ranking looks at: the log's records within a filter, and entries that are in no log.
#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    pub filter: &'a Filter,
    pub unlogged: &'a [Arc<Unlogged>],
    /// Of the filter, only its times and its wish to skip the quarantined apply to them.
    pub commits: Option<&'a Commits>,
}

impl<'a> From<&'a Filter> for Corpus<'a> {
    fn from(filter: &'a Filter) -> Self {
        Self { filter, unlogged: &[], commits: None }
    }
}

pub struct Query<'a> {
    pub text: &'a str,
    pub corpus: Corpus<'a>,
    /// The caller's project, whose records come first.
    pub home: Option<&'a Project>,
    pub limit: usize,
}

pub struct Match {
    pub record: Record,
    pub score: f32,
    /// Those that count most come first.
    pub matched_terms: Vec<String>,
    /// Absent if the record was not found by ranking.
    pub explanation: Option<Explanation>,
}

impl From<Record> for Match {
    fn from(record: Record) -> Self {
        Self { record, score: 0.0, matched_terms: Vec::new(), explanation: None }
    }
}

/// The best matches, best first.
pub fn search(snapshot: &Snapshot<'_>, query: &Query<'_>) -> Result<Vec<Match>> {
    rank(snapshot, query, Some(SEARCH_TIMEOUT))
}

/// The best matches by keywords alone, for a write, which never waits for the model.
pub fn search_keywords(snapshot: &Snapshot<'_>, query: &Query<'_>) -> Result<Vec<Match>> {
    rank(snapshot, query, None)
}

/// The best matches without the weak ones, and without those that repeat a better one.
pub fn search_strong(snapshot: &Snapshot<'_>, query: &Query<'_>) -> Result<Vec<Match>> {
    let mut matches = search(snapshot, &Query { limit: query.limit.saturating_mul(2), ..*query })?;
    let floor = matches.first().map_or(0.0, |best| best.score * WEAK_SHARE);
    let is_telling =
        |found: &Match| found.explanation.as_ref().is_none_or(relevance::is_worth_offering);
    matches.retain(|found| found.score >= floor && is_telling(found));
    Ok(without_repeats(matches, query.limit))
}

/// How many records within `filter` share a word with the text, or all of them if it is blank.
pub fn count(snapshot: &Snapshot<'_>, text: &str, filter: &Filter) -> Result<usize> {
    let within = snapshot.select(filter)?;
    if within.is_empty() || text.trim().is_empty() {
        return Ok(within.len());
    }
    let mut holds_a_word = vec![false; snapshot.horizon() as usize];
    for term in terms::of_query(text) {
        for posting in snapshot.postings(&term.term)?.iter() {
            holds_a_word[posting.doc() as usize] = true;
        }
    }
    Ok(within.into_iter().filter(|number| holds_a_word[*number as usize]).count())
}

/// A prompt for which memories may be injected unasked.
pub struct Prompt<'a> {
    /// Absent for a prompt of routine words alone, which costs nothing further.
    ranking: Option<Ranking<'a>>,
}

impl<'a> Prompt<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, text: &str) -> Result<Self> {
        let terms = terms::of_query(text);
        if terms.iter().all(|term| term.is_routine) {
            return Ok(Self { ranking: None });
        }
        Ok(Self { ranking: Some(Ranking::new(snapshot, text, terms, Some(PROMPT_TIMEOUT))) })
    }

    /// Scores it within several filters at about the cost of one. No two may ask for one standing.
    pub fn within<const TIERS: usize>(
        &self,
        filters: [Corpus<'_>; TIERS],
    ) -> Result<[PromptMatches<'_>; TIERS]> {
        Ok(match &self.ranking {
            Some(ranking) => {
                ranking.within(filters, None)?.map(|ranked| PromptMatches(Some(ranked)))
            }
            None => filters.map(|_| PromptMatches(None)),
        })
    }

    pub fn is_routine(&self) -> bool {
        self.ranking.is_none()
    }

    /// How near in meaning the nearest of these docs is. `None` without the model or their vectors.
    pub fn cosine(&self, docs: &[DocNumber]) -> Option<f32> {
        self.ranking.as_ref()?.cosine(docs)
    }
}

/// A prompt within one filter.
pub struct PromptMatches<'a>(Option<Ranked<'a>>);

impl PromptMatches<'_> {
    /// The best records that pass the gate, none of which repeats a better one.
    pub fn matches(&self, limit: usize) -> Result<Vec<Match>> {
        let Some(ranked) = &self.0 else { return Ok(Vec::new()) };
        Ok(without_repeats(ranked.best(limit.saturating_mul(2), |why| why.gate.passes)?, limit))
    }
}

fn rank(
    snapshot: &Snapshot<'_>,
    query: &Query<'_>,
    timeout: Option<Duration>,
) -> Result<Vec<Match>> {
    let ranking = Ranking::new(snapshot, query.text, terms::of_query(query.text), timeout);
    let [ranked] = ranking.within([query.corpus], query.home)?;
    ranked.best(query.limit, |_| true)
}

fn without_repeats(matches: Vec<Match>, limit: usize) -> Vec<Match> {
    if matches.len() <= 1.min(limit) {
        return matches;
    }
    let mut kept: Vec<HashSet<String>> = Vec::new();
    let is_new = |found: &Match| {
        let own: HashSet<_> =
            terms::of_query(&found.record.text).into_iter().map(|term| term.term).collect();
        let repeats = |better: &HashSet<String>| {
            let shared = own.intersection(better).count();
            shared as f32 >= NEAR_DUPLICATE * (own.len() + better.len() - shared).max(1) as f32
        };
        let is_new = !kept.iter().any(repeats);
        if is_new {
            kept.push(own);
        }
        is_new
    };
    matches.into_iter().filter(is_new).take(limit).collect()
}

/// A score as results show it.
fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}
