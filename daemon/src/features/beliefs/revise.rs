//! Confirming, correcting, merging, forgetting and deferring.

use waymark_protocol::{
    DAY_MILLIS, Error, RecordId, Result, Timestamp, limits,
    ops::{
        beliefs::{
            Belief, BeliefAction, BeliefEvent, BeliefEventKind as Event, BeliefSource,
            Clarification, Envelope, Outcome, ReviseBelief, RevisedBelief, WarningCode,
        },
        memory::Advice,
    },
};

use super::{
    proximity,
    reply::{self, envelope},
};
use crate::{
    call::Call,
    citations::{self, Cited},
    gate::{self, Changes},
    records::{
        self,
        beliefs::{StoredBelief, find, find_active},
        corrections,
    },
    view::Presenter,
};

const LEAST_CERTAINTY: f64 = 0.1;
const MOST_CERTAINTY: f64 = 0.99;

/// What an action did.
struct Revision {
    stored: StoredBelief,
    summary: &'static str,
    /// The ids of the beliefs that `stored` replaced.
    ended: Vec<RecordId>,
    is_repeat: bool,
}

pub(super) fn revise(call: &Call, revise: ReviseBelief) -> Result<Envelope<RevisedBelief>> {
    if let Some(clarification) = clarification(&revise) {
        return Ok(Envelope {
            ok: false,
            outcome: Outcome::NeedsClarification,
            clarification: Some(clarification),
            ..envelope("Nothing was changed.", [])
        });
    }
    let mut cited = cite(call, &revise)?;
    let Revision { stored, summary, mut ended, is_repeat } =
        call.write(|changes| apply(changes, &revise, &cited))?;

    let mut presenter = Presenter::new(call);
    let belief = presenter.belief(&stored);
    let mut reply = envelope(summary, [&belief]);
    let (mut superseded_id, mut proximity) = (None, None);
    if revise.action == BeliefAction::Correct {
        let close = proximity::close_to(call, &mut presenter, &stored)?;
        reply::warn_of_proximity(&mut reply, &belief, &close);
        (superseded_id, proximity) = (ended.pop(), Some(close));
    }
    if is_repeat {
        let message = "You confirmed it within the last day. One session's word counts once.";
        reply::warn(&mut reply, WarningCode::RepeatedConfirmation, message);
    }
    reply::warn_of_citations(&mut reply, std::mem::take(&mut cited.warnings));
    let advice = match revise.action {
        BeliefAction::Correct | BeliefAction::Merge => {
            reply::advice(call, &stored, proximity.as_deref().unwrap_or_default())
        }
        _ => Advice::default(),
    };
    reply.data =
        Some(RevisedBelief { belief, superseded_id, proximity, merged_ids: ended, advice });
    Ok(reply)
}

/// A belief as it is when it is first stated, without a category.
pub(super) fn stated(
    call: &Call,
    source: BeliefSource,
    certainty: Option<f64>,
    how: Event,
) -> Belief {
    Belief {
        source,
        certainty: bounded(certainty.unwrap_or(source.starting_certainty())),
        evidence: 1,
        verified_at: call.now(),
        events: vec![event(call, how)],
        ..Belief::default()
    }
}

/// What a correction of `old` starts as.
pub(crate) fn corrected(call: &Call, old: &Belief) -> Belief {
    Belief {
        category: old.category,
        provenance: old.provenance.clone(),
        corrections: old.corrections.saturating_add(1),
        ..stated(call, old.source, None, Event::Remembered)
    }
}

/// Makes the belief fresh and, unless this session has said so today already, more certain.
pub(crate) fn confirm(
    changes: &mut Changes<'_, '_>,
    mut stored: StoredBelief,
    cited: &Cited,
) -> Result<StoredBelief> {
    let call = changes.call();
    let belief = &mut stored.belief;
    // Without a session, two agents of one harness cannot be told from one agent asking twice.
    if !(is_repeat(call, belief) && call.caller.session.is_some()) {
        belief.certainty = (0.3 + 0.7 * belief.certainty).min(MOST_CERTAINTY);
        belief.evidence = belief.evidence.saturating_add(1);
    }
    belief.verified_at = call.now();
    belief.deferred_until = None;
    note(call, belief, Event::Confirmed);
    cited.attach(&mut stored.record);
    stored.save(changes)
}

