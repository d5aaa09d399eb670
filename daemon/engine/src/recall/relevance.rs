//! Decides whether a match is good enough to be shown without being asked for.
//!
//! A rank says only that a record is the best there is. The gate asks how much of the prompt it
//! accounts for, on a scale that means the same in every store.

use waymark_protocol::{
    Standing,
    ops::search::{Explanation, Gate, Objection},
};

use super::{bm25::Part, rounded};

/// A small store cannot show which words are rare, so it is taken to hold this many more records,
/// about other things.
const UNSEEN_RECORDS: f32 = 300.0;
/// The highest [`relative_idf`] that a routine word gets.
const ROUTINE_IDF: f32 = 0.3;
/// A cosine above this adds to the evidence and one below takes from it, by so much for each unit.
const NEUTRAL_COSINE: f32 = 0.38;
const COSINE_WEIGHT: f32 = 2.0;

/// What a record needs when it is asked for. One telling word in common gives more.
const ASKED_FOR_EVIDENCE: f32 = 0.08;
const ASKED_FOR_COSINE: f32 = 0.33;

/// Weighs one record out of `records` against a prompt.
pub(super) fn judge(
    parts: &[Part<'_>],
    cosine: Option<f32>,
    records: usize,
    standing: Standing,
) -> Gate {
    let (mut asked, mut found) = (0.0, 0.0);
    for part in parts {
        let weight =
            part.term.weight * relative_idf(part.document_frequency, records, part.term.is_routine);
        asked += weight;
        found += weight * part.saturated_frequency;
    }
    let subjects: Vec<_> = parts.iter().filter(|part| !part.term.is_routine).collect();
    let do_words_count =
        subjects.is_empty() || subjects.iter().any(|part| part.saturated_frequency > 0.0);
    // The root lets a long prompt pass on a part of it, while a short one must match nearly whole.
    let from_words = if do_words_count { found / (asked + 1.0).sqrt() } else { 0.0 };
    let evidence = from_words + cosine.map_or(0.0, from_meaning);

    let needed = needed(records);
    let objection = if is_routine(&subjects, parts.len()) {
        Some(Objection::Routine)
    } else if standing == Standing::Captured {
        Some(Objection::Passage)
    } else {
        (evidence < needed).then_some(Objection::Weak)
    };
    Gate {
        evidence: rounded(evidence),
        needed: rounded(needed),
        passes: objection.is_none(),
        objection,
    }
}

/// A word's IDF among `records`, as a share of that of a word that only one record holds.
pub(super) fn relative_idf(document_frequency: usize, records: usize, is_routine: bool) -> f32 {
    let size = records as f32 + UNSEEN_RECORDS;
    let idf = (size / (document_frequency as f32 + 0.5)).ln() / (size / 1.5).ln();
    idf.min(if is_routine { ROUTINE_IDF } else { 1.0 })
}

/// Whether a match is worth giving to someone who asked for it, which takes much less: either the
/// words or the meaning will do, whatever the other says.
pub(super) fn is_worth_offering(explanation: &Explanation) -> bool {
    let cosine = explanation.meaning.as_ref().map(|meaning| meaning.cosine as f32);
    let from_words = explanation.gate.evidence as f32 - cosine.map_or(0.0, from_meaning);
    from_words >= ASKED_FOR_EVIDENCE || cosine >= Some(ASKED_FOR_COSINE)
}

/// Whether a prompt of so many `terms` is small talk or a chore. Among several routine words, one
/// other makes a subject only if it is rare, as an error's name is.
fn is_routine(subjects: &[&Part<'_>], terms: usize) -> bool {
    match subjects {
        [] => true,
        [only] => terms > 3 && !(1..=3).contains(&only.document_frequency),
        _ => false,
    }
}

fn from_meaning(cosine: f32) -> f32 {
    COSINE_WEIGHT * (cosine - NEUTRAL_COSINE)
}

/// The more records there are, the likelier it is that one of them matches by chance.
fn needed(records: usize) -> f32 {
    (0.35 + 0.052 * (records as f32).ln()).clamp(0.45, 0.8)
}
