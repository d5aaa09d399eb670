//! Finds the short stretch of an earlier session, or the commit, that a text is about.
//!
//! Scores are on one scale in every store, so that a match can be judged and not only ranked.

mod subject;
mod verdict;

use foldhash::HashSet;
use waymark_protocol::{Record, Result, Timestamp};

use super::{Corpus, space::SearchSpace};
use crate::{
    store::{Commits, Doc, DocNumber, Filter, Snapshot, tiers::NO_TIER},
    top::Top,
};

pub use self::{
    subject::Subject,
    verdict::{Signs, Verdict},
};

/// A passage takes in further turns up to so many weighted terms, which is some 1,000 characters.
const PASSAGE_LENGTH: u32 = 300;
/// A passage around a turn begins at most so many turns before it, and ends so many after.
const TURNS_AROUND: usize = 3;
/// How many turns of other sessions may lie between two of one.
const REACH: usize = 64;
/// Passages are formed around the best turns of the best sources among so many turns.
const SEEDS: usize = 256;
const SOURCES: usize = 8;
const SEEDS_PER_SOURCE: usize = 2;
/// A turn that scores less by itself leads to no passage.
const WEAKEST_SEED: f32 = 0.12;
/// The source of this rank shows how well anything in this history matches.
const BACKGROUND_RANK: usize = 5;

/// A project's turns and its commits, which are numbered on from the log's docs.
pub struct History<'a> {
    snapshot: &'a Snapshot<'a>,
    space: SearchSpace<'a>,
    size: usize,
}

/// One session, or else one commit or one turn that has no session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Session(u32),
    Alone(DocNumber),
}

#[derive(Debug, Clone)]
pub struct Passage {
    pub source: Source,
    /// In the order of the log. It is never empty.
    pub docs: Vec<DocNumber>,
    pub score: f32,
}

#[derive(Debug, Default)]
pub struct Ranked {
    /// The best of each source, best first.
    pub passages: Vec<Passage>,
    /// The score of the fifth source.
    pub background: f32,
    /// The best score of what the reader has already.
    pub known: f32,
}

