//! BM25 over posting lists in memory. IDF and length are judged within each tier of the scope, and
//! one pass over a list serves them all.

use std::array;

use waymark_protocol::Result;

use super::space::{MAX_TIERS, SearchSpace};
use crate::{
    simd::vectorised,
    store::{
        DocNumber, PostingList,
        tiers::{NO_TIER, Tier},
    },
    terms::QueryTerm,
};

/// How slowly repeats of a term stop counting.
const K1: f32 = 2.2;
/// How much a long record is marked down.
const B: f32 = 0.9;

/// Is indexed by tier. Index 0 is for the docs that match no filter.
type ByTier<T> = [T; MAX_TIERS + 1];

const NONE: ByTier<usize> = [0; MAX_TIERS + 1];

pub(super) struct Bm25<'a> {
    keywords: Vec<Keyword<'a>>,
    records: ByTier<usize>,
    /// How much each unit of a doc's length weighs against a mention.
    length_costs: ByTier<f32>,
    /// By doc number, as the scores are.
    lengths: Vec<u16>,
    scores: Vec<f32>,
}

struct Keyword<'a> {
    term: &'a QueryTerm,
    postings: PostingList,
    /// How many docs hold it.
    document_frequency: ByTier<usize>,
    /// The most that it can add to a score.
    max_score: ByTier<f32>,
}

/// How one keyword relates to one doc.
pub(super) struct Part<'a> {
    pub(super) term: &'a QueryTerm,
    pub(super) document_frequency: usize,
    /// From 0, if the doc lacks the term, towards 1, if it is about nothing else.
    pub(super) saturated_frequency: f32,
    pub(super) score: f32,
}

impl<'a> Bm25<'a> {
    /// Scores every doc of a scope that has so many tiers.
    pub(super) fn new(
        space: &SearchSpace<'_>,
        tier_count: usize,
        terms: &'a [QueryTerm],
    ) -> Result<Self> {
        let tiers = space.tiers.as_slice();
        let lengths = space.lengths();
        let mut records = NONE;
        let mut length_costs = ByTier::default();
        for tier in 1..=tier_count {
            let total_length;
            (records[tier], total_length) = vectorised(
                #[inline(always)]
                || measure(tier as Tier, tiers, &lengths),
            );
            length_costs[tier] = K1 * B / (total_length as f32 / records[tier] as f32).max(1.0);
        }
        let mut keywords = Vec::new();
        let mut scores = vec![0.0; tiers.len()];
        let terms = if records == NONE { &[] } else { terms };
        for term in terms {
            let postings = space.postings(&term.term)?;
            let document_frequency = document_frequency(&postings, tiers);
            let max_score = array::from_fn(|tier| {
                let idf =
                    ((records[tier] as f32 + 1.0) / (document_frequency[tier] as f32 + 0.5)).ln();
                term.weight * idf * (K1 + 1.0)
            });
            let keyword = Keyword { term, postings, document_frequency, max_score };
            if document_frequency != NONE {
                keyword.add_to(&mut scores, tiers, &lengths, length_costs);
            }
            keywords.push(keyword);
        }
        Ok(Self { keywords, records, length_costs, lengths, scores })
    }

    pub(super) fn records(&self, tier: Tier) -> usize {
        self.records[place(tier)]
    }

    /// By doc number; 0 for a doc that holds no keyword or is in no tier.
    pub(super) fn scores(&self) -> &[f32] {
        &self.scores
    }

    /// The best score of `tier` in each block of so many docs.
    pub(super) fn peaks<const BLOCK: usize>(&self, tiers: &[Tier], tier: Tier) -> Vec<f32> {
        #[inline(always)]
        fn peak(scores: &[f32], tiers: &[Tier], tier: Tier) -> f32 {
            // No score is negative, so their bits are in the same order, and those are quick to compare.
            let mut peak = 0;
            for (score, its) in scores.iter().zip(tiers) {
                peak = peak.max(score.to_bits() & u32::from(*its == tier).wrapping_neg());
            }
            f32::from_bits(peak)
        }
        let ((scores, last_scores), (tiers, last_tiers)) =
            (self.scores.as_chunks::<BLOCK>(), tiers.as_chunks::<BLOCK>());
        let mut peaks = vec![peak(last_scores, last_tiers, tier); scores.len() + 1];
        vectorised(
            #[inline(always)]
            || {
                for (found, (scores, tiers)) in peaks.iter_mut().zip(scores.iter().zip(tiers)) {
                    *found = peak(scores, tiers, tier);
                }
            },
        );
        peaks
    }

    /// One part for each keyword. Their scores add up to that of the doc, which is in `tier`.
    pub(super) fn parts(&self, tier: Tier, doc: DocNumber) -> impl Iterator<Item = Part<'a>> {
        let tier = place(tier);
        let length = self.lengths[doc as usize];
        self.keywords.iter().map(
            move |&Keyword { term, ref postings, document_frequency, max_score }| {
                let saturated_frequency =
                    saturated_frequency(postings.frequency(doc), length, self.length_costs[tier]);
                Part {
                    term,
                    document_frequency: document_frequency[tier],
                    saturated_frequency,
                    score: max_score[tier] * saturated_frequency,
                }
            },
        )
    }
}

impl Keyword<'_> {
    fn add_to(&self, scores: &mut [f32], tiers: &[Tier], lengths: &[u16], costs: ByTier<f32>) {
        // Equal lengths let one check of bounds serve all three.
        let tiers = &tiers[..scores.len()];
        let lengths = &lengths[..scores.len()];
        let max_score = self.max_score;
        self.postings.iter().for_each(|posting| {
            let doc = posting.doc() as usize;
            let tier = place(tiers[doc]);
            if tier != place(NO_TIER) {
                let saturated_frequency =
                    saturated_frequency(posting.frequency(), lengths[doc], costs[tier]);
                scores[doc] += max_score[tier] * saturated_frequency;
            }
        });
    }
}

/// How many docs a tier has, and their lengths added up.
#[inline(always)]
fn measure(tier: Tier, tiers: &[Tier], lengths: &[u16]) -> (usize, u64) {
    // The sums of so many fit in 32 bits, of which the CPU adds twice as many at once.
    const CHUNK: usize = 1 << 15;
    let (mut records, mut total_length) = (0, 0);
    for (tiers, lengths) in tiers.chunks(CHUNK).zip(lengths.chunks(CHUNK)) {
        let (mut count, mut sum) = (0, 0);
        for (its, length) in tiers.iter().zip(lengths) {
            let is_member = u32::from(*its == tier);
            count += is_member;
            sum += u32::from(*length) & is_member.wrapping_neg();
        }
        records += count as usize;
        total_length += u64::from(sum);
    }
    (records, total_length)
}

fn document_frequency(postings: &PostingList, tiers: &[Tier]) -> ByTier<usize> {
    // All counts share one number, and so stay in registers.
    const ONE: ByTier<u128> = [0, 1 << 32, 1 << 64, 1 << 96];
    let counts: u128 =
        postings.iter().map(|posting| ONE[place(tiers[posting.doc() as usize])]).sum();
    array::from_fn(|tier| (counts >> (32 * tier)) as u32 as usize)
}

#[inline]
fn saturated_frequency(frequency: u32, length: u16, length_cost: f32) -> f32 {
    let frequency = frequency as f32;
    frequency / (frequency + K1 * (1.0 - B) + length_cost * f32::from(length))
}

#[inline]
fn place(tier: Tier) -> usize {
    usize::from(tier) % (MAX_TIERS + 1)
}
