//! What a text is about: its terms, weighed by how rare they are in one history.

use waymark_protocol::Result;

use super::{History, PASSAGE_LENGTH};
use crate::{
    recall::{relevance, space::SearchSpace},
    store::{DocNumber, PostingList, tiers::NO_TIER},
    terms,
};

/// A pasted log is matched by its rarest terms, and weighed by all of them.
const MAX_TERMS: usize = 64;
/// What an earlier passage is about is told by so many of its terms.
const WIDENED_TERMS: usize = 40;
/// A text of this many weighted terms needs one mention of a term for half of the term's weight.
const USUAL_LENGTH: f32 = 250.0;
/// A shorter text gains nothing more for being short.
const LEAST_LENGTH: u32 = 120;
/// A term that fewer sources hold is rare.
const RARE_SOURCES: usize = 5;
/// A term in more docs than this is taken to be in many sources.
const RARE_DOCS: usize = 64;

/// A term in more docs than this singles out none of them, and takes long to score. It still counts
/// for a passage that other terms have found.
const MAX_SEED_DOCS: usize = 2_000;

pub struct Subject {
    /// Those that the history holds.
    terms: Vec<Term>,
    /// The root of all terms' weights. It lets a long text pass on a part of itself.
    scale: f32,
}

struct Term {
    text: String,
    weight: f32,
    is_routine: bool,
    document_frequency: usize,
    postings: PostingList,
}

impl History<'_> {
    pub fn subject_of_prompt(&self, prompt: &str) -> Result<Subject> {
        // All links to one site share most of their words.
        let lines = prompt.lines().map(|line| {
            line.split(' ').filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" ")
        });
        let terms = terms::of_query(&lines.collect::<Vec<_>>().join("\n"));
        let terms = terms.into_iter().map(|term| self.weigh(term.term, term.is_routine));
        let mut terms = terms.collect::<Result<Vec<_>>>()?;
        let scale = scale_of(&terms);
        terms.retain(|term| term.document_frequency > 0);
        terms.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        terms.truncate(MAX_TERMS);
        Ok(Subject { terms, scale })
    }

    /// The most distinctive terms of a text, for finding what else was said on its subject.
    pub fn subject_of_text(&self, text: &str) -> Result<Subject> {
        let mut counts: Vec<_> =
            terms::counted(text).into_iter().filter(|(term, _)| !terms::is_routine(term)).collect();
        counts.sort_unstable_by(|one, other| (other.1, &one.0).cmp(&(one.1, &other.0)));
        let mut weighed = Vec::new();
        for (text, count) in counts.into_iter().take(4 * WIDENED_TERMS) {
            let term = self.weigh(text, false)?;
            weighed.push((term.weight * count as f32 / (count as f32 + 1.0), term));
        }
        weighed.retain(|(_, term)| term.document_frequency > 0);
        weighed.sort_by(|one, other| other.0.total_cmp(&one.0));
        let terms: Vec<_> = weighed.into_iter().take(WIDENED_TERMS).map(|(_, term)| term).collect();
        Ok(Subject { scale: scale_of(&terms), terms })
    }

    /// How many terms that say something a subject shares with some docs, and how many of them are rare.
    pub fn shared(&self, subject: &Subject, docs: &[DocNumber]) -> (usize, usize) {
        let is_shared = |term: &&Term| {
            !term.is_routine && docs.iter().any(|doc| term.postings.frequency(*doc) > 0)
        };
        let is_rare = |term: &&Term| {
            let holding = term.postings.iter().map(|posting| posting.doc());
            term.document_frequency <= RARE_DOCS
                && self.are_few(holding.filter(|doc| self.has(*doc)))
        };
        let shared = || subject.terms.iter().filter(is_shared);
        (shared().count(), shared().filter(is_rare).count())
    }

    /// Whether these docs come from so few sources that what they share is rare.
    pub fn are_few(&self, docs: impl Iterator<Item = DocNumber>) -> bool {
        let mut sources = Vec::new();
        docs.map(|doc| self.source(doc)).all(|source| {
            if !sources.contains(&source) {
                sources.push(source);
            }
            sources.len() < RARE_SOURCES
        })
    }

    fn weigh(&self, text: String, is_routine: bool) -> Result<Term> {
        let postings = self.space.postings(&text)?;
        let document_frequency =
            postings.iter().map(|posting| usize::from(self.has(posting.doc()))).sum();
        let weight = relevance::relative_idf(document_frequency, self.size, is_routine);
        Ok(Term { text, weight, is_routine, document_frequency, postings })
    }
}

