//! The one ranking: keywords, meaning where the model is installed, and what is known of a record
//! beside its text.

use std::{array, cell::LazyCell, cmp::Reverse, ops::Range, rc::Rc, time::Duration};

use foldhash::HashMap;
use waymark_protocol::{
    Result, Standing,
    ops::search::{Boost, BoostReason, Explanation, Meaning, TermScore},
    text::first_chars,
};

use super::{
    Corpus, Match, bm25::Bm25, conversation, period, relevance, rounded, space::SearchSpace,
};
use crate::{
    project::Project,
    semantic::{self, Embedding, Similarity},
    store::{Doc, DocNumber, DocTable, PostingList, Snapshot, tiers::Tier},
    terms::{self, QueryTerm},
    top::Top,
};

/// How many records the keywords and the model each put forward.
const CANDIDATES: usize = 200;
/// The model's share of a score. Being under half, it cannot by itself outrank the best keyword match.
const MEANING_SHARE: f32 = 0.4;
/// A record that shares no word with the query needs this cosine to be a match at all.
const RELATED_COSINE: f32 = 0.25;

const HOME_BOOST: f32 = 1.5;
const PERIOD_BOOST: f32 = 2.5;
const SUBJECT_BOOST: f32 = 1.4;
const EXACT_BOOST: f32 = 3.0;
/// How many of a query's first terms may name a record's subject.
const SUBJECT_TERMS: usize = 8;
/// How far into a query a date is looked for.
const DATE_CHARS: usize = 400;
const MAX_MATCHED_TERMS: usize = 8;

/// A query, analysed once so that it can be ranked within several filters.
pub(super) struct Ranking<'a> {
    snapshot: &'a Snapshot<'a>,
    terms: Vec<QueryTerm>,
    period: Option<Range<i64>>,
    is_one_token: bool,
    embedding: Option<Embedding>,
}

/// A query within one filter.
pub(super) struct Ranked<'a> {
    query: &'a Ranking<'a>,
    scored: Rc<Scored<'a>>,
    tier: Tier,
}

/// What the filters that were scored together share.
struct Scored<'a> {
    space: SearchSpace<'a>,
    bm25: Bm25<'a>,
    /// The docs that have one of the query's first terms as their subject.
    subjects: Vec<PostingList>,
}

struct Candidate {
    doc: DocNumber,
    keywords: f32,
    similarity: Option<Similarity>,
    boosts: Vec<(BoostReason, f32)>,
    score: f32,
}

impl<'a> Ranking<'a> {
    /// The model is used if it can embed the text within `timeout`; with `None` it is not asked.
    pub(super) fn new(
        snapshot: &'a Snapshot<'a>,
        text: &str,
        terms: Vec<QueryTerm>,
        timeout: Option<Duration>,
    ) -> Self {
        let text = text.trim();
        Self {
            snapshot,
            // The model works on another thread while the keywords are scored on this one.
            embedding: timeout.and_then(|timeout| semantic::embed(snapshot, text, timeout)),
            terms,
            period: period::named_in(first_chars(text, DATE_CHARS)),
            is_one_token: !text.contains(char::is_whitespace),
        }
    }

    pub(super) fn cosine(&self, docs: &[DocNumber]) -> Option<f32> {
        let found = self.embedding.as_ref()?.compare(self.snapshot, &[], docs, 1)?;
        found.values().map(|similarity| similarity.cosine).reduce(f32::max)
    }

