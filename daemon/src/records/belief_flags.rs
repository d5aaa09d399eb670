//! Reasons to doubt a belief, and how urgently it needs a look.

use waymark_engine::store::{Filter, Life, Snapshot};
use waymark_protocol::{
    Record, Result, Timestamp,
    ops::{
        Scope,
        beliefs::{Belief, BeliefCategory, BeliefSource},
    },
    view::Flag,
};

use super::beliefs;
use crate::{call::Call, doc_cache};

const STALE_BELOW: f64 = 0.4;
const FADING_BELOW: f64 = 0.7;
/// With fewer active beliefs, a category of one says nothing.
const GAP_FROM: usize = 5;
const MAX_WEIGHT: f64 = 1.5;

/// Whether it is stale, and nobody has put off looking at it.
pub(crate) fn is_due(belief: &Belief, now: Timestamp) -> bool {
    belief.freshness(now) < STALE_BELOW && !is_deferred(belief, now)
}

/// Its priority by what it says of itself, whatever other beliefs there are.
pub(crate) fn urgency(belief: &Belief, now: Timestamp) -> f64 {
    priority(belief, &CategoryCounts::default().flags(belief, now), now)
}

pub(crate) fn is_deferred(belief: &Belief, now: Timestamp) -> bool {
    belief.deferred_until.is_some_and(|until| until > now)
}

/// From 0 to 1.5. It grows with age, but a guess does not have to age before it counts.
pub(crate) fn priority(belief: &Belief, flags: &[Flag], now: Timestamp) -> f64 {
    let total: f64 = flags.iter().copied().map(weight).sum();
    let by_age = (1.0 - belief.freshness(now)) * total.min(MAX_WEIGHT);
    let is_guess = flags.contains(&Flag::LowTrust);
    by_age.max(if is_guess { weight(Flag::LowTrust) * (1.0 - belief.certainty) } else { 0.0 })
}

fn weight(flag: Flag) -> f64 {
    match flag {
        Flag::Stale | Flag::Contradicted => 1.0,
        Flag::Unstable => 0.9,
        Flag::Fading => 0.8,
        Flag::SingleEvidence => 0.7,
        Flag::LowTrust => 0.6,
        Flag::Gap => 0.5,
    }
}

/// How many active beliefs the caller can see in each category.
#[derive(Default)]
pub(crate) struct CategoryCounts([usize; BeliefCategory::ALL.len()]);

impl CategoryCounts {
    pub(crate) fn take(call: &Call, snapshot: &Snapshot<'_>) -> Result<Self> {
        let active = Filter { life: Life::Active, ..beliefs::all(call, &Scope::default())? };
        let category = |record: Record| record.facet::<Belief>().map(|belief| belief.category);
        let categories = doc_cache::derived(call, snapshot, &snapshot.select(&active)?, category)?;
        let mut counts = Self::default();
        for category in categories.into_iter().flatten() {
            counts.0[category as usize] += 1;
        }
        Ok(counts)
    }

    pub(crate) fn flags(&self, belief: &Belief, now: Timestamp) -> Vec<Flag> {
        let freshness = belief.freshness(now);
        let is_alone = self.0[belief.category as usize] == 1;
        [
            (Flag::Stale, freshness < STALE_BELOW),
            (Flag::Fading, (STALE_BELOW..FADING_BELOW).contains(&freshness)),
            (Flag::SingleEvidence, belief.evidence <= 1),
            (Flag::Unstable, belief.corrections > 1),
            (
                Flag::LowTrust,
                matches!(belief.source, BeliefSource::Distilled | BeliefSource::Inferred),
            ),
            (Flag::Gap, is_alone && self.0.iter().sum::<usize>() >= GAP_FROM),
        ]
        .into_iter()
        .filter_map(|(flag, holds)| holds.then_some(flag))
        .collect()
    }
}