/// Saves a new belief in place of `old`. Of `wanted`, only the source, category and certainty count.
pub(crate) fn correct(
    changes: &mut Changes<'_, '_>,
    old: StoredBelief,
    claim: &str,
    wanted: &ReviseBelief,
    cited: &Cited,
) -> Result<StoredBelief> {
    let mut belief = corrected(changes.call(), &old.belief);
    belief.source = wanted.source.unwrap_or(belief.source);
    belief.certainty = belief.source.starting_certainty();
    let new = succeed(changes, &old, claim, with_overrides(belief, wanted), cited)?;
    end(changes, old, &new.record.id, Event::Revised)?;
    Ok(new)
}

fn clarification(revise: &ReviseBelief) -> Option<Clarification> {
    let is_given =
        |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
    let action = revise.action;
    let needs = [
        ("beliefId", action != BeliefAction::Merge && !is_given(&revise.belief_id)),
        ("beliefIds", action == BeliefAction::Merge && revise.belief_ids.len() < 2),
        ("claim", action == BeliefAction::Correct && !is_given(&revise.claim)),
        ("deferredUntil", action == BeliefAction::Defer && revise.deferred_until.is_none()),
    ];
    let missing: Vec<String> =
        needs.into_iter().filter(|(_, lacks)| *lacks).map(|(name, _)| name.into()).collect();
    (!missing.is_empty()).then(|| Clarification {
        code: "missing_required_choice".into(),
        question: format!("That action needs {}. What should it be?", missing.join(" and ")),
        missing,
    })
}

/// The citations of the belief that the action leaves in force.
fn cite(call: &Call, revise: &ReviseBelief) -> Result<Cited> {
    let ids = match revise.action {
        BeliefAction::Confirm | BeliefAction::Correct => revise.belief_id.as_slice(),
        BeliefAction::Merge if successor_id(revise).is_none() => &revise.belief_ids,
        _ => return Ok(Cited::default()),
    };
    let parts: Vec<StoredBelief> =
        call.read(|snapshot| ids.iter().map(|id| find(call, snapshot, id)).collect())?;
    let Some(mut record) = parts.first().map(|stored| stored.record.clone()) else {
        return Ok(Cited::default());
    };
    record.meta.citations =
        parts.iter().flat_map(|stored| stored.record.meta.citations.clone()).collect();
    let claim = if revise.action == BeliefAction::Confirm { None } else { revise.claim.clone() };
    let text = claim.unwrap_or_else(|| joined_claims(&parts));
    Ok(citations::retake(call, &record, revise.files.as_deref(), &text))
}

fn apply(changes: &mut Changes<'_, '_>, revise: &ReviseBelief, cited: &Cited) -> Result<Revision> {
    let call = changes.call();
    let revision =
        |stored, summary| Revision { stored, summary, ended: Vec::new(), is_repeat: false };
    let target = |changes: &Changes<'_, '_>| {
        find_active(call, changes, revise.belief_id.as_deref().unwrap_or_default())
    };
    Ok(match revise.action {
        BeliefAction::Confirm => {
            let stored = target(changes)?;
            let is_repeat = is_repeat(call, &stored.belief);
            Revision {
                is_repeat,
                ..revision(confirm(changes, stored, cited)?, "Confirmed the belief.")
            }
        }
        BeliefAction::Correct => {
            let old = target(changes)?;
            let claim = revise.claim.as_deref().unwrap_or_default();
            let ended = vec![old.record.id.clone()];
            Revision {
                ended,
                ..revision(correct(changes, old, claim, revise, cited)?, "Corrected the belief.")
            }
        }
        BeliefAction::Merge => {
            let (stored, ended) = merge(changes, revise, cited)?;
            Revision { ended, ..revision(stored, "Merged the beliefs.") }
        }
        BeliefAction::Forget => {
            let stored = target(changes)?;
            let successor =
                successor_id(revise).map(|id| find_active(call, changes, id)).transpose()?;
            let successor = successor.as_ref().unwrap_or(&stored).record.id.clone();
            revision(end(changes, stored, &successor, Event::Forgotten)?, "Forgot the belief.")
        }
        BeliefAction::Defer => {
            let mut stored = target(changes)?;
            stored.belief.deferred_until =
                revise.deferred_until.map(|at| Timestamp::from_epoch(at as f64));
            note(call, &mut stored.belief, Event::Deferred);
            revision(stored.save(changes)?, "Deferred the review of the belief.")
        }
    })
}