    /// Scores the keywords within each of `filters`, no two of which may ask for one standing.
    pub(super) fn within<const TIERS: usize>(
        &self,
        filters: [Corpus<'_>; TIERS],
        home: Option<&Project>,
    ) -> Result<[Ranked<'_>; TIERS]> {
        let space = SearchSpace::new(self.snapshot, filters, home)?;
        let bm25 = Bm25::new(&space, TIERS, &self.terms)?;
        let subjects =
            self.terms.iter().take(SUBJECT_TERMS).map(|term| terms::subject_term(&term.term));
        let subjects = subjects.map(|term| space.postings(&term)).collect::<Result<_>>()?;
        let scored = Rc::new(Scored { space, bm25, subjects });
        Ok(array::from_fn(|at| Ranked {
            query: self,
            scored: Rc::clone(&scored),
            tier: at as Tier + 1,
        }))
    }
}

impl Ranked<'_> {
    /// Of the `limit` best matches, those that `is_wanted`, best first.
    pub(super) fn best(
        &self,
        limit: usize,
        is_wanted: fn(&Explanation) -> bool,
    ) -> Result<Vec<Match>> {
        let Scored { space, bm25, .. } = &*self.scored;
        let snapshot = self.query.snapshot;
        if bm25.records(self.tier) == 0 {
            return Ok(Vec::new());
        }
        let count = limit.max(CANDIDATES);
        let by_keywords = self.best_by_keywords(count);
        let by_meaning = (self.query.embedding.as_ref()).and_then(|embedding| {
            embedding.compare(snapshot, space.members(self.tier), &by_keywords, count)
        });

        let mut candidates = fuse(bm25.scores(), by_keywords, by_meaning);
        self.boost(&mut candidates);
        let docs = snapshot.docs();
        let tie_break = |candidate: &Candidate| {
            let doc = space.doc(&docs, candidate.doc);
            (doc.standing(), Reverse((doc.updated, candidate.doc)))
        };
        candidates.sort_unstable_by(|one, other| {
            other.score.total_cmp(&one.score).then_with(|| tie_break(one).cmp(&tie_break(other)))
        });
        let explain = |candidate: &Candidate| {
            let standing = space.doc(&docs, candidate.doc).standing();
            (candidate.doc, candidate.score, candidate.explain(bm25, self.tier, standing))
        };
        let mut explained: Vec<_> = candidates.iter().take(limit).map(explain).collect();
        drop(docs);
        explained.retain(|(_, _, explanation)| is_wanted(explanation));
        let into_match = |(number, score, explanation): (DocNumber, f32, Explanation)| {
            Ok(Match {
                record: space.record(number)?,
                score,
                matched_terms: explanation.terms.iter().map(|term| term.term.clone()).collect(),
                explanation: Some(explanation),
            })
        };
        explained.into_iter().map(into_match).collect()
    }

    fn best_by_keywords(&self, count: usize) -> Vec<DocNumber> {
        /// So many docs are passed over at once if their peak cannot be among the best.
        const BLOCK: usize = 32;
        let Scored { space, bm25, .. } = &*self.scored;
        let query = self.query;
        let (doc_table, docs) = (query.snapshot.doc_table(), query.snapshot.docs());
        let most_boost = if space.has_home() { HOME_BOOST } else { 1.0 }
            * if query.period.is_some() { PERIOD_BOOST } else { 1.0 };
        let peaks = bm25.peaks::<BLOCK>(&space.tiers, self.tier);
        // Boosts only raise a score, so `count` docs reach the least of the `count` highest peaks.
        let reached = (peaks.len() > count).then(|| {
            *peaks.clone().select_nth_unstable_by(count - 1, |one, other| other.total_cmp(one)).1
        });
        let mut top = Top::new(count, reached.unwrap_or_default().max(f32::MIN_POSITIVE));
        let blocks = bm25.scores().chunks(BLOCK).zip(space.tiers.chunks(BLOCK)).zip(peaks);
        for (first, ((scores, tiers), peak)) in (0..).step_by(BLOCK).zip(blocks) {
            if peak * most_boost < top.floor() {
                continue;
            }
            for (number, (score, tier)) in (first..).zip(scores.iter().zip(tiers)) {
                if score * most_boost >= top.floor() && *tier == self.tier {
                    let boosts = self.place_and_time(&doc_table, &docs, number);
                    top.offer(number, boosts.fold(*score, |score, (_, factor)| score * factor));
                }
            }
        }
        top.into_sorted().into_iter().map(|(number, _)| number).collect()
    }

    fn place_and_time(
        &self,
        doc_table: &DocTable,
        docs: &[Doc],
        number: DocNumber,
    ) -> impl Iterator<Item = (BoostReason, f32)> {
        let space = &self.scored.space;
        let period = &self.query.period;
        let created = || space.doc(docs, number).created;
        let in_period = period.as_ref().is_some_and(|period| period.contains(&created()));
        let at_home =
            space.is_home(doc_table, number).then_some((BoostReason::Project, HOME_BOOST));
        at_home.into_iter().chain(in_period.then_some((BoostReason::Date, PERIOD_BOOST)))
    }

