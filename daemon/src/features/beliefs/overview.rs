//! `review_codex`: flags, totals, history and trends over all beliefs.

use std::{cmp::Reverse, collections::BTreeMap};

use waymark_protocol::{
    Result, Timestamp,
    ops::beliefs::{
        Belief, BeliefCategory, BeliefEventKind, BeliefLogEntry, BeliefOverview, BeliefReview,
        BeliefSource, BeliefStatus, BeliefTrends, CategoryCount, CertaintyDistribution, Envelope,
        EvidenceDistribution, FlaggedBelief, OverviewName, ReviewBeliefs, Strength, WarningCode,
    },
    text,
};

use super::reply::{self, envelope};
use crate::{
    call::Call,
    records::{
        belief_flags,
        beliefs::{self, BeliefSet, StoredBelief},
    },
    view::Presenter,
};

const DEFAULT_LOG_LIMIT: usize = 20;
const HIGH_CERTAINTY: f64 = 0.8;

pub(super) fn review(call: &Call, review: ReviewBeliefs) -> Result<Envelope<BeliefReview>> {
    let set =
        call.read(|snapshot| BeliefSet::load(snapshot, &beliefs::all(call, &review.scope)?))?;
    let active: Vec<&StoredBelief> = set.active(call.now()).collect();
    let now = review.now.map_or(call.now(), Timestamp::from_millis);
    let payload = match review.view {
        OverviewName::Flags => BeliefOverview::Flags(flagged(call, &set, &active, now)),
        OverviewName::Status => BeliefOverview::Status(status(&set, &active, now)),
        OverviewName::Log => {
            BeliefOverview::Log(log(&set, review.limit.unwrap_or(DEFAULT_LOG_LIMIT)))
        }
        OverviewName::Trends => BeliefOverview::Trends(trends(&set, &active)),
    };
    let summary =
        format!("{} of {}.", text::counted(active.len(), "active belief"), set.beliefs.len());
    let mut reply = envelope(summary, []);
    if matches!(&payload, BeliefOverview::Flags(flagged) if flagged.is_empty()) {
        reply::warn(&mut reply, WarningCode::EmptyResult, "No belief is flagged.");
    }
    Ok(Envelope { data: Some(BeliefReview { payload }), ..reply })
}

fn flagged(
    call: &Call,
    set: &BeliefSet,
    active: &[&StoredBelief],
    now: Timestamp,
) -> Vec<FlaggedBelief> {
    let mut presenter = Presenter::new(call);
    presenter.judge_freshness_at(now);
    let flag = |stored: &&StoredBelief| {
        let belief = presenter.belief(stored);
        let reason_codes = Some(belief.checks.flags.clone()).filter(|flags| !flags.is_empty())?;
        Some(FlaggedBelief {
            lineage_depth: set.lineage(&belief.id).len(),
            review_priority: belief_flags::priority(&stored.belief, &reason_codes, now),
            belief,
            reason_codes,
        })
    };
    let undeferred = active.iter().filter(|stored| !belief_flags::is_deferred(&stored.belief, now));
    let mut flagged: Vec<_> = undeferred.filter_map(flag).collect();
    flagged.sort_by(|one, other| other.review_priority.total_cmp(&one.review_priority));
    flagged
}

fn status(set: &BeliefSet, active: &[&StoredBelief], now: Timestamp) -> BeliefStatus {
    let mean = |value: &dyn Fn(&Belief) -> f64| {
        active.iter().fold(0.0, |sum, stored| sum + value(&stored.belief))
            / active.len().max(1) as f64
    };
    let mut certainties = CertaintyDistribution::default();
    let mut evidence = EvidenceDistribution::default();
    for StoredBelief { belief, .. } in active {
        *match belief.certainty {
            0.9.. => &mut certainties.very_high,
            0.7.. => &mut certainties.high,
            0.5.. => &mut certainties.moderate,
            0.3.. => &mut certainties.low,
            _ => &mut certainties.very_low,
        } += 1;
        *match belief.evidence {
            10.. => &mut evidence.strong,
            4.. => &mut evidence.moderate,
            2.. => &mut evidence.few,
            _ => &mut evidence.single,
        } += 1;
    }
    BeliefStatus {
        active_belief_count: active.len(),
        total_belief_count: set.beliefs.len(),
        integrity: mean(&|belief| if belief.strength() == Strength::Strong { 100.0 } else { 0.0 }),
        strength_counts: count(
            active,
            [Strength::Strong, Strength::Fading, Strength::Faint],
            Belief::strength,
        ),
        source_counts: count(active, BeliefSource::ALL, |belief| belief.source),
        category_counts: count(active, BeliefCategory::ALL, |belief| belief.category),
        average_certainty: mean(&|belief| belief.certainty),
        average_freshness: mean(&|belief| belief.freshness(now)),
        certainty_distribution: certainties,
        evidence_distribution: evidence,
    }
}

fn log(set: &BeliefSet, limit: usize) -> Vec<BeliefLogEntry> {
    let entry = |stored: &StoredBelief| BeliefLogEntry {
        id: stored.record.id.clone(),
        kind: match stored.record.successor() {
            Some(successor) if set.predecessors(successor).count() > 1 => BeliefEventKind::Merged,
            Some(_) => BeliefEventKind::Revised,
            None if stored.record.deleted_at.is_some() => BeliefEventKind::Forgotten,
            None if was_confirmed(stored) => BeliefEventKind::Confirmed,
            None => BeliefEventKind::Remembered,
        },
        at: stored.verified_at().millis(),
        claim: stored.record.text.clone(),
        events: stored.belief.events.clone(),
    };
    let mut latest: Vec<&StoredBelief> = set.beliefs.iter().rev().collect();
    latest.sort_by_key(|stored| Reverse(stored.verified_at()));
    latest.into_iter().take(limit).map(entry).collect()
}

/// An imported belief has no events to say so.
fn was_confirmed(StoredBelief { record, belief }: &StoredBelief) -> bool {
    belief.events.iter().any(|event| event.kind == BeliefEventKind::Confirmed)
        || (belief.evidence > 1 && belief.verified_at > record.created_at)
}

fn trends(set: &BeliefSet, active: &[&StoredBelief]) -> BeliefTrends {
    let counts = count(active, BeliefCategory::ALL, |belief| belief.category);
    let mut largest: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
    largest.sort_by_key(|(_, count)| Reverse(*count));
    let was_overrated = |stored: &&StoredBelief| {
        stored.record.deleted_at.is_some() && stored.belief.certainty >= HIGH_CERTAINTY
    };
    let overrated = set.beliefs.iter().filter(was_overrated).count();
    let alert = format!(
        "{} with a certainty of {HIGH_CERTAINTY} or more ended, so certainties may be set too high.",
        text::counted(overrated, "belief")
    );
    let growing =
        largest.into_iter().take(3).map(|(category, count)| CategoryCount { category, count });
    BeliefTrends {
        growing_categories: growing.collect(),
        revised_high_certainty_count: overrated,
        calibration_alerts: (overrated > 0).then_some(alert).into_iter().collect(),
        repeatedly_revised_count: active
            .iter()
            .filter(|stored| set.predecessors(&stored.record.id).count() > 1)
            .count(),
    }
}

fn count<K: Ord + Copy>(
    active: &[&StoredBelief],
    keys: impl IntoIterator<Item = K>,
    key_of: fn(&Belief) -> K,
) -> BTreeMap<K, usize> {
    let count_of = |key: K| active.iter().filter(|stored| key_of(&stored.belief) == key).count();
    keys.into_iter().map(|key| (key, count_of(key))).collect()
}