impl<'a> History<'a> {
    pub fn new(
        snapshot: &'a Snapshot<'a>,
        turns: &Filter,
        commits: Option<&Commits>,
    ) -> Result<Self> {
        let space = SearchSpace::new(snapshot, [Corpus { commits, ..turns.into() }], None)?;
        let size = space.tiers.iter().map(|tier| u32::from(*tier != NO_TIER)).sum::<u32>() as usize;
        Ok(Self { snapshot, space, size })
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn record(&self, number: DocNumber) -> Result<Record> {
        self.space.record(number)
    }

    pub fn doc(&self, number: DocNumber) -> Doc {
        *self.space.doc(&self.snapshot.docs(), number)
    }

    /// The commits, and the place among them of the one with this number.
    pub fn commit(&self, number: DocNumber) -> Option<(&Commits, usize)> {
        self.space.commit(number)
    }

    pub fn number_of_commit(&self, place: usize) -> DocNumber {
        self.space.first_commit() + place as DocNumber
    }

    /// The number of the turn or commit with this id.
    pub fn number_of(&self, id: &str) -> Result<Option<DocNumber>> {
        let commit = || Some(self.number_of_commit(self.space.commits.as_ref()?.named(id)?));
        Ok(self.snapshot.doc_of(id)?.or_else(commit))
    }

    pub fn source(&self, number: DocNumber) -> Source {
        self.doc(number).turn_of().map_or(Source::Alone(number), Source::Session)
    }

    /// The docs that hold all of `terms`, each with the weight that the last term has in it.
    pub fn holding(&self, terms: &[String]) -> Result<Vec<(DocNumber, u32)>> {
        let lists =
            terms.iter().map(|term| self.space.postings(term)).collect::<Result<Vec<_>>>()?;
        let Some((last, others)) = lists.split_last() else { return Ok(Vec::new()) };
        let holds_all = |doc| self.has(doc) && others.iter().all(|list| list.frequency(doc) > 0);
        let holders = last.iter().filter(|posting| holds_all(posting.doc()));
        Ok(holders.map(|posting| (posting.doc(), posting.frequency())).collect())
    }

    /// The commits that were made from this time on.
    pub fn commits_since(&self, time: Timestamp) -> Vec<DocNumber> {
        let Some(commits) = &self.space.commits else { return Vec::new() };
        let places = commits.within(Some(time), None).enumerate().filter(|(_, is_later)| *is_later);
        places.map(|(place, _)| self.number_of_commit(place)).collect()
    }

    /// The passages that match. `known_docs` are those that the reader has. The prompt that is asked
    /// about may be among them, and does not count as knowledge of its own subject.
    pub fn rank(
        &self,
        subject: &Subject,
        known_docs: &HashSet<DocNumber>,
        prompt: Option<DocNumber>,
    ) -> Ranked {
        let mut scores = subject.scores_alone(&self.space);
        let (mut new, mut known) = (Top::new(SEEDS, WEAKEST_SEED), Top::new(SOURCES, WEAKEST_SEED));
        for &doc in known_docs {
            let score = scores.get_mut(doc as usize).map_or(0.0, std::mem::take);
            if Some(doc) != prompt {
                known.offer(doc, score);
            }
        }
        (0..).zip(scores).for_each(|(doc, score)| new.offer(doc, score));
        let (new, known) = (new.into_sorted(), known.into_sorted());
        let passages = self.around_best(subject, &new, &|doc| !known_docs.contains(&doc));
        // A few long sessions can fill the list, and then hide how well the others match.
        let least_seen = new.get(SEEDS - 1).map_or(0.0, |(_, score)| *score);
        Ranked {
            background: passages.get(BACKGROUND_RANK - 1).map_or(least_seen, |fifth| fifth.score),
            known: self
                .around_best(subject, &known, &|doc| Some(doc) != prompt)
                .first()
                .map_or(0.0, |best| best.score),
            passages,
        }
    }

    /// The best passage that holds this doc.
    pub fn around(&self, subject: &Subject, doc: DocNumber) -> Passage {
        self.best_around(subject, doc, &|_| true)
    }

    /// The score of some docs as one text.
    pub fn score(&self, subject: &Subject, docs: &[DocNumber]) -> f32 {
        let counts: Vec<_> = docs.iter().map(|doc| subject.counts_in(*doc)).collect();
        subject.score(&counts, self.length(docs))
    }

    /// Whether a passage is so long that its words may lie far apart.
    pub fn is_long(&self, passage: &Passage) -> bool {
        self.length(&passage.docs) > 2 * PASSAGE_LENGTH
    }

    /// Whether the doc is one of its own, within the limits that it was made with.
    pub fn has(&self, doc: DocNumber) -> bool {
        self.space.tiers[doc as usize] != NO_TIER
    }

    fn length(&self, docs: &[DocNumber]) -> u32 {
        docs.iter().map(|doc| u32::from(self.doc(*doc).length)).sum()
    }

    fn around_best(
        &self,
        subject: &Subject,
        seeds: &[(DocNumber, f32)],
        may_join: &dyn Fn(DocNumber) -> bool,
    ) -> Vec<Passage> {
        let mut best: Vec<(Passage, usize)> = Vec::new();
        for &(seed, _) in seeds {
            let source = self.source(seed);
            let is_full = best.len() >= SOURCES;
            match best.iter_mut().find(|(passage, _)| passage.source == source) {
                Some((passage, tried)) if *tried < SEEDS_PER_SOURCE => {
                    *tried += 1;
                    let other = self.best_around(subject, seed, may_join);
                    if other.score > passage.score {
                        *passage = other;
                    }
                }
                None if !is_full => best.push((self.best_around(subject, seed, may_join), 1)),
                _ => {}
            }
        }
        let mut passages: Vec<_> = best.into_iter().map(|(passage, _)| passage).collect();
        passages.sort_by(|one, other| other.score.total_cmp(&one.score));
        passages
    }

    fn best_around(
        &self,
        subject: &Subject,
        seed: DocNumber,
        may_join: &dyn Fn(DocNumber) -> bool,
    ) -> Passage {
        let mut turns = self.neighbours(seed);
        turns.retain(|doc| *doc == seed || may_join(*doc));
        let counts: Vec<_> = turns.iter().map(|doc| subject.counts_in(*doc)).collect();
        let at = turns.partition_point(|doc| *doc < seed);
        let mut best = Passage { source: self.source(seed), docs: vec![seed], score: 0.0 };
        for start in (0..=at).rev() {
            // A prompt is not parted from its answer, however long that is.
            let fits = |end: &usize| {
                *end <= start + 2 || self.length(&turns[start..*end]) <= PASSAGE_LENGTH
            };
            let Some(end) = (at + 1..=turns.len()).take_while(fits).last() else { break };
            let score = subject.score(&counts[start..end], self.length(&turns[start..end]));
            if score > best.score {
                (best.docs, best.score) = (turns[start..end].to_vec(), score);
            }
        }
        best
    }

    /// The doc and the turns of its session around it, in order.
    fn neighbours(&self, doc: DocNumber) -> Vec<DocNumber> {
        let Source::Session(session) = self.source(doc) else { return vec![doc] };
        let members = self.space.members(1);
        let docs = self.snapshot.docs();
        let is_its =
            |other: &DocNumber| docs.get(*other as usize).and_then(Doc::turn_of) == Some(session);
        let (earlier, later) = members.split_at(members.partition_point(|other| *other <= doc));
        let mut turns: Vec<_> = earlier
            .iter()
            .rev()
            .take(REACH)
            .copied()
            .filter(is_its)
            .take(TURNS_AROUND + 1)
            .collect();
        turns.reverse();
        turns.extend(later.iter().take(REACH).copied().filter(is_its).take(TURNS_AROUND));
        turns
    }
}
