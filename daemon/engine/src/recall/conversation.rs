//! A turn is understood from those around it: "yes, use the second one" matches little by itself.

use foldhash::HashMap;

use crate::store::{Doc, DocNumber};

/// The share of their scores that a turn takes from the two before it and the two after it, nearest
/// first. An answer follows its question, so the one before counts most.
const FROM_EARLIER: [f32; 2] = [0.45, 0.2];
const FROM_LATER: [f32; 2] = [0.2, 0.15];
/// The share that it takes from the best turn of its session.
const FROM_SESSION: f32 = 0.3;
/// A turn that nothing supports ranks a little below a note that matches as well.
const ALONE: f32 = 0.85;
/// Turns of fewer weighted terms than this, some 40 words, say less and are marked down gently.
const FULL_LENGTH: f32 = 100.0;
const LENGTH_EXPONENT: f32 = 0.2;
/// How many records of other sessions may lie between two turns of one.
const REACH: usize = 64;

/// Rescores the candidates that belong to a session. `in_scope` is in the order of the log.
pub(super) fn in_context(
    scores: &[(DocNumber, f32)],
    docs: &[Doc],
    in_scope: &[DocNumber],
) -> Vec<f32> {
    let session_of = |number: DocNumber| docs.get(number as usize)?.turn_of();
    let own: HashMap<DocNumber, f32> = scores.iter().copied().collect();
    let support = |session, others: &mut dyn Iterator<Item = &DocNumber>, shares: [f32; 2]| {
        let turns = others.take(REACH).filter(|other| session_of(**other) == Some(session));
        shares
            .iter()
            .zip(turns)
            .filter_map(|(share, turn)| Some(share * own.get(turn)?))
            .sum::<f32>()
    };

    let mut best_of_session: HashMap<u32, f32> = HashMap::default();
    let mut supported = Vec::with_capacity(scores.len());
    for &(number, mut score) in scores {
        if let (Some(session), Ok(at)) = (session_of(number), in_scope.binary_search(&number)) {
            score += support(session, &mut in_scope[..at].iter().rev(), FROM_EARLIER);
            score += support(session, &mut in_scope[at + 1..].iter(), FROM_LATER);
            let best = best_of_session.entry(session).or_default();
            *best = best.max(score);
        }
        supported.push(score);
    }
    for (score, &(number, _)) in supported.iter_mut().zip(scores) {
        if let Some(best) = session_of(number).and_then(|session| best_of_session.get(&session)) {
            let fullness = (f32::from(docs[number as usize].length.max(1)) / FULL_LENGTH).min(1.0);
            *score = (*score * (1.0 - FROM_SESSION) + best * FROM_SESSION)
                * ALONE
                * fullness.powf(LENGTH_EXPONENT);
        }
    }
    supported
}