/// The belief that stands for them all, and the ids of those that ended.
fn merge(
    changes: &mut Changes<'_, '_>,
    revise: &ReviseBelief,
    cited: &Cited,
) -> Result<(StoredBelief, Vec<RecordId>)> {
    let call = changes.call();
    let mut parts: Vec<StoredBelief> = Vec::new();
    for id in &revise.belief_ids {
        let stored = find_active(call, changes, id)?;
        if parts.iter().all(|known| known.record.id != stored.record.id) {
            parts.push(stored);
        }
    }
    let [first, _, ..] = &parts[..] else {
        return Err(Error::invalid("`beliefIds` names only one belief")
            .hint("give two or more different ids"));
    };
    let merged = match successor_id(revise) {
        Some(id) => find_active(call, changes, id)?,
        None => {
            let beliefs = || parts.iter().map(|stored| &stored.belief);
            // Saying one thing in fewer words loses none of the trust that it has earned.
            let belief = Belief {
                category: first.belief.category,
                certainty: beliefs().map(|belief| belief.certainty).fold(LEAST_CERTAINTY, f64::max),
                evidence: beliefs().map(|belief| belief.evidence).fold(0, u32::saturating_add),
                corrections: beliefs().map(|belief| belief.corrections).max().unwrap_or(0),
                ..stated(call, revise.source.unwrap_or(first.belief.source), None, Event::Merged)
            };
            let claim = revise.claim.clone().filter(|claim| !claim.trim().is_empty());
            let claim = claim.unwrap_or_else(|| joined_claims(&parts));
            succeed(changes, first, &claim, with_overrides(belief, revise), cited)?
        }
    };
    parts.retain(|stored| stored.record.id != merged.record.id);
    let mut ended = Vec::new();
    for part in parts {
        if changes
            .get_within(&merged.record.id, &records::around(changes, &part.record)?)?
            .is_none()
        {
            return Err(Error::conflict(format!(
                "{} is of another project or namespace",
                part.record.id
            ))
            .hint("merge beliefs of one project and namespace, or into a global one"));
        }
        ended.push(end(changes, part, &merged.record.id, Event::Merged)?.record.id);
    }
    Ok((merged, ended))
}

/// Saves a new belief with the project, namespace and tags of `old`.
fn succeed(
    changes: &mut Changes<'_, '_>,
    old: &StoredBelief,
    claim: &str,
    belief: Belief,
    cited: &Cited,
) -> Result<StoredBelief> {
    let mut record = old.record.clone();
    changes.renew(&mut record);
    gate::set_text(&mut record, claim)?;
    cited.attach(&mut record);
    record.supersedes = Some(old.record.id.clone());
    StoredBelief { record, belief }.save(changes)
}

fn end(
    changes: &mut Changes<'_, '_>,
    mut stored: StoredBelief,
    successor: &str,
    how: Event,
) -> Result<StoredBelief> {
    note(changes.call(), &mut stored.belief, how);
    corrections::outlive(changes, &stored.record)?;
    stored.record.deleted_at = Some(changes.now());
    stored.record.superseded_by = Some(successor.into());
    stored.save(changes)
}

fn with_overrides(belief: Belief, wanted: &ReviseBelief) -> Belief {
    Belief {
        category: wanted.category.unwrap_or(belief.category),
        certainty: bounded(wanted.certainty.unwrap_or(belief.certainty)),
        ..belief
    }
}

fn bounded(certainty: f64) -> f64 {
    certainty.clamp(LEAST_CERTAINTY, MOST_CERTAINTY)
}

fn successor_id(revise: &ReviseBelief) -> Option<&str> {
    revise.successor_id.as_deref().filter(|id| !id.trim().is_empty())
}

fn joined_claims(parts: &[StoredBelief]) -> String {
    parts.iter().map(|stored| stored.record.text.as_str()).collect::<Vec<_>>().join(" / ")
}

fn is_repeat(call: &Call, belief: &Belief) -> bool {
    let now = event(call, Event::Confirmed);
    belief.events.iter().any(|earlier| {
        (earlier.kind, &earlier.by, &earlier.session) == (now.kind, &now.by, &now.session)
            && now.at.saturating_sub(earlier.at) < DAY_MILLIS
    })
}

fn note(call: &Call, belief: &mut Belief, kind: Event) {
    belief.events.push(event(call, kind));
    belief.events.drain(..belief.events.len().saturating_sub(limits::HISTORY));
}

fn event(call: &Call, kind: Event) -> BeliefEvent {
    BeliefEvent {
        kind,
        at: call.now().millis(),
        by: call.caller.name().into(),
        session: call.caller.session.clone(),
    }
}