impl Subject {
    /// Whether both it and the history have this term.
    pub fn has(&self, term: &str) -> bool {
        self.terms.iter().any(|own| own.text == term)
    }

    /// The score of a text that is in no index.
    pub fn score_text(&self, text: &str) -> f32 {
        let (counts, length) = self.count(text);
        self.score(&[counts], length)
    }

    /// The score of the best run of sentences that is no longer than a passage.
    pub fn score_best_stretch<'a>(&self, sentences: impl Iterator<Item = &'a str>) -> f32 {
        let (counts, lengths): (Vec<_>, Vec<u32>) =
            sentences.map(|sentence| self.count(sentence)).unzip();
        let starts =
            (0..counts.len()).filter(|start| counts[*start].iter().any(|count| *count > 0));
        let score_from = |start: usize| {
            let (mut end, mut length) = (start + 1, lengths[start]);
            // These lengths are not weighted, and so are about half of a doc's.
            while let Some(next) =
                lengths.get(end).filter(|next| length + **next <= PASSAGE_LENGTH / 2)
            {
                (end, length) = (end + 1, length + next);
            }
            self.score(&counts[start..end], length)
        };
        starts.map(score_from).fold(0.0, f32::max)
    }

    /// The share of the subject's weight that a text holds, from 0 to 1.
    pub fn share_in(&self, text: &str) -> f32 {
        let held = self.terms.iter().zip(self.count(text).0).filter(|(_, count)| *count > 0);
        held.map(|(term, _)| term.weight).sum::<f32>() / self.scale.powi(2)
    }

    /// By doc number, about what each doc scores alone. It is empty if none holds a term.
    pub(super) fn scores_alone(&self, space: &SearchSpace<'_>) -> Vec<f32> {
        if self.terms.is_empty() {
            return Vec::new();
        }
        let lengths = space.lengths();
        let mut scores = vec![0.0; space.tiers.len()];
        for term in self.terms.iter().filter(|term| term.document_frequency <= MAX_SEED_DOCS) {
            let weight = term.weight / self.scale;
            term.postings.iter().for_each(|posting| {
                let doc = posting.doc() as usize;
                if space.tiers[doc] != NO_TIER {
                    scores[doc] += weight * saturated(posting.frequency(), lengths[doc].into());
                }
            });
        }
        scores
    }

    /// How often a doc has each term.
    pub(super) fn counts_in(&self, doc: DocNumber) -> Vec<u32> {
        self.terms.iter().map(|term| term.postings.frequency(doc)).collect()
    }

    /// The score of several texts as one, which has this length.
    pub(super) fn score(&self, counts: &[Vec<u32>], length: u32) -> f32 {
        let part = |(at, term): (usize, &Term)| {
            term.weight * saturated(counts.iter().map(|counts| counts[at]).sum(), length)
        };
        self.terms.iter().enumerate().map(part).sum::<f32>() / self.scale
    }

    fn count(&self, text: &str) -> (Vec<u32>, u32) {
        let counted = terms::counted(text);
        let counts = self.terms.iter().map(|term| counted.get(&term.text).copied().unwrap_or(0));
        (counts.collect(), counted.values().sum())
    }
}

fn scale_of(terms: &[Term]) -> f32 {
    terms.iter().map(|term| term.weight).sum::<f32>().max(1.0).sqrt()
}

/// From 0 towards 1. A very long text is marked down no further, and is judged by its best stretch.
#[inline]
fn saturated(frequency: u32, length: u32) -> f32 {
    let length = length.clamp(LEAST_LENGTH, 2 * PASSAGE_LENGTH) as f32;
    frequency as f32 / (frequency as f32 + 0.25 + length * (0.75 / USUAL_LENGTH))
}