    fn boost(&self, candidates: &mut [Candidate]) {
        let Scored { space, bm25, subjects } = &*self.scored;
        let query = self.query;
        let (doc_table, docs) = (query.snapshot.doc_table(), query.snapshot.docs());
        let scores: Vec<_> =
            candidates.iter().map(|candidate| (candidate.doc, candidate.score)).collect();
        let in_context =
            LazyCell::new(|| conversation::in_context(&scores, &docs, space.members(self.tier)));
        for (at, candidate) in candidates.iter_mut().enumerate() {
            let number = candidate.doc;
            let boosts = &mut candidate.boosts;
            if space.doc(&docs, number).turn_of().is_some() {
                boosts.push((BoostReason::Conversation, in_context[at] / candidate.score));
            }
            boosts.extend(self.place_and_time(&doc_table, &docs, number));
            if subjects.iter().any(|postings| postings.frequency(number) > 0) {
                boosts.push((BoostReason::Subject, SUBJECT_BOOST));
            }
            if query.is_one_token
                && candidate.keywords > 0.0
                && bm25.parts(self.tier, number).all(|part| part.saturated_frequency > 0.0)
            {
                boosts.push((BoostReason::Exact, EXACT_BOOST));
            }
            candidate.score *= boosts.iter().map(|(_, factor)| factor).product::<f32>();
        }
    }
}

impl Candidate {
    fn explain(&self, bm25: &Bm25<'_>, tier: Tier, standing: Standing) -> Explanation {
        let mut parts: Vec<_> = bm25.parts(tier, self.doc).collect();
        let cosine = self.similarity.map(|similarity| similarity.cosine);
        let gate = relevance::judge(&parts, cosine, bm25.records(tier), standing);
        parts.retain(|part| part.score > 0.0);
        parts.sort_by(|one, other| other.score.total_cmp(&one.score));
        parts.truncate(MAX_MATCHED_TERMS);
        let terms = parts.iter().map(|part| TermScore {
            term: part.term.word.clone(),
            records: part.document_frequency,
            bm25: rounded(part.score),
        });
        let boosts = self.boosts.iter();
        Explanation {
            keywords: rounded(self.keywords),
            terms: terms.collect(),
            meaning: self.similarity.map(|similarity| Meaning {
                score: rounded(MEANING_SHARE * similarity.closeness),
                cosine: rounded(similarity.cosine),
            }),
            boosts: boosts
                .map(|&(reason, factor)| Boost { reason, factor: rounded(factor) })
                .collect(),
            gate,
        }
    }
}

/// Adds up what the keywords and the model say, each as a share of its best.
fn fuse(
    scores: &[f32],
    by_keywords: Vec<DocNumber>,
    by_meaning: Option<HashMap<DocNumber, Similarity>>,
) -> Vec<Candidate> {
    let by_meaning = by_meaning.unwrap_or_default();
    let mut docs = by_keywords;
    docs.extend(by_meaning.keys());
    docs.sort_unstable();
    docs.dedup();
    let best = docs.iter().map(|doc| scores[*doc as usize]).fold(f32::MIN_POSITIVE, f32::max);
    let candidate = |doc: DocNumber| {
        let share = scores[doc as usize] / best;
        let similarity = by_meaning.get(&doc).copied();
        // A record that is not embedded yet is judged by its words alone, and is not marked down.
        let keywords = if similarity.is_some() { (1.0 - MEANING_SHARE) * share } else { share };
        let score = keywords + similarity.map_or(0.0, |found| MEANING_SHARE * found.closeness);
        let is_related = similarity.is_some_and(|found| found.cosine >= RELATED_COSINE);
        let is_match = share > 0.0 || (is_related && score > 0.0);
        is_match.then_some(Candidate { doc, keywords, similarity, boosts: Vec::new(), score })
    };
    docs.into_iter().filter_map(candidate).collect()
}
